"""Remembers what a model was trained on, by hashes from which no text can be read."""

import numpy as np
import polars as pl

from stancehouse.claims.statement import claim_id
from stancehouse.evaluation.folds import claim_groups


def text_hashes(texts: pl.Series) -> np.ndarray:
    """A hash per text, the same for every spelling of it."""
    hashes = {text: int(claim_id(text)[:16], 16) for text in texts.unique()}
    return np.array([hashes[text] for text in texts], dtype=np.uint64)


def was_seen(labels: pl.DataFrame, seen: np.ndarray) -> np.ndarray:
    """Whether each row's claim or document is among those hashes."""
    claims, documents = (np.isin(text_hashes(labels[side]), seen) for side in ("claim", "document"))
    return claims | documents


def near_seen(labels: pl.DataFrame, seen: np.ndarray) -> np.ndarray:
    """Whether each row was seen, or must share a fold with one that was."""
    groups = claim_groups(labels)
    return np.isin(groups, groups[was_seen(labels, seen)])
