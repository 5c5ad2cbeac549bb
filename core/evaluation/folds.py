"""Folds that keep a rumour on one side of the split, however it is worded."""

import warnings

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.text.bags import make_bags
from stancehouse.text.normalise import normalise, words

FOLDS = 5
_NEAR_DUPLICATE = 0.8
_CLAIMS_AT_ONCE = 1_000
Split = tuple[np.ndarray, np.ndarray]


def _codes(values: pl.Series) -> np.ndarray:
    return values.rank("dense").to_numpy().astype(np.int64) - 1


def _near_duplicates(claims: list[str]) -> np.ndarray:
    """Pairs of positions whose character 4-grams have a cosine of 0.8 or more."""
    grams = make_bags([normalise(claim) for claim in claims])["grams"]
    unit = grams.multiply(1 / np.sqrt(grams.sum(axis=1) + 1e-9)[:, None]).tocsr()
    columns, found = unit.T.tocsr(), []
    for start in range(0, len(claims), _CLAIMS_AT_ONCE):
        rows, others = (
            unit[start : start + _CLAIMS_AT_ONCE] @ columns >= _NEAR_DUPLICATE
        ).nonzero()
        found.append(np.column_stack([rows + start, others]))
    return np.vstack(found)


def claim_groups(labels: pl.DataFrame) -> np.ndarray:
    """Each row's group. Near-duplicate claims, and claims related to one document, share one."""
    claims, count = _codes(labels["claim"]), labels["claim"].n_unique()
    related = (labels["stance"] != "unrelated").to_numpy()
    spelled = {
        text: content_id(words(text)) for text in labels["document"].filter(related).unique()
    }
    documents = _codes(labels["document"].filter(related).replace(spelled))
    edges = np.vstack(
        [
            _near_duplicates(labels["claim"].unique().sort().to_list()),
            np.column_stack([claims[related], count + documents]),
        ]
    )
    size = count + len(spelled)
    graph = sparse.coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (size, size))
    return connected_components(graph, directed=False)[1][claims]


def assign_folds(labels: pl.DataFrame, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold: whole groups, stratified by stance."""
    from sklearn.model_selection import StratifiedGroupKFold

    stances = labels["stance"].to_numpy()
    if len(np.unique(groups)) < count or labels["stance"].unique_counts().max() < count:  # type: ignore[operator]
        raise InputError(
            f"Too few claims: {count} folds need at least {count} unconnected claims,"
            f" and these labels have {len(np.unique(groups))}."
            " Claims that share a related document count as one."
        )
    folds = np.empty(len(groups), dtype=np.int64)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for fold, (_, held) in enumerate(splitter.split(stances, stances, groups)):
            folds[held] = fold
    return folds


def _rotation(folds: np.ndarray) -> list[Split]:
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in np.unique(folds)]


def splits(labels: pl.DataFrame, protocol: str, seed: int) -> list[Split]:
    """The training and test rows of each round."""
    if protocol == "grouped":
        return _rotation(assign_folds(labels, claim_groups(labels), FOLDS, seed))
    names = set(labels["split"])
    if len(names) < 2 or None in names:
        raise InputError(
            "This corpus has no published folds or test split. Give it a `split` column, or"
            " evaluate with --protocol grouped."
        )
    split = labels["split"].to_numpy()
    if "train" not in names:
        return _rotation(split)
    held = "test" if "test" in names else sorted(names - {"train"})[0]
    return [(np.flatnonzero(split == "train"), np.flatnonzero(split == held))]
