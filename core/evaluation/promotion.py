"""Whether a challenger should replace the champion."""

from typing import NamedTuple

import numpy as np
import polars as pl

from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import claim_groups
from stancehouse.names import STANCES

FEWEST_PAIRS = 100
FEWEST_CLAIMS = 20
_DISAGREE = STANCES.index("disagree")


class Decision(NamedTuple):
    promote: bool
    reason: str
    macro_f1: float | None = None
    champion_macro_f1: float | None = None


def too_few(unseen: pl.DataFrame) -> Decision | None:
    claims = unseen["claim"].n_unique()
    if unseen.height >= FEWEST_PAIRS and claims >= FEWEST_CLAIMS:
        return None
    return Decision(
        False,
        f"Not promoted: a fair comparison needs {FEWEST_PAIRS} labels on {FEWEST_CLAIMS} claims"
        f" that the model in use was not trained on, and there are {unseen.height} on {claims}.",
    )


def compare(unseen: pl.DataFrame, challenger: pl.Series, champion: pl.Series) -> Decision:
    """The two series are predicted stances for labels that neither model was trained on."""
    gold, groups = metrics.stance_codes(unseen["stance"]), claim_groups(unseen)
    codes = [metrics.stance_codes(stances) for stances in (challenger, champion)]
    new, old = (round(float(metrics.macro_f1(metrics.confusion(gold, c))), 2) for c in codes)
    new_samples, old_samples = (metrics.resampled(gold, c, groups) for c in codes)
    gain = metrics.macro_f1(new_samples) - metrics.macro_f1(old_samples)
    disagree_gain = (metrics.f1(new_samples) - metrics.f1(old_samples))[:, _DISAGREE]
    scores = f"macro-F1 is {new:.1f} against {old:.1f}, on {unseen.height:,} unseen labels"
    if new <= old or np.percentile(gain, 10) <= 0:
        return Decision(False, f"Not promoted: {scores}, which is not clearly better.", new, old)
    if np.percentile(disagree_gain, 90) < 0:
        return Decision(False, f"Not promoted: {scores}, but disagree F1 is worse.", new, old)
    return Decision(True, f"Promoted: {scores}.", new, old)
