"""Derives claims' verdicts from what is stored. It uses no network and no model."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from stancehouse.addresses import host
from stancehouse.checking.concluding import Conclusion, conclude, weighing_basis
from stancehouse.checking.records import StoredClaim
from stancehouse.ids import content_id
from stancehouse.locks import turn
from stancehouse.reasons import reason
from stancehouse.verdict.record import record_on
from stancehouse.verdict.reliability import Reliability
from stancehouse.warehouse import case_rows
from stancehouse.warehouse.cases import searched_cases
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.source_records import read_reliability
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.tables.checking import CHECKS, VERDICT_TABLE
from stancehouse.wrappers import original

_PUBLISHED = ("checked", "needs_editor")
ReadWeights = Callable[[Warehouse], Reliability]


@dataclass
class Weighed:
    """The claims whose verdict or status `changed`, and those with documents that are `unread`."""

    changed: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def weighing_turn(warehouse: Warehouse) -> AbstractContextManager[None]:
    """Held from reading a case to committing its verdict, lest an older reading win."""
    return turn(warehouse.workspace.lock("weigh"))


def _weighing_row(claim: StoredClaim, conclusion: Conclusion, through: str, basis: str) -> RowDict:
    pages = [heard.page for heard in conclusion.heard]
    record = {} if claim.truth is None else record_on(pages, claim.truth)
    weighed = [
        {
            "document_id": page.document_id,
            "source": page.source,
            "host": host(original(page.url or "")),
            "weight": page.weight,
            "rated": standing.rated,
            "was_right": record.get(page.source),
        }
        for page, _, standing in conclusion.heard
    ]
    return {
        "claim_id": claim.claim_id,
        "through": through,
        "basis": basis,
        "unread": conclusion.unread,
        "on_record": bool(record),
        "pages": weighed,
    }


class _Standing:
    """What is stored of some claims' verdicts and checks, against which new ones are compared."""

    def __init__(self, warehouse: Warehouse, claim_ids: Sequence[str]) -> None:
        verdicts = VERDICT_TABLE.frame(warehouse.query("FROM verdicts", claim_id=claim_ids))
        checks = warehouse.query("FROM checks", claim_id=claim_ids)
        self._verdicts = {row["claim_id"]: row for row in verdicts.iter_rows(named=True)}
        self._checks = {row["claim_id"]: row for row in CHECKS.frame(checks).iter_rows(named=True)}
        self._checked_at = dict(checks.select("claim_id", "recorded_at").rows())

    def outcome(self, claim_id: str) -> tuple[str, str | None]:
        """The claim's status, and its verdict if it shows one."""
        status = self._checks.get(claim_id, {}).get("status", "pending")
        verdict = self._verdicts.get(claim_id, {}).get("verdict")
        return status, verdict if status in _PUBLISHED else None

    def new_verdict(self, claim: StoredClaim, conclusion: Conclusion) -> RowDict | None:
        """The row to add to `verdicts`, if anything in it is new."""
        standing = self._verdicts.get(claim.claim_id)
        if conclusion.is_published and claim.reader:
            row = case_rows.verdict_row(claim.claim_id, claim.reader.model_version, conclusion)
            return None if row == standing else row
        if standing is None or not (standing["verdict"] or standing["evidence"]):
            return None
        version = standing["model_version"]
        return case_rows.withdrawal_row(claim.claim_id, version, reason("withdrawn"))

    def new_check(self, claim: StoredClaim, conclusion: Conclusion, basis: str) -> RowDict | None:
        """The row to add to `checks`, if there has been another search or anything in it is new."""
        if claim.last_search is None:
            return None
        version = claim.reader and claim.reader.model_version
        used = content_id(claim.last_search.basis, version, basis)
        row = case_rows.check_row(claim, conclusion.status, conclusion.problems, used)
        if row != self._checks.get(claim.claim_id):
            return row
        return row if claim.last_search.at > self._checked_at[claim.claim_id] else None


def _weigh(
    warehouse: Warehouse, claim_ids: Sequence[str], hold_unread: bool, read_weights: ReadWeights
) -> tuple[Weighed, dict[str, pl.DataFrame]]:
    # Noted first: whatever lands while the cases are read makes their claims stale again.
    through = warehouse.ledger.latest()
    settings = warehouse.workspace.settings
    basis, reliability = weighing_basis(settings), read_weights(warehouse)
    standing, weighed = _Standing(warehouse, claim_ids), Weighed()
    rows: dict[str, list[Any]] = {"verdicts": [], "checks": [], "weighings": []}
    pairs = []
    for case in searched_cases(warehouse, claim_ids):
        claim, conclusion = case.claim, conclude(case, settings, reliability)
        if conclusion.unread:
            weighed.unread.append(claim.claim_id)
            if hold_unread:
                continue
        shown = conclusion.verdict.verdict if conclusion.is_published else None
        if (conclusion.status, shown) != standing.outcome(claim.claim_id):
            weighed.changed.append(claim.claim_id)
        rows["verdicts"].append(standing.new_verdict(claim, conclusion))
        rows["checks"].append(standing.new_check(claim, conclusion, basis))
        rows["weighings"].append(_weighing_row(claim, conclusion, through, basis))
        pairs += case_rows.pair_rows(claim.claim_id, conclusion.admissions)
    batch = {name: TABLES[name].frame(list(filter(None, some))) for name, some in rows.items()}
    return weighed, batch | {"pairs": case_rows.changed_pairs(warehouse, pairs)}


def weigh_claims(
    warehouse: Warehouse,
    claim_ids: Sequence[str],
    commit: Callable[[Batch], object],
    hold_unread: bool = False,
    read_weights: ReadWeights = read_reliability,
) -> Weighed:
    """Weighs the claims that have been searched for, and hands what is new to `commit`.

    With `hold_unread`, a claim whose documents are waiting for the model is left as it stands.
    """
    with weighing_turn(warehouse):
        weighed, batch = _weigh(warehouse, claim_ids, hold_unread, read_weights)
        commit(batch)
    return weighed
