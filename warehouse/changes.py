"""Pages through the claims in the order of their last change."""

import re
from typing import Any, NamedTuple

from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.warehouse.formats import read_marker
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.views import commit_of

# A row in any of these changes its claim's row of `claim_states`.
_TABLES = ("sightings", "checks", "verdicts", "ratings", "triage", "wordings")
_CURSOR = re.compile(r"(?P<row_id>[0-9a-f-]*)\.(?P<claim_id>\w*)\.(?P<past>[0-9a-f]{20})", re.ASCII)
_SUMMARIES = """
    SELECT claim_id, text AS claim, language, status, verdict, confidence, editor_rating, dismissed,
           rumour_id
    FROM claim_states
"""


class LostPlaceError(InputError):
    """The warehouse no longer has all that came before a cursor."""


class _Place(NamedTuple):
    """A row's id outlives compaction. Tables of one commit share ids, so the claim breaks ties."""

    row_id: str = ""
    claim_id: str = ""


class Changes(NamedTuple):
    claims: list[dict[str, Any]]
    cursor: str
    more: bool


def _pasts(warehouse: Warehouse, *places: _Place) -> list[str]:
    """For each place, a digest that changes if any row up to it is taken away."""
    # During a compaction a row is in two files.
    counts = ", ".join("count(*) FILTER (row_id <= ?)" for _ in places)
    tables = " UNION ALL ".join(
        f"SELECT DISTINCT '{name}' AS name, row_id FROM {warehouse.stored_rows(name)}"
        " WHERE row_id <= ?"
        for name in _TABLES
    )
    row_ids = [place.row_id for place in places]
    sql = f"SELECT {counts} FROM ({tables})"
    counted = warehouse.query(sql, [*row_ids, *[max(row_ids)] * len(_TABLES)]).row(0)
    identity = read_marker(warehouse.root).identity
    return [content_id(identity, *pair) for pair in zip(places, counted, strict=True)]


def _places_after(warehouse: Warehouse, start: _Place, most: int) -> list[_Place]:
    """The last change of each claim that has one after `start`, the oldest first."""
    rows = " UNION ALL ".join(
        f"SELECT claim_id, row_id FROM {warehouse.stored_rows(name)}" for name in _TABLES
    )
    # A commit that lands meanwhile may be seen in only some tables, so it waits for the next page.
    sql = f"""
        SELECT max(row_id) AS last_row, claim_id FROM ({rows})
        SEMI JOIN (FROM {warehouse.stored_rows("sightings")} WHERE wanted) USING (claim_id)
        WHERE row_id >= $row_id AND {commit_of()} <= $through
        GROUP BY claim_id HAVING last_row > $row_id OR claim_id > $claim_id
        ORDER BY last_row, claim_id LIMIT {most}
    """
    found = warehouse.query(sql, start._asdict() | {"through": warehouse.ledger.latest()})
    return [_Place(*row) for row in found.rows()]


def changes(warehouse: Warehouse, cursor: str | None, limit: int) -> Changes:
    """The next claims after a cursor, each as it stands now. With none, it starts at the first."""
    start, past = _Place(), None
    if cursor:
        parts = _CURSOR.fullmatch(cursor)
        if parts is None:
            raise InputError("That is no cursor. Send one as it came, or none to start again.")
        start, past = _Place(parts["row_id"], parts["claim_id"]), parts["past"]
    found = _places_after(warehouse, start, limit + 1)
    places = found[:limit]
    end = places[-1] if places else start
    before_start, before_end = _pasts(warehouse, start, end)
    if past not in (None, before_start):
        raise LostPlaceError(
            "This cursor is from before a purge, a restore or a loss, or from another workspace."
            " Start again with no cursor, and drop the claims that are no longer listed."
        )
    claim_ids = [place.claim_id for place in places]
    rows = warehouse.query(_SUMMARIES, claim_id=claim_ids).to_dicts() if places else []
    order = {claim_id: number for number, claim_id in enumerate(claim_ids)}
    rows.sort(key=lambda row: order[row["claim_id"]])
    return Changes(rows, f"{end.row_id}.{end.claim_id}.{before_end}", len(found) > limit)
