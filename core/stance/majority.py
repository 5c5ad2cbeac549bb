"""The baseline that reads nothing."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.settings import EncoderSettings
from stancehouse.stance.model import judgements
from stancehouse.verdict.rule import VerdictRule


@dataclass(frozen=True)
class Majority:
    """Always gives the commonest stance of its training labels."""

    version: str
    shares: np.ndarray
    verdict_rule = VerdictRule()

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return judgements(np.tile(self.shares, (pairs.height, 1)), [[]] * pairs.height)


def fit(name: str, labels: pl.DataFrame, encoders: EncoderSettings, seed: int = 0) -> Majority:
    counts = np.bincount(stance_codes(labels["stance"]), minlength=len(STANCES))
    return Majority(name, counts / labels.height)
