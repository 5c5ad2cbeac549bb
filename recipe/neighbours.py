"""Finds the texts closest to a claim, which make the hardest pages that are not about it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stancehouse.similarity.word_vectors import word_vectors

_OPENING_CHARACTERS = 500


class Neighbour(NamedTuple):
    at: int
    cosine: float


class Neighbours:
    def __init__(self, texts: Sequence[str]) -> None:
        self._vectors = word_vectors().embed([text[:_OPENING_CHARACTERS] for text in texts])
        self.of = cache(self._of)

    def _of(self, claim: str, below: float, count: int = 5) -> list[Neighbour]:
        """The closest texts whose cosine is under `below`. Closer ones may be the same story."""
        cosines = self._vectors @ word_vectors().embed([claim])[0]
        closest = np.argpartition(-np.where(cosines < below, cosines, -1), count)[:count]
        return [Neighbour(int(at), float(cosines[at])) for at in closest]
