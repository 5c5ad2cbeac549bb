"""The HTTP API, for a tipline or a CMS."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from stancehouse import __version__
from stancehouse.dashboards.api_access import admit, refusal
from stancehouse.dashboards.api_shapes import Page, Problem, Receipt, Report, Submission
from stancehouse.dashboards.desk import CurrentDesk, Desk
from stancehouse.errors import InputError, QuarantineError, StancehouseError
from stancehouse.expectations.gate import commit_checked
from stancehouse.warehouse.changes import LostPlaceError, changes
from stancehouse.warehouse.receiving import PurgedError, receive
from stancehouse.warehouse.reports import claim_reports
from stancehouse.warehouse.store import Warehouse

PREFIX = "/api"
_PAGE_SIZE, _LARGEST_PAGE = 100, 500
_STATE = "SELECT claim_id, status, editor_rating, dismissed, rumour_id FROM claim_states"
_NAMED_FAULTS = 3

router = APIRouter(
    prefix=f"{PREFIX}/claims",
    # `admit` has read the token by now. This only puts it in the OpenAPI description.
    dependencies=[Depends(HTTPBearer(auto_error=False))],
    responses={"default": {"model": Problem, "description": "A refusal"}},
)


def _whole_warehouse(desk: CurrentDesk) -> Warehouse:
    """With a commit lost, an old verdict or rating would pass for the current one."""
    warehouse = desk.warehouse
    warehouse.require_whole()
    return warehouse


WholeWarehouse = Annotated[Warehouse, Depends(_whole_warehouse)]


@router.post("", response_model=Receipt)
async def submit_claim(
    request: Request, desk: CurrentDesk, warehouse: WholeWarehouse, submission: Submission
) -> Any:
    """Takes in a claim and starts its check. It is safe to repeat."""
    holder = request.state.holder
    channel = f"api:{holder}" if holder else "api"
    # Behind a purge, requests wait here, and leave the server's threads to the pages.
    async with request.app.state.receiving:
        received = await run_in_threadpool(
            receive, warehouse, submission.as_row(), channel, commit_checked
        )
    states = await run_in_threadpool(warehouse.query, _STATE, None, claim_id=[received.claim_id])
    state = states.row(0, named=True)
    is_due = received.is_new_sighting or state["status"] == "pending"
    if is_due and not state["dismissed"]:
        desk.errands.check([received.claim_id])
    return state


@router.get("", response_model=Page)
def list_changes(
    warehouse: WholeWarehouse,
    cursor: Annotated[str | None, Query(description="From the last answer.")] = None,
    limit: Annotated[int, Query(ge=1, le=_LARGEST_PAGE)] = _PAGE_SIZE,
) -> Any:
    """The claims that have changed since a cursor, the oldest change first."""
    return changes(warehouse, cursor, limit)._asdict()


@router.get("/{claim_id}", response_model=Report)
def get_claim(warehouse: WholeWarehouse, claim_id: str) -> Response:
    """A claim's status, verdict, evidence and earlier fact-checks."""
    reports = claim_reports(warehouse, [claim_id]) if claim_id.isalnum() else []
    if not reports:
        raise HTTPException(404, "There is no such claim.")
    return JSONResponse(jsonable_encoder(reports[0]))


def _fault(error: dict[str, Any]) -> str:
    """One fault of a request, without the value that was sent."""
    if error["type"] == "json_invalid":
        return "The body is not valid JSON."
    place = str(error["loc"][:2][-1])[:40]
    unknown = error["type"] == "extra_forbidden"
    return f"{place}: {'there is no such field' if unknown else error['msg']}."


def _explain(_: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error.status_code, error.detail)
        case RequestValidationError():
            return refusal(422, " ".join(map(_fault, error.errors()[:_NAMED_FAULTS])))
        case PurgedError() | LostPlaceError():
            return refusal(410, str(error))
        case InputError() | QuarantineError():
            return refusal(422, str(error))
        case StancehouseError():
            return refusal(503, str(error))
    return refusal(500, "The server failed. Its log says why.")


def create_api(desk: Desk) -> FastAPI:
    """An application of its own, since the pages' rules for forms and errors are not its rules."""
    api = FastAPI(
        title="stancehouse",
        version=__version__,
        openapi_url=f"{PREFIX}/openapi.json",
        # These pages would load scripts from other sites.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.desk, api.state.receiving = desk, asyncio.Lock()
    api.include_router(router)
    api.middleware("http")(admit)
    for kind in (HTTPException, RequestValidationError, StancehouseError, Exception):
        api.add_exception_handler(kind, _explain)
    return api
