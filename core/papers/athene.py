"""Athene (Hanselowski et al. 2017): the baseline's features and topics, under a vote of MLPs."""

import warnings
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from torch import nn

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.papers.baseline import baseline_features
from stancehouse.papers.counting import TermFrequencies, by_side
from stancehouse.papers.networks import Mixed, MixedLinear, descend, in_batches, training
from stancehouse.papers.system import System, is_english, voted
from stancehouse.papers.tokens import content_words
from stancehouse.papers.toolkit import Toolkit
from stancehouse.papers.vectors import cosines
from stancehouse.text.sentences import split_sentences


class _Size(NamedTuple):
    voters: int
    width: float
    most_steps: float
    nmf_rounds: int
    lda_passes: int


_SIZES = {"published": _Size(5, 1, np.inf, 200, 10), "small": _Size(3, 0.25, 4_000, 30, 2)}
_LAYERS = (362, 942, 1071, 870, 318, 912, 247)
_TOPICS, _LDA_TOPICS = 300, 100
_RATE, _BATCH, _BIAS, _EPOCHS = 0.001, 188, 0.001, 70
_SLOWER_AT = (20, 35, 45)


class _Topics:
    def __init__(self, terms: TermFrequencies, size: _Size, seed: int) -> None:
        self._terms, seen = terms, terms.training_tf_idf
        count = min(_TOPICS, *seen.shape)
        # With no tolerance every text gets the same rounds, whatever else is in its batch.
        self._nmf = NMF(
            count, init="random", solver="mu", tol=0, max_iter=size.nmf_rounds, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._nmf.fit(seen)
        self._lsi = TruncatedSVD(count, random_state=seed).fit(seen)
        self._lda = LatentDirichletAllocation(
            _LDA_TOPICS, learning_method="online", max_iter=size.lda_passes, random_state=seed
        ).fit(seen.sign())

    def _of_texts(self, texts: list[str]) -> np.ndarray:
        tf_idf = self._terms.tf_idf(texts)
        parts = self._nmf.transform(tf_idf), self._lsi.transform(tf_idf)
        return np.hstack([*parts, self._lda.transform(tf_idf.sign())], dtype=np.float32)

    def of_pairs(self, pairs: pl.DataFrame) -> list[np.ndarray]:
        """Both sides' NMF and LSI vectors, and the cosine distances of their NMF and LDA ones."""
        claims, documents = by_side(pairs, self._of_texts)
        nmf, lda = slice(self._nmf.n_components), slice(-_LDA_TOPICS, None)
        distances = [1 - cosines(claims[:, part], documents[:, part]) for part in (nmf, lda)]
        return [claims[:, : lda.start], documents[:, : lda.start], *distances]


def _network(inputs: Mixed, width: float) -> nn.Sequential:
    sizes = [round(width * size) for size in _LAYERS]
    first = MixedLinear(inputs, sizes[0], gain=2)
    nn.init.constant_(first.bias, _BIAS)
    layers: list[nn.Module] = [first]
    for size, following in pairwise([*sizes, len(STANCES)]):
        layer = nn.Linear(size, following)
        nn.init.kaiming_normal_(layer.weight)
        nn.init.constant_(layer.bias, _BIAS)
        layers += [nn.ReLU(), layer]
    return nn.Sequential(*layers)


def _trained(inputs: Mixed, gold: torch.Tensor, size: _Size, seed: int) -> nn.Sequential:
    with training(seed):
        network = _network(inputs, size.width)
        optimiser = torch.optim.Adam(network.parameters(), _RATE, fused=True)
        # Shuffled once, since a corpus may be in the order of its claims.
        batches = [
            (inputs.rows(rows.numpy()), gold[rows])
            for rows in torch.randperm(len(gold)).split(_BATCH)
        ]
        epochs = ceil(min(_EPOCHS, size.most_steps / len(batches)))
        slower = [ceil(epoch * epochs / _EPOCHS) for epoch in _SLOWER_AT]
        schedule = torch.optim.lr_scheduler.MultiStepLR(optimiser, slower)
        for _ in range(epochs):
            for batch, stances in batches:
                descend(optimiser, nn.functional.cross_entropy(network(batch), stances))
            schedule.step()
    return network


class Athene(System):
    needs = ("wordnet", "parser", "vectors")

    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        size = _SIZES[kit.settings.size]
        self._kit, self._english = kit, is_english(train)
        self._terms = TermFrequencies(train)
        self._topics = _Topics(self._terms, size, seed)
        inputs, gold = self._inputs(train), torch.from_numpy(stance_codes(train["stance"]))
        self._voters = [
            _trained(inputs, gold, size, seed * size.voters + at) for at in range(size.voters)
        ]

    def _nouns_and_verbs(self, texts: list[str]) -> np.ndarray:
        """The mean vector of those in each text's first sentence."""
        firsts = ["".join(one.text for one in split_sentences(text[:5_000])[:1]) for text in texts]
        if not self._english:
            return self._kit.vectors.means(list(map(content_words, firsts)))
        parses = self._kit.parser.parse(firsts)
        return self._kit.vectors.means([[w.text for w in one.words if w.part] for one in parses])

    def _inputs(self, pairs: pl.DataFrame) -> Mixed:
        dense = [
            baseline_features(pairs, self._kit, self._english),
            *self._topics.of_pairs(pairs),
            cosines(*by_side(pairs, self._nouns_and_verbs)),
        ]
        return Mixed(self._terms.of_pairs(pairs), np.hstack(dense, dtype=np.float32))

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        inputs = self._inputs(pairs)
        each = in_batches(
            pairs.height,
            lambda rows: torch.stack([v(inputs.rows(rows)).softmax(1) for v in self._voters], 1),
        )
        return voted(each.argmax(axis=2).T, each.mean(axis=1))
