"""Fits the heads of a trained model. They see no row but the labels that they are given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, logit

from stancehouse.encoders.reader import Opinions, Reader
from stancehouse.evaluation.folds import assign_folds, claim_groups
from stancehouse.evaluation.metrics import stance_codes
from stancehouse.names import SIDES
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.reading import Reading, readings
from stancehouse.stance import features
from stancehouse.stance.calibration import calibration
from stancehouse.stance.classifier import (
    GATE,
    Classifier,
    Consultation,
    Shape,
    calibrated,
    is_candidate,
)
from stancehouse.stance.heads import Head
from stancehouse.stance.questions import QUESTIONS, Inputs, stance_probabilities
from stancehouse.stance.seen import text_hashes
from stancehouse.stance.trained import Trained, judge_together, reader_of
from stancehouse.verdict.learning import fit_rule, source_record
from stancehouse.verdict.rule import VerdictRule

# The cheap heads learn from every label. The reader reads at most this many of each stance.
MOST_READ = 1_200
_INNER_FOLDS = 3
_FEWEST_RATIONALES = 30


class _Rows(NamedTuple):
    """Labelled rows, with what the heads see of them and the inner fold that each is in."""

    inputs: Inputs
    stance: np.ndarray
    weight: np.ndarray
    folds: np.ndarray


@dataclass(frozen=True)
class _Question:
    """Its answer for each of the rows, and a mask of those that it applies to."""

    rows: _Rows
    target: np.ndarray
    applies: np.ndarray

    def fit(self, view: str, among: np.ndarray | bool = True) -> Head:
        chosen = self.applies & among
        dense, states = self.rows.inputs[chosen].view(view)
        return Head.fit(dense, states, self.target[chosen], self.rows.weight[chosen])

    def out_of_fold(self) -> np.ndarray:
        """Log-odds for each row, from a head that has not seen its claim."""
        folds = self.rows.folds
        odds = np.empty(len(folds))
        for fold in np.unique(folds):
            head, held = self.fit("same", folds != fold), folds == fold
            odds[held] = head.log_odds(*self.rows.inputs[held].view("same"))
        return odds

    @property
    def prior(self) -> float:
        return float((self.target[self.applies].sum() + 1) / (self.applies.sum() + 2))


def _questions(rows: _Rows) -> list[_Question]:
    related, sided = rows.stance != "unrelated", np.isin(rows.stance, SIDES)
    return [
        _Question(rows, related, np.ones_like(related)),
        _Question(rows, sided, related),
        _Question(rows, rows.stance == "disagree", sided),
    ]


def _stage(rows: _Rows, views: tuple[str, ...], suffix: str) -> tuple[dict[str, Head], np.ndarray]:
    """The heads that answer the three questions, and their log-odds out of fold."""
    questions = _questions(rows)
    heads = {
        f"{view}.{name}{suffix}": question.fit(view)
        for view in views
        for name, question in zip(QUESTIONS, questions, strict=True)
    }
    return heads, np.column_stack([question.out_of_fold() for question in questions])


def _ranker(parts: list[pl.DataFrame], gold: list[pl.Series]) -> dict[str, Head]:
    """Learns which sentences lie in a gold rationale. `parts` are scored sentences."""
    dense, target, pairs = [], [], 0
    for sentences, spans in zip(parts, gold, strict=True):
        rows = sentences.filter(is_candidate(sentences))
        rows = rows.with_columns(gold=spans.gather(rows["pair"]))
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


def _sampling_weights(labels: pl.DataFrame, passes: np.ndarray, most: int) -> np.ndarray:
    """Zero for the rows that the reader leaves, and for the others how many rows each stands for.

    The draw goes by the texts, so every fold draws much the same rows, and finds them cached.
    """
    group = ("stance", "passes")
    lot = pl.Series(text_hashes(labels["claim"]) ^ text_hashes(labels["document"]))
    drawn = pl.col("passes") & (pl.col("lot").rank("ordinal").over(group) <= most)
    stands_for = (pl.len().over(group) / most).clip(1)
    rows = labels.select("stance").with_columns(passes=passes, lot=lot)
    return rows.select(pl.when(drawn).then(stands_for).otherwise(0)).to_series().to_numpy()


def _consult(
    reader: Reader, parts: list[Reading], sentences: list[pl.DataFrame], chosen: np.ndarray
) -> tuple[Opinions, list[pl.DataFrame]]:
    """The reader's opinions of the chosen rows, and by part their sentences with its marks."""
    opinions, marked = [], []
    for part, scored, rows in zip(parts, sentences, _by_part(chosen, parts), strict=True):
        marked.append(scored.clear().with_columns(shows=pl.lit(None, pl.Float64)))
        if rows.any():
            consultation = Consultation.of(reader, part, np.flatnonzero(rows))
            opinions.append(consultation.opinions)
            marked[-1] = consultation.marking(scored.filter(rows[scored["pair"].to_numpy()]))
    return Opinions(*map(np.vstack, zip(*opinions, strict=True))), marked


def fit_heads(
    name: str,
    labels: pl.DataFrame,
    encoders: EncoderSettings,
    seed: int = 0,
    most_read: int = MOST_READ,
) -> tuple[Trained, np.ndarray]:
    """A model with the default verdict rule, and each label's probabilities out of fold."""
    reader = reader_of(name, encoders)
    positions, parts = map(list, zip(*readings(labels), strict=True))
    parts = [part.with_meaning() if reader else part for part in parts]
    gold_spans = [labels["rationale"].gather(at) for at in positions]
    order = np.concatenate(positions)
    labels = labels[order]
    weights = features.term_weights(parts)
    sentences = [features.scored_sentences(part, weights) for part in parts]
    inputs = Inputs.joined(
        [Inputs.of(part, scored, weights) for part, scored in zip(parts, sentences, strict=True)]
    )
    stance = labels["stance"].to_numpy()
    weight = labels["weight"].to_numpy() if "weight" in labels.columns else np.ones(len(stance))
    # Calibration and the verdict rule need predictions for rows that the heads have not seen.
    folds = assign_folds(labels, claim_groups(labels), _INNER_FOLDS, seed)

    views = ("same", "across") if reader else ("same",)
    rows = _Rows(inputs, stance, weight, folds)
    heads, odds = _stage(rows, views, "")
    priors = np.array([question.prior for question in _questions(rows)[1:]])
    if reader:
        shape = Shape(*map(np.concatenate, zip(*map(Shape.of, parts), strict=True)))
        passes = shape.worth_reading(odds[:, 0])
        if not passes.any():
            passes = shape.words > 0
        open_rows = passes
        sampling = _sampling_weights(labels, passes, most_read)
        weight = weight * np.where(passes, sampling, 1)
        read = sampling > 0
        opinions, sentences = _consult(reader, parts, sentences, read)
        informed = inputs[read].after_reading(odds[read], opinions)
        second = _Rows(informed, stance[read], weight[read], folds[read])
        read_heads, odds[read] = _stage(second, views, ".read")
        heads |= read_heads
    else:
        passes = expit(odds[:, 0]) >= GATE
        open_rows = np.ones_like(passes)
    odds[~passes, 1:] = logit(priors)

    raw = stance_probabilities(odds)
    bias, temperature = calibration(raw, stance_codes(stance), weight, open_rows)
    probabilities = np.where(open_rows[:, None], calibrated(raw, bias, temperature), raw)
    heads |= _ranker(sentences, gold_spans)
    classifier = Classifier(weights, heads, priors, bias, temperature)
    seen = np.unique(text_hashes(labels["claim"]))
    model = Trained(name, (classifier,), (1.0,), VerdictRule(), seen, encoders)
    return model, probabilities[np.argsort(order)]


def with_learned_rules(
    models: Sequence[Trained], labels: pl.DataFrame, out_of_fold: np.ndarray
) -> list[Trained]:
    """Gives each model a verdict rule learned from its own probabilities and quotes.

    Their last classifier was fitted on `labels`, and `out_of_fold` is what `fit_heads` gave for it.
    """
    has_truth = labels["truth"].is_not_null()
    known = labels.filter(has_truth)
    record = source_record(known)

    @cache
    def judged() -> list[pl.DataFrame]:
        pairs = known.select("claim", "document")
        return judge_together(models, pairs, out_of_fold[has_truth.to_numpy()])

    def judged_by(at: int) -> pl.DataFrame:
        return judged()[at]

    return [
        replace(model, verdict_rule=fit_rule(known, record, partial(judged_by, at)))
        for at, model in enumerate(models)
    ]


def fit(
    name: str,
    labels: pl.DataFrame,
    encoders: EncoderSettings,
    seed: int = 0,
    most_read: int = MOST_READ,
) -> Trained:
    """Fits a model on a corpus's rows alone. Each may have a `weight`."""
    model, out_of_fold = fit_heads(name, labels, encoders, seed, most_read)
    return with_learned_rules([model], labels, out_of_fold)[0]
