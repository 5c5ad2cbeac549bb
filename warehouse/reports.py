"""What there is to say about a claim: its status, verdict, evidence and earlier fact-checks."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.views import commit_of

_REPORTS = """
    SELECT claim_id, text AS claim, original, language, flags, status, verdict, confidence,
           coalesce(partial, false) AS partial, reason, coalesce(reason_codes, []) AS reason_codes,
           problem, editor_rating, dismissed, rumour_id, model_version, flow_run_id,
           coalesce(evidence, []) AS evidence
    FROM claim_states
"""
_MATCHES = """
    SELECT claim_id, matched_claim_id, similarity, opposed FROM matches ORDER BY similarity DESC
"""
_KNOWN = """
    SELECT claim_id, c.text AS claim, f.review_url, f.review_title, f.reviewer, f.rating,
           f.mapped_rating, c.editor_rating, c.verdict
    FROM claim_states c LEFT JOIN fact_checks f USING (claim_id)
    WHERE c.wanted OR c.channel != 'editor' ORDER BY ALL
"""
_CHANGES = f"""
    SELECT claim_id, earlier, verdict, confidence FROM (
        SELECT claim_id, row_id, verdict, confidence, lag(verdict) OVER history AS earlier,
               row_number() OVER history > 1 AS had_one
        FROM verdict_history WINDOW history AS (PARTITION BY claim_id ORDER BY row_id)
    )
    WHERE had_one AND earlier IS DISTINCT FROM verdict AND {commit_of()} > ? AND {commit_of()} <= ?
    ORDER BY row_id
"""


def verdict_changes(warehouse: Warehouse, after: str, through: str) -> pl.DataFrame:
    """Each change of a verdict in the commits between two, with the `earlier` one."""
    touched = warehouse.query(
        f"SELECT DISTINCT claim_id FROM {warehouse.stored_rows('verdicts')} WHERE row_id > ?",
        [after],
    )
    return warehouse.query(_CHANGES, [after, through], claim_id=touched["claim_id"])


def earlier_checks(
    warehouse: Warehouse, claim_ids: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    """For each claim, its own published fact-checks, and then the claims that it resembles."""
    matches = warehouse.query(
        _MATCHES,
        claim_id=claim_ids,
    )
    rows = warehouse.query(_KNOWN, claim_id=[*claim_ids, *matches["matched_claim_id"]])
    known = rows.rows_by_key("claim_id", named=True, include_key=True)

    def checks_of(claim_id: str, similarity: float, opposed: bool = False) -> list[dict[str, Any]]:
        match = {"similarity": similarity, "opposed": opposed}
        return [row | match for row in known.get(claim_id, ())]

    earlier = {
        claim_id: [row for row in checks_of(claim_id, 1.0) if row["review_url"] or row["rating"]]
        for claim_id in claim_ids
    }
    for claim_id, matched, similarity, opposed in matches.rows():
        earlier[claim_id] += checks_of(matched, similarity, bool(opposed))
    return earlier


def claim_reports(warehouse: Warehouse, claim_ids: Sequence[str]) -> list[dict[str, Any]]:
    """A report per known claim, in the order asked."""
    rows = warehouse.query(_REPORTS, claim_id=claim_ids).to_dicts()
    earlier = earlier_checks(warehouse, claim_ids)
    reports = {row["claim_id"]: row | {"earlier": earlier[row["claim_id"]]} for row in rows}
    return [reports[claim_id] for claim_id in dict.fromkeys(claim_ids) if claim_id in reports]
