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
        return self.seen < GOLD_BEFORE_JUDGING or self.right / self.seen > PASS_MARK

    @property
    def merit(self) -> float:
        """Accuracy, drawn towards the pass mark while there is little to go on."""
        return (self.right + 2 * PASS_MARK) / (self.seen + 2)


class Settlement(NamedTuple):
    state: str
    stance: str | None = None
    spans: tuple[Span, ...] = ()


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


def settle(votes: Sequence[Vote], scores: Mapping[str, Score], needed: int) -> Settlement:
    """A stance needs half the votes. A tie goes to the better annotators, else to an editor."""
    if len(votes := counted(votes, scores)) < needed:
        return Settlement("open")

    def support(stance: str) -> tuple[int, float]:
        merits = [scores.get(v.annotator, Score()).merit for v in votes if v.stance == stance]
        return len(merits), round(sum(sorted(merits)), 9)

    first, second, *_ = sorted(STANCES, key=support, reverse=True)
    backers = support(first)[0]
    if 2 * backers < len(votes) or support(first) == support(second):
        return Settlement("disputed")
    marks = Counter(span for vote in votes if vote.stance == first for span in vote.spans)
    shared = [span for span, times in marks.items() if 2 * times >= backers]
    return Settlement("voted", first, tuple(sorted(shared or marks)))


def agreement(pairs: Sequence[Sequence[str]]) -> tuple[float | None, float | None]:
    """Over pairs with two or more votes: the mean share that chose the commonest stance, as in
    the paper, and Krippendorff's alpha. Either is None where it is undefined."""
    if not (units := [votes for votes in pairs if len(votes) > 1]):
        return None, None
    raw = sum(max(Counter(votes).values()) / len(votes) for votes in units) / len(units)
    # The one maintained package for alpha is under the GPL, and its nominal form is three lines.
    totals = Counter(stance for votes in units for stance in votes)
    observed = sum(
        sum(a != b for a, b in combinations(votes, 2)) / (len(votes) - 1) for votes in units
    )
    expected = sum(a * b for a, b in combinations(totals.values(), 2)) / (totals.total() - 1)
    return raw, 1 - observed / expected if expected else None
