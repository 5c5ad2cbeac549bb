"""Whether a challenger should replace the champion."""

from typing import NamedTuple

import numpy as np
import polars as pl

from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import claim_groups
from stancehouse.names import STANCES
from stancehouse.verdict.rule import WRONGLY_SUPPORTED

FEWEST_PAIRS = 100
FEWEST_CLAIMS = 20
# A difference is clear if chance would give it less often than this.
_CHANCE = 0.1
_DISAGREE = STANCES.index("disagree")


class Decision(NamedTuple):
    promote: bool
    reason: str
    macro_f1: float | None = None
    champion_macro_f1: float | None = None


class WrongSupport(NamedTuple):
    """Of so many false claims, how many each model calls `supported`."""

    false_claims: int = 0
    challenger: int = 0
    champion: int = 0

    def is_too_much(self) -> bool:
        """Whether the challenger passes the champion, and clearly passes what a rule may allow."""
        from scipy.stats import binom

        if self.challenger <= self.champion:
            return False
        by_chance = binom.sf(self.challenger - 1, self.false_claims, WRONGLY_SUPPORTED)
        return bool(by_chance < _CHANCE)


def too_few(unseen: pl.DataFrame) -> Decision | None:
    """A refusal, if these labels are too few to tell two models apart."""
    claims = unseen["claim"].n_unique()
    if unseen.height >= FEWEST_PAIRS and claims >= FEWEST_CLAIMS:
        return None
    return Decision(
        False,
        f"Not promoted: a fair comparison needs {FEWEST_PAIRS} labels on {FEWEST_CLAIMS} claims"
        f" that the model in use was not trained on, and there are {unseen.height} on {claims}.",
    )


def _macro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    return round(float(metrics.macro_f1(metrics.confusion(gold, predicted))), 2)


def compare(
    unseen: pl.DataFrame, challenger: pl.Series, champion: pl.Series, wrong: WrongSupport
) -> Decision:
    """Decides from the stances that each model gave to labels that neither was trained on."""
    gold, groups = metrics.stance_codes(unseen["stance"]), claim_groups(unseen)
    codes = [metrics.stance_codes(stances) for stances in (challenger, champion)]
    new, old = (_macro_f1(gold, predicted) for predicted in codes)
    new_samples, old_samples = (metrics.resampled(gold, predicted, groups) for predicted in codes)
    gain = metrics.macro_f1(new_samples) - metrics.macro_f1(old_samples)
    disagree_gain = (metrics.f1(new_samples) - metrics.f1(old_samples))[:, _DISAGREE]
    scores = f"macro-F1 is {new:.1f} against {old:.1f}, on {unseen.height:,} unseen labels"
    if new <= old or np.quantile(gain, _CHANCE) <= 0:
        return Decision(False, f"Not promoted: {scores}, which is not clearly better.", new, old)
    if np.quantile(disagree_gain, 1 - _CHANCE) < 0:
        return Decision(False, f"Not promoted: {scores}, but disagree F1 is worse.", new, old)
    if wrong.is_too_much():
        reason = (
            f"Not promoted: {scores}, but it calls {wrong.challenger} of {wrong.false_claims} false"
            f" claims supported, and the model in use {wrong.champion}."
        )
        return Decision(False, reason, new, old)
    return Decision(True, f"Promoted: {scores}.", new, old)
