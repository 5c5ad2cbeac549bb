"""The Fake News Challenge's baseline: 44 features under gradient boosting."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.ensemble import GradientBoostingClassifier

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.papers.system import System, all_stances, is_english
from stancehouse.papers.tokens import REFUTING, character_grams, grams, is_kept, tokens
from stancehouse.papers.toolkit import Toolkit

_EARLY, _EARLIEST = 255, 100
_SEED = 14128


class _Text(NamedTuple):
    tokens: list[str]
    joined: str
    lemmas: set[str]
    refuting: list[int]


def _needles(claim: _Text) -> list[tuple[list[str], tuple[int | None, ...]]]:
    """Lists of strings to look for in a document, each with the lengths of it to look in."""
    content = [token for token in claim.tokens if is_kept(token)]
    letters = [character_grams(" ".join(content), length) for length in (2, 4, 8, 16)]
    phrases = [grams(claim.tokens, length) for length in range(2, 7)]
    return [
        *((found, (None, _EARLY)) for found in (claim.tokens, content, *phrases)),
        *((found, (None, _EARLY, _EARLIEST)) for found in letters),
    ]


def _features(pairs: pl.DataFrame, lemma: Callable[[str], str]) -> np.ndarray:
    @cache
    def described(text: str) -> _Text:
        words = tokens(text)
        lemmas = list(map(lemma, words))
        refuting = [sum(word in kind for word in lemmas) for kind in REFUTING]
        return _Text(words, " ".join(words), set(lemmas), refuting)

    needles = cache(lambda text: _needles(described(text)))
    rows = []
    for claim_text, document_text in pairs.iter_rows():
        claim, document = described(claim_text), described(document_text)
        shared = len(claim.lemmas & document.lemmas)
        row = [shared / max(1, len(claim.lemmas) + len(document.lemmas) - shared)]
        row += [count > 0 for count in claim.refuting]
        row += [sum(claim.refuting) % 2, sum(document.refuting) % 2]
        for found, lengths in needles(claim_text):
            for length in lengths:
                # What a stretch lacks, its beginning lacks too.
                stretch = document.joined[:length]
                found = [needle for needle in found if needle in stretch]
                row.append(len(found))
        rows.append(row)
    return np.array(rows)


def baseline_features(pairs: pl.DataFrame, kit: Toolkit, english: bool) -> np.ndarray:
    lemma = cache(kit.wordnet.lemma) if english else str
    return kit.per_pair(f"baseline {english}", pairs, lambda new: _features(new, lemma))


class FncBaseline(System):
    needs = ("wordnet",)

    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._kit, self._english = kit, is_english(train)
        self._trees = GradientBoostingClassifier(n_estimators=200, random_state=_SEED ^ seed)
        self._trees.fit(baseline_features(train, kit, self._english), stance_codes(train["stance"]))

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        return all_stances(self._trees, baseline_features(pairs, self._kit, self._english))
