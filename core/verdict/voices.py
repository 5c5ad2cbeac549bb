"""Folds documents into independent voices: a publisher counts once, and so does a story."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from stancehouse.similarity.copies import is_copy

# Independent reports of one fact share a short sentence, but seldom a long one word for word.
_COPIED_QUOTE_WORDS = 20


@dataclass(frozen=True)
class Evidence:
    """One document's stance, with the probability of that stance and its source's weight."""

    document_id: str
    source: str
    stance: str
    probability: float
    text: str
    quote: str
    published: date | None = None
    weight: float = 1.0

    @property
    def strength(self) -> float:
        return self.probability * self.weight


def _one_story(one: Evidence, other: Evidence) -> bool:
    long_quotes = min(len(one.quote.split()), len(other.quote.split())) >= _COPIED_QUOTE_WORDS
    return is_copy(one.text, other.text) or (long_quotes and is_copy(one.quote, other.quote, 0.8))


def voices(side: Sequence[Evidence]) -> list[list[Evidence]]:
    """Groups the documents of one stance. Each group's strongest comes first, and speaks for it."""
    ordered = sorted(side, key=lambda item: (-item.strength, item.document_id))
    groups = DisjointSet(range(len(ordered)))
    for (first, one), (second, other) in combinations(enumerate(ordered), 2):
        if not groups.connected(first, second) and (
            one.source == other.source or _one_story(one, other)
        ):
            groups.merge(first, second)
    return [[ordered[at] for at in group] for group in sorted(map(sorted, groups.subsets()))]
