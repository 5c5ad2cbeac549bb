"""Picks the sentences to quote for a stance."""

import numpy as np
import polars as pl

from stancehouse.names import STANCES
from stancehouse.similarity.reading import Reading
from stancehouse.stance.passages import denials

_RUNNER_UP_SHARE = 0.8


def rationales(
    reading: Reading, probabilities: np.ndarray, scores: np.ndarray, by_reader: bool = False
) -> pl.Series:
    """Up to two sentences per pair, by their `scores`; none for an unrelated pair.

    A disagreeing document's denial comes first: alone, the rumour that it repeats would read
    as agreement. If the scores are `by_reader`, which knows that, the best of them comes first
    and the denial second.
    """
    span, stances = ("start", "end", "text"), probabilities.argmax(axis=1)
    stance = pl.lit(pl.Series(stances)).gather(pl.col("pair"))
    related = reading.sentences.with_columns(merit=pl.Series(scores), stance=stance).filter(
        pl.col("stance") != STANCES.index("unrelated")
    )
    leaders = (
        related.filter(pl.col("merit") >= _RUNNER_UP_SHARE * pl.col("merit").max().over("pair"))
        .sort("pair", "merit", "position", descending=[False, True, False])
        .unique(["pair", "text"], keep="first", maintain_order=True)
    )
    denial = denials(related.filter(stance=STANCES.index("disagree")))
    best = leaders.unique("pair", keep="first") if by_reader else leaders.clear()
    chosen = (
        pl.concat([part.select("pair", *span) for part in (best, denial, leaders)])
        .unique(["pair", "start"], keep="first", maintain_order=True)
        .group_by("pair")
        .agg(rationale=pl.struct(span).head(2))
    )
    return quotes_by_row(len(stances), chosen)


def quotes_by_row(count: int, found: pl.DataFrame) -> pl.Series:
    """A list for each of `count` pairs, from the rows of `pair` and `rationale` of some."""
    pairs = pl.DataFrame({"pair": np.arange(count)}, schema={"pair": found["pair"].dtype})
    joined = pairs.join(found, on="pair", how="left", maintain_order="left")
    return joined["rationale"].fill_null([])
