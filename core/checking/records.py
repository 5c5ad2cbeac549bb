"""A claim's case: all that is stored about it and bears on its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from stancehouse.checking.progress import Progress
from stancehouse.search.exclusions import Exclusions
from stancehouse.settings import SearchSettings
from stancehouse.text.sentences import Sentence
from stancehouse.verdict.rule import VerdictRule


class LastSearch(NamedTuple):
    """When the engines were last asked, the latest commit then, and a digest of what was asked."""

    at: datetime
    through: str
    basis: str


class Reader(NamedTuple):
    """The model whose stances count for a claim, and its rule."""

    model_version: str
    rule: VerdictRule


@dataclass(frozen=True)
class StoredClaim:
    """A claim with all its sightings, and the terms on which it was last searched for.

    `made_on` is the latest day on which it was made or seen. `model` is None unless one was named,
    `last_search` until it is searched for, and `reader` until a model has been given it.
    `rumour_id` is the claim that leads its rumour, or None if it stands alone.
    """

    claim_id: str
    text: str
    language: str
    flags: Sequence[str]
    claim_date: date | None
    made_on: date
    origins: Sequence[str] = ()
    reviews: Sequence[str] = ()
    truth: bool | None = None
    as_of: date | None = None
    model: str | None = None
    progress: Progress = field(default_factory=Progress)
    last_search: LastSearch | None = None
    reader: Reader | None = None
    rumour_id: str | None = None

    def exclusions(self, settings: SearchSettings, pages: Sequence["Document"] = ()) -> Exclusions:
        """The tests of what is no evidence for this claim.

        `pages` are those of its origins, which show where a short link has led.
        """
        origins = (*self.origins, *(page.url for page in pages if page.url))
        texts = tuple(page.text for page in pages)
        return Exclusions(settings, self.text, origins, texts, tuple(self.reviews), self.as_of)


class Replacement(NamedTuple):
    """The latest version of a document's page, and the day on which it took its place."""

    document_id: str
    day: date


@dataclass(frozen=True)
class Document:
    """A stored version of a page.

    Only a capture that was got for an as-of date has the day on which it was `captured`.
    """

    document_id: str
    url: str | None
    source: str
    title: str | None
    published: date | None
    text: str
    acquired: str
    captured: date | None = None
    replacement: Replacement | None = None


class Judgement(NamedTuple):
    """A stance, its probability, and the sentences that show it."""

    stance: str
    probability: float
    quotes: Sequence[Sentence]


class Scores(NamedTuple):
    """A pair's similarity. `filtered` is the code of the filter's reason to drop it, if any."""

    trigram_containment: float
    embedding_similarity: float
    word_coverage: float
    cross_language: bool
    filter_version: str
    filtered: str | None


@dataclass(frozen=True)
class Candidate:
    """A document that was found for a claim, or attached to it.

    `rank` is None if no search found it. `label` is people's word and `judgement` the model's.
    `facts` has the probability that it agrees with each of a claim's several facts.
    """

    document: Document
    rank: int | None
    attached: bool = False
    detached: bool = False
    label: Judgement | None = None
    scores: Scores | None = None
    judgement: Judgement | None = None
    facts: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    claim: StoredClaim
    candidates: Sequence[Candidate]
    origin_pages: Sequence[Document] = ()
