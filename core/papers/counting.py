"""Vocabularies, each fitted on the distinct texts of the training pairs and on no others."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from stancehouse.papers.tokens import content_tokens
from stancehouse.text.distinct import numbered

SIDES = ("claim", "document")
_COMMONEST = 5_000


def distinct_texts(pairs: pl.DataFrame) -> list[str]:
    return sorted({text for side in SIDES for text in pairs[side].unique()})


def by_side(pairs: pl.DataFrame, describe: Callable[[list[str]], Any]) -> list[Any]:
    """A matrix for the claims and one for the documents. `describe` gives a row per text."""
    return [describe(texts)[rows] for texts, rows in (numbered(pairs[side]) for side in SIDES)]


class TermFrequencies:
    """Over the 5,000 commonest words that are not stop words."""

    def __init__(self, train: pl.DataFrame) -> None:
        self._counter = TfidfVectorizer(
            analyzer=content_tokens, max_features=_COMMONEST, dtype=np.float32
        )
        self.training_tf_idf = self._counter.fit_transform(distinct_texts(train))

    def tf_idf(self, texts: list[str]) -> sparse.csr_array:
        return sparse.csr_array(self._counter.transform(texts))

    def _without_idf(self, tf_idf: Any) -> sparse.csr_array:
        return sparse.csr_array(normalize(tf_idf.multiply(1 / self._counter.idf_)))

    def of_pairs(self, pairs: pl.DataFrame) -> sparse.csr_array:
        """Both sides' unit term frequencies, side by side."""
        return sparse.hstack(
            list(map(self._without_idf, by_side(pairs, self.tf_idf))), format="csr"
        )


class OpenTfIdf:
    """For cosines. Terms are hashed, so a name that training never met still counts, as a rare
    word. The originals got that by putting the test set into their vocabularies."""

    def __init__(self, train: pl.DataFrame) -> None:
        hasher = HashingVectorizer(
            analyzer=content_tokens, alternate_sign=False, norm=None, dtype=np.float32
        )
        self.transform = (
            make_pipeline(hasher, TfidfTransformer()).fit(distinct_texts(train)).transform
        )
