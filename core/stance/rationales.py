"""Picks the sentences to quote for a stance."""

from collections import defaultdict

import numpy as np
import polars as pl

from stancehouse.names import STANCES
from stancehouse.similarity.reading import Reading
from stancehouse.stance.passages import denials

_RUNNER_UP_SHARE = 0.8
_MOST_QUOTES = 2
_SPAN = ["start", "end", "text"]


def _leaders(reading: Reading, scores: np.ndarray, related: np.ndarray) -> dict[int, list[int]]:
    """For each related pair, the rows of its best sentence and of a close runner-up."""
    pair_of, texts = reading.runs.pair, reading.sentences["text"]
    close = scores >= _RUNNER_UP_SHARE * reading.runs.max(scores)[pair_of]
    rows = np.flatnonzero(related[pair_of] & close)
    rows = rows[np.lexsort((reading.sentences["position"].to_numpy()[rows], -scores[rows]))]
    row_by_text: dict[int, dict[str, int]] = defaultdict(dict)
    for pair, row in zip(pair_of[rows].tolist(), rows.tolist(), strict=True):
        if len(row_by_text[pair]) < _MOST_QUOTES:
            row_by_text[pair].setdefault(texts[row], row)
    return {pair: list(found.values()) for pair, found in row_by_text.items()}


def _favouring_the_closest(reading: Reading, scores: np.ndarray, denied: np.ndarray) -> np.ndarray:
    """Scores scaled by likeness to the claim, but in `denied` pairs: a denial may share no word."""
    runs, likeness = reading.runs, reading.sentences["score"].to_numpy()
    closeness = likeness / np.maximum(runs.max(likeness), 1e-9)[runs.pair]
    return np.where(denied[runs.pair], scores, scores * closeness)


def rationales(
    reading: Reading, probabilities: np.ndarray, scores: np.ndarray, by_reader: bool = False
) -> pl.Series:
    """Up to two sentences per pair, by their `scores`; none for an unrelated pair.

    A disagreeing document's denial comes first: alone, the rumour that it repeats would read
    as agreement. If the scores are `by_reader`, which knows that, the best of them comes first
    and the denial second.
    """
    stances, denying = probabilities.argmax(axis=1), denials(reading.sentences).rows
    denial_of = dict(zip(reading.runs.pair[denying].tolist(), denying.tolist(), strict=True))
    if by_reader:
        scores = _favouring_the_closest(reading, scores, stances == STANCES.index("disagree"))
    chosen = []
    for pair, rows in _leaders(reading, scores, stances != STANCES.index("unrelated")).items():
        if pair in denial_of and STANCES[stances[pair]] == "disagree":
            rows.insert(1 if by_reader else 0, denial_of[pair])
        chosen += list(dict.fromkeys(rows))[:_MOST_QUOTES]
    quotes = reading.sentences[["pair", *_SPAN]][np.array(chosen, dtype=np.intp)]
    return quotes_by_row(len(stances), quotes.group_by("pair").agg(rationale=pl.struct(_SPAN)))


def quotes_by_row(count: int, found: pl.DataFrame) -> pl.Series:
    """A list for each of `count` pairs, from the rows of `pair` and `rationale` of some."""
    pairs = pl.DataFrame({"pair": np.arange(count)}, schema={"pair": found["pair"].dtype})
    joined = pairs.join(found, on="pair", how="left", maintain_order="left")
    return joined["rationale"].fill_null([])
