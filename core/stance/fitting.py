"""Fits `fast` and `accurate`. Nothing here sees any row but the labels that it is given."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import expit

from stancehouse.encoders import shared
from stancehouse.encoders.nli import Inference, NliEncoder
from stancehouse.evaluation.folds import assign_folds, claim_groups
from stancehouse.evaluation.metrics import confusion, macro_f1, stance_codes, weighted_accuracy
from stancehouse.names import STANCES
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, readings
from stancehouse.stance import features
from stancehouse.stance.classifier import (
    GATE,
    Classifier,
    Inputs,
    calibrated,
    candidates,
    infer,
    stance_probabilities,
)
from stancehouse.stance.heads import Head
from stancehouse.stance.model import judgements
from stancehouse.stance.rationales import rationales
from stancehouse.stance.rumours import correct_rumours
from stancehouse.stance.trained import Trained, claim_hashes
from stancehouse.verdict.learning import fit_rule, source_record
from stancehouse.verdict.reliability import Reliability

# A label that says only that a pair is not unrelated. It trains the gate alone.
RELATED = "related"
_INNER_FOLDS = 3
_FEWEST_TO_CALIBRATE = 200
_FEWEST_RATIONALES = 30


@dataclass(frozen=True)
class _Question:
    """Its answer for each row, and the rows that it applies to."""

    target: np.ndarray
    applies: np.ndarray
    weight: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "_Question":
        return _Question(self.target[rows], self.applies[rows], self.weight[rows])

    def fit(self, inputs: Inputs, view: str, among: np.ndarray | bool = True) -> Head:
        rows = self.applies & among
        return Head.fit(*inputs[rows].view(view), self.target[rows], self.weight[rows])

    def out_of_fold(self, inputs: Inputs, folds: np.ndarray) -> np.ndarray:
        answers = np.empty(len(folds))
        for fold in np.unique(folds):
            head, held = self.fit(inputs, "same", folds != fold), folds == fold
            answers[held] = expit(head.log_odds(*inputs[held].view("same")))
        return answers

    @property
    def prior(self) -> float:
        return float((self.target[self.applies].sum() + 1) / (self.applies.sum() + 2))


def _calibration(raw: np.ndarray, gold: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """A bias that gives rare stances their due, and a temperature that makes the winning
    probability match how often it is right. The stance stays the most probable one."""
    shares = np.bincount(gold, weight, len(STANCES)) / weight.sum()
    rarity = -np.log(np.where(shares > 0, shares, 1))

    def merit(bias: np.ndarray) -> float:
        matrix = confusion(gold, calibrated(raw, bias, 1).argmax(axis=1), weight)
        return float(macro_f1(matrix) + weighted_accuracy(matrix))

    lean = np.array([0, 0, 0, 1])
    grid = product((0, 0.25, 0.5, 0.75), (0, -0.4, 0.4))
    bias = max((power * rarity + shift * lean for power, shift in grid), key=merit)
    right = calibrated(raw, bias, 1).argmax(axis=1) == gold

    def loss(temperature: float) -> float:
        sure = calibrated(raw, bias, temperature).max(axis=1).clip(1e-6, 1 - 1e-6)
        return float(-np.average(np.log(np.where(right, sure, 1 - sure)), weights=weight))

    return bias, float(minimize_scalar(loss, bounds=(0.5, 3), method="bounded").x)


def _ranker(parts: list[pl.DataFrame], gold: list[pl.Series]) -> dict[str, Head]:
    """Learns which sentences lie in a gold rationale. `parts` are scored sentences."""
    dense, target, pairs = [], [], 0
    for sentences, spans in zip(parts, gold, strict=True):
        rows = candidates(sentences.with_columns(gold=spans.gather(sentences["pair"])))
        rows = rows.filter(pl.col("gold").list.len() > 0)
        pairs += rows["pair"].n_unique()
        dense.append(features.sentence_features(rows))
        target += [
            any(span["start"] < end and start < span["end"] for span in marked)
            for start, end, marked in rows.select("start", "end", "gold").rows()
        ]
    if pairs < _FEWEST_RATIONALES:
        return {}
    stacked = np.vstack(dense)
    return {"ranker": Head.fit(stacked, stacked[:, :0], np.array(target), np.ones(len(target)))}


def _by_part(values: np.ndarray, parts: list[Reading]) -> list[np.ndarray]:
    return np.split(values, np.cumsum([part.pairs.height for part in parts[:-1]]))


def _inference(parts: list[Reading], wanted: np.ndarray, nli: NliEncoder) -> Inference:
    found = [
        infer(part, np.flatnonzero(rows), nli)
        for part, rows in zip(parts, _by_part(wanted, parts), strict=True)
        if rows.any()
    ]
    return Inference(*(np.vstack(columns) for columns in zip(*found, strict=True)))


def _judged(parts: list[Reading], probabilities: np.ndarray) -> pl.DataFrame:
    frames = []
    for part, rows in zip(parts, _by_part(probabilities, parts), strict=True):
        corrected = correct_rumours(part, rows)
        quotes = rationales(part, corrected, part.sentences["score"].to_numpy())
        frames.append(judgements(corrected, quotes))
    return pl.concat(frames)


def fit(
    name: str,
    labels: pl.DataFrame,
    encoders: EncoderSettings,
    seed: int = 0,
    with_records: bool = True,
) -> Trained:
    """`labels` has the columns of a corpus, and may have a `weight` for each row."""
    embedder = shared.embedder(encoders) if name == "accurate" else None
    nli = shared.nli(encoders) if name == "accurate" else None
    positions, parts = map(list, zip(*readings(labels, embedder), strict=True))
    gold_spans = [labels["rationale"].gather(at) for at in positions]
    labels = labels[np.concatenate(positions)]
    weights = features.term_weights(parts)
    sentences = [features.scored_sentences(part, weights) for part in parts]
    inputs = Inputs.joined(
        [Inputs.of(p, s, weights) for p, s in zip(parts, sentences, strict=True)]
    )

    stance = labels["stance"].to_numpy()
    weight = labels["weight"].to_numpy() if "weight" in labels.columns else np.ones(len(stance))
    takes_side, known = np.isin(stance, STANCES[:2]), stance != RELATED
    related = _Question(stance != "unrelated", np.ones(len(stance), dtype=bool), weight)
    sided = _Question(takes_side, related.target & known, weight)
    against = _Question(stance == "disagree", takes_side, weight)

    # Calibration and the verdict rule need predictions for rows that the heads have not seen.
    folds = assign_folds(labels, claim_groups(labels), _INNER_FOLDS, seed)
    gate = related.out_of_fold(inputs, folds)
    wanted = known & (related.target | (gate >= GATE))
    passed = inputs[wanted]
    if nli and wanted.any():
        passed = passed.inferred(_inference(parts, wanted, nli))
    answers = []
    for question in (sided, against):
        answers.append(np.full(len(stance), question.prior))
        answers[-1][wanted] = question[wanted].out_of_fold(passed, folds[wanted])
        answers[-1][gate < GATE] = question.prior
    raw = stance_probabilities(gate, *answers)
    bias, temperature = np.zeros(len(STANCES)), 1.0
    if known.sum() >= _FEWEST_TO_CALIBRATE:
        gold = stance_codes(stance[known])
        bias, temperature = _calibration(raw[known], gold, weight[known])

    heads = _ranker(sentences, gold_spans)
    for view in ("same", "across") if nli else ("same",):
        heads[f"{view}.related"] = related.fit(inputs, view)
        heads[f"{view}.sided"] = sided[wanted].fit(passed, view)
        heads[f"{view}.against"] = against[wanted].fit(passed, view)
    priors = np.array([sided.prior, against.prior])
    classifier = Classifier(weights, heads, priors, bias, temperature)
    reliability = source_record(labels) if with_records else Reliability({})
    rule = fit_rule(labels, reliability, lambda: _judged(parts, calibrated(raw, bias, temperature)))
    return Trained(
        name, (classifier,), (1.0,), rule, np.unique(claim_hashes(labels["claim"])), encoders
    )
