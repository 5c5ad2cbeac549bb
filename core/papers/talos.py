"""Talos's system, which won the Fake News Challenge: the mean of trees and a CNN."""

import numpy as np
import polars as pl

from stancehouse.papers.system import System
from stancehouse.papers.talos_cnn import TalosCnn
from stancehouse.papers.talos_trees import TalosTrees
from stancehouse.papers.toolkit import Toolkit


class Talos(System):
    needs = ("sentiment", "xgboost", "vectors")

    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._trees, self._cnn = TalosTrees(train, kit, seed), TalosCnn(train, kit, seed)

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        return (self._trees.probabilities(pairs) + self._cnn.probabilities(pairs)) / 2
