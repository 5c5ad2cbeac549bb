"""What there is to say about a claim: its status, verdict, evidence and earlier fact-checks."""

from collections.abc import Sequence
from typing import Any

from stancehouse.warehouse.store import Warehouse

_REPORTS = """
    SELECT claim_id, c.text AS claim, c.original, c.language, c.flags,
           coalesce(k.status, 'pending') AS status, v.verdict, v.confidence,
           coalesce(v.partial, false) AS partial, v.reason, k.problem, r.rating AS editor_rating,
           v.model_version, v.flow_run_id, coalesce(v.evidence, []) AS evidence
    FROM claims c LEFT JOIN checks k USING (claim_id) LEFT JOIN ratings r USING (claim_id)
    LEFT JOIN (FROM verdicts SEMI JOIN (FROM checks WHERE status IN ('checked', 'needs_editor'))
               USING (claim_id)) v USING (claim_id)
"""
_KNOWN = """
    SELECT claim_id, c.text AS claim, f.review_url, f.review_title, f.reviewer, f.rating,
           f.mapped_rating, r.rating AS editor_rating, v.verdict
    FROM claims c LEFT JOIN fact_checks f USING (claim_id) LEFT JOIN ratings r USING (claim_id)
    LEFT JOIN verdicts v USING (claim_id) ORDER BY ALL
"""


def earlier_checks(
    warehouse: Warehouse, claim_ids: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    matches = warehouse.query(
        "SELECT claim_id, matched_claim_id, similarity FROM matches ORDER BY similarity DESC",
        claim_id=claim_ids,
    )
    wanted = [*claim_ids, *matches["matched_claim_id"]]
    rows = warehouse.query(_KNOWN, claim_id=wanted)
    known = rows.rows_by_key("claim_id", named=True, include_key=True)
    earlier: dict[str, list[dict[str, Any]]] = {claim_id: [] for claim_id in claim_ids}
    for claim_id, matched, similarity in [*((one, one, 1.0) for one in earlier), *matches.rows()]:
        earlier[claim_id] += [
            row | {"similarity": similarity}
            for row in known.get(matched, ())
            if matched != claim_id or row["review_url"] or row["rating"]
        ]
    return earlier


def claim_reports(warehouse: Warehouse, claim_ids: Sequence[str]) -> list[dict[str, Any]]:
    """A report per known claim, in the order asked."""
    rows = warehouse.query(_REPORTS, claim_id=claim_ids).to_dicts()
    earlier = earlier_checks(warehouse, claim_ids)
    reports = {row["claim_id"]: row | {"earlier": earlier[row["claim_id"]]} for row in rows}
    return [reports[claim_id] for claim_id in dict.fromkeys(claim_ids) if claim_id in reports]
