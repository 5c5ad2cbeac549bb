"""What makes each of the papers' systems an ordinary stance model."""

from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np
import polars as pl

from stancehouse.names import STANCES
from stancehouse.papers.tokens import arabic_share
from stancehouse.papers.toolkit import Toolkit
from stancehouse.similarity.reading import readings
from stancehouse.stance.model import RATIONALE, judgements
from stancehouse.stance.rationales import quotes_by_row, rationales
from stancehouse.verdict.rule import VerdictRule


class System:
    """A system that is fitted when it is made. `needs` names what it reads of the toolkit."""

    needs: ClassVar[tuple[str, ...]] = ()
    version = ""
    verdict_rule = VerdictRule()

    def __init__(self, train: pl.DataFrame, kit: Toolkit, seed: int) -> None:
        raise NotImplementedError

    @classmethod
    def fitted(
        cls, train: pl.DataFrame, kit: Toolkit, seed: int, name: str, without: Collection[str]
    ) -> "System":
        """Makes the system. Only one with several designs has a use for `name` and `without`."""
        return cls(train, kit, seed)

    def probabilities(self, pairs: pl.DataFrame) -> np.ndarray:
        raise NotImplementedError

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The originals quote nothing, so the rationale is the closest sentence by wording."""
        probabilities = self.probabilities(pairs)
        related = np.flatnonzero(probabilities.argmax(axis=1) != STANCES.index("unrelated"))
        found = [pl.DataFrame(schema={"pair": pl.Int64, "rationale": RATIONALE})]
        for at, reading in readings(pairs[related]):
            merits = reading.sentences["score"].to_numpy()
            quotes = rationales(reading, probabilities[related[at]], merits)
            found.append(pl.DataFrame({"pair": related[at], "rationale": quotes}))
        return judgements(probabilities, quotes_by_row(pairs.height, pl.concat(found)))


def is_english(pairs: pl.DataFrame) -> bool:
    return arabic_share(pairs) < 0.5


def all_stances(classifier: Any, features: Any) -> np.ndarray:
    """A fitted classifier's probabilities, with zeros for the stances that it never saw."""
    probabilities = np.zeros((features.shape[0], len(STANCES)))
    probabilities[:, classifier.classes_] = classifier.predict_proba(features)
    return probabilities


def voted(votes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Probabilities whose winner is the stance with most votes. `votes` has a row per voter."""
    counts = np.eye(len(STANCES))[votes].sum(axis=0)
    return (counts + probabilities) / (len(votes) + 1)
