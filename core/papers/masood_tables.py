"""The tables of Masood and Aker 2018."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.stats import ttest_rel

from stancehouse.evaluation import metrics
from stancehouse.evaluation.folds import Split, claim_groups
from stancehouse.names import STANCES
from stancehouse.papers.figures import Figure, Paper, Predictions, Trial, row

_BEST = Trial("masood-3step-2")
_MEASURES = ("weighted accuracy", "accuracy", *(f"F1 {name}" for name in STANCES))
_TABLE_2: dict[Trial, Sequence[float | None]] = {
    Trial("masood-1step"): (77.04, None, None, None, None, None),
    Trial("masood-2step"): (82.0, 89.1, 52, 5, 76, 98),
    Trial("masood-3step-1"): (81.53, 88.8, 49, 7, 75, 98),
    _BEST: (82.1, 89.18, 52, 10, 76, 98),
    Trial("talos"): (82.02, 89.1, 54, 4, 76, 98),
}
_GROUPS = {
    "group A": ("Ch-Grams", "N-Grams", "Lemma Count", "W-Overlap"),
    "group B": ("PPDB", "Hyp-Sim", "W2Vec-Sim", "Cos-Sim"),
    "group C": ("SVO", "Neg", "Root-Dist", "PPDB"),
    "group D": ("Punct", "Bias", "Sentence-Len", "H-Q"),
}
_TABLE_5 = {
    "BoW": (78.53, 87.0),
    "Lemma Count": (82.07, 88.8),
    "Ch-Grams": (81.42, 88.8),
    "N-Grams": (82.0, 89.0),
    "Hyp-Sim": (81.93, 89.1),
    "Cos-Sim": (81.86, 89.0),
    "W2Vec-Sim": (82.01, 89.1),
    "PPDB": (81.7, 89.0),
    "W-Overlap": (82.02, 89.1),
    "H-Len": (81.97, 89.1),
    "Root-Dist": (81.57, 88.8),
    "SVO": (81.59, 88.9),
    "Neg": (81.85, 89.1),
    "Sentiments": (81.37, 88.7),
    "Bias": (82.0, 89.1),
    "Punct": (81.66, 88.9),
    "Sentence-Len": (81.41, 88.7),
    "H-Q": (81.86, 89.1),
    "group A": (81.19, 88.5),
    "group B": (80.87, 88.6),
    "group C": (81.38, 88.8),
    "group D": (81.89, 89.0),
}
_ABLATIONS = {name: _BEST._replace(without=_GROUPS.get(name, (name,))) for name in _TABLE_5}
# Gold by predicted, both in the order of STANCES.
_CONFUSIONS = {
    ("Table 3: talos", Trial("talos")): (
        *((1114, 17, 588, 184), (275, 13, 294, 115)),
        *((823, 6, 3401, 234), (35, 0, 203, 18111)),
    ),
    ("Table 4: masood-3step-2", _BEST): (
        *((947, 29, 799, 128), (181, 39, 343, 134)),
        *((589, 28, 3558, 289), (10, 2, 219, 18118)),
    ),
    ("Table 6: without group A", _ABLATIONS["group A"]): (
        *((934, 27, 797, 145), (180, 42, 342, 133)),
        *((561, 25, 3493, 385), (16, 1, 298, 18034)),
    ),
    ("Table 7: without group B", _ABLATIONS["group B"]): (
        *((913, 30, 783, 177), (165, 26, 328, 178)),
        *((563, 30, 3485, 386), (9, 1, 243, 18096)),
    ),
    ("Table 8: without group C", _ABLATIONS["group C"]): (
        *((939, 26, 793, 145), (212, 29, 310, 146)),
        *((626, 35, 3486, 317), (24, 1, 212, 18112)),
    ),
    ("Table 9: without group D", _ABLATIONS["group D"]): (
        *((886, 26, 863, 128), (173, 34, 356, 134)),
        *((556, 27, 3592, 289), (14, 2, 215, 18118)),
    ),
}
_TESTS = ("p", "p, corrected")


def paired_test(
    gold: np.ndarray, one: np.ndarray, other: np.ndarray, stories: np.ndarray, family: int
) -> tuple[float, float]:
    """The p of a paired t-test on each story's weighted score, plain and after Bonferroni.

    One story's pairs reword each other, and counted apart they would make any gap significant.
    """
    _, codes = np.unique(stories, return_inverse=True)
    credits = [np.bincount(codes, metrics.CREDIT[gold, answers]) for answers in (one, other)]
    gaps = credits[0] - credits[1]
    if len(gaps) < 2 or not gaps.any():
        p = 1.0
    elif np.ptp(gaps) == 0:
        # The same gap in every story has no variance, which the test would divide by.
        p = 0.0
    else:
        p = float(ttest_rel(*credits).pvalue)
    return p, min(1.0, p * family)


def _figures(labels: pl.DataFrame, splits: list[Split], predicted: Predictions) -> list[Figure]:
    tested = labels[np.concatenate([test for _, test in splits])]
    gold, stories = metrics.stance_codes(tested["stance"]), claim_groups(tested)

    def scored(
        table: str, subject: str, trial: Trial, published: Sequence[float | None], family: int
    ) -> list[Figure]:
        matrix, count = metrics.confusion(gold, predicted[trial]), len(published)
        ours = [metrics.weighted_accuracy(matrix), metrics.accuracy(matrix), *metrics.f1(matrix)]
        found = row(table, subject, _MEASURES[:count], published, ours[:count])
        if trial != _BEST:
            chances = paired_test(gold, predicted[trial], predicted[_BEST], stories, family)
            found += row(table, subject, _TESTS, (None, None), chances)
        return found

    figures = []
    for trial, published in _TABLE_2.items():
        figures += scored("Table 2", trial.title, trial, published, len(_TABLE_2) - 1)
    figures += scored("Table 5", "all features", _BEST, (82.1, 89.1), 1)
    for name, trial in _ABLATIONS.items():
        family = len(_GROUPS) if name in _GROUPS else len(_TABLE_5) - len(_GROUPS)
        figures += scored("Table 5", f"without {name}", trial, _TABLE_5[name], family)
    columns = [f"as {stance}" for stance in STANCES]
    for (table, trial), theirs in _CONFUSIONS.items():
        matrix = metrics.confusion(gold, predicted[trial])
        for stance, counts, ours in zip(STANCES, theirs, matrix, strict=True):
            figures += row(table, stance, columns, counts, ours)
    return figures


MASOOD_AKER = Paper([*_TABLE_2, *_ABLATIONS.values()], _figures)
