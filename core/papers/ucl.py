"""UCL's system (Riedel et al. 2017): term frequencies and their cosine, under one hidden layer."""

import numpy as np
import polars as pl
import torch
from torch import nn

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.papers.counting import OpenTfIdf, TermFrequencies, by_side
from stancehouse.papers.networks import Mixed, MixedLinear, descend, in_batches, training
from stancehouse.papers.system import System
from stancehouse.papers.toolkit import Toolkit
from stancehouse.papers.vectors import cosines

_HIDDEN, _DROPOUT, _PENALTY = 100, 0.4, 1e-5
_RATE, _CLIP, _BATCH, _EPOCHS = 0.01, 5, 500, 90


class Ucl(System):
    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._terms, self._tf_idf = TermFrequencies(train), OpenTfIdf(train)
        inputs = self._inputs(train)
        gold, batch = torch.from_numpy(stance_codes(train["stance"])), min(_BATCH, train.height)
        with training(seed):
            self._network = nn.Sequential(
                MixedLinear(inputs, _HIDDEN, gain=2),
                nn.ReLU(),
                nn.Dropout(_DROPOUT),
                nn.Linear(_HIDDEN, len(STANCES)),
                nn.Dropout(_DROPOUT),
            )
            weights = [weight for weight in self._network.parameters() if weight.dim() > 1]
            optimiser = torch.optim.Adam(self._network.parameters(), _RATE, fused=True)
            for _ in range(_EPOCHS):
                for rows in torch.randperm(train.height).split(batch)[: train.height // batch]:
                    logits = self._network(inputs.rows(rows.numpy()))
                    loss = nn.functional.cross_entropy(logits, gold[rows], reduction="sum")
                    size = sum(weight.square().sum() for weight in weights)
                    descend(optimiser, loss + batch * _PENALTY * size / 2, _CLIP)
        self._network.eval()

    def _inputs(self, pairs: pl.DataFrame) -> Mixed:
        return Mixed(self._terms.of_pairs(pairs), cosines(*by_side(pairs, self._tf_idf.transform)))

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        inputs = self._inputs(pairs)
        return in_batches(pairs.height, lambda rows: self._network(inputs.rows(rows)).softmax(1))
