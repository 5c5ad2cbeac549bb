"""Fits one of the papers' systems by its name, and checks that it has what it needs."""

from collections.abc import Collection

import numpy as np
import polars as pl

from stancehouse.encoders.runtime import require_torch
from stancehouse.errors import InputError
from stancehouse.evaluation.folds import Split
from stancehouse.ids import content_id
from stancehouse.papers.figures import Trial
from stancehouse.papers.system import System, is_english
from stancehouse.papers.tokens import arabic_share, content_words
from stancehouse.papers.toolkit import Toolkit
from stancehouse.stance.listing import MODELS

_FOR_ENGLISH = ("wordnet", "parser")
_STRAY_ARABIC = 0.01


def check_vectors(labels: pl.DataFrame, kit: Toolkit) -> None:
    words = [word for claim in labels["claim"].unique() for word in set(content_words(claim))]
    if kit.settings.vectors and 2 * kit.vectors.rows(words).any(axis=1).sum() < len(words):
        raise InputError(
            f"{kit.settings.vectors} has no vector for most words of these claims. Is it for"
            " another language?"
        )


def check_ready(name: str, labels: pl.DataFrame, kit: Toolkit) -> None:
    """Stops before any work is done, rather than leave a feature at zero."""
    require_torch("papers")
    needs = MODELS[name].maker.needs
    if "sentiment" in needs and arabic_share(labels) > _STRAY_ARABIC:
        raise InputError(f"{name} reads English only, and this corpus has Arabic texts.")
    english = is_english(labels)
    for need in needs:
        if english or need not in _FOR_ENGLISH:
            getattr(kit, need)
    if "vectors" in needs:
        check_vectors(labels, kit)


def fit_system(
    name: str, train: pl.DataFrame, kit: Toolkit, seed: int = 0, without: Collection[str] = ()
) -> System:
    """Fits a system by its name.

    `without` names features to leave out of one of Masood and Aker's.
    """
    system: System = MODELS[name].maker.fitted(train, kit, seed, name, without)
    system.version = name
    return system


def predict_split(trial: Trial, labels: pl.DataFrame, split: Split, kit: Toolkit) -> np.ndarray:
    """The stance codes of the test rows, of which the system gets only the two texts."""
    train, test = split
    system = fit_system(trial.model, labels[train], kit, without=trial.without)
    return system.probabilities(labels[test].select("claim", "document")).argmax(axis=1)


def resource_marks(name: str, kit: Toolkit) -> str:
    """Changes when a setting or file that the system reads does."""
    settings, file = kit.settings, kit.settings.vectors
    vectors = (file.name, file.stat().st_size) if file else kit.encoders.embedding
    lexicons = kit.lexicons.version if "lexicons" in MODELS[name].maker.needs else None
    return content_id(settings.size, settings.parser, vectors, lexicons)
