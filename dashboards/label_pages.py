"""The labelling pages, which show the votes as settled under the present settings."""

from fastapi import APIRouter, Depends

from stancehouse.dashboards import adjudicate_pages, annotate_pages, ruling_pages
from stancehouse.dashboards.desk import CurrentDesk


def settle_under_settings(desk: CurrentDesk) -> None:
    desk.settle_votes()


router = APIRouter(dependencies=[Depends(settle_under_settings)])
for module in (annotate_pages, adjudicate_pages, ruling_pages):
    router.include_router(module.router)
