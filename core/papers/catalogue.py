"""The papers' systems by name, and what each needs."""

from collections.abc import Collection

import numpy as np
import polars as pl

from stancehouse.errors import InputError
from stancehouse.evaluation.folds import Split
from stancehouse.ids import content_id
from stancehouse.papers.athene import Athene
from stancehouse.papers.baseline import FncBaseline
from stancehouse.papers.figures import Trial
from stancehouse.papers.masood import Masood
from stancehouse.papers.memory_network import MemoryNetwork
from stancehouse.papers.names import MASOOD
from stancehouse.papers.system import System, is_english
from stancehouse.papers.talos import Talos
from stancehouse.papers.tokens import arabic_share, content_words
from stancehouse.papers.toolkit import Toolkit
from stancehouse.papers.ucl import Ucl

_CLASSES = {
    "fnc-baseline": FncBaseline,
    "ucl": Ucl,
    "athene": Athene,
    "memory-network": MemoryNetwork,
    "talos": Talos,
}
# Attributes of the toolkit.
_NEEDS = {
    "fnc-baseline": ("wordnet",),
    "ucl": (),
    "athene": ("wordnet", "parser", "vectors"),
    "memory-network": ("vectors",),
    "talos": ("sentiment", "xgboost", "vectors"),
    **dict.fromkeys(MASOOD, ("lexicons", "wordnet", "parser", "sentiment", "vectors")),
}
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
    if "sentiment" in _NEEDS[name] and arabic_share(labels) > _STRAY_ARABIC:
        raise InputError(f"{name} reads English only, and this corpus has Arabic texts.")
    english = is_english(labels)
    for need in _NEEDS[name]:
        if english or need not in _FOR_ENGLISH:
            getattr(kit, need)
    if "vectors" in _NEEDS[name]:
        check_vectors(labels, kit)


def fit_system(
    name: str, train: pl.DataFrame, kit: Toolkit, seed: int = 0, without: Collection[str] = ()
) -> System:
    """`without` names features to leave out of one of Masood and Aker's."""
    system: System = (
        Masood(train, kit, seed, name, without)
        if name in MASOOD
        else _CLASSES[name](train, kit, seed)
    )
    system.version = name
    return system


def predict_split(trial: Trial, labels: pl.DataFrame, split: Split, kit: Toolkit) -> np.ndarray:
    """The stance codes of the test rows, of which the system gets only the two texts."""
    system = fit_system(trial.model, labels[split[0]], kit, without=trial.without)
    return system.probabilities(labels[split[1]].select("claim", "document")).argmax(axis=1)


def resource_marks(name: str, kit: Toolkit) -> str:
    """Changes when a setting or file that the system reads does."""
    settings, file = kit.settings, kit.settings.vectors
    vectors = (file.name, file.stat().st_size) if file else kit.encoders.embedding
    lexicons = kit.lexicons.version if "lexicons" in _NEEDS[name] else None
    return content_id(settings.size, settings.parser, vectors, lexicons)
