"""Folds pages into independent voices: a publisher counts once, and so does a story."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from stancehouse.similarity.copies import is_copy
from stancehouse.sources import same_publisher
from stancehouse.verdict.evidence import Evidence
from stancehouse.verdict.rule import COPIED_QUOTE_SHARE, COPIED_QUOTE_WORDS


@dataclass(frozen=True)
class Voice:
    """Pages on one side that count once. `debunks` are those of them that are credible debunks."""

    pages: Sequence[Evidence]
    debunks: Sequence[Evidence] = ()

    @property
    def speaker(self) -> Evidence:
        """The page that speaks for the others: the strongest, and a credible one if any is."""
        return self.pages[0]

    @property
    def strength(self) -> float:
        """The speaker's strength. Copies add nothing."""
        return self.speaker.strength

    @property
    def probability(self) -> float:
        """The highest stance probability among its credible pages."""
        return max((page.probability for page in self.pages if page.credible), default=0.0)

    @property
    def credible(self) -> bool:
        """Whether the voice can count towards a verdict."""
        return self.speaker.credible

    @property
    def rated_high(self) -> bool:
        """Whether a credible page of it is from a source that a person rated high."""
        return any(page.rated_high and page.credible for page in self.pages)

    @property
    def decides_alone(self) -> bool:
        """Whether it has a sure debunk, or a sure page from a source that a person rated high."""
        rated = [page for page in self.pages if page.rated_high]
        return any(page.sure for page in (*rated, *self.debunks))


def one_story(one: Evidence, other: Evidence) -> bool:
    """Whether one page is a copy of the other, by its text or by a long quote."""
    if is_copy(one.text, other.text):
        return True
    if not (one.quotes and other.quotes):
        return False
    first, second = one.quotes[0], other.quotes[0]
    if min(len(first.split()), len(second.split())) < COPIED_QUOTE_WORDS:
        return False
    return is_copy(first, second, COPIED_QUOTE_SHARE)


def grouped(
    pages: Sequence[Evidence], linked: Callable[[Evidence, Evidence], bool]
) -> list[list[Evidence]]:
    """Groups the pages that are linked, directly or through others, and keeps their order."""
    groups = DisjointSet(range(len(pages)))
    for first, second in combinations(range(len(pages)), 2):
        if not groups.connected(first, second) and linked(pages[first], pages[second]):
            groups.merge(first, second)
    return [[pages[at] for at in group] for group in sorted(map(sorted, groups.subsets()))]


def _one_voice(one: Evidence, other: Evidence) -> bool:
    return same_publisher(one.source, other.source) or one_story(one, other)


def voices(side: Sequence[Evidence], debunk_ids: Collection[str]) -> list[Voice]:
    """The voices among the pages of one stance, the strongest first."""
    ordered = sorted(side, key=lambda page: (not page.credible, -page.strength, page.document_id))
    found = []
    for pages in grouped(ordered, _one_voice):
        debunks = [page for page in pages if page.credible and page.document_id in debunk_ids]
        found.append(Voice(pages, debunks))
    return found
