"""Picks the sentences to quote for a stance."""

from typing import Any

import numpy as np
import polars as pl

from stancehouse.names import STANCES
from stancehouse.similarity.reading import Reading
from stancehouse.stance.passages import denials

_RUNNER_UP_SHARE = 0.8


def rationales(
    reading: Reading, probabilities: np.ndarray, scores: np.ndarray
) -> list[list[dict[str, Any]]]:
    """Up to two sentences per pair, by their `scores`; none for an unrelated pair.

    A disagreeing document's denial comes first: alone, the rumour that it repeats would read
    as agreement.
    """
    span = ("start", "end", "text")
    ranked = reading.sentences.with_columns(merit=pl.Series(scores)).sort(
        "pair", "merit", "position", descending=[False, True, False]
    )
    good = pl.col("merit") >= _RUNNER_UP_SHARE * pl.col("merit").first().over("pair")
    leaders = ranked.filter(good).unique(["pair", "text"], keep="first", maintain_order=True)
    leaders_of = leaders.group_by("pair", maintain_order=True).head(2).select("pair", *span)
    best = leaders_of.rows_by_key("pair", named=True)
    denial = denials(reading.sentences).select("pair", *span).rows_by_key("pair", named=True)
    result = []
    for pair, stance in enumerate(np.array(STANCES)[probabilities.argmax(axis=1)]):
        first = denial.get(pair, []) if stance == "disagree" else []
        chosen = first + [sentence for sentence in best.get(pair, []) if sentence not in first]
        result.append([] if stance == "unrelated" else chosen[:2])
    return result
