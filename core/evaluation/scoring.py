"""Runs one round of cross-validation, and scores the rounds together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import Split, claim_groups
from stancehouse.evaluation.verdicts import fold_verdicts, proportion, verdict_scores
from stancehouse.names import PROBABILITIES, STANCES
from stancehouse.stance.model import StanceModel

Fitter = Callable[[pl.DataFrame], StanceModel]
_HEADLINES = (metrics.accuracy, metrics.weighted_accuracy, metrics.macro_f1)


class Round(NamedTuple):
    """What a model made of one fold.

    `judged` has each test row's place in the labels (`at`), its `fold` and its judgement.
    """

    judged: pl.DataFrame
    verdicts: pl.DataFrame | None


class Seen(NamedTuple):
    """Masks of the labels that a model's encoder, and its heads, were trained on."""

    by_encoder: np.ndarray
    by_heads: np.ndarray

    @classmethod
    def none_of(cls, labels: pl.DataFrame) -> "Seen":
        none = np.zeros(labels.height, dtype=bool)
        return cls(none, none)

    def among(self, rows: pl.Series) -> "Seen":
        return Seen(self.by_encoder[rows.to_numpy()], self.by_heads[rows.to_numpy()])


def unfitted(model: StanceModel, labels: pl.DataFrame) -> StanceModel:
    """With its model given, a `Fitter` that learns nothing from the labels."""
    return model


def run_round(fit: Fitter, labels: pl.DataFrame, split: Split, fold: int) -> Round:
    train, test = labels[split[0]], labels[split[1]]
    model = fit(train)
    # The model gets the two texts, and no label, rationale, truth or id.
    judged = model.judge(test.select("claim", "document"))
    verdicts = fold_verdicts(train, test, judged, model.verdict_rule)
    return Round(judged.with_columns(at=pl.Series(split[1]), fold=pl.lit(fold)), verdicts)


def _in_gold(gold: list[dict[str, int]], quoted: list[dict[str, Any]]) -> bool:
    """Whether most of the first sentence quoted lies in a gold span."""
    middle = (quoted[0]["start"] + quoted[0]["end"]) / 2 if quoted else -1
    return any(span["start"] <= middle <= span["end"] for span in gold)


def _disclosure(gold: np.ndarray, predicted: np.ndarray, seen: Seen) -> dict[str, Any]:
    """How many of the rows the model was trained on, and if any, the score without them."""
    unseen = ~(seen.by_encoder | seen.by_heads)
    unseen_score = None
    if unseen.any() and not unseen.all():
        matrix = metrics.confusion(gold[unseen], predicted[unseen])
        unseen_score = round(float(metrics.macro_f1(matrix)), 2)
    return {
        "encoder_seen_pairs": int(seen.by_encoder.sum()),
        "heads_seen_pairs": int(seen.by_heads.sum()),
        "unseen_pairs": int(unseen.sum()),
        "unseen_macro_f1": unseen_score,
    }


def score_rounds(
    labels: pl.DataFrame, rounds: Sequence[Round], seen: Seen | None = None
) -> dict[str, Any]:
    """Scores the rounds' predictions together."""
    seen = seen or Seen.none_of(labels)
    judged = pl.concat([one.judged for one in rounds])
    tested = labels[judged["at"]]
    gold, predicted = metrics.stance_codes(tested["stance"]), metrics.stance_codes(judged["stance"])
    matrix = metrics.confusion(gold, predicted)
    samples = metrics.resampled(gold, predicted, claim_groups(tested))
    spans = zip(tested["rationale"].to_list(), judged["rationale"].to_list(), strict=True)
    marked = [(spans, quoted) for spans, quoted in spans if spans]
    verdicts = [one.verdicts for one in rounds if one.verdicts is not None]
    error = metrics.calibration_error(gold, judged.select(PROBABILITIES).to_numpy())
    return {
        "pair_count": judged.height,
        **_disclosure(gold, predicted, seen.among(judged["at"])),
        **{score.__name__: round(float(score(matrix)), 2) for score in _HEADLINES},
        "f1": dict(zip(STANCES, metrics.f1(matrix).round(2).tolist(), strict=True)),
        "calibration_error": round(error, 2),
        "rationale_accuracy": proportion([_in_gold(*pair) for pair in marked])["percent"],
        "confusion": matrix.tolist(),
        "intervals": {score.__name__: metrics.interval(score(samples)) for score in _HEADLINES},
        "rationales_when_quoted": proportion([_in_gold(*pair) for pair in marked if pair[1]]),
        "verdicts": verdict_scores(pl.concat(verdicts)) if verdicts else None,
    }
