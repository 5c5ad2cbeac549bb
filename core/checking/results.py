"""Sorts a claim's search results into those at hand, those to fetch, and those left alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from stancehouse.addresses import is_web_address
from stancehouse.checking.records import StoredClaim
from stancehouse.page_keys import page_id
from stancehouse.reasons import Reason, reason
from stancehouse.search.engine import Answer, Hit, Query, failure, fuse
from stancehouse.settings import SearchSettings
from stancehouse.sources import SOCIAL_MEDIA, is_on
from stancehouse.web.extraction import Article

# One engine's answers to one claim's queries.
Answers = Sequence[tuple[Query, Answer]]


@dataclass
class Results:
    """By rank: stored documents' ids, articles that an engine supplied, and addresses to fetch.

    `skipped` has the addresses that are no evidence, each with its reason.
    """

    stored: dict[int, str] = field(default_factory=dict)
    supplied: dict[int, Article] = field(default_factory=dict)
    to_fetch: dict[int, str] = field(default_factory=dict)
    skipped: dict[str, Reason] = field(default_factory=dict)


def engine_failure(engine: str, answers: Answers) -> Reason | None:
    """Why an engine has not answered a claim."""
    failed = failure([answer for _, answer in answers])
    if failed is None:
        return None
    return reason("engine_failed", engine, failed.outcome.replace("_", " "), failed.detail)


def fused_hits(by_engine: Mapping[str, Answers], limit: int) -> list[Hit]:
    rankings = [
        (query.weight, answer.hits) for answers in by_engine.values() for query, answer in answers
    ]
    return fuse(rankings, limit)


def sort_hits(
    claim: StoredClaim, hits: Sequence[Hit], settings: SearchSettings, purged: Collection[str]
) -> Results:
    results, exclusions = Results(), claim.exclusions(settings)
    for rank, hit in enumerate(hits, 1):
        url = hit.url or ""
        if hit.document_id:
            results.stored[rank] = hit.document_id
        elif page_id(url) in purged:
            continue
        elif code := exclusions.of_address(url):
            results.skipped[url] = reason(code)
        elif hit.article:
            results.supplied[rank] = hit.article
        else:
            results.to_fetch[rank] = url
    return results


def origins_to_fetch(claim: StoredClaim, purged: Collection[str]) -> list[str]:
    """An origin is read only so that its copies can be recognised."""
    return [
        url
        for url in claim.origins
        if is_web_address(url) and not is_on(url, SOCIAL_MEDIA) and page_id(url) not in purged
    ]
