"""One fitted stance classifier: cheap heads, a gate, the reader's heads, a ranker of sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, logit, softmax

from stancehouse.encoders.reader import Opinions, Reader
from stancehouse.similarity.pair_runs import PairRuns
from stancehouse.similarity.reading import Reading
from stancehouse.stance import features
from stancehouse.stance.heads import Arrays, Head
from stancehouse.stance.passages import ROOM, skim
from stancehouse.stance.questions import QUESTIONS, Inputs, answer, stance_probabilities

# With no reader, a pair less likely than this to be related is not asked the other questions.
GATE = 0.1
# A full passage less likely than this to be related is not worth the reader's time.
READER_GATE = 0.15
# The cheap heads know least across languages, so there the gate is this much lower.
_ACROSS_ALLOWANCE = 0.3
_CANDIDATE_SENTENCES = 20
_QUOTABLE_SHARE = 0.3


class Shape(NamedTuple):
    """For each pair: whether it is across languages, and the words of its page."""

    across: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, reading: Reading) -> "Shape":
        across = reading.runs.first(reading.sentences["foreign"].to_numpy())
        return cls(across, reading.runs.sum(reading.sentences["words"].to_numpy()))

    def worth_reading(self, related_odds: np.ndarray) -> np.ndarray:
        """A short page costs little to read and has few words to share, so its gate is lower."""
        cost = np.minimum(self.words / ROOM.passage, 1) ** 2
        gate = READER_GATE * cost * np.where(self.across, _ACROSS_ALLOWANCE, 1)
        return (expit(related_odds) >= gate) & (self.words > 0)


class Consultation(NamedTuple):
    """The reader's `opinions` of some pairs, and `merits`: a `pair`, `position` and its `shows`."""

    opinions: Opinions
    merits: pl.DataFrame

    @classmethod
    def of(cls, reader: Reader, reading: Reading, wanted: np.ndarray) -> "Consultation":
        skimmed = skim(reading, wanted)
        opinions = reader.read([one.passage for one in skimmed])
        rows = [
            (int(pair), position, float(merit))
            for pair, one, merits in zip(wanted, skimmed, opinions.merits, strict=True)
            for position, merit in zip(one.positions, merits, strict=False)
        ]
        pair_type = reading.pairs["pair"].dtype
        schema = pl.Schema({"pair": pair_type, "position": pl.Int64(), "shows": pl.Float64()})
        return cls(opinions, pl.DataFrame(rows, schema=schema, orient="row"))

    def marking(self, sentences: pl.DataFrame) -> pl.DataFrame:
        """The sentences with `shows`, which is null for those that were not read."""
        on = ["pair", "position"]
        return sentences.join(self.merits, on=on, how="left", maintain_order="left")


def calibrated(probabilities: np.ndarray, bias: np.ndarray, temperature: float) -> np.ndarray:
    return softmax((np.log(probabilities + 1e-9) + bias) / temperature, axis=1)


def is_candidate(sentences: pl.DataFrame) -> pl.Series:
    """Whether each sentence may be quoted: it is among the closest, or the reader read it."""
    close = sentences["rank"] < _CANDIDATE_SENTENCES
    return close | sentences["shows"].is_not_null() if "shows" in sentences.columns else close


def _is_beside_the_point(sentences: pl.DataFrame, runs: PairRuns) -> np.ndarray:
    """Whether each sentence has little to do with the claim, and the reader did not mark it."""
    score = sentences["score"].to_numpy()
    far = score < _QUOTABLE_SHARE * runs.max(score)[runs.pair]
    marked = sentences["shows"].to_numpy() > 0
    return far & ~marked & (sentences["rank"].to_numpy() > 0)


@dataclass(frozen=True)
class Classifier:
    """`heads` are named `view.question`, `view.question.read` after the reader, and `ranker`.

    `priors` answer the last two questions for pairs that the gate stops.
    """

    weights: features.Weights
    heads: Mapping[str, Head]
    priors: np.ndarray
    bias: np.ndarray
    temperature: float

    def _merits(self, sentences: pl.DataFrame) -> np.ndarray:
        """Each sentence's merit as a rationale."""
        unranked = sentences["score"].to_numpy() / 2
        if "shows" in sentences.columns:
            unranked = unranked * features.chance_of_showing(sentences)
        if "ranker" not in self.heads:
            return unranked
        runs, chosen = PairRuns(sentences), is_candidate(sentences).to_numpy()
        dense = features.sentence_features(sentences[np.flatnonzero(chosen)])
        merits = np.zeros(sentences.height)
        merits[chosen] = expit(self.heads["ranker"].log_odds(dense, dense[:, :0]))
        if "shows" in sentences.columns:
            merits[_is_beside_the_point(sentences, runs)] = 0
        # The ranker learned from wording, which says nothing across languages.
        foreign = runs.first(sentences["foreign"].to_numpy())[runs.pair]
        return np.where(foreign, unranked, merits)

    def judge(self, reading: Reading, reader: Reader | None) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's probabilities, and each sentence's merit as a rationale."""
        sentences = features.scored_sentences(reading, self.weights)
        inputs, shape = Inputs.of(reading, sentences, self.weights), Shape.of(reading)
        across = shape.across & ("across.related" in self.heads)
        related = np.where(shape.words > 0, answer(self.heads, "related", inputs, across), -np.inf)
        odds = np.column_stack([related, np.tile(logit(self.priors), (len(related), 1))])
        passes = shape.worth_reading(related) if reader else expit(related) >= GATE
        merits = np.zeros(sentences.height)
        if passes.any():
            inputs, across = inputs[passes], across[passes]
            for at, question in enumerate(QUESTIONS[1:], 1):
                odds[passes, at] = answer(self.heads, question, inputs, across)
            if reader:
                consultation = Consultation.of(reader, reading, np.flatnonzero(passes))
                inputs = inputs.after_reading(odds[passes], consultation.opinions)
                sentences = consultation.marking(sentences)
                for at, question in enumerate(QUESTIONS):
                    odds[passes, at] = answer(self.heads, f"{question}.read", inputs, across)
            rows = np.flatnonzero(passes[reading.runs.pair])
            merits[rows] = self._merits(sentences[rows])
        probabilities = stance_probabilities(odds)
        # No bias towards the rare stances may give a side to a page that was not read.
        open_rows = passes if reader else np.ones_like(passes)
        probabilities[open_rows] = calibrated(probabilities[open_rows], self.bias, self.temperature)
        return probabilities, merits

    def to_arrays(self) -> Arrays:
        arrays = {f"weights/{kind}": values for kind, values in self.weights.items()}
        for name, head in self.heads.items():
            arrays |= {f"heads/{name}/{part}": values for part, values in head.arrays.items()}
        scalars = {"priors": self.priors, "bias": self.bias, "temperature": [self.temperature]}
        return arrays | {name: np.asarray(values) for name, values in scalars.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Classifier":
        names = {key.split("/")[1] for key in arrays if key.startswith("heads/")}
        heads = {name: Head(under(arrays, f"heads/{name}/")) for name in names}
        temperature = float(arrays["temperature"][0])
        return cls(under(arrays, "weights/"), heads, arrays["priors"], arrays["bias"], temperature)


def under(arrays: Arrays, prefix: str) -> Arrays:
    return {key.removeprefix(prefix): v for key, v in arrays.items() if key.startswith(prefix)}
