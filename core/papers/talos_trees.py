"""The trees of Talos's system, and their features."""

from functools import cache

import numpy as np
import polars as pl
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.papers.counting import by_side, distinct_texts
from stancehouse.papers.tokens import REFUTING, content_words, grams, tokens
from stancehouse.papers.toolkit import Toolkit
from stancehouse.papers.vectors import cosines
from stancehouse.text.sentences import split_sentences
from stancehouse.text.stems import stem

_LENGTHS, _COMPONENTS, _ROUNDS = (1, 2, 3), 50, 500
_BOOSTING = {"objective": "multi:softprob", "max_depth": 6, "eta": 0.1, "colsample_bytree": 0.6}
_BINS = {"published": 256, "small": 32}
_SENTIMENTS = ("neg", "neu", "pos", "compound")


def row_weights(train: pl.DataFrame) -> np.ndarray:
    """As in the challenge's score, a related pair is worth four unrelated ones."""
    return np.where(train["stance"].to_numpy() == "unrelated", 1.0, 4.0)


def _grams(text: str) -> list[list[str]]:
    stems = list(map(stem, content_words(text)))
    return [grams(stems, length) for length in _LENGTHS]


def _all_grams(text: str) -> list[str]:
    return [gram for found in _grams(text) for gram in found]


def _shared_grams(pairs: pl.DataFrame) -> np.ndarray:
    """For each length, how many of a claim's grams its document has, and what share."""
    of_claim, of_document = cache(_grams), cache(lambda text: set(_all_grams(text)))
    rows = []
    for claim, document in pairs.select("claim", "document").iter_rows():
        present = of_document(document)
        hits = [(sum(gram in present for gram in one), len(one)) for one in of_claim(claim)]
        rows.append([value for hit, total in hits for value in (hit, hit / max(1, total))])
    return np.array(rows)


class TalosTrees:
    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._kit = kit
        self._counter = TfidfVectorizer(analyzer=_all_grams, min_df=2, max_df=0.8, dtype=np.float32)
        seen = self._counter.fit_transform(distinct_texts(train))
        self._svd = TruncatedSVD(min(_COMPONENTS, *seen.shape), n_iter=15, random_state=seed)
        self._svd.fit(seen)
        rows = kit.xgboost.DMatrix(
            self._features(train), stance_codes(train["stance"]), weight=row_weights(train)
        )
        given = {"num_class": len(STANCES), "seed": seed, "max_bin": _BINS[kit.settings.size]}
        self._trees = kit.xgboost.train(_BOOSTING | given, rows, _ROUNDS)

    def _of_text(self, text: str) -> list[float]:
        """Counts of grams and sentences, and the sentences' mean sentiment."""
        counts = [(len(found), len(set(found))) for found in _grams(text)]
        moods = [self._kit.sentiment(sentence.text) for sentence in split_sentences(text)]
        return [
            *(value for total, new in counts for value in (total, new, new / max(1, total))),
            len(moods),
            *(sum(mood[name] for mood in moods) / max(1, len(moods)) for name in _SENTIMENTS),
        ]

    def _features(self, pairs: pl.DataFrame) -> np.ndarray:
        tf_idf = by_side(pairs, self._counter.transform)
        reduced = [self._svd.transform(side) for side in tf_idf]
        meaning = by_side(
            pairs, lambda texts: self._kit.vectors.means([*map(content_words, texts)])
        )
        refuting = cache(lambda claim: [not kind.isdisjoint(tokens(claim)) for kind in REFUTING])
        columns = [
            *by_side(pairs, lambda texts: np.array(list(map(self._of_text, texts)))),
            _shared_grams(pairs),
            np.array(list(map(refuting, pairs["claim"]))),
            *reduced,
            *meaning,
            *(cosines(*sides) for sides in (tf_idf, reduced, meaning)),
        ]
        return np.hstack(columns, dtype=np.float32)

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        return self._trees.inplace_predict(self._features(pairs))
