"""Sums, maxima and means over each pair's sentences.

A Polars query costs as much to start as these cost to finish, which matters for a single pair.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl


def matrix(frame: pl.DataFrame, names: Sequence[str]) -> np.ndarray:
    """Some columns of a frame, side by side."""
    return np.column_stack([frame[name].to_numpy() for name in names])


class PairRuns:
    """The runs of rows that share a `pair`, in a frame that is sorted by it.

    Each method takes a value, or a row of values, for each of the frame's rows. It gives one for
    each of `count` pairs, and zero for a pair that has no row. Indexing that by `pair` spreads it
    over the rows again.
    """

    def __init__(self, sentences: pl.DataFrame, count: int | None = None) -> None:
        self.pair = sentences["pair"].to_numpy().astype(np.intp)
        self.sizes = np.bincount(self.pair, minlength=count or 0)
        self._present = np.flatnonzero(self.sizes)
        self._offsets = np.cumsum(self.sizes) - self.sizes
        self._starts = self._offsets[self._present]

    def _placed(self, found: np.ndarray) -> np.ndarray:
        placed = np.zeros((len(self.sizes), *found.shape[1:]), found.dtype)
        placed[self._present] = found
        return placed

    def places(self) -> np.ndarray:
        """Each row's place in its run, from 0."""
        return np.arange(len(self.pair)) - self._offsets[self.pair]

    def first(self, values: np.ndarray) -> np.ndarray:
        return self._placed(values[self._starts])

    def min(self, values: np.ndarray) -> np.ndarray:
        return self._placed(np.minimum.reduceat(values, self._starts))

    def max(self, values: np.ndarray) -> np.ndarray:
        return self._placed(np.maximum.reduceat(values, self._starts))

    def sum(self, values: np.ndarray) -> np.ndarray:
        return self._placed(np.add.reduceat(values, self._starts, dtype=np.float64))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of each column of a matrix."""
        return self.sum(values) / np.maximum(self.sizes, 1)[:, None]

    def top_mean(self, values: np.ndarray, most: int) -> np.ndarray:
        """The mean of the `most` highest values in each column of a matrix."""
        shape = (len(self.sizes), values.shape[1], self.sizes.max(initial=0))
        padded = np.full(shape, -np.inf, values.dtype)
        padded[self.pair, :, self.places()] = values
        highest = np.sort(padded)[:, :, -most:]
        total = highest.sum(axis=2, dtype=np.float64, where=np.isfinite(highest))
        return total / self.sizes.clip(1, most)[:, None]
