"""Finds the claims that new documents bear on, without searching for every claim again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from stancehouse.claims.matching import ClaimIndex
from stancehouse.search.meaning import window_vectors
from stancehouse.similarity.reading import in_chunks
from stancehouse.similarity.scores import similarity_scores
from stancehouse.similarity.word_vectors import TRANSLATION_COSINE
from stancehouse.text.bags import inverse_frequencies, make_bags
from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise

# A document may bear on a claim if one passage has this share of the claim's stems, weighted by
# their rarity, or if a part of its opening is this close to the claim in meaning.
SHARED_STEMS = 0.35
CLOSE_MEANING = 0.5
# This many of the closest such claims, and any that a passage all but restates, are then compared
# with it sentence by sentence. It bears on those that reach this `closeness`.
MOST_CLAIMS = 40
RESTATED_STEMS = 0.8
LEAST_CLOSENESS = 0.8
_PASSAGE_WORDS = 60
_PASSAGE_STEP = 30
# The most pairs of a claim and a document that are compared at once.
_PAIRS_AT_ONCE = 4_000_000


class Match(NamedTuple):
    """The places of a claim and of a text that bears on it."""

    claim: int
    text: int
    closeness: float


def closeness() -> pl.Expr:
    """A pair's wording score plus its meaning score. Across languages, meaning counts twice."""
    meaning = pl.col("embedding_similarity")
    across = 2 * meaning / TRANSLATION_COSINE
    return pl.when("cross_language").then(across).otherwise(meaning + pl.col("word_coverage"))


def closeness_of(pairs: pl.DataFrame) -> pl.Series:
    """The `closeness` of one or more rows of `claim`, `document` and perhaps `title`."""
    scores = in_chunks(pairs, lambda _, reading: similarity_scores(reading))
    return scores.select(closeness()).to_series()


def _passages(text: str) -> list[str]:
    tokens = normalise(text).split()
    starts = range(0, max(1, len(tokens) - _PASSAGE_STEP), _PASSAGE_STEP)
    return [" ".join(tokens[start : start + _PASSAGE_WORDS]) for start in starts]


class _Pair(NamedTuple):
    claim: int
    text: int


class Bearing:
    """Compares documents with some `claims`, which are in these `rows` of an index."""

    def __init__(self, claims: Sequence[str], index: ClaimIndex, rows: Sequence[int]) -> None:
        self._claims = claims
        weighted = index.stems[rows].multiply(inverse_frequencies(index.stems)).tocsr()
        totals = np.maximum(weighted.sum(axis=1), 1e-9)
        # A row for each stem, so that a passage costs only as much as its own stems are common.
        self._stem_weights: sparse.csr_array = weighted.multiply(1 / totals[:, None]).T.tocsr()
        self._vectors = index.vectors()[rows]
        self._arabic = index.arabic[rows]

    def _shared_stems(self, text: str) -> np.ndarray:
        """For each claim, the largest share of its stems that one passage has."""
        by_passage = (make_bags(_passages(text))["stems"] @ self._stem_weights).tocoo()
        shares = np.zeros(len(self._arabic), by_passage.dtype)
        np.maximum.at(shares, by_passage.col, by_passage.data)
        return shares

    def _claims_of(self, text: str, cosines: np.ndarray) -> np.ndarray:
        """The claims that are worth comparing with a text sentence by sentence."""
        shared = self._shared_stems(text)
        same_language = self._arabic == (script_language(text) == "ar")
        meaning = np.where(same_language, cosines, cosines / TRANSLATION_COSINE)
        close = np.flatnonzero((shared >= SHARED_STEMS) | (meaning >= CLOSE_MEANING))
        roughly = (meaning + np.where(same_language, shared, meaning))[close]
        closest = close[np.argsort(-roughly, kind="stable")[:MOST_CLAIMS]]
        return np.union1d(closest, np.flatnonzero(shared >= RESTATED_STEMS))

    def _rough_pairs(self, texts: Sequence[str]) -> Iterator[_Pair]:
        step = max(1, _PAIRS_AT_ONCE // len(self._arabic))
        for start in range(0, len(texts), step):
            some = texts[start : start + step]
            vectors, starts = window_vectors(some)
            cosines = np.maximum.reduceat(vectors @ self._vectors.T, starts)
            for at, text in enumerate(some):
                for claim in self._claims_of(text, cosines[at]):
                    yield _Pair(int(claim), start + at)

    def matches(self, texts: Sequence[str]) -> list[Match]:
        """Each claim and text such that the text bears on the claim."""
        places = list(self._rough_pairs(texts))
        if not places:
            return []
        claims = pl.Series([self._claims[place.claim] for place in places])
        documents = pl.Series(texts).gather([place.text for place in places])
        values = closeness_of(pl.DataFrame({"claim": claims, "document": documents}))
        matches = (Match(*place, value) for place, value in zip(places, values, strict=True))
        return [match for match in matches if match.closeness >= LEAST_CLOSENESS]


def places_among(new: dict[str, float], stored: Sequence[float], limit: int) -> dict[str, int]:
    """The rank of each new document that would be among a claim's closest `limit`.

    So a claim on a crowded subject takes no more documents than a search would give it.
    """
    # A stored document stands here with an empty id, and so wins a tie.
    documents = [*(("", value) for value in stored), *new.items()]
    ranked = sorted((-value, document_id) for document_id, value in documents)
    closest = [document_id for _, document_id in ranked[:limit]]
    return {document_id: rank for rank, document_id in enumerate(closest, 1) if document_id}
