"""The shortest way to a model of one's own: a class that gives one pair's probabilities."""

import math
import sys
import threading
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl

from stancehouse.errors import InputError, ModelUnavailableError, StancehouseError
from stancehouse.ids import content_id
from stancehouse.names import STANCES
from stancehouse.plugins import user_class
from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.stance.model import FixedModel, judgements, judging_code
from stancehouse.stance.rationales import rationales

# Probabilities that were rounded may add up to this much more or less than 1.
_ROUNDING = 0.02
_SHOWN_CHARACTERS = 120
# Pairs are read in several threads, which a user's code need not be ready for.
_ONE_CALL_AT_A_TIME = threading.Lock()


class ModelOutputError(StancehouseError):
    """A model raised an error, or gave something other than probabilities."""


def _folder_of(model_class: type) -> Path | None:
    """Where its module lies. A class from a notebook has no such place."""
    file = getattr(sys.modules.get(model_class.__module__), "__file__", None)
    return Path(file).parent if file else None


def _code_mark(folder: Path) -> str:
    """Changes with any Python file in the folder, since a model may import its neighbours."""
    return content_id([path.read_bytes() for path in sorted(folder.glob("*.py")) if path.is_file()])


def _checked(given: Any) -> list[float]:
    """One pair's probabilities, in the order of `STANCES`. A `ValueError` names any fault."""
    if not isinstance(given, Mapping):
        raise ValueError("it must be a dict from stances to probabilities")
    if not set(given) <= set(STANCES):
        raise ValueError(f"the stances are {', '.join(STANCES)}")
    try:
        values = [float(given.get(stance, 0)) for stance in STANCES]
    except (TypeError, ValueError):
        raise ValueError("each probability must be a number") from None
    if not all(0 <= value <= 1 for value in values):
        raise ValueError("each probability must be from 0 to 1")
    total = sum(values)
    if not math.isclose(total, 1, abs_tol=_ROUNDING):
        raise ValueError(f"the probabilities must add up to 1, not {total:.3g}")
    return [value / total for value in values]


class PairModel(FixedModel):
    """A stance model made by writing `probabilities`. It quotes the sentences nearest the claim.

    Its version covers the Python files beside its own. Change `revision` when anything else that
    it reads changes, such as its weights.
    """

    revision = ""
    _code: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Taken on import, so that it is a mark of the code that runs, whatever is edited later.
        folder = _folder_of(cls)
        cls._code = _code_mark(folder) if folder else None

    @abstractmethod
    def probabilities(self, claim: str, document: str) -> Mapping[str, float]:
        """Each stance's probability. They add up to 1, and a stance that is left out has 0."""

    def probabilities_of(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Mapping[str, float]]:
        """The probabilities of many pairs. Override it if your model is quicker in batches."""
        return [self.probabilities(claim, document) for claim, document in pairs]

    @property
    def _class_name(self) -> str:
        return f"{type(self).__module__}:{type(self).__name__}"

    @property
    def version(self) -> str:
        code = [base._code for base in type(self).__mro__ if issubclass(base, PairModel)]
        mark = content_id(code, self.revision, judging_code(), word_vectors().revision)
        return f"{self._class_name}-{mark[:8]}"

    def _answers(self, pairs: Sequence[tuple[str, str]]) -> list[Any]:
        try:
            with _ONE_CALL_AT_A_TIME:
                answers = list(self.probabilities_of(pairs))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise ModelOutputError(f"The model {self._class_name} raised {problem}") from error
        if len(answers) != len(pairs):
            raise ModelOutputError(
                f"The model {self._class_name} gave {len(answers)} answers for {len(pairs)} pairs."
            )
        return answers

    def _row(self, answer: Any) -> list[float]:
        try:
            return _checked(answer)
        except ValueError as fault:
            shown = repr(answer)[:_SHOWN_CHARACTERS]
            message = f"The model {self._class_name} gave {shown}, but {fault}."
            raise ModelOutputError(message) from None

    def judge_reading(self, reading: Reading) -> pl.DataFrame:
        reading = reading.with_meaning()
        answers = self._answers(reading.pairs.select("claim", "document").rows())
        probabilities = np.array([self._row(answer) for answer in answers])
        scores = reading.sentences["score"].to_numpy()
        return judgements(probabilities, rationales(reading, probabilities, scores))


@lru_cache(maxsize=4)
def _instance(model_class: type[PairModel], name: str) -> PairModel:
    try:
        return model_class()
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise ModelUnavailableError(f"The model {name} can't be made: {problem}") from error


def user_model(name: str, plugins: Path) -> PairModel:
    """The model named `module:Class`. One in `plugins` that has been edited is imported again."""
    model_class = user_class(name, PairModel, plugins)
    if _folder_of(model_class) is None:
        raise InputError(f"{name} must be in a file, so that its version can follow its code.")
    return _instance(model_class, name)
