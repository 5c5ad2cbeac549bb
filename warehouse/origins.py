"""The places where a rumour was made, and an editor's removal of one that is wrong."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from stancehouse.checking.records import Document, StoredClaim
from stancehouse.errors import InputError
from stancehouse.page_keys import page_key
from stancehouse.warehouse.rumours import editing_turn, read_rumours
from stancehouse.warehouse.store import Warehouse

_ORIGINS = """
    SELECT origin_url, bool_and(coalesce(removed, false)) FROM sightings
    LEFT JOIN origin_edits USING (claim_id, origin_url)
    WHERE origin_url IS NOT NULL GROUP BY 1 ORDER BY min(sightings.row_id)
"""
_SEEN_AT = "SELECT DISTINCT claim_id FROM sightings WHERE origin_url = ?"
_REMOVED = "SELECT DISTINCT origin_url FROM origin_edits WHERE removed"
_FETCHED = "SELECT DISTINCT document_id, url FROM fetch_history"


def origins_of(warehouse: Warehouse, family: Collection[str]) -> dict[str, bool]:
    """Each address at which these wordings were seen, oldest first, and whether it is removed."""
    return dict(warehouse.query(_ORIGINS, claim_id=family).rows())


def set_removed(
    warehouse: Warehouse, claim_id: str, url: str, removed: bool, editor: str
) -> set[str]:
    """Takes an origin off a claim's rumour, or puts it back. Returns the rumour's wordings."""
    with editing_turn(warehouse):
        family = read_rumours(warehouse, [claim_id]).family(claim_id)
        seen_there = warehouse.query(_SEEN_AT, [url], claim_id=family)["claim_id"]
        if seen_there.is_empty():
            raise InputError("The claim has no such origin.")
        edit = {"origin_url": url, "removed": removed, "editor": editor}
        warehouse.append(origin_edits=[edit | {"claim_id": one} for one in seen_there])
    return family


def standing_pages(
    warehouse: Warehouse, claims: Sequence[StoredClaim], pages: Mapping[str, list[Document]]
) -> Mapping[str, list[Document]]:
    """The claims' origin `pages`, by claim id, without those that only a removed origin led to."""
    if not pages:
        return pages
    removed = set(map(page_key, warehouse.query(_REMOVED)["origin_url"]))
    if not removed:
        return pages
    documents = {page.document_id: page for some in pages.values() for page in some}
    fetched_from = defaultdict(set)
    for document_id, url in warehouse.query(_FETCHED, document_id=documents).rows():
        fetched_from[document_id].add(page_key(url))

    def stands(page: Document, claim: StoredClaim) -> bool:
        addresses = {page_key(page.url or ""), *fetched_from[page.document_id]}
        is_still_named = not addresses.isdisjoint(map(page_key, claim.origins))
        return is_still_named or addresses.isdisjoint(removed)

    return {
        claim.claim_id: [page for page in pages.get(claim.claim_id, ()) if stands(page, claim)]
        for claim in claims
    }
