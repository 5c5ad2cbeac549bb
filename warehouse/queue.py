"""Which claims are waiting for a check."""

from collections.abc import Sequence

from stancehouse.clock import now
from stancehouse.warehouse.store import Warehouse

_OPEN = """
    FROM claims c LEFT JOIN checks k USING (claim_id) LEFT JOIN triage t USING (claim_id)
    WHERE c.wanted AND t.dismissed IS NOT true AND t.merged_into IS NULL
"""


def pending_claims(warehouse: Warehouse, patient: bool = False) -> list[str]:
    """Claims never checked, then those to try again.

    With `patient`, a claim that keeps failing waits an hour after its third attempt and twice as
    long after each further one, up to five days, so that it can't use up a daily budget.
    """
    rested = "k.recorded_at + to_hours(1 << least(greatest(k.attempts - 3, 0), 7)) <= $2"
    sql = f"""
        SELECT claim_id {_OPEN}
        AND (k.retry IS NULL OR k.retry AND (NOT $1 OR k.attempts < 3 OR {rested}))
        ORDER BY coalesce(k.attempts, 0), c.first_seen_at, c.text
    """
    return warehouse.query(sql, [patient, now()])["claim_id"].to_list()


def claims_to_recheck(warehouse: Warehouse, days: Sequence[float]) -> list[str]:
    """Unverified and disputed claims that have passed one of `days`, counted from their first
    verdict, since their last check. One that is over twice the last of them old is left."""
    sql = f"""
        SELECT claim_id FROM verdicts v
        JOIN (SELECT claim_id, min(recorded_at) AS first_at FROM verdict_history GROUP BY 1)
            USING (claim_id)
        JOIN (SELECT claim_id, k.recorded_at AS last_at {_OPEN} AND k.as_of IS NULL)
            USING (claim_id)
        LEFT JOIN ratings r USING (claim_id)
        WHERE v.verdict IN ('unverified', 'disputed') AND r.rating IS NULL
        AND epoch($2 - first_at) <= 86400 * greatest(2 * list_max($1::DOUBLE[]), 1)
        AND len([d FOR d IN $1::DOUBLE[]
                 IF d * 86400 > epoch(last_at - first_at)
                 AND d * 86400 <= epoch($2 - first_at)]) > 0
        ORDER BY first_at
    """
    return warehouse.query(sql, [list(days), now()])["claim_id"].to_list()


def all_claims(warehouse: Warehouse) -> list[str]:
    sql = f"SELECT claim_id {_OPEN} ORDER BY c.first_seen_at, c.text"
    return warehouse.query(sql)["claim_id"].to_list()
