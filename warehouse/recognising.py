"""Recognises a message whose claim is stored with its chatter still on.

A workspace may hold such claims, with their ratings. The same message must not start a new one.
"""

from collections.abc import Sequence
from typing import Any

from stancehouse.claims.intake import identified
from stancehouse.claims.statement import verbatim_id
from stancehouse.warehouse.store import Warehouse

_STORED = """
    SELECT claim_id, text, language, flags, original, review_title, rating
    FROM sightings ORDER BY row_id DESC
"""


def _flagged_from(sighting: dict[str, Any]) -> tuple[str | None, ...]:
    return sighting["original"], sighting["review_title"], sighting["rating"]


def recognised(warehouse: Warehouse, sightings: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The sightings, with each such message given the id and text of its stored claim."""
    verbatim = [verbatim_id(sighting["original"]) for sighting in sightings]
    others = {one for one, row in zip(verbatim, sightings, strict=True) if one != row["claim_id"]}
    if not others:
        return list(sightings)
    stored = warehouse.query(_STORED, claim_id=others).to_dicts()
    first_seen = {row["claim_id"]: row for row in stored}
    same_row = {_flagged_from(row): row for row in stored}

    def placed(sighting: dict[str, Any], claim_id: str) -> dict[str, Any]:
        if claim_id == sighting["claim_id"] or claim_id not in first_seen:
            return sighting
        # With its stored flags, a row that is read again is the same sighting.
        known = same_row.get(_flagged_from(sighting))
        if known is None:
            known = first_seen[claim_id] | {"flags": sighting["flags"]}
        kept = {name: known[name] for name in ("claim_id", "text", "language", "flags")}
        return identified(sighting | kept)

    return [placed(sighting, one) for sighting, one in zip(sightings, verbatim, strict=True)]
