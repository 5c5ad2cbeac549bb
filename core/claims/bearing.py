"""Finds the claims that new documents may bear on, without searching for every claim again."""

from collections.abc import Iterator, Sequence

import numpy as np

from stancehouse.claims.matching import ClaimIndex
from stancehouse.search.meaning import window_vectors
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE
from stancehouse.text.bags import inverse_frequencies, make_bags
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise

# A document may bear on a claim if it has this share of the claim's stems, weighted by their
# rarity, or if a part of its opening is this close to the claim in meaning.
SHARED_STEMS = 0.5
CLOSE_MEANING = 0.6
# The most pairs of a claim and a document that are compared at once.
_PAIRS_AT_ONCE = 4_000_000


class Bearing:
    """Compares documents with the claims in some `rows` of an index."""

    def __init__(self, index: ClaimIndex, rows: Sequence[int]) -> None:
        weighted = index.stems[rows].multiply(inverse_frequencies(index.stems)).tocsr()
        totals = np.maximum(weighted.sum(axis=1), 1e-9)
        self._stem_shares = weighted.multiply(1 / totals[:, None]).tocsr()
        self._vectors = index.vectors()[rows]
        self._arabic = index.arabic[rows]

    def _bears(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each claim, and a column for each text."""
        stems = make_bags([normalise(text) for text in texts])["stems"]
        shared = (self._stem_shares @ stems.T).toarray()
        vectors, starts = window_vectors(texts)
        cosines = np.maximum.reduceat(vectors @ self._vectors.T, starts).T
        arabic = np.array([script_language(text) == "ar" for text in texts])
        same_language = self._arabic[:, None] == arabic
        least = CLOSE_MEANING * np.where(same_language, 1, TRANSLATION_COSINE)
        return (shared >= SHARED_STEMS) | (cosines >= least)

    def pairs(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The place of a claim among the `rows`, and of a text that may bear on it."""
        step = max(1, _PAIRS_AT_ONCE // len(self._arabic))
        for start in range(0, len(texts), step):
            for claim, text in np.argwhere(self._bears(texts[start : start + step])):
                yield int(claim), start + int(text)
