"""The untrained baseline: a similarity gate, then the NLI model's own labels."""

import numpy as np
import polars as pl
from scipy.special import expit, softmax

from stancehouse.encoders import shared
from stancehouse.ids import content_id
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, in_chunks
from stancehouse.stance.model import judgements
from stancehouse.stance.passages import passages
from stancehouse.stance.rationales import rationales
from stancehouse.stance.rumours import correct_rumours
from stancehouse.verdict.rule import VerdictRule

# On the best sentence's score, which is wording plus meaning and runs from 0 to 2.
_GATE_SCORE = 0.95
_GATE_SLOPE = 12.0


class ZeroShot:
    verdict_rule = VerdictRule()

    def __init__(self, settings: EncoderSettings) -> None:
        self._settings = settings

    @property
    def version(self) -> str:
        embedder, nli = shared.embedder(self._settings), shared.nli(self._settings)
        encoders = (embedder.revision, nli.revision, nli.precision)
        return f"zero-shot-{content_id(encoders, _GATE_SCORE, self.verdict_rule)[:8]}"

    def _judge(self, reading: Reading) -> pl.DataFrame:
        best = reading.per_pair(reading.sentences.group_by("pair").agg(pl.col("score").max()))
        related = expit(_GATE_SLOPE * (best["score"].to_numpy() - _GATE_SCORE))
        labels = np.full((len(related), 3), 1 / 3)
        if (wanted := np.flatnonzero(related >= 0.5)).size:
            claims = reading.pairs["claim"].gather(wanted).to_list()
            inference = shared.nli(self._settings).infer(passages(reading, wanted), claims)
            labels[wanted] = softmax(inference.logits, 1)
        probabilities = np.column_stack([labels * related[:, None], 1 - related])
        probabilities = correct_rumours(reading, probabilities)
        scores = reading.sentences["score"].to_numpy()
        return judgements(probabilities, rationales(reading, probabilities, scores))

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return in_chunks(pairs, shared.embedder(self._settings), self._judge)
