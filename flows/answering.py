"""The worker's side of a plain `check`: it takes the claims in, checks them and reports."""

from typing import cast

from stancehouse.checking.orders import Order, Outcome, Request
from stancehouse.claims.intake import typed_claims
from stancehouse.errors import NothingAnsweredError
from stancehouse.flows.checking import check
from stancehouse.flows.runtime.commands import naming_a_full_disk
from stancehouse.flows.runtime.handing_over import Answer
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.warehouse.recognising import recognised
from stancehouse.warehouse.reports import claim_reports
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS
from stancehouse.workspace import Workspace


def answer(workspace: str, claims: list[str]) -> Answer | None:
    """Checks typed claims. If intake has anything to say of one, that is left to the command."""
    intake = typed_claims(claims, "command line")
    if intake.notes or intake.rejections or not intake.sightings:
        return None
    warehouse = Warehouse(Workspace.find(workspace))
    sightings = SIGHTINGS.frame(recognised(warehouse, intake.sightings))
    claim_ids = sightings["claim_id"].to_list()
    request = Request(Order(named=True), claim_ids, tables={"sightings": sightings})
    try:
        with naming_a_full_disk(warehouse.workspace):
            outcome = check(workspace, Parcel(request))
    except NothingAnsweredError as error:
        outcome = cast(Outcome, error.result)
    return Answer(claim_reports(warehouse, outcome.claim_ids), outcome.seconds)
