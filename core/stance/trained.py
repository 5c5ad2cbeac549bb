"""The trained models, `fast` and `accurate`, and the files that hold them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import safetensors
import safetensors.numpy

from stancehouse.claims.statement import claim_id
from stancehouse.encoders import shared
from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import content_id
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, in_chunks
from stancehouse.stance.classifier import Classifier, under
from stancehouse.stance.model import judgements
from stancehouse.stance.rationales import rationales
from stancehouse.stance.rumours import correct_rumours
from stancehouse.verdict.rule import VerdictRule

TRAINED = ("accurate", "fast")
# Heads know their features by position, so any change to the features needs a new number.
FEATURE_FORMAT = 1


def starter_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def claim_hashes(claims: pl.Series) -> np.ndarray:
    """Hashes that are the same for every spelling of a claim, and from which none can be read."""
    hashes = {claim: int(claim_id(claim)[:16], 16) for claim in claims.unique()}
    return np.array([hashes[claim] for claim in claims], dtype=np.uint64)


@dataclass(frozen=True)
class Trained:
    """A weighted mean of classifiers: one, or the starter and one fitted on the user's labels."""

    name: str
    classifiers: tuple[Classifier, ...]
    shares: tuple[float, ...]
    verdict_rule: VerdictRule
    seen: np.ndarray
    encoders: EncoderSettings

    @cached_property
    def content(self) -> bytes:
        """The model as a safetensors file: numbers and a JSON header, and nothing that runs."""
        arrays = {"seen": self.seen}
        for at, classifier in enumerate(self.classifiers):
            arrays |= {f"{at}/{key}": value for key, value in classifier.to_arrays().items()}
        about = {
            "format": FEATURE_FORMAT,
            "name": self.name,
            "shares": self.shares,
            "verdict_rule": asdict(self.verdict_rule),
            "encoders": [self.encoders.embedding, self.encoders.nli],
        }
        packed = {key: np.ascontiguousarray(value) for key, value in arrays.items()}
        return safetensors.numpy.save(packed, {"about": json.dumps(about)})

    @cached_property
    def weights_version(self) -> str:
        return f"{self.name}-{hashlib.blake2b(self.content, digest_size=4).hexdigest()}"

    @property
    def version(self) -> str:
        """The weights' version, then for `accurate` a mark of the encoders and their precision."""
        if self.name == "fast":
            return self.weights_version
        embedder, nli = shared.embedder(self.encoders), shared.nli(self.encoders)
        mark = content_id(embedder.revision, nli.revision, nli.precision)[:4]
        return f"{self.weights_version}.{mark}"

    @classmethod
    def load(cls, path: Path, encoders: EncoderSettings) -> "Trained":
        try:
            with safetensors.safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["about"])
            arrays = safetensors.numpy.load(content := path.read_bytes())
            if about["format"] != FEATURE_FORMAT:
                raise ModelUnavailableError(f"{path} is from a newer stancehouse. Upgrade.")
            shares = tuple(about["shares"])
            parts = [Classifier.from_arrays(under(arrays, f"{at}/")) for at in range(len(shares))]
            rule = VerdictRule(**about["verdict_rule"])
            model = cls(about["name"], tuple(parts), shares, rule, arrays["seen"], encoders)
        except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError):
            raise ModelUnavailableError(
                f"{path} is missing or damaged. Restore it, or run `stancehouse models rollback`."
            ) from None
        given = (encoders.embedding, encoders.nli)
        for fitted, chosen in zip(about["encoders"], given, strict=True):
            if model.name == "accurate" and fitted != chosen and not Path(chosen).is_dir():
                raise ModelUnavailableError(
                    f"This model was trained on {fitted}, not {chosen}. Use --model zero-shot, or"
                    " `stancehouse train --from-scratch`."
                )
        # Its version comes from the file, whatever a later safetensors would write.
        vars(model)["content"] = content
        return model

    def _judge(self, reading: Reading) -> pl.DataFrame:
        nli = shared.nli(self.encoders) if self.name == "accurate" else None
        results = [classifier.judge(reading, nli) for classifier in self.classifiers]
        mean, merits = (np.average(part, 0, self.shares) for part in zip(*results, strict=True))
        probabilities = correct_rumours(reading, mean)
        return judgements(probabilities, rationales(reading, probabilities, merits))

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        embedder = shared.embedder(self.encoders) if self.name == "accurate" else None
        return in_chunks(pairs, embedder, self._judge)
