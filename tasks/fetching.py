"""Search results to documents."""

from datetime import timedelta
from typing import Any

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.clock import now
from stancehouse.errors import InputError
from stancehouse.search.documents import make_document
from stancehouse.search.exclusions import Exclusions
from stancehouse.sources import SOCIAL_MEDIA, is_on, is_web_address, page_id, page_key
from stancehouse.tasks.run import Run
from stancehouse.tasks.searching import Searched
from stancehouse.warehouse.tables.intake import DOCUMENTS
from stancehouse.web.fetcher import Fetched

_REFUSAL_STANDS = timedelta(days=1)


class Gathered:
    """The documents of a batch, and what became of each result.

    By claim id, `failures` says why a search is incomplete, and `gaps` how many pages may yet load.
    """

    def __init__(self, failures: dict[str, str]) -> None:
        self.failures = dict(failures)
        self.gaps: dict[str, int] = {}
        self.documents: dict[str, dict[str, Any]] = {}
        self.fetches: list[dict[str, Any]] = []
        self.skipped: list[dict[str, Any]] = []
        self.candidates: list[dict[str, Any]] = []
        self.origins: dict[str, list[str]] = {}


def exclusions(run: Run, claim: dict[str, Any], origin_texts: tuple[str, ...] = ()) -> Exclusions:
    origins, reviews = tuple(claim["origins"]), tuple(claim["reviews"])
    return Exclusions(
        run.settings.search, claim["text"], origins, origin_texts, reviews, claim["as_of"]
    )


def _record(gathered: Gathered, page: Fetched) -> dict[str, Any]:
    outcome = "retry" if page.transient else "refused"
    row = {"url": page.url, "outcome": outcome, "reason": page.reason, "document_id": None}
    if page.article:
        try:
            document = make_document(page.article, "fetched", "")
        except InputError as error:
            return row | {"reason": str(error)}
        gathered.documents[document["document_id"]] = document
        return row | {"outcome": "fetched", "document_id": document["document_id"]}
    return row


def _stored_pages(run: Run, urls: list[str]) -> dict[str, list[str]]:
    sql = "SELECT page_key, list(document_id ORDER BY row_id) FROM documents GROUP BY 1"
    return dict(run.warehouse.query(sql, page_key=[page_key(url) for url in urls]).rows())


def _fetch(run: Run, urls: list[str], gathered: Gathered) -> dict[str, dict[str, Any]]:
    """Each address's outcome, from the archive or an earlier attempt where that still stands."""
    if not urls:
        return {}
    earlier = run.warehouse.query(
        "FROM fetches WHERE outcome = 'fetched'"
        " OR outcome = 'refused' AND recorded_at > ? AND reason != ?",
        [now() - _REFUSAL_STANDS, "a private or loopback address"],
        url=urls,
    )
    outcomes = {row["url"]: row for row in earlier.iter_rows(named=True)}
    stored = _stored_pages(run, urls)
    outcomes |= {u: {"document_id": stored[page_key(u)][-1]} for u in urls if page_key(u) in stored}
    for page in run.fetcher.fetch_all(url for url in urls if url not in outcomes):
        gathered.fetches.append(outcomes.setdefault(page.url, _record(gathered, page)))
    return outcomes


def _resolve(
    claim_id: str, urls: dict[int, str], outcomes: dict[str, dict[str, Any]], gathered: Gathered
) -> dict[int, str]:
    """The document ids of the pages that loaded, by rank."""
    loaded = {rank: outcomes[url]["document_id"] for rank, url in urls.items()}
    failed = [outcomes[url] for rank, url in urls.items() if not loaded[rank]]
    gathered.skipped += [
        {"claim_id": claim_id, "url": page["url"], "reason": page["reason"]} for page in failed
    ]
    gathered.gaps[claim_id] = sum(page["outcome"] == "retry" for page in failed)
    if failed and len(failed) == len(urls):
        gathered.failures.setdefault(claim_id, f"no page could be fetched ({failed[0]['reason']})")
    return {rank: document_id for rank, document_id in loaded.items() if document_id}


def _sort_hits(
    run: Run, claim: dict[str, Any], searched: Searched, gathered: Gathered
) -> tuple[dict[int, str], dict[int, str]]:
    """By rank: the ids of the documents at hand, and the addresses to fetch."""
    at_hand, to_fetch = {}, {}
    for rank, hit in enumerate(searched.hits[claim["claim_id"]], 1):
        url = hit.url or ""
        if hit.document_id:
            at_hand[rank] = hit.document_id
        elif page_id(url) in run.purged:
            continue
        elif reason := exclusions(run, claim).of_address(url):
            gathered.skipped.append({"claim_id": claim["claim_id"], "url": url, "reason": reason})
        elif not hit.article:
            to_fetch[rank] = url
        elif document_id := _record(gathered, Fetched(url, hit.article))["document_id"]:
            at_hand[rank] = document_id
    return at_hand, to_fetch


@task(name="fetch", cache_policy=NO_CACHE)
def gather(run: Run, claims: pl.DataFrame, searched: Searched) -> Gathered:
    gathered, rows = Gathered(searched.failures), claims.to_dicts()
    sorted_hits = [_sort_hits(run, claim, searched, gathered) for claim in rows]
    # An origin is read only so that its copies can be recognised.
    origins = [url for claim in rows for url in claim["origins"]]
    urls = [url for _, to_fetch in sorted_hits for url in to_fetch.values()]
    if run.web:
        urls += [
            url
            for url in origins
            if is_web_address(url)
            and not is_on(url, SOCIAL_MEDIA)
            and page_id(url) not in run.purged
        ]
    outcomes = _fetch(run, urls, gathered)
    stored_origins = _stored_pages(run, origins) if origins else {}
    earlier = run.warehouse.query(
        "SELECT claim_id, list(document_id) FROM evidence GROUP BY 1", claim_id=claims["claim_id"]
    ).rows_by_key("claim_id", unique=True)
    for claim, (at_hand, to_fetch) in zip(rows, sorted_hits, strict=True):
        claim_id = claim["claim_id"]
        ranked = sorted((at_hand | _resolve(claim_id, to_fetch, outcomes, gathered)).items())
        if claim_id in gathered.failures and claim_id in earlier and claim["verdict_stands"]:
            # An engine that is down must not take its earlier evidence out of the balance.
            ranked += enumerate(earlier[claim_id][0], run.settings.search.results + 1)
        ranks: dict[str, int] = dict.fromkeys(claim["attached"], 0)
        for rank, document_id in ranked:
            ranks.setdefault(document_id, rank)
        gathered.candidates += [
            {"claim_id": claim_id, "document_id": document_id, "rank": rank}
            for document_id, rank in ranks.items()
        ]
        gathered.origins[claim_id] = [
            document_id
            for url in claim["origins"]
            for document_id in stored_origins.get(page_key(url))
            or [outcomes.get(url, {}).get("document_id", "")]
            if document_id
        ]
    wanted = [row["document_id"] for row in gathered.candidates]
    wanted += [document_id for ids in gathered.origins.values() for document_id in ids]
    stored = DOCUMENTS.frame(run.warehouse.query("FROM documents", document_id=wanted))
    gathered.documents |= {row["document_id"]: row for row in stored.iter_rows(named=True)}
    return gathered
