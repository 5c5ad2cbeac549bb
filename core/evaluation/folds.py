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


def _shared_documents(labels: pl.DataFrame) -> pl.Series:
    """For each related row, an id that every spelling of its document has."""
    related = labels.select(pl.when(pl.col("stance") != "unrelated").then("document")).to_series()
    spelled = {text: content_id(words(text)) for text in related.drop_nulls().unique()}
    return related.replace(spelled)


def claim_groups(labels: pl.DataFrame) -> np.ndarray:
    """Each row's group.

    Claims share one if they are near-duplicates, are related to one document, or have one
    `rumour_id`.
    """
    claims = _codes(labels["claim"])
    ties = [_shared_documents(labels)]
    if "rumour_id" in labels.columns:
        ties.append(labels["rumour_id"])
    # The graph has a node for each claim, and after those one for each document and rumour.
    edges = [_near_duplicates(labels["claim"].unique().sort().to_list())]
    size = labels["claim"].n_unique()
    for tie in ties:
        given = tie.drop_nulls()
        edges.append(np.column_stack([claims[tie.is_not_null().to_numpy()], size + _codes(given)]))
        size += given.n_unique()
    starts, ends = np.vstack(edges).T
    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), (size, size))
    return connected_components(graph, directed=False)[1][claims]


def assign_folds(labels: pl.DataFrame, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold: whole groups, stratified by stance."""
    from sklearn.model_selection import StratifiedGroupKFold

    stances = labels["stance"].to_numpy()
    commonest = np.unique_counts(stances).counts.max()
    if len(np.unique(groups)) < count or commonest < count:
        raise InputError(
            f"Too few claims: {count} folds need at least {count} unconnected claims,"
            f" and these labels have {len(np.unique(groups))}."
            " Claims that share a rumour or a related document count as one."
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


def splits_without_fitting(labels: pl.DataFrame, protocol: str, seed: int) -> list[Split]:
    """The same rounds, for a model that needs no training rows and so no fewest claims."""
    if protocol == "grouped" and len(np.unique(claim_groups(labels))) < FOLDS:
        return [(np.arange(0), np.arange(labels.height))]
    return splits(labels, protocol, seed)
