"""Stored stances, labels and ratings to verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from prefect.runtime import flow_run

from stancehouse.checking.orders import Order
from stancehouse.checking.progress import Attempt, after
from stancehouse.checking.records import LastSearch
from stancehouse.clock import now
from stancehouse.expectations.gate import commit_validated
from stancehouse.reasons import Reason
from stancehouse.tasks.declaring import stage
from stancehouse.warehouse.case_rows import check_row, gathering_row
from stancehouse.warehouse.cases import stored_claims
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import CHECKS
from stancehouse.warehouse.tables.gathering import GATHERINGS
from stancehouse.warehouse.weighing import Weighed, weigh_claims

_NO_BASIS = "error"


@stage("weigh")
def weigh(warehouse: Warehouse, claim_ids: Sequence[str], hold_unread: bool = False) -> Weighed:
    commit = partial(commit_validated, warehouse, flow_run_id=flow_run.id)
    return weigh_claims(warehouse, claim_ids, commit, hold_unread)


def record_error(warehouse: Warehouse, claim_id: str, order: Order, error: Reason) -> None:
    """Marks a claim whose check raised an error. A verdict that it has on these terms stands."""
    for stored in stored_claims(warehouse, [claim_id]):
        claim = order.applied(stored)
        claim = replace(claim, progress=after(claim.progress, Attempt(failures=[error])))
        status = warehouse.query("SELECT status FROM claim_states", claim_id=[claim_id]).item()
        stands = status in ("checked", "needs_editor") and claim.as_of == stored.as_of
        search = LastSearch(now(), warehouse.ledger.latest(), _NO_BASIS)
        check = check_row(claim, status if stands else "failed", [error], _NO_BASIS)
        tables = {
            "gatherings": GATHERINGS.frame([gathering_row(claim, search)]),
            "checks": CHECKS.frame([check]),
        }
        commit_validated(warehouse, tables, flow_run.id)
