"""Makes a classifier's probabilities fair to rare stances, and true to how often it is right."""

from itertools import product

import numpy as np
from scipy.optimize import minimize_scalar

from stancehouse.evaluation.metrics import confusion, macro_f1, weighted_accuracy
from stancehouse.names import STANCES
from stancehouse.stance.classifier import calibrated

_FEWEST_ROWS = 200
_RARITY_POWERS = (0, 0.25, 0.5, 0.75)
_UNRELATED_SHIFTS = (0, -0.4, 0.4)
_TEMPERATURES = (0.5, 3)


def calibration(
    raw: np.ndarray, gold: np.ndarray, weight: np.ndarray, open_rows: np.ndarray
) -> tuple[np.ndarray, float]:
    """A bias and a temperature, for the `open_rows` of out-of-fold probabilities.

    The stance stays the most probable one.
    """
    if open_rows.sum() < _FEWEST_ROWS:
        return np.zeros(len(STANCES)), 1.0
    shares = np.bincount(gold[open_rows], weight[open_rows], len(STANCES)) / weight[open_rows].sum()
    rarity = -np.log(np.where(shares > 0, shares, 1))

    def stances(bias: np.ndarray) -> np.ndarray:
        return np.where(open_rows[:, None], calibrated(raw, bias, 1), raw).argmax(axis=1)

    def merit(bias: np.ndarray) -> float:
        matrix = confusion(gold, stances(bias), weight)
        return float(macro_f1(matrix) + weighted_accuracy(matrix))

    unrelated = np.array(STANCES) == "unrelated"
    grid = product(_RARITY_POWERS, _UNRELATED_SHIFTS)
    bias = max((power * rarity + shift * unrelated for power, shift in grid), key=merit)
    right = (stances(bias) == gold)[open_rows]

    def loss(temperature: float) -> float:
        sure = calibrated(raw[open_rows], bias, temperature).max(axis=1).clip(1e-6, 1 - 1e-6)
        surprise = -np.log(np.where(right, sure, 1 - sure))
        return float(np.average(surprise, weights=weight[open_rows]))

    return bias, float(minimize_scalar(loss, bounds=_TEMPERATURES, method="bounded").x)
