"""Picks, from a batch of claims, those that are to be searched for."""

from collections.abc import Sequence
from datetime import timedelta

from stancehouse.checking.orders import Order
from stancehouse.checking.records import StoredClaim
from stancehouse.clock import now
from stancehouse.ids import content_id
from stancehouse.search.archive import Archive
from stancehouse.search.services import OutsideEngine
from stancehouse.warehouse.cases import stored_claims
from stancehouse.warehouse.queue import claims_to_gather
from stancehouse.warehouse.store import Warehouse

_FACT_CHECKS = "SELECT count(*) FROM sightings WHERE review_url IS NOT NULL OR rating IS NOT NULL"


def search_basis(
    warehouse: Warehouse, archive: Archive | None, web: Sequence[OutsideEngine]
) -> str:
    """Changes when searching again could find more, or match other fact-checks."""
    return content_id(
        warehouse.workspace.settings.search.model_dump(),
        [(engine.name, engine.basis) for engine in web],
        archive and [archive.sizes().get(way, 0) for way in ("added", "watched")],
        warehouse.query(_FACT_CHECKS).item(),
    )


def claims_to_search(
    warehouse: Warehouse, claim_ids: Sequence[str], order: Order, basis: str, on_the_web: bool
) -> list[StoredClaim]:
    """The claims on the order's terms, less those that such a search has lately been made for."""
    claims = stored_claims(warehouse, claim_ids)
    searched = [claim.claim_id for claim in claims if claim.last_search]
    due = set(claims_to_gather(warehouse, claim_id=searched) if searched else ())
    fresh = timedelta(seconds=warehouse.workspace.settings.verdict.fresh_seconds)

    def is_current(stored: StoredClaim) -> bool:
        search = stored.last_search
        if search is None or stored.claim_id in due or stored.progress.retry:
            return False
        if order.again or order.blocker(stored) or order.applied(stored) != stored:
            return False
        has_aged = on_the_web and now() - search.at >= fresh
        return search.basis == basis and not has_aged

    return [order.applied(claim) for claim in claims if not is_current(claim)]
