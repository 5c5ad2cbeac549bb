"""One fitted stance classifier: three questions in turn, and a ranker of sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, log_softmax, softmax

from stancehouse.encoders.nli import Inference, NliEncoder
from stancehouse.similarity.reading import Reading
from stancehouse.stance import features
from stancehouse.stance.heads import Arrays, Head
from stancehouse.stance.passages import passages

# A pair less likely than this to be related is not worth the NLI model's time.
GATE = 0.1
_CANDIDATE_SENTENCES = 20


@dataclass(frozen=True)
class Inputs:
    """A row per pair. `meaning` holds the features that survive a change of language."""

    wording: np.ndarray
    meaning: np.ndarray
    states: np.ndarray

    @classmethod
    def of(cls, reading: Reading, sentences: pl.DataFrame, weights: features.Weights) -> "Inputs":
        wording = features.wording_features(reading, sentences, weights)
        meaning = features.cue_features(reading).with_columns(features.meaning_features(reading))
        arrays = [frame.cast(pl.Float32).to_numpy() for frame in (wording, meaning)]
        return cls(arrays[0], arrays[1], np.empty((wording.height, 0), np.float32))

    @classmethod
    def joined(cls, parts: list["Inputs"]) -> "Inputs":
        return cls(*(np.vstack([getattr(part, name) for part in parts]) for name in vars(parts[0])))

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.wording[rows], self.meaning[rows], self.states[rows])

    def inferred(self, inference: Inference) -> "Inputs":
        labels = log_softmax(inference.logits, axis=1)
        return Inputs(
            self.wording, np.hstack([self.meaning, labels, np.exp(labels)]), inference.states
        )

    def view(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """What a head reads: everything in the `same` language, and no wording `across` two."""
        return np.hstack(
            [self.wording, self.meaning] if name == "same" else [self.meaning]
        ), self.states


def infer(reading: Reading, wanted: np.ndarray, nli: NliEncoder) -> Inference:
    return nli.infer(passages(reading, wanted), reading.pairs["claim"].gather(wanted).to_list())


def stance_probabilities(related: np.ndarray, sided: np.ndarray, against: np.ndarray) -> np.ndarray:
    """From the answers to: is it related? Does it take a side? Is it against?"""
    taking = related * sided
    return np.column_stack(
        [taking * (1 - against), taking * against, related - taking, 1 - related]
    )


def calibrated(probabilities: np.ndarray, bias: np.ndarray, temperature: float) -> np.ndarray:
    return softmax((np.log(probabilities + 1e-9) + bias) / temperature, axis=1)


def candidates(sentences: pl.DataFrame) -> pl.DataFrame:
    return sentences.filter(pl.col("rank") < _CANDIDATE_SENTENCES)


@dataclass(frozen=True)
class Classifier:
    """`heads` are named `view.question`, and `ranker`. `priors` answer for pairs the gate stops."""

    weights: features.Weights
    heads: Mapping[str, Head]
    priors: np.ndarray
    bias: np.ndarray
    temperature: float

    def _answer(self, question: str, inputs: Inputs, across: np.ndarray) -> np.ndarray:
        answers = np.empty(len(across))
        for view, rows in (("same", ~across), ("across", across)):
            if rows.any():
                head = self.heads[f"{view}.{question}"]
                answers[rows] = expit(head.log_odds(*inputs[rows].view(view)))
        return answers

    def _merits(self, sentences: pl.DataFrame) -> np.ndarray:
        """The ranker learned from wording, so across languages similarity decides."""
        scores = sentences["score"].to_numpy()
        if "ranker" not in self.heads:
            return scores
        dense = features.sentence_features(candidates(sentences))
        merits = np.zeros(len(scores))
        chosen = (sentences["rank"] < _CANDIDATE_SENTENCES).to_numpy()
        merits[chosen] = expit(self.heads["ranker"].log_odds(dense, dense[:, :0]))
        foreign = sentences.select(pl.col("foreign").first().over("pair")).to_series().to_numpy()
        return np.where(foreign, scores / 2, merits)

    def judge(self, reading: Reading, nli: NliEncoder | None) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's probabilities, and each sentence's merit as a rationale."""
        sentences = features.scored_sentences(reading, self.weights)
        inputs = Inputs.of(reading, sentences, self.weights)
        best = reading.sentences.filter(rank=0).select("pair", "foreign", readable=pl.lit(True))
        foreign, readable = (column.to_numpy() for column in reading.per_pair(best))
        across = foreign & ("across.related" in self.heads)
        related = self._answer("related", inputs, across) * readable
        sided, against = (np.full(len(related), prior) for prior in self.priors)
        merits = np.zeros(sentences.height)
        if (wanted := np.flatnonzero(related >= GATE)).size:
            passed = inputs[wanted].inferred(infer(reading, wanted, nli)) if nli else inputs[wanted]
            sided[wanted] = self._answer("sided", passed, across[wanted])
            against[wanted] = self._answer("against", passed, across[wanted])
            rows = (related >= GATE)[sentences["pair"].to_numpy()]
            merits[rows] = self._merits(sentences.filter(rows))
        raw = stance_probabilities(related, sided, against)
        return calibrated(raw, self.bias, self.temperature), merits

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
