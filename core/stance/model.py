"""The interface that every stance model shares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version as library_version
from typing import Any, Protocol, Self

import numpy as np
import polars as pl

from stancehouse import limits
from stancehouse.errors import InputError
from stancehouse.files.rows import storable
from stancehouse.ids import code_id, content_id
from stancehouse.names import PROBABILITIES, STANCES
from stancehouse.search.documents import checked_text
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, in_chunks
from stancehouse.similarity.scores import READING_CODE
from stancehouse.text.sentences import Sentence
from stancehouse.verdict.rule import VerdictRule

RATIONALE = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String}))


class StanceModel(Protocol):
    @property
    def version(self) -> str:
        """Changes with anything that changes the results."""
        ...

    @property
    def verdict_rule(self) -> VerdictRule: ...

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """For one or more rows of `claim` and `document`, the frame that `judgements` makes.

        A pair's result does not depend on the other pairs, beyond rounding.
        """
        ...


class ReadingModel(ABC):
    """A stance model that can check claims: it judges from the reading that similarity made."""

    verdict_rule: VerdictRule

    @property
    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def warm_up(self) -> None:
        """Loads its encoder now, and not when someone is waiting."""

    @abstractmethod
    def judge_reading(self, reading: Reading) -> pl.DataFrame: ...

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return in_chunks(pairs, lambda _, reading: self.judge_reading(reading))


class FixedModel(ReadingModel):
    """A model that learns nothing from labels."""

    verdict_rule = VerdictRule()

    @classmethod
    def made(cls, encoders: EncoderSettings) -> Self:
        """The model under these settings, which most have no use for."""
        return cls()

    def warm_up(self) -> None:
        """Does nothing, unless the model has something to load."""


@cache
def judging_code() -> str:
    """Changes with the code, ours or a text library's, that lies between a text and its stance."""
    libraries = [library_version(name) for name in ("sentencex", "pystemmer")]
    return content_id(code_id(*READING_CODE, "stance/*.py", "encoders/*.py"), libraries)


def judgements(
    probabilities: np.ndarray, rationales: pl.Series | list[list[dict[str, Any]]]
) -> pl.DataFrame:
    """`stance`, the four `p_` columns and `rationale`."""
    return pl.DataFrame(
        probabilities.astype(np.float64), schema=PROBABILITIES, orient="row"
    ).select(
        pl.Series("stance", np.array(STANCES)[probabilities.argmax(axis=1)]),
        pl.all().round(6),
        pl.Series("rationale", rationales, dtype=RATIONALE),
    )


@dataclass(frozen=True)
class Prediction:
    stance: str
    probabilities: dict[str, float]
    rationale: list[Sentence]

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Prediction":
        return cls(
            row["stance"],
            {stance: row[f"p_{stance}"] for stance in STANCES},
            [Sentence(**sentence) for sentence in row["rationale"]],
        )


def checked_pair(claim: str, document: str) -> dict[str, str]:
    if not claim.strip():
        raise InputError("the claim is empty")
    if len(claim) > limits.CLAIM_CHARACTERS:
        raise InputError(f"the claim is over {limits.CLAIM_CHARACTERS:,} characters")
    return {"claim": storable(claim.strip()), "document": storable(checked_text(document))}


def predict_one(model: StanceModel, claim: str, document: str) -> Prediction:
    pairs = pl.DataFrame([checked_pair(claim, document)])
    return Prediction.of(model.judge(pairs).row(0, named=True))
