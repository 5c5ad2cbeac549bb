"""A stance as three questions in turn. Is the page related? Does it take a side? Is it against?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logsumexp, softmax

from stancehouse.encoders.reader import Opinions
from stancehouse.similarity.reading import Reading
from stancehouse.stance import features
from stancehouse.stance.heads import Head

QUESTIONS = ("related", "sided", "against")


def stance_probabilities(odds: np.ndarray) -> np.ndarray:
    """From the log-odds of yes, with a column per question."""
    related, sided, against = expit(odds).T
    taking = related * sided
    return np.column_stack(
        [taking * (1 - against), taking * against, related - taking, 1 - related]
    )


def question_odds(logits: np.ndarray) -> np.ndarray:
    """From logits of the four stances. It undoes `stance_probabilities`."""
    agree, disagree, discuss, unrelated = logits.T
    related = logsumexp(logits[:, :3], axis=1) - unrelated
    return np.column_stack([related, np.logaddexp(agree, disagree) - discuss, disagree - agree])


@dataclass(frozen=True)
class Inputs:
    """What the heads see, a row per pair. `meaning` is what survives a change of language."""

    wording: np.ndarray
    meaning: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, reading: Reading, sentences: pl.DataFrame, weights: features.Weights) -> "Inputs":
        wording = features.wording_features(reading, sentences, weights)
        meaning = np.hstack([features.cue_features(reading), features.meaning_features(reading)])
        return cls(wording, meaning, np.empty((len(wording), 0), np.float32))

    @classmethod
    def joined(cls, parts: list["Inputs"]) -> "Inputs":
        return cls(*(np.vstack([getattr(part, name) for part in parts]) for name in vars(parts[0])))

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.wording[rows], self.meaning[rows], self.states[rows])

    def after_reading(self, first_odds: np.ndarray, opinions: Opinions) -> "Inputs":
        """With the answers that the first heads gave, and the reader's."""
        read = [question_odds(opinions.logits), softmax(opinions.logits, axis=1)]
        wording, meaning = np.hstack([self.wording, first_odds]), np.hstack([self.meaning, *read])
        return Inputs(wording, meaning, opinions.states)

    def view(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """What a head reads: everything in the `same` language, and no wording `across` two."""
        dense = np.hstack([self.wording, self.meaning]) if name == "same" else self.meaning
        return dense, self.states


def answer(heads: Mapping[str, Head], name: str, inputs: Inputs, across: np.ndarray) -> np.ndarray:
    """The log-odds from the head `same.name`, or where the mask says so from `across.name`."""
    odds = np.empty(len(across))
    for view, rows in (("same", ~across), ("across", across)):
        if rows.any():
            odds[rows] = heads[f"{view}.{name}"].log_odds(*inputs[rows].view(view))
    return odds
