"""The worker's side of a plain `check`: it takes the claims in, checks them and reports."""

from contextlib import suppress

from stancehouse.caller import EARLY_ANSWER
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


def answer(workspace: str, claims: list[str]) -> None:
    """Checks typed claims, and gives their reports as an early answer.

    If intake has anything to say of a claim, there is no answer, and the command does it all.
    """
    intake = typed_claims(claims, "command line")
    if intake.notes or intake.rejections or not intake.sightings:
        return
    warehouse = Warehouse(Workspace.find(workspace))
    sightings = SIGHTINGS.frame(recognised(warehouse, intake.sightings))
    claim_ids = sightings["claim_id"].to_list()
    request = Request(Order(named=True), claim_ids, tables={"sightings": sightings})
    send = EARLY_ANSWER.get()

    def report(outcome: Outcome) -> None:
        send(Answer(claim_reports(warehouse, outcome.claim_ids), outcome.seconds))

    EARLY_ANSWER.set(report)
    with suppress(NothingAnsweredError), naming_a_full_disk(warehouse.workspace):
        check(workspace, Parcel(request))
