"""The tables of Baly et al. 2018."""

import numpy as np
import polars as pl

from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import Split
from stancehouse.evaluation.verdicts import guesses
from stancehouse.names import STANCES
from stancehouse.papers.figures import Figure, Paper, Predictions, Trial, row
from stancehouse.papers.names import INPUTS

# The paper's total of 402 claims is a misprint.
_TABLE_1 = {
    "false": (219, 1239, 103, 82, 159, 895),
    "true": (203, 1803, 371, 5, 250, 1177),
    "total": (402, 3042, 474, 87, 409, 2072),
}
_MEASURES = ("weighted accuracy", "accuracy", "macro-F1", *(f"F1 {name}" for name in STANCES))
_MAJORITY = (34.8, 68.1, 20.3, 0, 0, 0, 81)
# A line for each of INPUTS.
_TABLE_2 = {
    "fnc-baseline": (
        (55.6, 72.4, 41.0, 60.4, 9.0, 10.4, 84),
        (50.5, 70.6, 37.2, 50.3, 5.4, 10.3, 82.9),
        (60.6, 75.6, 45.9, 73.5, 13.2, 11.3, 85.5),
        (64.8, 78.4, 53.2, 84.4, 32.5, 8.4, 87.5),
    ),
    "ucl": (
        (49.3, 66.0, 37.1, 47.0, 7.8, 13.4, 80),
        (46.8, 66.7, 34.7, 44.3, 3.5, 11.4, 79.8),
        (58.5, 71.9, 44.8, 71.6, 12.6, 12.4, 82.6),
        (63.7, 76.3, 51.6, 84.2, 21.4, 15.3, 85.3),
    ),
    "athene": (
        (55.1, 70.5, 41.3, 59.1, 9.2, 14.1, 82.3),
        (48.0, 67.5, 36.1, 43.9, 4.0, 15.7, 80.7),
        (60.6, 74.3, 48.0, 73.5, 18.2, 15.9, 84.6),
        (65.5, 80.2, 55.8, 85.0, 36.6, 12.8, 88.8),
    ),
    "memory-network": (
        (55.3, 70.9, 41.6, 60.0, 15.0, 8.5, 83.1),
        (52.4, 71.0, 38.2, 58.1, 8.1, 4.1, 82.6),
        (60.1, 75.5, 46.4, 72.5, 23.1, 4.1, 85.7),
        (65.8, 79.7, 55.2, 86.9, 31.3, 14.9, 87.6),
    ),
}
_SCORES = {
    Trial(model, shown): scores
    for model, lines in _TABLE_2.items()
    for shown, scores in zip(INPUTS, lines, strict=True)
}
_CHECKERS = {Trial("fnc-baseline"): 56.2, Trial("fnc-baseline", "sentence+rationale"): 59.7}


def _corpus(labels: pl.DataFrame) -> list[Figure]:
    figures = []
    parts = (labels.filter(truth=False), labels.filter(truth=True), labels)
    for (subject, published), part in zip(_TABLE_1.items(), parts, strict=True):
        counts = [(part["stance"] == stance).sum() for stance in STANCES]
        ours = [part["claim_key"].n_unique(), part.height, *counts]
        figures += row("Table 1", subject, ("claims", "documents", *STANCES), published, ours)
    return figures


def _scores(gold: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    matrix = metrics.confusion(gold, predicted)
    headlines = (metrics.weighted_accuracy, metrics.accuracy, metrics.macro_f1)
    return [*(score(matrix) for score in headlines), *metrics.f1(matrix)]


def _checker(labels: pl.DataFrame, splits: list[Split], predicted: Predictions) -> list[Figure]:
    """A claim is called true if more of its documents agree than disagree."""
    tested = labels[np.concatenate([test for _, test in splits])]
    claims = pl.concat([guesses(labels[train], labels[test]) for train, test in splits])
    claims = claims.join(tested.group_by("claim_key").agg(pl.col("truth").first()), "claim_key")
    answers: dict[str, tuple[float | None, pl.Series]] = {}
    for trial, published in _CHECKERS.items():
        votes = tested.with_columns(vote=pl.Series(np.array([1, -1, 0, 0])[predicted[trial]]))
        called = votes.group_by("claim_key").agg(pl.col("vote").sum() > 0)
        answers[trial.title] = (
            published,
            claims.join(called, "claim_key", maintain_order="left")["vote"],
        )
    answers["majority"] = 50.5, claims["by_majority"]
    answers["the claim's wording alone"] = None, claims["by_wording"]
    answers["the number of documents alone"] = None, claims["by_count"]
    return [
        figure
        for subject, (published, answer) in answers.items()
        for right in [(answer == claims["truth"]).to_numpy()]
        for figure in row("Fact-checker", subject, ["accuracy"], [published], [100 * right.mean()])
    ]


def _figures(labels: pl.DataFrame, splits: list[Split], predicted: Predictions) -> list[Figure]:
    codes = metrics.stance_codes(labels["stance"])
    gold = np.concatenate([codes[test] for _, test in splits])
    commonest = [np.full(len(test), np.bincount(codes[train]).argmax()) for train, test in splits]
    figures = _corpus(labels)
    scores = _scores(gold, np.concatenate(commonest))
    figures += row("Table 2", "majority", _MEASURES, _MAJORITY, scores)
    for trial, published in _SCORES.items():
        scores = _scores(gold, predicted[trial])
        figures += row("Table 2", trial.title, _MEASURES, published, scores)
    known = labels["truth"].drop_nulls().n_unique() == 2
    return figures + (_checker(labels, splits, predicted) if known else [])


BALY = Paper(list(_SCORES), _figures)
