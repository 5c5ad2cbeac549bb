"""What an editor has written for the public on a rated rumour."""

from collections.abc import Sequence
from typing import NamedTuple

from stancehouse.errors import InputError
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.rumours import editing_turn, read_rumours
from stancehouse.warehouse.store import Warehouse

LONGEST_SUMMARY = 2_000
# Only these columns reach anything public, so the note and the model's verdict can't.
_RATED = """
    SELECT claim_id, text, language, claimant, claim_date, origin_url, editor_rating AS rating,
           rated_at AS recorded_at
    FROM claim_states
    WHERE editor_rating IS NOT NULL
    AND claim_id NOT IN (SELECT claim_id FROM wordings WHERE role != 'lead')
    ORDER BY rated_at, claim_id
"""
_DOCUMENTS = "SELECT document_id, url, source, title, published, text FROM documents"
_OFFERED = "SELECT document_id, stance, rationale FROM evidence ORDER BY share DESC, document_id"


class Quote(NamedTuple):
    """Offsets in a document's text."""

    document_id: str
    start: int
    end: int


def with_texts(warehouse: Warehouse, quotes: Sequence[Quote]) -> dict[Quote, RowDict]:
    """Each quote's `text`, with its document's address, source, title and date."""
    rows = warehouse.query(_DOCUMENTS, document_id={quote.document_id for quote in quotes})
    documents = rows.rows_by_key("document_id", named=True, unique=True)
    quoted = {}
    for quote in quotes:
        if document := documents.get(quote.document_id):
            quoted[quote] = document | {"text": document["text"][quote.start : quote.end]}
    return quoted


def quotes_of(publication: RowDict | None) -> list[Quote]:
    return [Quote(**quote) for quote in publication["quotes"]] if publication else []


def offered_quotes(warehouse: Warehouse, claim_id: str) -> list[Quote]:
    """The sentences that the claim's evidence shows."""
    return [
        Quote(row["document_id"], span["start"], span["end"])
        for row in warehouse.query(_OFFERED, claim_id=[claim_id]).to_dicts()
        for span in row["rationale"]
    ]


def latest_publications(warehouse: Warehouse, leads: Sequence[str]) -> dict[str, RowDict]:
    """For each rumour, the last that was written under any of its wordings."""
    rumours = read_rumours(warehouse, leads)
    lead_of = {one: lead for lead in leads for one in rumours.family(lead, past_splits=False)}
    rows = warehouse.query("FROM publications ORDER BY row_id", claim_id=lead_of).to_dicts()
    return {lead_of[row["claim_id"]]: row for row in rows}


def rated_rumours(warehouse: Warehouse, **only: Sequence[str]) -> list[RowDict]:
    """Each with its `summary` and `quotes`, unless those were written for another rating."""
    rated = warehouse.query(_RATED, None, **only).to_dicts()
    written = latest_publications(warehouse, [row["claim_id"] for row in rated])
    texts = with_texts(warehouse, [quote for one in written.values() for quote in quotes_of(one)])
    for row in rated:
        publication = written.get(row["claim_id"])
        row |= {"summary": None, "quotes": []}
        if publication and publication["summary"] and publication["rating"] == row["rating"]:
            quotes = [texts[quote] for quote in quotes_of(publication) if quote in texts]
            row |= {"summary": publication["summary"], "quotes": quotes}
    return rated


def rated_rumour(warehouse: Warehouse, claim_id: str) -> RowDict:
    lead = read_rumours(warehouse, [claim_id]).lead(claim_id)
    found = rated_rumours(warehouse, claim_id=[lead])
    if not found:
        raise InputError("Only a rated claim can be published.")
    return found[0]


def version_of(rumour: RowDict, publication: RowDict | None) -> str:
    """What a page sends back, to show which rating and summary its editor saw."""
    return f"{publication['row_id'] if publication else ''} {rumour['rating']}"


def publish(
    warehouse: Warehouse,
    claim_id: str,
    summary: str,
    quotes: Sequence[Quote],
    editor: str,
    seen: str = "",
) -> bool:
    """Stores a summary, or withdraws it if empty. False if anything changed since `seen`."""
    if len(summary) > LONGEST_SUMMARY:
        raise InputError(f"A summary has at most {LONGEST_SUMMARY:,} characters.")
    with editing_turn(warehouse):
        rumour = rated_rumour(warehouse, claim_id)
        lead = rumour["claim_id"]
        standing = latest_publications(warehouse, [lead]).get(lead)
        if seen and seen != version_of(rumour, standing):
            return False
        allowed = {*offered_quotes(warehouse, lead), *quotes_of(standing)}
        if not allowed.issuperset(quotes):
            return False
        row = {"claim_id": lead, "rating": rumour["rating"], "summary": summary or None}
        row |= {"quotes": [quote._asdict() for quote in quotes], "editor": editor}
        warehouse.append(publications=[row])
    return True
