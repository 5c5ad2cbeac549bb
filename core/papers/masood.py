"""Masood and Aker's classifiers: one, two or three steps, each with features of its own."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.papers.masood_features import Blocks, MasoodFeatures
from stancehouse.papers.system import System, all_stances, voted
from stancehouse.papers.toolkit import Toolkit

# Their Table 1. docs/papers.md explains the reading of its last rows, and the place of H-Len.
_FIRST = (
    *("W-Overlap", "Lemma Count", "Ch-Grams", "N-Grams"),
    *("Cos-Sim", "Hyp-Sim", "PPDB", "W2Vec-Sim"),
)
_LATER = ("H-Len", "H-Q", "BoW", "Root-Dist", "Neg", "SVO", "Sentiments", "PPDB", "Bias")
_SECOND = (*_LATER, "W2Vec-Sim")
_THIRD = (*_LATER, "Sentence-Len", "Punct")
FEATURES = tuple(dict.fromkeys((*_FIRST, *_SECOND, *_THIRD)))
_EFFECTIVE_ROWS = 1_000


class _Step(NamedTuple):
    """A classifier that decides the stances in `settles`, and hands the rest to the next."""

    features: tuple[str, ...]
    settles: tuple[str, ...]
    forest: bool = False


_GATE = _Step(_FIRST, ("unrelated",))
DESIGNS = {
    "masood-1step": [_Step(FEATURES, STANCES)],
    "masood-2step": [_GATE, _Step(_SECOND, ("agree", "disagree", "discuss"))],
    "masood-3step-1": [
        _GATE,
        _Step(_SECOND, ("discuss",)),
        _Step(_THIRD, ("agree", "disagree"), forest=True),
    ],
    "masood-3step-2": [
        _GATE,
        _Step(_SECOND, ("disagree",)),
        _Step(_THIRD, ("agree", "discuss"), forest=True),
    ],
}


def _classifier(step: _Step, answers: np.ndarray, seed: int) -> Any:
    if len(np.unique(answers)) == 1:
        return DummyClassifier()
    if step.forest:
        return RandomForestClassifier(100, random_state=seed, n_jobs=-1)
    # Related pairs share few articles, which a weak penalty lets a later step learn by heart.
    strength = 1 if "unrelated" in step.settles else min(1, _EFFECTIVE_ROWS / len(answers))
    lasso = LogisticRegression(
        C=strength, l1_ratio=1, solver="liblinear", tol=0.001, random_state=seed
    )
    return make_pipeline(MaxAbsScaler(), OneVsRestClassifier(lasso))


class Masood(System):
    needs = ("lexicons", "wordnet", "parser", "sentiment", "vectors")

    @classmethod
    def fitted(
        cls, train: pl.DataFrame, kit: Toolkit, seed: int, name: str, without: Collection[str]
    ) -> System:
        return cls(train, kit, seed, name, without)

    def __init__(
        self, train: pl.DataFrame, kit: Toolkit, seed: int, name: str, without: Collection[str] = ()
    ) -> None:
        self._features, self._without = MasoodFeatures(train, kit), without
        blocks, gold = self._features.of(train), stance_codes(train["stance"])
        self._steps, rows = [], np.arange(train.height)
        for step in DESIGNS[name]:
            settled = np.isin(gold[rows], stance_codes(step.settles))
            # All that is handed on goes under the code of any one stance of it.
            answers = np.where(settled, gold[rows], gold[rows][np.argmin(settled)])
            classifier = _classifier(step, answers, seed)
            self._steps.append((step, classifier.fit(self._matrix(blocks, step)[rows], answers)))
            rows = rows[~settled]
            if not rows.size:
                break

    def _matrix(self, blocks: Blocks, step: _Step) -> np.ndarray:
        return np.hstack([blocks[name] for name in step.features if name not in self._without])

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        """As in the paper, each step's answer is final, and it is made the most probable."""
        blocks = self._features.of(pairs)
        joint, left = np.zeros((pairs.height, len(STANCES))), np.ones((pairs.height, 1))
        decided = np.full(pairs.height, -1)
        for step, classifier in self._steps:
            found = all_stances(classifier, self._matrix(blocks, step))
            settles = np.isin(STANCES, step.settles)
            joint += left * found * settles
            left *= (found * ~settles).sum(axis=1, keepdims=True)
            answers = found.argmax(axis=1)
            final = (decided < 0) & settles[answers]
            decided[final] = answers[final]
        return voted(decided[None], joint)
