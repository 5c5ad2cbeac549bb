"""The flows that check claims, look at them again, and weigh them again."""

from collections.abc import Sequence

from prefect import flow

from stancehouse.checking.orders import Order, Outcome, Request
from stancehouse.claims.intake import typed_claims
from stancehouse.errors import InputError, NothingAnsweredError
from stancehouse.flows.collecting import collect_claims, poll_failure
from stancehouse.flows.passes import bring_up_to_date, check_claims, tallied, weigh_stale
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.search.services import engine_names
from stancehouse.tasks.storing import reported, store
from stancehouse.tasks.tally import Tally
from stancehouse.warehouse import queue
from stancehouse.warehouse.model_names import check_name
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS
from stancehouse.workspace import Workspace


def _check_named(
    warehouse: Warehouse, claim_ids: Sequence[str], order: Order, tally: Tally
) -> None:
    check_claims(warehouse, claim_ids, order, tally)
    weigh_stale(warehouse, tally, claim_id=claim_ids)


def _outcome(tally: Tally, other_failure: str | None = None) -> Outcome:
    """The run's result. A run in which every engine or every poll failed has failed."""
    if failures := [failure for failure in (other_failure, tally.search_failure) if failure]:
        raise NothingAnsweredError(" ".join(failures), tally.outcome)
    return tally.outcome


@flow(name="check")
def check(workspace: str, request: Parcel[Request]) -> Outcome:
    """Checks the claims that a command or the dashboard names, or else all that is waiting."""
    warehouse, asked = Warehouse.existing(Workspace.find(workspace)), request.contents
    with tallied(warehouse) as tally:
        if asked.tables:
            store(warehouse, asked.tables)
        claim_ids = [*asked.claim_ids, *(queue.all_claims(warehouse) if asked.everything else ())]
        if asked.order.named:
            _check_named(warehouse, list(dict.fromkeys(claim_ids)), asked.order, tally)
        else:
            bring_up_to_date(warehouse, asked.order, tally, patient=False)
    return _outcome(tally)


def _take_in(warehouse: Warehouse, claims: Sequence[str]) -> list[str]:
    intake = typed_claims(claims, "Prefect")
    sightings = SIGHTINGS.frame(recognised(warehouse, intake.sightings))
    store(warehouse, {"sightings": sightings, "rejections": reported(intake.rejections)})
    if sightings.is_empty():
        raise InputError("None of the claims can be used. The run's log says why.")
    return sightings["claim_id"].unique(maintain_order=True).to_list()


@flow(name="collect-and-check")
def collect_and_check(
    workspace: str,
    claims: list[str] | None = None,
    model: str | None = None,
    engines: list[str] | None = None,
    as_of: str | None = None,
) -> Outcome:
    """Checks the claims that you give. With none, takes in new ones and does all that is waiting.

    Args:
        workspace: The workspace's folder. Leave it as it is.
        claims: Claims to check, one an item.
        model: accurate, fast, zero-shot or a trained version. Default: the one in the settings.
        engines: Such as archive or wikipedia. Default: those in the settings.
        as_of: Use nothing published after this date, such as 2024-12-31.
    """
    warehouse = Warehouse.existing(Workspace.find(workspace))
    order = Order(engines, model, as_of, named=bool(claims))
    order.check_date()
    engine_names(warehouse.workspace.settings, engines)
    check_name(warehouse.workspace, model)
    failure = None
    with tallied(warehouse) as tally:
        if claims:
            _check_named(warehouse, _take_in(warehouse, claims), order, tally)
        else:
            failure = poll_failure(collect_claims(warehouse))
            bring_up_to_date(warehouse, order, tally, patient=True)
    return _outcome(tally, failure)


@flow(name="recheck")
def recheck(workspace: str) -> Outcome:
    """Searches for recent claims again, and asks whether their pages have changed.

    Args:
        workspace: The workspace's folder. Leave it as it is.
    """
    warehouse = Warehouse.existing(Workspace.find(workspace))
    with tallied(warehouse) as tally:
        due = queue.claims_to_recheck(warehouse, warehouse.workspace.settings.verdict.recheck_days)
        check_claims(warehouse, due, Order(again=True), tally)
        weigh_stale(warehouse, tally)
    return _outcome(tally)


@flow(name="weigh")
def weigh(workspace: str) -> Outcome:
    """Weighs again every claim that has an input newer than its verdict. It sends no request."""
    warehouse = Warehouse.existing(Workspace.find(workspace))
    with tallied(warehouse) as tally:
        weigh_stale(warehouse, tally)
    return _outcome(tally)
