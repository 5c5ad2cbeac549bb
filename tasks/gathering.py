"""Search results and pages to the rows that record a claim's candidates and its progress."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from stancehouse.checking.progress import Attempt, after
from stancehouse.checking.records import LastSearch, StoredClaim
from stancehouse.checking.results import Answers, Results, engine_failure
from stancehouse.ids import content_id
from stancehouse.page_keys import page_key
from stancehouse.reasons import Reason, reason, to_rows
from stancehouse.tasks.fetching import Pages
from stancehouse.warehouse.case_rows import gathering_row
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.pages import Version, stored_versions
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES


class Search(NamedTuple):
    """One claim's search. If it has a `blocker`, or there is no engine, it has no `answers`."""

    claim: StoredClaim
    blocker: Reason | None
    answers: Mapping[str, Answers]
    results: Results


def _search_rows(search: Search) -> list[RowDict]:
    rows = [
        {
            "claim_id": search.claim.claim_id,
            "engine": engine,
            "query": query.text,
            "outcome": answer.outcome,
            "detail": answer.detail,
            "results": [hit.url or hit.document_id for hit in answer.hits],
        }
        for engine, answers in search.answers.items()
        for query, answer in answers
    ]
    return [{"search_id": content_id(row), **row} for row in rows]


def _skipped_rows(search: Search, pages: Pages) -> list[RowDict]:
    unread = [url for url in search.results.to_fetch.values() if url in pages.unread]
    skipped = search.results.skipped | {u: reason("stated", pages.unread[u].cause) for u in unread}
    claim = {"claim_id": search.claim.claim_id}
    return [
        claim | {"url": url, "reason": why.text(), "reason_codes": to_rows([why])}
        for url, why in skipped.items()
    ]


def _ranks(results: Results, pages: Pages) -> dict[str, int]:
    """Each document that the results gave, with its best rank."""
    supplied = {rank: str(article.url) for rank, article in results.supplied.items()}
    loaded = {
        rank: pages.document_ids[url]
        for rank, url in (results.to_fetch | supplied).items()
        if url in pages.document_ids
    }
    ranks: dict[str, int] = {}
    for rank, document_id in sorted((results.stored | loaded).items()):
        ranks.setdefault(document_id, rank)
    return ranks


def candidate_rows(claim_id: str, ranks: Mapping[str, int]) -> list[RowDict]:
    return [
        {"claim_id": claim_id, "document_id": document_id, "role": "result", "rank": rank}
        for document_id, rank in ranks.items()
    ]


def origin_rows(
    claim: StoredClaim, versions: Mapping[str, Sequence[Version]], fetched: Mapping[str, str]
) -> list[RowDict]:
    """The documents of the claim's origins: those stored, and those just `fetched`."""
    ids = {one.document_id for url in claim.origins for one in versions.get(page_key(url), ())}
    ids.update(fetched[url] for url in claim.origins if url in fetched)
    return [
        {"claim_id": claim.claim_id, "document_id": one, "role": "origin"} for one in sorted(ids)
    ]


def _attempt(search: Search, pages: Pages, found_more: bool) -> Attempt:
    failures = [engine_failure(engine, answers) for engine, answers in search.answers.items()]
    urls = search.results.to_fetch.values()
    return Attempt(
        blocker=search.blocker,
        failures=list(filter(None, failures)) if search.answers else [reason("no_engine")],
        pages=len(urls) + len(search.results.supplied),
        unread=[pages.unread[url] for url in urls if url in pages.unread],
        found_more=found_more,
    )


def gathered_tables(
    warehouse: Warehouse, searches: Sequence[Search], pages: Pages, made: LastSearch
) -> dict[str, pl.DataFrame]:
    """All that a batch's gathering commits."""
    claim_ids = [search.claim.claim_id for search in searches]
    known = warehouse.query("SELECT claim_id, document_id FROM candidates", claim_id=claim_ids)
    known_pairs = set(known.rows())
    origins = stored_versions(warehouse, (url for one in searches for url in one.claim.origins))
    rows: dict[str, list[RowDict]] = {
        name: [] for name in ("searches", "skipped_results", "candidates", "gatherings")
    }
    for search in searches:
        claim, ranks = search.claim, _ranks(search.results, pages)
        found_more = any((claim.claim_id, one) not in known_pairs for one in ranks)
        progress = after(claim.progress, _attempt(search, pages, found_more))
        rows["searches"] += _search_rows(search)
        rows["skipped_results"] += _skipped_rows(search, pages)
        rows["candidates"] += candidate_rows(claim.claim_id, ranks)
        rows["candidates"] += origin_rows(claim, origins, pages.document_ids)
        rows["gatherings"].append(gathering_row(replace(claim, progress=progress), made))
    return pages.tables | {name: TABLES[name].frame(some) for name, some in rows.items()}
