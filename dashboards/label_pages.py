"""The labelling pages, which show the votes as settled under the present settings."""

from fastapi import APIRouter, Depends, Request

from stancehouse.dashboards import adjudicate_pages, annotate_pages, ruling_pages
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.warehouse import labelling


def settle_under_settings(request: Request, desk: CurrentDesk) -> None:
    """Settles every pair again, after a start and whenever `[annotation]` has changed."""
    warehouse, state = desk.warehouse, request.app.state
    settings = warehouse.workspace.settings.annotation
    if getattr(state, "settled_under", None) != settings:
        changed = labelling.record(warehouse)
        state.settled_under = settings
        desk.weigh(changed)


router = APIRouter(dependencies=[Depends(settle_under_settings)])
for module in (annotate_pages, adjudicate_pages, ruling_pages):
    router.include_router(module.router)
