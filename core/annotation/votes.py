"""Settles a pair's votes, as Baly et al. did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from stancehouse.errors import InputError
from stancehouse.names import SIDES, STANCES

GOLD_BEFORE_JUDGING = 10
PASS_MARK = 0.75
# An annotator's merit starts as if they had met the pass mark on this many gold pairs.
_ASSUMED_GOLD = 2
# Sums of merits that differ only past this many decimals are a tie.
_MERIT_DECIMALS = 9
Span = tuple[int, int]


class Vote(NamedTuple):
    annotator: str
    stance: str
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Score:
    """An annotator's record on gold pairs."""

    right: int = 0
    seen: int = 0

    @property
    def counts(self) -> bool:
        """Whether their votes count: they have passed, or it is too soon to judge."""
        return self.seen < GOLD_BEFORE_JUDGING or self.right / self.seen > PASS_MARK

    @property
    def merit(self) -> float:
        """Accuracy, drawn towards the pass mark while there is little to go on."""
        return (self.right + _ASSUMED_GOLD * PASS_MARK) / (self.seen + _ASSUMED_GOLD)


class Settlement(NamedTuple):
    state: str
    stance: str | None = None
    spans: tuple[Span, ...] = ()


class Agreement(NamedTuple):
    """Two measures of agreement, each None where it is undefined.

    `raw` is the mean share of votes for a pair's commonest stance, as in the paper.
    """

    raw: float | None
    alpha: float | None


class _Support(NamedTuple):
    backers: int
    merit: float


def checked_spans(stance: str, spans: Sequence[Span], document: str) -> tuple[Span, ...]:
    """The rationale to store with a stance. Only agree and disagree have one, and they must."""
    if stance not in STANCES:
        raise InputError("Choose a stance.")
    if any(not 0 <= start < end <= len(document) for start, end in spans):
        raise InputError("The rationale is outside the document.")
    if stance in SIDES and not spans:
        raise InputError("Mark the sentences that show it.")
    return tuple(sorted(set(spans))) if stance in SIDES else ()


def counted(votes: Sequence[Vote], scores: Mapping[str, Score]) -> list[Vote]:
    return [vote for vote in votes if scores.get(vote.annotator, Score()).counts]


def _support(stance: str, votes: Sequence[Vote], scores: Mapping[str, Score]) -> _Support:
    merits = [scores.get(vote.annotator, Score()).merit for vote in votes if vote.stance == stance]
    return _Support(len(merits), round(sum(sorted(merits)), _MERIT_DECIMALS))


def settle(votes: Sequence[Vote], scores: Mapping[str, Score], needed: int) -> Settlement:
    """What a pair's votes come to, once `needed` of them count.

    A stance needs half the votes. A tie goes to the better annotators, else to an editor.
    """
    votes = counted(votes, scores)
    if len(votes) < needed:
        return Settlement("open")
    support = {stance: _support(stance, votes, scores) for stance in STANCES}
    first, second, *_ = sorted(STANCES, key=support.__getitem__, reverse=True)
    backers = support[first].backers
    if 2 * backers < len(votes) or support[first] == support[second]:
        return Settlement("disputed")
    marks = Counter(span for vote in votes if vote.stance == first for span in vote.spans)
    marked_by_half = [span for span, times in marks.items() if 2 * times >= backers]
    return Settlement("voted", first, tuple(sorted(marked_by_half or marks)))


def _alpha(pairs: Sequence[Sequence[str]]) -> float | None:
    """Krippendorff's alpha for nominal values. The one maintained package is under the GPL."""
    totals = Counter(stance for votes in pairs for stance in votes)
    observed = sum(
        sum(a != b for a, b in combinations(votes, 2)) / (len(votes) - 1) for votes in pairs
    )
    expected = sum(a * b for a, b in combinations(totals.values(), 2)) / (totals.total() - 1)
    if not expected:
        return None
    return 1 - observed / expected


def agreement(pairs: Sequence[Sequence[str]]) -> Agreement:
    """How far annotators agree, over the pairs that have two or more votes."""
    compared = [votes for votes in pairs if len(votes) > 1]
    if not compared:
        return Agreement(None, None)
    majorities = [max(Counter(votes).values()) / len(votes) for votes in compared]
    return Agreement(sum(majorities) / len(compared), _alpha(compared))
