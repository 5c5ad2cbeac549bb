"""Fits a listed model by its name, and says what a model has already seen."""

import numpy as np
import polars as pl

from stancehouse.settings import EncoderSettings
from stancehouse.stance.listing import FIXED, MODELS
from stancehouse.stance.model import StanceModel
from stancehouse.stance.trained import reader_of


def fit_from_scratch(
    name: str, labels: pl.DataFrame, encoders: EncoderSettings, seed: int = 0
) -> StanceModel:
    maker = MODELS[name].maker
    return maker.made(encoders) if name in FIXED else maker(name, labels, encoders, seed)


def encoder_seen(name: str, encoders: EncoderSettings) -> np.ndarray:
    """Hashes of the texts that a model knows however its heads are fitted."""
    reader = reader_of(name, encoders)
    return reader.seen if reader else np.empty(0, np.uint64)
