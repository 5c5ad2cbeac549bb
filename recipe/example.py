"""A training example, whose label may leave several stances open."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import polars as pl

Span = dict[str, int]


@dataclass(frozen=True)
class Example:
    """`label` is a key of `lesson.ALLOWED`. `rationale` is empty where no sentence is marked."""

    claim: str
    document: str
    label: str
    rationale: Sequence[Span] = ()

    @classmethod
    def of_sentences(
        cls, claim: str, sentences: Sequence[str], label: str, marked: Sequence[int] = ()
    ) -> "Example":
        starts = list(accumulate((len(sentence) + 1 for sentence in sentences), initial=0))
        spans = [{"start": starts[at], "end": starts[at + 1] - 1} for at in marked]
        sided = label in ("agree", "disagree")
        return cls(claim, "\n".join(sentences), label, spans if sided else ())


def as_pairs(examples: Sequence[Example]) -> pl.DataFrame:
    rows = [(example.claim, example.document) for example in examples]
    return pl.DataFrame(rows, schema=["claim", "document"], orient="row")
