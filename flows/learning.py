"""Loads and removes corpora, and evaluates models on them."""

from functools import partial
from typing import Any

import polars as pl
from prefect import flow

from stancehouse.errors import InputError
from stancehouse.evaluation.folds import splits, splits_without_fitting
from stancehouse.evaluation.scoring import Round, Seen, unfitted
from stancehouse.evaluation.tables import seen_notice
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.stance.catalogue import encoder_seen, fit_from_scratch
from stancehouse.stance.listing import Kind, choices, names_of
from stancehouse.stance.model import StanceModel
from stancehouse.stance.pair_model import PairModel
from stancehouse.stance.seen import near_seen, was_seen
from stancehouse.stance.trained import Trained
from stancehouse.tasks.learning import cross_validate, publish_scores, scored, validate_labels
from stancehouse.tasks.reporting import warn
from stancehouse.tasks.storing import publish_validations, store
from stancehouse.warehouse.labels import corpus_tables, read_labels, removal, require_two_stances
from stancehouse.warehouse.registry import load_model
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_FITTED_HERE = names_of(Kind.TRAINED, Kind.FIXED, Kind.BASELINE)
_AS_IS_PROTOCOLS = {"grouped": "as-is", "official": "official as-is"}


@flow(name="corpus-add")
def corpus_add(
    workspace: str, rows: Parcel[pl.DataFrame], name: str, format_name: str, replace: bool = True
) -> None:
    """Validates a labelled corpus and stores it under its name."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    corpus = rows.contents
    tables = corpus_tables(name, format_name, corpus)
    current = warehouse.query(
        "SELECT corpus_version FROM corpora WHERE pair_count > 0", corpus=[name]
    )
    new = tables["corpora"]["corpus_version"][0] not in current["corpus_version"]
    if new and current.height and not replace:
        raise InputError(f"Another corpus is named {name}. Name this one with --corpus.")
    validate_labels(warehouse, name, corpus["stance"], corpus["split"])
    if new:
        store(warehouse, tables)
    publish_validations(warehouse)


@flow(name="corpus-remove")
def corpus_remove(workspace: str, name: str) -> None:
    """Takes a corpus out of the labels. The models and scores that came from it stay."""
    store(Warehouse.whole(Workspace.find(workspace)), removal(name))


def scorable_labels(warehouse: Warehouse, corpus: str) -> pl.DataFrame:
    labels = read_labels(warehouse, [corpus])
    require_two_stances(labels)
    return labels


def evaluated(
    warehouse: Warehouse,
    about: dict[str, Any],
    labels: pl.DataFrame,
    rounds: list[Round],
    seen: Seen | None = None,
) -> dict[str, Any]:
    """Scores the rounds, and stores and publishes the scores."""
    scores, tables = scored(about, labels, rounds, seen)
    notice = seen_notice(scores)
    if notice:
        warn(notice)
    store(warehouse, tables)
    publish_scores(scores)
    publish_validations(warehouse)
    return scores


@flow(name="evaluate")
def evaluate(
    workspace: str, corpus: str, model: str, protocol: str = "grouped", seed: int = 0
) -> dict[str, Any]:
    """Cross-validates a model whose every head is fitted from scratch in each fold."""
    if model not in _FITTED_HERE:
        raise InputError(f"There is no model {model!r} to fit. Choose {choices(_FITTED_HERE)}.")
    warehouse = Warehouse.whole(Workspace.find(workspace))
    encoders = warehouse.workspace.settings.encoders
    labels = scorable_labels(warehouse, corpus)
    fit = partial(fit_from_scratch, model, encoders=encoders, seed=seed)
    rounds = cross_validate(warehouse, corpus, fit, labels, splits(labels, protocol, seed))
    about = {"model": model, "model_version": model, "corpus": corpus, "protocol": protocol}
    seen = Seen.none_of(labels)._replace(by_encoder=was_seen(labels, encoder_seen(model, encoders)))
    return evaluated(warehouse, about | {"seed": seed}, labels, rounds, seen)


def _seen_by(model: StanceModel, labels: pl.DataFrame) -> Seen:
    if not isinstance(model, Trained):
        return Seen.none_of(labels)
    by_encoder = was_seen(labels, encoder_seen(model.name, model.encoders))
    return Seen(by_encoder, near_seen(labels, model.seen))


@flow(name="evaluate-as-is")
def evaluate_as_is(
    workspace: str, corpus: str, model: Parcel[str], protocol: str = "grouped", seed: int = 0
) -> dict[str, Any]:
    """Scores a model without fitting it.

    Its name may be a class to import, so it comes in a parcel, which Prefect's API can't send.
    """
    warehouse = Warehouse.whole(Workspace.find(workspace))
    labels = scorable_labels(warehouse, corpus)
    loaded = load_model(warehouse.workspace, model.contents)
    if isinstance(loaded, PairModel):
        warn(f"What {model.contents} was trained on is not known, so its scores may flatter it.")
    # Sources' records and the verdicts' baselines still come from the other folds.
    rotation = splits_without_fitting(labels, protocol, seed)
    rounds = cross_validate(warehouse, corpus, partial(unfitted, loaded), labels, rotation)
    about = {
        "model": model.contents,
        "model_version": loaded.version,
        "corpus": corpus,
        "protocol": _AS_IS_PROTOCOLS[protocol],
        "seed": seed,
    }
    return evaluated(warehouse, about, labels, rounds, _seen_by(loaded, labels))
