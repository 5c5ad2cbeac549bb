"""The trained models, and the files that hold them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import safetensors
import safetensors.numpy

from stancehouse.encoders import shared
from stancehouse.encoders.reader import Reader
from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import content_id
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, readings
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.stance.classifier import Classifier, under
from stancehouse.stance.gaps import Gaps
from stancehouse.stance.listing import MODELS, TRAINED
from stancehouse.stance.model import ReadingModel, judgements, judging_code
from stancehouse.stance.rationales import rationales
from stancehouse.verdict.rule import VerdictRule

FILE_FORMAT = 1
# Heads know their features by position, so a change to those of a model with a reader needs a new
# number. The features of a model without one never change.
_READER_FEATURES = 2


def starter_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def reader_of(name: str, encoders: EncoderSettings) -> Reader | None:
    """The reader that a trained model consults. One with none has no word vectors either."""
    return shared.reader(encoders) if MODELS[name].has_reader else None


def foundation(name: str, encoders: EncoderSettings) -> str | None:
    """Names what a model's heads read. On any other foundation, they would give wrong stances."""
    reader = reader_of(name, encoders)
    if reader is None:
        return None
    return content_id(_READER_FEATURES, reader.weights_id, word_vectors().revision)


def _damaged(path: Path) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"{path} is missing or damaged. Restore it, or run `stancehouse models rollback`."
    )


@dataclass(frozen=True)
class Header:
    """What a model's file says of it. `shares` has one number for each classifier."""

    name: str
    shares: tuple[float, ...]
    verdict_rule: VerdictRule
    foundation: str | None
    gaps: Gaps | None

    @classmethod
    def load(cls, path: Path) -> "Header":
        try:
            with safetensors.safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["about"])
            if about["format"] > FILE_FORMAT:
                raise ModelUnavailableError(f"{path} is from a newer stancehouse. Upgrade.")
            if about["name"] not in TRAINED:
                raise _damaged(path)
            return cls(
                about["name"],
                tuple(about["shares"]),
                VerdictRule(**about["verdict_rule"]),
                about.get("foundation"),
                Gaps(**about["gaps"]) if about.get("gaps") else None,
            )
        except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError):
            raise _damaged(path) from None

    def is_outdated(self, encoders: EncoderSettings) -> bool:
        return self.foundation != foundation(self.name, encoders)


class Findings(NamedTuple):
    """What one classifier finds: each pair's probabilities, and each sentence's merit."""

    probabilities: np.ndarray
    merits: np.ndarray


def _filled(gaps: Gaps, reading: Reading, starter: Findings, own: Findings) -> Findings:
    """The findings of the user's classifier, with the starter's wherever its labels had gaps."""
    unknown = gaps.in_other_languages(reading.pairs)
    complete = gaps.with_every_stance(own.probabilities, starter.probabilities)
    return Findings(
        np.where(unknown[:, None], starter.probabilities, complete),
        np.where(unknown[reading.sentences["pair"].to_numpy()], starter.merits, own.merits),
    )


@dataclass(frozen=True)
class Trained(ReadingModel):
    """A weighted mean of classifiers: one, or the starter and one fitted on the user's labels.

    `seen` has hashes of the claims that their heads were fitted on. In the `gaps` of the user's
    labels, the starter alone speaks.
    """

    name: str
    classifiers: tuple[Classifier, ...]
    shares: tuple[float, ...]
    verdict_rule: VerdictRule
    seen: np.ndarray
    encoders: EncoderSettings
    gaps: Gaps | None = None

    @property
    def reader(self) -> Reader | None:
        return reader_of(self.name, self.encoders)

    @cached_property
    def content(self) -> bytes:
        """The model as a safetensors file: numbers and a JSON header, and nothing that runs."""
        arrays = {"seen": self.seen}
        for at, classifier in enumerate(self.classifiers):
            arrays |= {f"{at}/{key}": value for key, value in classifier.to_arrays().items()}
        built_on = foundation(self.name, self.encoders)
        header = Header(self.name, self.shares, self.verdict_rule, built_on, self.gaps)
        about: dict[str, Any] = {"format": FILE_FORMAT, **asdict(header)}
        packed = {key: np.ascontiguousarray(value) for key, value in arrays.items()}
        return safetensors.numpy.save(packed, {"about": json.dumps(about)})

    @cached_property
    def weights_version(self) -> str:
        return f"{self.name}-{hashlib.blake2b(self.content, digest_size=4).hexdigest()}"

    @property
    def version(self) -> str:
        """The weights' version, then a mark of the code and the reader that they run with."""
        mark = content_id(judging_code(), self.reader and self.reader.revision)
        return f"{self.weights_version}.{mark[:6]}"

    @classmethod
    def load(cls, path: Path, encoders: EncoderSettings) -> "Trained":
        header = Header.load(path)
        if header.is_outdated(encoders):
            raise ModelUnavailableError(
                f"{path.stem} was fitted on the reader of another release, and can't run on this"
                " one's. `stancehouse train` fits it again from the same labels."
            )
        try:
            content = path.read_bytes()
            arrays = safetensors.numpy.load(content)
            places = range(len(header.shares))
            parts = tuple(Classifier.from_arrays(under(arrays, f"{at}/")) for at in places)
            seen = arrays["seen"]
        except (OSError, KeyError, ValueError, safetensors.SafetensorError):
            raise _damaged(path) from None
        model = cls(
            header.name, parts, header.shares, header.verdict_rule, seen, encoders, header.gaps
        )
        # Its version comes from the file, whatever a later safetensors would write.
        vars(model)["content"] = content
        return model

    def warm_up(self) -> None:
        if self.reader:
            self.reader.load()

    def prepared(self, reading: Reading) -> Reading:
        """The reading as its classifiers take it."""
        return reading.with_meaning() if self.reader else reading.without_meaning()

    def combined(self, reading: Reading, findings: Sequence[Findings]) -> pl.DataFrame:
        """Its judgements, from what each of its classifiers found in a prepared reading."""
        if self.gaps:
            starter, own = findings
            findings = [starter, _filled(self.gaps, reading, starter, own)]
        mean = np.average([found.probabilities for found in findings], axis=0, weights=self.shares)
        merits = np.average([found.merits for found in findings], axis=0, weights=self.shares)
        return judgements(mean, rationales(reading, mean, merits, by_reader=bool(self.reader)))

    def judge_reading(self, reading: Reading) -> pl.DataFrame:
        reading = self.prepared(reading)
        findings = [Findings(*one.judge(reading, self.reader)) for one in self.classifiers]
        return self.combined(reading, findings)


def judge_together(
    models: Sequence[Trained], pairs: pl.DataFrame, out_of_fold: np.ndarray | None = None
) -> list[pl.DataFrame]:
    """The judgements of each of several versions of one model. A shared classifier runs once.

    `out_of_fold` stands in for the probabilities of their last classifier, which they all share.
    """
    first = models[0]
    classifiers = {id(one): one for model in models for one in model.classifiers}
    parts: list[list[pl.DataFrame]] = [[] for _ in models]
    for positions, reading in readings(pairs):
        reading = first.prepared(reading)
        found = {
            key: Findings(*one.judge(reading, first.reader)) for key, one in classifiers.items()
        }
        if out_of_fold is not None:
            last = id(first.classifiers[-1])
            found[last] = Findings(out_of_fold[positions], found[last].merits)
        for model, judged in zip(models, parts, strict=True):
            findings = [found[id(one)] for one in model.classifiers]
            judged.append(model.combined(reading, findings).with_columns(at=positions))
    return [pl.concat(judged).sort("at").drop("at") for judged in parts]
