"""Scores from 0 to 100. Each takes a confusion matrix, gold by predicted, or a stack of them."""

from collections.abc import Iterable

import numpy as np

from stancehouse.names import STANCES

_RESAMPLES = 1_000
# The Fake News Challenge's credit: a quarter for telling related from unrelated, the rest for
# the right related stance.
CREDIT = np.array([[4, 1, 1, 0], [1, 4, 1, 0], [1, 1, 4, 0], [0, 0, 0, 1]]) / 4
_CALIBRATION_BINS = 10


def stance_codes(stances: Iterable[str]) -> np.ndarray:
    return np.array([STANCES.index(stance) for stance in stances], dtype=np.int64)


def confusion(
    gold: np.ndarray, predicted: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    return np.bincount(4 * gold + predicted, weight, 16).reshape(4, 4)


def accuracy(matrix: np.ndarray) -> np.ndarray:
    return 100 * np.einsum("...ii", matrix) / matrix.sum(axis=(-2, -1))


def weighted_accuracy(matrix: np.ndarray) -> np.ndarray:
    return 100 * (matrix * CREDIT).sum(axis=(-2, -1)) / (matrix.sum(axis=-1) @ CREDIT.diagonal())


def f1(matrix: np.ndarray) -> np.ndarray:
    either = matrix.sum(axis=-1) + matrix.sum(axis=-2)
    return 200 * np.einsum("...ii->...i", matrix) / np.maximum(either, 1e-9)


def macro_f1(matrix: np.ndarray) -> np.ndarray:
    """Over the stances that the gold labels have."""
    present = matrix.sum(axis=-1) > 0
    return (f1(matrix) * present).sum(axis=-1) / present.sum(axis=-1)


def calibration_error(gold: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean gap between the winning probability and how often it is right, in ten bins."""
    sure, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == gold
    bins = np.minimum((sure * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(100 * np.abs(np.bincount(bins, sure - right)).sum() / len(gold))


def resampled(
    gold: np.ndarray, predicted: np.ndarray, groups: np.ndarray, seed: int = 0
) -> np.ndarray:
    """Confusion matrices of bootstrap samples of whole groups of claims.

    The same groups and seed draw the same samples, so two models' results can be paired.
    """
    _, codes = np.unique(groups, return_inverse=True)
    count = codes.max() + 1
    by_group = np.bincount(16 * codes + 4 * gold + predicted, minlength=16 * count).reshape(
        count, 4, 4
    )
    random = np.random.default_rng(seed)
    return np.array(
        [by_group[random.integers(count, size=count)].sum(axis=0) for _ in range(_RESAMPLES)]
    )


def interval(values: np.ndarray) -> list[float]:
    return [round(float(bound), 2) for bound in np.percentile(values, [2.5, 97.5])]
