"""Finds the claims that new documents may bear on, without searching for every claim again."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from stancehouse.claims.matching import ClaimIndex
from stancehouse.search.meaning import window_vectors
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE
from stancehouse.text.bags import inverse_frequencies, make_bags
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise

# A document may bear on a claim if one passage has this share of the claim's stems, weighted by
# their rarity, or if a part of its opening is this close to the claim in meaning.
SHARED_STEMS = 0.35
CLOSE_MEANING = 0.5
# Each claim that it may bear on costs a search of the archive. So only this many of the closest
# count, and besides them any that a passage all but restates.
MOST_CLAIMS = 40
RESTATED_STEMS = 0.8
_PASSAGE_WORDS = 60
_PASSAGE_STEP = 30
# The most pairs of a claim and a document that are compared at once.
_PAIRS_AT_ONCE = 4_000_000


def _passages(text: str) -> list[str]:
    tokens = normalise(text).split()
    starts = range(0, max(1, len(tokens) - _PASSAGE_STEP), _PASSAGE_STEP)
    return [" ".join(tokens[start : start + _PASSAGE_WORDS]) for start in starts]


class Bearing:
    """Compares documents with the claims in some `rows` of an index."""

    def __init__(self, index: ClaimIndex, rows: Sequence[int]) -> None:
        weighted = index.stems[rows].multiply(inverse_frequencies(index.stems)).tocsr()
        totals = np.maximum(weighted.sum(axis=1), 1e-9)
        # A row for each stem, so that a passage costs only as much as its own stems are common.
        self._shares: sparse.csr_array = weighted.multiply(1 / totals[:, None]).T.tocsr()
        self._vectors = index.vectors()[rows]
        self._arabic = index.arabic[rows]

    def _shared_stems(self, text: str) -> np.ndarray:
        """For each claim, the largest share of its stems that one passage has."""
        by_passage = (make_bags(_passages(text))["stems"] @ self._shares).tocoo()
        shares = np.zeros(len(self._arabic), by_passage.dtype)
        np.maximum.at(shares, by_passage.col, by_passage.data)
        return shares

    def _claims_of(self, text: str, cosines: np.ndarray) -> np.ndarray:
        shared = self._shared_stems(text)
        same_language = self._arabic == (script_language(text) == "ar")
        meaning = np.where(same_language, cosines, cosines / TRANSLATION_COSINE)
        close = np.flatnonzero((shared >= SHARED_STEMS) | (meaning >= CLOSE_MEANING))
        # Across languages no stem is shared, so meaning counts twice.
        closeness = (meaning + np.where(same_language, shared, meaning))[close]
        closest = close[np.argsort(-closeness, kind="stable")[:MOST_CLAIMS]]
        return np.union1d(closest, np.flatnonzero(shared >= RESTATED_STEMS))

    def pairs(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The place of a claim among the `rows`, and of a text that may bear on it."""
        step = max(1, _PAIRS_AT_ONCE // len(self._arabic))
        for start in range(0, len(texts), step):
            some = texts[start : start + step]
            vectors, starts = window_vectors(some)
            cosines = np.maximum.reduceat(vectors @ self._vectors.T, starts)
            for at, text in enumerate(some):
                yield from (
                    (int(claim), start + at) for claim in self._claims_of(text, cosines[at])
                )
