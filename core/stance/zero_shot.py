"""The untrained baseline: a similarity gate, then the NLI model's own labels."""

from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit, softmax

from stancehouse.encoders import shared
from stancehouse.encoders.runtime import require_torch
from stancehouse.ids import content_id
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.stance.model import FixedModel, judgements, judging_code
from stancehouse.stance.passages import skim
from stancehouse.stance.rationales import rationales

# On the best sentence's score, which is wording plus meaning and runs from 0 to 2.
_GATE_SCORE = 0.8
_GATE_SLOPE = 12.0
_RELATED_FROM = 0.5


class ZeroShot(FixedModel):
    def __init__(self, settings: EncoderSettings) -> None:
        require_torch("zero-shot")
        self._settings = settings

    @classmethod
    def made(cls, encoders: EncoderSettings) -> Self:
        return cls(encoders)

    @property
    def version(self) -> str:
        nli = shared.nli(self._settings)
        encoders = (word_vectors().revision, nli.revision, nli.precision)
        return f"zero-shot-{content_id(encoders, judging_code())[:8]}"

    def warm_up(self) -> None:
        shared.nli(self._settings).load()

    def judge_reading(self, reading: Reading) -> pl.DataFrame:
        reading = reading.with_meaning()
        best = reading.per_pair(reading.sentences.group_by("pair").agg(pl.col("score").max()))
        related = expit(_GATE_SLOPE * (best["score"].to_numpy() - _GATE_SCORE))
        labels = np.full((len(related), 3), 1 / 3)
        wanted = np.flatnonzero(related >= _RELATED_FROM)
        if wanted.size:
            passages = [skimmed.passage for skimmed in skim(reading, wanted)]
            pages = [" ".join(passage.sentences) for passage in passages]
            claims = [passage.claim for passage in passages]
            labels[wanted] = softmax(shared.nli(self._settings).logits(pages, claims), 1)
        probabilities = np.column_stack([labels * related[:, None], 1 - related])
        scores = reading.sentences["score"].to_numpy()
        return judgements(probabilities, rationales(reading, probabilities, scores))
