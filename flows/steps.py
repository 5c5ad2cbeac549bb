"""The three steps of checking, each on one batch of claims: gather, read and weigh.

Each step commits, and reads its input from the warehouse. So a run that is killed between two
steps loses nothing, and the next finds where each claim stands.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from stancehouse.checking.orders import Order
from stancehouse.checking.records import LastSearch, StoredClaim
from stancehouse.checking.results import fused_hits, origins_to_fetch, sort_hits
from stancehouse.clock import now
from stancehouse.reasons import reason
from stancehouse.search.archive import Archive
from stancehouse.search.engine import Searcher
from stancehouse.search.services import OutsideEngine, engine_names, outside_engines
from stancehouse.state import State
from stancehouse.tasks.announcing import announce
from stancehouse.tasks.capturing import PageOn, fetch_captures
from stancehouse.tasks.fetching import Pages, Wanted, fetch
from stancehouse.tasks.gathering import Search, gathered_tables
from stancehouse.tasks.matching import match
from stancehouse.tasks.reading import read
from stancehouse.tasks.searching import queries_for, search_all
from stancehouse.tasks.selecting import claims_to_search, search_basis
from stancehouse.tasks.storing import store, watch_drift
from stancehouse.tasks.tally import Tally
from stancehouse.tasks.weighing import weigh
from stancehouse.tasks.workers import Workers
from stancehouse.warehouse.indexing import indexed_archive
from stancehouse.warehouse.joining import join_matches
from stancehouse.warehouse.pages import cited_addresses
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.fetcher import Fetcher
from stancehouse.web.wayback import Wayback
from stancehouse.workspace import Workspace


class Outlets(NamedTuple):
    """Where one run looks. They last for the run, so an engine that has given up stays quiet."""

    uses_archive: bool
    web: list[OutsideEngine]
    fetcher: Fetcher
    wayback: Wayback | None

    @classmethod
    def of(cls, workspace: Workspace, order: Order) -> "Outlets":
        settings, state = workspace.settings, State(workspace.state_file)
        chosen = list(order.engines or ())
        return cls(
            "archive" in engine_names(settings, chosen),
            outside_engines(workspace, chosen, order.fresh),
            Fetcher(settings, state),
            Wayback(settings, state) if settings.wayback else None,
        )


def _search(
    warehouse: Warehouse,
    claims: Sequence[StoredClaim],
    order: Order,
    archive: Archive,
    engines: Sequence[Searcher],
    tally: Tally,
) -> list[Search]:
    settings, purged = warehouse.workspace.settings.search, purged_ids(warehouse)
    askable = [claim for claim in claims if not order.blocker(claim)]
    answers = search_all(engines, queries_for(askable, archive, settings), settings.results, tally)
    searches = []
    for claim in claims:
        own, blocker = answers.get(claim.claim_id, {}), order.blocker(claim)
        if not own:
            tally.warn_once(f"Left pending: {(blocker or reason('no_engine')).text()}.")
        results = sort_hits(claim, fused_hits(own, settings.results), settings, purged)
        searches.append(Search(claim, blocker, own, results))
    return searches


def _from_captures(search: Search) -> tuple[Search, list[PageOn]]:
    """The search with its pages to be read as they were on the claim's as-of date, if any."""
    day = search.claim.as_of
    if day is None:
        return search, []
    pages = {rank: PageOn(url, day) for rank, url in search.results.to_fetch.items()}
    results = replace(search.results, to_fetch={at: page.address for at, page in pages.items()})
    return search._replace(results=results), list(pages.values())


def _fetch(
    warehouse: Warehouse, searches: list[Search], order: Order, outlets: Outlets
) -> tuple[list[Search], Pages]:
    captures: list[PageOn] = []
    if outlets.wayback:
        redirected = list(map(_from_captures, searches))
        searches = [search for search, _ in redirected]
        captures = list(dict.fromkeys(page for _, pages in redirected for page in pages))
    live = [one for one in searches if not (outlets.wayback and one.claim.as_of)]
    urls = [url for search in live for url in search.results.to_fetch.values()]
    if outlets.web:
        purged = purged_ids(warehouse)
        urls += [url for search in searches for url in origins_to_fetch(search.claim, purged)]
    if outlets.web or order.again:
        # A cited page may have been corrected, whether or not a search still finds it.
        current = [search.claim.claim_id for search in searches if not search.claim.as_of]
        urls += cited_addresses(warehouse, current)
    supplied = [article for search in searches for article in search.results.supplied.values()]
    fresh_seconds = 0 if order.fresh else warehouse.workspace.settings.verdict.fresh_seconds
    wanted = Wanted(urls, now() - timedelta(seconds=fresh_seconds), supplied)
    pages = fetch(warehouse, outlets.fetcher, wanted, outlets.wayback)
    if outlets.wayback and captures:
        pages = pages.joined(fetch_captures(warehouse, outlets.wayback, captures))
    return searches, pages


def gather(
    warehouse: Warehouse,
    claim_ids: Sequence[str],
    order: Order,
    outlets: Outlets,
    workers: Workers,
    tally: Tally,
) -> list[str]:
    """Searches and fetches for those of the claims that need it, and returns their ids."""
    through, archive = warehouse.ledger.latest(), indexed_archive(warehouse)
    basis = search_basis(warehouse, archive if outlets.uses_archive else None, outlets.web)
    claims = claims_to_search(warehouse, claim_ids, order, basis, bool(outlets.web))
    if not claims:
        return []
    local: list[Searcher] = [archive] if outlets.uses_archive and archive.sizes() else []
    engines = [*local, *outlets.web]
    with tally.timing("search"):
        searches = _search(warehouse, claims, order, archive, engines, tally)
    with tally.timing("fetch"):
        searches, pages = _fetch(warehouse, searches, order, outlets)
    with tally.timing("matching"):
        texts = {claim.claim_id: claim.text for claim in claims}
        matches = match(warehouse, texts, order.model, workers)
        # Once the gathering is stored, no later run comes back here.
        join_matches(warehouse, matches)
    with tally.timing("validate and commit"):
        tables = gathered_tables(warehouse, searches, pages, LastSearch(now(), through, basis))
        store(warehouse, tables | {"matches": matches})
    return [claim.claim_id for claim in claims]


def judge(
    warehouse: Warehouse, claim_ids: Sequence[str], workers: Workers, tally: Tally
) -> list[str]:
    """Has the model read what these claims lack. Returns the ids of those that lacked anything."""
    with tally.timing("similarity and stance"):
        tables = read(warehouse, claim_ids, workers)
    if tables["readings"].is_empty():
        return []
    with tally.timing("validate and commit"):
        stored = store(warehouse, tables)
        drifts = watch_drift(warehouse, stored["stances"]) if "stances" in stored else []
    for drift in drifts:
        warning = f"The mix of stances has drifted ({drift['subject']}). See `validations`."
        if tally.warn_once(warning):
            announce("drift", drift["subject"].replace(" ", "."), "drift.detected", **drift)
    return tables["readings"]["claim_id"].to_list()


def conclude(
    warehouse: Warehouse, claim_ids: Sequence[str], tally: Tally, hold_unread: bool = False
) -> list[str]:
    """Weighs the claims. Returns the ids of those with documents that the model has not read."""
    if not claim_ids:
        return []
    with tally.timing("verdict"):
        weighed = weigh(warehouse, claim_ids, hold_unread)
    tally.report(weighed.changed)
    return weighed.unread
