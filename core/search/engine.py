"""Queries and answers, and how several engines' results are fused."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from stancehouse.page_keys import page_key
from stancehouse.web.extraction import Article

_RANK_DAMPING = 60


@dataclass(frozen=True)
class Query:
    """One question to an engine.

    `keywords` is for engines that require every word. `until` may be ignored.
    """

    text: str
    keywords: str
    language: str
    weight: float = 1.0
    until: date | None = None

    @property
    def is_subquery(self) -> bool:
        return self.weight < 1


@dataclass(frozen=True)
class Hit:
    """A stored document, an article that the engine supplied, or an address to fetch.

    `alias` is another address of the same page, by which other engines may find it.
    """

    url: str | None
    document_id: str | None = None
    article: Article | None = None
    alias: str | None = None

    @property
    def key(self) -> str:
        return page_key(self.url) if self.url else str(self.document_id)


@dataclass(frozen=True)
class Answer:
    """What an engine said to a query. `outcome` is one of `SEARCH_OUTCOMES`."""

    outcome: str
    hits: tuple[Hit, ...] = ()
    detail: str | None = None

    @classmethod
    def of(cls, hits: Sequence[Hit]) -> "Answer":
        return cls("results" if hits else "empty", tuple(hits))

    @property
    def complete(self) -> bool:
        return self.outcome in ("results", "empty")


class Searcher(Protocol):
    """What a check puts its queries to: the archive, or an engine with its limits."""

    @property
    def name(self) -> str: ...

    @property
    def has_given_up(self) -> bool: ...

    def search(self, query: Query, limit: int) -> Answer:
        """Reports a failure as an outcome, never as an exception or as an empty result."""
        ...


def failure(answers: Sequence[Answer]) -> Answer | None:
    """Why an engine has not answered a claim. The first answer is to the claim itself.

    A refused query is no failure while another is answered, nor is a degraded sub-query.
    """
    whole, *parts = answers
    counted = [whole, *(answer for answer in parts if answer.outcome != "degraded")]
    incomplete = [answer for answer in counted if not answer.complete]
    if len(incomplete) == len(counted):
        return whole
    return next((answer for answer in incomplete if answer.outcome != "bad_query"), None)


def fuse(rankings: Sequence[tuple[float, Sequence[Hit]]], limit: int) -> list[Hit]:
    """Weighted reciprocal rank fusion. A page that several engines found is one result."""
    aliases = {page_key(hit.alias): hit.key for _, hits in rankings for hit in hits if hit.alias}
    scores: dict[str, float] = defaultdict(float)
    found: dict[str, dict[str | None, Hit]] = defaultdict(dict)
    for weight, hits in rankings:
        keys = [aliases.get(hit.key, hit.key) for hit in hits]
        for rank, key in enumerate(dict.fromkeys(keys), 1):
            scores[key] += weight / (_RANK_DAMPING + rank)
        for key, hit in zip(keys, hits, strict=True):
            first = found[key].setdefault(hit.document_id, hit)
            if hit.article and not first.article:
                found[key][hit.document_id] = hit
    best = sorted(scores, key=lambda key: -scores[key])[:limit]
    # The archive may hold several texts of one address, and each is read.
    return [hit for key in best for hit in found[key].values()]
