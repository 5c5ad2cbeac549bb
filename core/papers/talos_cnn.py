"""The convolutional network of Talos's system."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import torch
from torch import nn

from stancehouse.evaluation.metrics import confusion, stance_codes, weighted_accuracy
from stancehouse.names import STANCES
from stancehouse.papers.counting import SIDES
from stancehouse.papers.networks import descend, in_batches, training
from stancehouse.papers.talos_trees import row_weights
from stancehouse.papers.toolkit import Toolkit
from stancehouse.text.distinct import numbered
from stancehouse.text.normalise import words


class _Size(NamedTuple):
    width: float
    document_words: int
    steps_between_checks: int
    checks: int


_SIZES = {"published": _Size(1, 1_000, 5_000, 40), "small": _Size(1 / 8, 100, 1_000, 6)}
_CONVOLUTIONS = ((256, 3), (256, 3), (512, 3), (512, 1), (768, 1))
_POOLED, _DENSE, _CLAIM_WORDS = 3, 1_024, 24
_RATE, _BATCH, _HELD_OUT = 0.0002, 32, 10
# For the claims and for the documents: each pair's words, and the table that they are rows of.
_Inputs = list[tuple[torch.Tensor, torch.Tensor]]


class _Network(nn.Module):
    def __init__(self, channels: int, width: float) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for at, (filters, padding) in enumerate(_CONVOLUTIONS):
            outputs = round(width * filters)
            layers += [nn.Conv1d(channels, outputs, 3, padding=padding), nn.ReLU(), nn.Dropout(0.5)]
            if at < _POOLED:
                layers.append(nn.MaxPool1d(2))
            channels = outputs
        self.read = nn.Sequential(*layers)
        dense, layers = round(width * _DENSE), []
        for size in (2 * channels, dense, dense):
            layers += [nn.Linear(size, dense), nn.LeakyReLU(0.1)]
        self.classify = nn.Sequential(*layers, nn.Linear(dense, len(STANCES)))

    def forward(self, inputs: _Inputs, rows: Any) -> torch.Tensor:
        sides = [self.read(table[texts[rows]].transpose(1, 2)).amax(2) for texts, table in inputs]
        return self.classify(torch.cat(sides, dim=1))


class TalosCnn:
    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._vectors, self._size = kit.vectors, _SIZES[kit.settings.size]
        inputs, gold = self._inputs(train), stance_codes(train["stance"])
        # One training document in ten is held out, to choose when to stop.
        held = np.flatnonzero(numbered(train["document"])[1] % _HELD_OUT == 0)
        chances = torch.from_numpy(row_weights(train))
        chances[held] = 1e-9
        # A small corpus needs no more steps than ten passes over it take.
        steps = min(self._size.steps_between_checks, 10 * train.height // _BATCH + 1)
        best = -1.0
        with training(seed):
            network = _Network(self._vectors.size, self._size.width)
            optimiser = torch.optim.Adam(network.parameters(), _RATE, fused=True)
            for _ in range(self._size.checks):
                network.train()
                for rows in chances.multinomial(steps * _BATCH, replacement=True).split(_BATCH):
                    stances = torch.from_numpy(gold)[rows]
                    descend(optimiser, nn.functional.cross_entropy(network(inputs, rows), stances))
                network.eval()
                logits = in_batches(len(held), lambda rows: network(inputs, held[rows]))
                score = weighted_accuracy(confusion(gold[held], logits.argmax(1)))
                if score > best:
                    best, self._network = float(score), deepcopy(network)

    def _inputs(self, pairs: pl.DataFrame) -> _Inputs:
        inputs = []
        for side, length in zip(SIDES, (_CLAIM_WORDS, self._size.document_words), strict=True):
            texts, places = numbered(pairs[side])
            phrased = [self._vectors.phrased(words(text)[: 3 * length]) for text in texts]
            rows, table = self._vectors.sequences(phrased, length)
            inputs.append((torch.from_numpy(rows[places]), torch.from_numpy(table)))
        return inputs

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        inputs = self._inputs(pairs)
        return in_batches(pairs.height, lambda rows: self._network(inputs, rows).softmax(1))
