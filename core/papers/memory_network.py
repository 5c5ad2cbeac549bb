"""The memory network of Mohtarami et al. 2018, from a description of it at second hand."""

import re
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import torch
from sklearn.decomposition import TruncatedSVD
from torch import nn

from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import STANCES
from stancehouse.papers.counting import OpenTfIdf
from stancehouse.papers.networks import descend, in_batches, training
from stancehouse.papers.system import System
from stancehouse.papers.tokens import content_words
from stancehouse.papers.toolkit import Toolkit
from stancehouse.papers.vectors import cosines
from stancehouse.stance.model import judgements
from stancehouse.text.distinct import numbered

_EPOCHS = {"published": 100, "small": 25}
_PARAGRAPHS, _WORDS, _UNITS, _FILTER_WIDTH, _HIDDEN = 9, 15, 100, 5, 300
_BATCH, _DROPOUT = 32, 0.5
_PARAGRAPH = re.compile(r"\S(?:[^\r\n]*\S)?")


class _Inputs(NamedTuple):
    """Pairs as the network reads them.

    `texts` has a row per pair: its claim, then its paragraphs, as rows of `words`.

    Text 0 is the padding. `words` are rows of `table`.
    """

    texts: torch.Tensor
    tf_idf: torch.Tensor
    words: torch.Tensor
    table: torch.Tensor


def _paragraphs(document: str) -> list[re.Match[str]]:
    return list(islice(_PARAGRAPH.finditer(document), _PARAGRAPHS))


class _Network(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dimensions, _UNITS, batch_first=True)
        self.cnn = nn.Conv1d(dimensions, _UNITS, _FILTER_WIDTH, padding="same")
        # Six small scores would be lost among three hundred other inputs.
        self.rescale = nn.BatchNorm1d(6)
        self.dropout = nn.Dropout(_DROPOUT)
        self.classify = nn.Sequential(
            nn.Linear(3 * _UNITS + 6, _HIDDEN),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_HIDDEN, len(STANCES)),
        )

    def _encoded(self, inputs: _Inputs, texts: torch.Tensor) -> list[torch.Tensor]:
        """Unit vectors by the LSTM and by the CNN, with each distinct text encoded once."""
        distinct, places = texts.unique(return_inverse=True)
        words = inputs.words[distinct]
        vectors = inputs.table[words]
        last = (words > 0).sum(1).clamp(min=1) - 1
        by_lstm = self.lstm(vectors)[0][torch.arange(len(words)), last]
        by_cnn = self.cnn(vectors.transpose(1, 2)).amax(2)
        return [nn.functional.normalize(one)[places] for one in (by_lstm, by_cnn)]

    def forward(self, inputs: _Inputs, rows: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits, and each paragraph's final score."""
        texts, tf_idf = inputs.texts[rows], inputs.tf_idf[rows]
        lstm, cnn = self._encoded(inputs, texts)
        lstm_scores = (lstm[:, 1:] * tf_idf[..., None] * lstm[:, :1]).sum(2)
        memory = cnn[:, 1:] * lstm_scores[..., None]
        cnn_scores = (memory * cnn[:, :1]).sum(2)
        scores = torch.stack([tf_idf, lstm_scores, cnn_scores], dim=1)
        count = (texts[:, 1:] > 0).sum(1, keepdim=True).clamp(min=1)
        summary = self.rescale(torch.cat([scores.amax(2), scores.sum(2) / count], dim=1))
        vectors = self.dropout(torch.cat([memory.sum(1) / count, lstm[:, 0], cnn[:, 0]], dim=1))
        return self.classify(torch.cat([vectors, summary], dim=1)), cnn_scores


class MemoryNetwork(System):
    needs = ("vectors",)

    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        self._vectors, self._tf_idf = kit.vectors, OpenTfIdf(train)
        inputs = self._inputs(train)
        reducer = TruncatedSVD(min(_UNITS, *inputs.table.shape), random_state=seed)
        self._projection = torch.from_numpy(reducer.fit(inputs.table.numpy()).components_.T.copy())
        inputs = inputs._replace(table=inputs.table @ self._projection)
        gold = torch.from_numpy(stance_codes(train["stance"]))
        by_stance = [torch.where(gold == stance)[0] for stance in gold.unique()]
        fewest = min(map(len, by_stance))
        with training(seed):
            self._network = _Network(inputs.table.shape[1])
            optimiser = torch.optim.Adam(self._network.parameters(), fused=True)
            for _ in range(_EPOCHS[kit.settings.size]):
                drawn = torch.cat([rows[torch.randperm(len(rows))[:fewest]] for rows in by_stance])
                shuffled = drawn[torch.randperm(len(drawn))]
                for rows in shuffled.tensor_split(-(-len(drawn) // _BATCH)):
                    logits, _ = self._network(inputs, rows)
                    descend(optimiser, nn.functional.cross_entropy(logits, gold[rows]))
        self._network.eval()

    def _inputs(self, pairs: pl.DataFrame) -> _Inputs:
        flat = [""]
        for claim, document in pairs.select("claim", "document").iter_rows():
            paragraphs = [found.group() for found in _paragraphs(document)]
            flat += [claim, *paragraphs, *[""] * (_PARAGRAPHS - len(paragraphs))]
        texts, places = numbered(flat)
        places, weighted = places[1:].reshape(pairs.height, -1), self._tf_idf.transform(texts)
        tf_idf = np.hstack([cosines(weighted[places[:, 0]], weighted[at]) for at in places.T[1:]])
        sequences = self._vectors.sequences(list(map(content_words, texts)), _WORDS)
        return _Inputs(*map(torch.from_numpy, (places, tf_idf, *sequences)))

    def _outputs(self, pairs: pl.DataFrame) -> list[np.ndarray]:
        """The probabilities, and the paragraphs' scores."""
        inputs = self._inputs(pairs)
        inputs = inputs._replace(table=inputs.table @ self._projection)

        def forward(rows: np.ndarray) -> torch.Tensor:
            logits, scores = self._network(inputs, rows)
            return torch.cat([logits.softmax(1), scores], dim=1)

        return np.hsplit(in_batches(pairs.height, forward), [len(STANCES)])

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        return self._outputs(pairs)[0]

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The rationale is the paragraph that the network scored highest."""
        probabilities, scores = self._outputs(pairs)
        quotes: list[list[dict[str, Any]]] = []
        for document, merits, row in zip(pairs["document"], scores, probabilities, strict=True):
            quotes.append([])
            if STANCES[row.argmax()] == "unrelated":
                continue
            if paragraphs := _paragraphs(document):
                best = paragraphs[merits[: len(paragraphs)].argmax()]
                quotes[-1].append({"start": best.start(), "end": best.end(), "text": best.group()})
        return judgements(probabilities, quotes)
