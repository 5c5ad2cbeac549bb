"""The models by name, and how each is fitted."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES, TRAINED
from stancehouse.settings import EncoderSettings
from stancehouse.stance import fitting
from stancehouse.stance.model import StanceModel, judgements
from stancehouse.stance.trained import Trained, reader_of
from stancehouse.stance.zero_shot import ZeroShot
from stancehouse.verdict.rule import VerdictRule

FITTABLE = (*TRAINED, "zero-shot", "majority")
# With this many claims, the user's labels would have as much say as the starter.
_EVEN_CLAIMS = 150
_LARGEST_SHARE = 0.7


@dataclass(frozen=True)
class Majority:
    """Always the commonest stance of its training labels."""

    shares: np.ndarray
    version = "majority"
    verdict_rule = VerdictRule()

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return judgements(np.tile(self.shares, (pairs.height, 1)), [[]] * pairs.height)


def encoder_seen(name: str, encoders: EncoderSettings) -> np.ndarray:
    """Hashes of the texts that a model knows however its heads are fitted."""
    reader = reader_of(name, encoders)
    return reader.seen if reader else np.empty(0, np.uint64)


def fit_from_scratch(
    name: str, labels: pl.DataFrame, encoders: EncoderSettings, seed: int = 0
) -> StanceModel:
    if name == "zero-shot":
        return ZeroShot(encoders)
    if name == "majority":
        return Majority(
            np.bincount(stance_codes(labels["stance"]), None, len(STANCES)) / len(labels)
        )
    return fitting.fit(name, labels, encoders, seed)


def fit_on_starter(starter: Trained, labels: pl.DataFrame, seed: int = 0) -> Trained:
    """The starter, blended with a classifier of these labels whose say grows with their number.

    So a few labels shift the model and can't make it forget.
    """
    own = fitting.fit(starter.name, labels, starter.encoders, seed)
    claims = labels["claim"].n_unique()
    share = round(min(claims / (claims + _EVEN_CLAIMS), _LARGEST_SHARE), 3)
    learned = own.verdict_rule != VerdictRule()
    return replace(
        starter,
        classifiers=(*starter.classifiers, *own.classifiers),
        shares=(1 - share, share),
        verdict_rule=own.verdict_rule if learned else starter.verdict_rule,
        seen=np.union1d(starter.seen, own.seen),
    )
