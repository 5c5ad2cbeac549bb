"""Which claims are waiting to be searched for, judged again, or weighed again."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from stancehouse.checking.concluding import weighing_basis
from stancehouse.clock import now
from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.warehouse.registry import model_for
from stancehouse.warehouse.rumours import read_rumours
from stancehouse.warehouse.source_records import read_reliability
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.views import commit_of

OPEN_CLAIMS = (
    "(SELECT claim_id, text, first_seen_at FROM claim_states WHERE wanted AND NOT dismissed)"
)
# A claim that keeps failing waits an hour after this many attempts, and twice as long after each
# further one, up to five days, so that it can't use up a daily budget.
_QUICK_ATTEMPTS = 3
_MOST_DOUBLINGS = 7
_TO_GATHER = f"""
    WITH seen AS (
        SELECT claim_id, max(recorded_at)::DATE AS day, {commit_of("max(row_id)")} AS last_seen,
               {commit_of("max(row_id) FILTER (origin_url IS NOT NULL)")} AS last_origin
        FROM sightings GROUP BY 1
    ), states AS (
        SELECT claim_id, g.attempts, c.first_seen_at, c.text,
               g.claim_id IS NULL AS is_new,
               g.retry,
               g.problems[1].code = 'no_engine' AS had_no_engine,
               g.attempts < {_QUICK_ATTEMPTS} OR $now >= g.searched_at + to_hours(
                   1 << least(greatest(g.attempts - {_QUICK_ATTEMPTS}, 0), {_MOST_DOUBLINGS})
               ) AS has_rested,
               s.last_origin > g.through AS has_new_origin,
               s.last_seen > g.through AND s.day > g.searched_at::DATE AND g.as_of IS NULL
                   AS has_returned
        FROM {OPEN_CLAIMS} c JOIN seen s USING (claim_id) LEFT JOIN gatherings g USING (claim_id)
    )
    SELECT claim_id FROM states
    WHERE is_new OR has_new_origin OR has_returned OR retry AND CASE
        WHEN NOT $patient THEN true WHEN had_no_engine THEN $can_search ELSE has_rested
    END
    ORDER BY coalesce(attempts, 0), first_seen_at, text
"""
_TO_RECHECK = f"""
    SELECT claim_id FROM {OPEN_CLAIMS} JOIN gatherings g USING (claim_id)
    JOIN (SELECT claim_id, min(recorded_at) AS first_at FROM verdict_history GROUP BY 1)
        USING (claim_id)
    LEFT JOIN holdings r USING (claim_id)
    WHERE g.as_of IS NULL AND r.rating IS NULL
    AND epoch($now - first_at) <= 86400 * greatest(2 * list_max($days::DOUBLE[]), 1)
    AND len([d FOR d IN $days::DOUBLE[]
             IF d * 86400 > epoch(g.searched_at - first_at)
             AND d * 86400 <= epoch($now - first_at)]) > 0
    ORDER BY first_at, claim_id
"""
_READ_BY = f"""
    SELECT g.model, r.model_version, list(claim_id ORDER BY c.first_seen_at DESC, claim_id)
    FROM {OPEN_CLAIMS} c JOIN gatherings g USING (claim_id) JOIN readings r USING (claim_id)
    GROUP BY 1, 2 ORDER BY max(c.first_seen_at) DESC
"""
_GIVEN = ("sightings", "origin_edits", "attachments", "desk_labels")
# A row in any of these is an input of its claim's verdict. `gatherings` speaks for `candidates`,
# and `readings` for the stances.
_INPUTS = (*_GIVEN, "ratings", "gatherings", "readings")
# A row in any of these is an input for every wording of its claim's rumour.
_SHARED_INPUTS = (*_GIVEN, "memberships", "wordings")
_WEIGHTS_USED = """
    SELECT page.source, page.host, page.weight, page.rated,
           coalesce(w.rumour_id, if(page.was_right IS NULL, NULL, claim_id)) AS on_record,
           list(claim_id)
    FROM (SELECT claim_id, unnest(pages) AS page FROM weighings)
    LEFT JOIN wordings w USING (claim_id) GROUP BY ALL
"""
_REPLACED = f"""
    SELECT DISTINCT claim_id, {commit_of("r.row_id")} AS changed
    FROM replacements r JOIN (
        SELECT claim_id, document_id FROM candidates
        UNION ALL SELECT claim_id, document_id FROM attachments
    ) USING (document_id)
"""


def claims_to_gather(
    warehouse: Warehouse, patient: bool = False, can_search: bool = True, **only: Collection[str]
) -> list[str]:
    """Claims never searched for, those to try again, and those seen anew on a later day.

    With `patient`, a claim that keeps failing is left to rest, and so is one that lacked an engine
    for as long as nothing `can_search`.
    """
    parameters = {"patient": patient, "can_search": can_search, "now": now()}
    return warehouse.query(_TO_GATHER, parameters, **only)["claim_id"].to_list()


def claims_to_recheck(warehouse: Warehouse, days: Sequence[float]) -> list[str]:
    """Unrated claims that have passed one of `days`, counted from their first verdict, since they
    were last searched for. One that is over twice the last of them old is left."""
    return warehouse.query(_TO_RECHECK, {"days": list(days), "now": now()})["claim_id"].to_list()


def claims_to_reread(warehouse: Warehouse, **only: Collection[str]) -> list[str]:
    """The claims that another model judged than is now in use for them, the newest first."""
    outdated = []
    for name, version, claim_ids in warehouse.query(_READ_BY, None, **only).rows():
        # A model that can't be loaded is reported by the first check that needs it.
        with suppress(InputError, ModelUnavailableError):
            if model_for(warehouse.workspace, name).version != version:
                outdated += claim_ids
    return outdated


def _with_new_weights(warehouse: Warehouse, **only: Collection[str]) -> set[str]:
    """The claims that were weighed with another weight or rating than a source has now."""
    reliability, stale = read_reliability(warehouse), set()
    used = warehouse.query(_WEIGHTS_USED, None, **only).rows()
    for source, host, weight, rated, on_record, claim_ids in used:
        if reliability.standing(source, host, on_record) != (weight, rated):
            stale.update(claim_ids)
    return stale


def _page_changes(warehouse: Warehouse, **only: Collection[str]) -> list[tuple[str, str]]:
    """Each claim that has a page of several versions, with the commit that changed the page."""
    replaced = warehouse.query("SELECT document_id FROM replacements")["document_id"]
    if replaced.is_empty():
        return []
    return warehouse.query(_REPLACED, None, document_id=replaced, **only).rows()


def _last_changes(warehouse: Warehouse, tables: Sequence[str], **only: Collection[str]) -> str:
    """The SQL for the last commit that `changed` each claim in these tables."""
    rows = " UNION ALL ".join(
        f"SELECT claim_id, row_id FROM {warehouse.stored_rows(name, **only)}" for name in tables
    )
    return f"SELECT claim_id, {commit_of('max(row_id)')} AS changed FROM ({rows}) GROUP BY 1"


def _rumour_changes(warehouse: Warehouse, **only: Collection[str]) -> list[tuple[str, str]]:
    """Each claim that has or had a tie, with the last commit that changed its rumour."""
    rumours = read_rumours(warehouse, only.get("claim_id"))
    tied = rumours.claim_ids
    if not tied:
        return []
    sql = _last_changes(warehouse, _SHARED_INPUTS, claim_id=tied)
    changed = dict(warehouse.query(sql, claim_id=tied).rows())
    latest = [(circle, max(changed.get(one, "") for one in circle)) for circle in rumours.circles()]
    return [(claim_id, commit) for circle, commit in latest for claim_id in circle]


def _weighings(warehouse: Warehouse, **only: Collection[str]) -> dict[str, dict[str, Any]]:
    """For each claim that has been searched for: its latest input, and its latest weighing."""
    sql = f"""
        SELECT claim_id, changed, coalesce(w.through, '') AS through, w.basis, w.unread
        FROM ({_last_changes(warehouse, _INPUTS, **only)})
        SEMI JOIN gatherings USING (claim_id) LEFT JOIN weighings w USING (claim_id)
    """
    return warehouse.query(sql, None, **only).rows_by_key("claim_id", named=True, unique=True)


def claims_to_weigh(warehouse: Warehouse, **only: Collection[str]) -> list[str]:
    """The claims with an input that is newer than their verdict.

    After an upgrade, both the rules and the model are new. Such a claim waits for its turn with
    the model, since weighing its old stances first would only add a verdict to its history.
    """
    weighings = _weighings(warehouse, **only)
    basis = weighing_basis(warehouse.workspace.settings)
    stale = _with_new_weights(warehouse, **only)
    under_other_rules = set()
    for claim_id, last in weighings.items():
        if last["changed"] > last["through"] or last["unread"]:
            stale.add(claim_id)
        elif last["basis"] != basis:
            under_other_rules.add(claim_id)
    for claim_id, changed in _page_changes(warehouse, **only) + _rumour_changes(warehouse, **only):
        if claim_id in weighings and changed > weighings[claim_id]["through"]:
            stale.add(claim_id)
    if under_other_rules:
        stale |= under_other_rules.difference(claims_to_reread(warehouse, **only))
    return sorted(stale)


def all_claims(warehouse: Warehouse) -> list[str]:
    sql = f"SELECT claim_id FROM {OPEN_CLAIMS} ORDER BY first_seen_at, text"
    return warehouse.query(sql)["claim_id"].to_list()
