"""The trained models, `fast` and `accurate`, and the files that hold them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import safetensors
import safetensors.numpy

from stancehouse.encoders import shared
from stancehouse.encoders.reader import Reader
from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import content_id
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.stance.classifier import Classifier, under
from stancehouse.stance.model import ReadingModel, judgements, judging_code
from stancehouse.stance.rationales import rationales
from stancehouse.verdict.rule import VerdictRule

FILE_FORMAT = 1
# Heads know their features by position, so a change to those of `accurate` needs a new number.
# The features of `fast` never change.
_ACCURATE_FEATURES = 2


def starter_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def reader_of(name: str, encoders: EncoderSettings) -> Reader | None:
    """The reader that a trained model consults. `fast` has none, and no word vectors either."""
    return shared.reader(encoders) if name == "accurate" else None


def foundation(name: str, encoders: EncoderSettings) -> str | None:
    """Names what a model's heads read. On any other foundation, they would give wrong stances."""
    reader = reader_of(name, encoders)
    if reader is None:
        return None
    return content_id(_ACCURATE_FEATURES, reader.weights_id, word_vectors().revision)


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

    @classmethod
    def load(cls, path: Path) -> "Header":
        try:
            with safetensors.safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["about"])
            if about["format"] > FILE_FORMAT:
                raise ModelUnavailableError(f"{path} is from a newer stancehouse. Upgrade.")
            rule = VerdictRule(**about["verdict_rule"])
            return cls(about["name"], tuple(about["shares"]), rule, about.get("foundation"))
        except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError):
            raise _damaged(path) from None

    def is_outdated(self, encoders: EncoderSettings) -> bool:
        return self.foundation != foundation(self.name, encoders)


@dataclass(frozen=True)
class Trained(ReadingModel):
    """A weighted mean of classifiers: one, or the starter and one fitted on the user's labels.

    `seen` has hashes of the claims that their heads were fitted on.
    """

    name: str
    classifiers: tuple[Classifier, ...]
    shares: tuple[float, ...]
    verdict_rule: VerdictRule
    seen: np.ndarray
    encoders: EncoderSettings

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
        header = Header(self.name, self.shares, self.verdict_rule, built_on)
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
        model = cls(header.name, parts, header.shares, header.verdict_rule, seen, encoders)
        # Its version comes from the file, whatever a later safetensors would write.
        vars(model)["content"] = content
        return model

    def warm_up(self) -> None:
        if self.reader:
            self.reader.load()

    def judge_reading(self, reading: Reading) -> pl.DataFrame:
        reading = reading.with_meaning() if self.reader else reading.without_meaning()
        results = [classifier.judge(reading, self.reader) for classifier in self.classifiers]
        mean, merits = (np.average(part, 0, self.shares) for part in zip(*results, strict=True))
        return judgements(mean, rationales(reading, mean, merits, bool(self.reader)))
