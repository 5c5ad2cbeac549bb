"""Loads corpora, evaluates models and retrains them."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from filelock import FileLock
from prefect import flow

from stancehouse import remote
from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.evaluation import promotion
from stancehouse.evaluation.folds import claim_groups, splits
from stancehouse.evaluation.scoring import Round
from stancehouse.evaluation.tables import seen_notice
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.ids import content_id
from stancehouse.names import STANCES, TRAINED
from stancehouse.stance import fitting
from stancehouse.stance.catalogue import encoder_seen, fit_from_scratch, fit_on_starter
from stancehouse.stance.seen import was_seen
from stancehouse.stance.trained import foundation
from stancehouse.tasks.announcing import announce
from stancehouse.tasks.learning import cross_validate, publish_scores, scored, validate_labels
from stancehouse.tasks.reporting import markdown_table, publish, say, warn
from stancehouse.tasks.storing import publish_validations, store
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse import registry
from stancehouse.warehouse.labelling import settle_all
from stancehouse.warehouse.labels import corpus_tables, labels_version, read_labels
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import TRAININGS
from stancehouse.workspace import Workspace


@flow(name="corpus-add")
def corpus_add(
    workspace: str, rows: Parcel[pl.DataFrame], name: str, format_name: str, replace: bool = True
) -> None:
    """Validates a labelled corpus and stores it under its name."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    corpus = rows.contents
    tables = corpus_tables(name, format_name, corpus)
    current = warehouse.query("SELECT corpus_version FROM corpora", corpus=[name])
    new = tables["corpora"]["corpus_version"][0] not in current["corpus_version"]
    if new and current.height and not replace:
        raise InputError(f"Another corpus is named {name}. Name this one with --corpus.")
    validate_labels(warehouse, name, corpus["stance"], corpus["split"])
    if new:
        store(warehouse, tables)
    publish_validations(warehouse)


def scorable_labels(warehouse: Warehouse, corpus: str) -> pl.DataFrame:
    labels = read_labels(warehouse, [corpus])
    if labels["stance"].n_unique() < 2:
        raise InputError(f"Every label of {corpus} is {labels['stance'][0]}. Add other stances.")
    return labels


def evaluated(
    warehouse: Warehouse,
    about: dict[str, Any],
    labels: pl.DataFrame,
    rounds: list[Round],
    seen: np.ndarray | None = None,
) -> dict[str, Any]:
    """Scores the rounds, and stores and publishes the scores.

    `seen` is a mask of the labels that the model's encoder was trained on.
    """
    scores, tables = scored(about, labels, rounds, seen)
    if scores["encoder_seen_pairs"]:
        warn(seen_notice(scores))
    store(warehouse, tables)
    publish_scores(scores)
    publish_validations(warehouse)
    return scores


@flow(name="evaluate")
def evaluate(
    workspace: str, corpus: str, model: str, protocol: str = "grouped", seed: int = 0
) -> dict[str, Any]:
    """Cross-validates a model whose every head is fitted from scratch in each fold."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    labels = scorable_labels(warehouse, corpus)
    fit = partial(
        fit_from_scratch, model, encoders=warehouse.workspace.settings.encoders, seed=seed
    )
    rounds = cross_validate(warehouse, corpus, fit, labels, splits(labels, protocol, seed))
    about = {"model": model, "model_version": model, "corpus": corpus, "protocol": protocol}
    seen = encoder_seen(model, warehouse.workspace.settings.encoders)
    return evaluated(warehouse, about | {"seed": seed}, labels, rounds, was_seen(labels, seen))


def _unseen(labels: pl.DataFrame, seen: np.ndarray) -> np.ndarray:
    """The rows whose texts are not among those hashes, nor grouped with a row whose are."""
    groups = claim_groups(labels)
    return ~np.isin(groups, groups[was_seen(labels, seen)])


def _contest(
    workspace: Workspace, name: str, labels: pl.DataFrame, rounds: list[Round], seen: np.ndarray
) -> promotion.Decision:
    """The challenger's out-of-fold stances against the champion's, on claims new to both.

    `seen` has the texts of the reader and of the starter that the challenger was built on.
    """
    try:
        champion = registry.load_trained(workspace, name, registry.promoted(workspace, name)[-1])
    except ModelUnavailableError:
        return promotion.Decision(
            False, "Not promoted: the model in use can't be loaded to compare."
        )
    fresh = _unseen(labels, np.union1d(champion.seen, seen))
    # Pairs that were queued for being hard on the champion would bias the contest against it.
    if not promotion.too_few(labels.filter(unbiased := fresh & labels["random_sample"].to_numpy())):
        fresh = unbiased
    unseen = labels.filter(fresh)
    if refusal := promotion.too_few(unseen):
        return refusal
    challenger = pl.concat([one.judged for one in rounds]).sort("at")["stance"].filter(fresh)
    with workers_for(workspace) as workers:
        judged = workers.over_pairs(
            remote.stances,
            unseen.select("claim", "document"),
            workers.share(champion),
            champion.version,
        )
    return promotion.compare(unseen, challenger, judged["stance"])


def _announce_promotion(name: str, version: str, action: str) -> None:
    announce("model", name, "model.promoted", model=name, model_version=version, action=action)


@flow(name="promote")
def promote(workspace: str, model: str, version: str, action: str) -> None:
    """Puts a version of a model to use. `action` is `promote` or `rollback`."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    store(warehouse, registry.promotion(model, version, action))
    _announce_promotion(model, version, action)


def _train(
    warehouse: Warehouse, name: str, corpora: list[str], from_scratch: bool
) -> dict[str, Any]:
    workspace = warehouse.workspace
    settle_all(warehouse)
    # A published test split stays unseen, so that it can still test.
    labels = read_labels(warehouse, corpora).filter(
        ~pl.col("split").is_in(["dev", "test"]).fill_null(False)
    )
    # On another foundation the same labels make another model.
    built_on = filter(None, [foundation(name, workspace.settings.encoders)])
    version = content_id(labels_version(labels), from_scratch, *built_on)
    if len(warehouse.query("FROM trainings", model=[name], labels_version=[version])):
        return {
            "model": name,
            "promoted": False,
            "decision": "No label is new, so nothing was done.",
        }
    rotation = splits(labels, "grouped", 0)
    if missing := [stance for stance in STANCES if stance not in labels["stance"]]:
        raise InputError(f"Training needs every stance, and no label is {' or '.join(missing)}.")
    starter = None if from_scratch else registry.load_trained(workspace, name, registry.STARTER)
    own = partial(fitting.fit, name, encoders=workspace.settings.encoders)
    fit = partial(fit_on_starter, starter) if starter else own
    corpus = "+".join(labels["corpus"].unique().sort())
    rounds = cross_validate(warehouse, corpus, fit, labels, rotation)
    seen = encoder_seen(name, workspace.settings.encoders)
    seen = np.union1d(seen, starter.seen) if starter else seen
    decision = _contest(workspace, name, labels, rounds, seen)
    say(f"Fitting on all {labels.height:,} pairs.")
    with workers_for(workspace) as workers:
        registry.save_model(workspace, model := workers.start(fit, labels)())

    row: dict[str, Any] = {"model": name, "model_version": model.version, "evaluation_id": None}
    tables = registry.promotion(name, model.version) if decision.promote else {}
    if not decision.promote and registry.outdated_notice(workspace, name):
        tables = registry.promotion(name, registry.promoted(workspace, name)[-1], "rollback")
    # Scores on claims that the starter learned from would flatter, so they are left out.
    if (fair := np.flatnonzero(_unseen(labels, seen))).size:
        kept = [Round(one.judged.filter(pl.col("at").is_in(fair)), None) for one in rounds]
        about = {"model": name, "model_version": model.version, "corpus": corpus}
        scores, results = scored(about | {"protocol": "grouped", "seed": 0}, labels, kept)
        row, tables = row | {"evaluation_id": scores["evaluation_id"]}, tables | results
        publish_scores(scores)
    row |= {
        "labels_version": version,
        "pair_count": labels.height,
        "champion": registry.promoted(workspace, name)[-1],
        "macro_f1": decision.macro_f1,
        "champion_macro_f1": decision.champion_macro_f1,
        "decision": decision.reason,
    }
    store(warehouse, tables | {"trainings": TRAININGS.frame([row])})
    if decision.promote:
        _announce_promotion(name, model.version, "promote")
    publish("training", {"Training": markdown_table(("item", "value"), row.items())})
    return row | {"promoted": decision.promote}


def _still_there(warehouse: Warehouse, corpora: list[str]) -> list[str]:
    """The corpora, or none for all if one of them is gone."""
    present = warehouse.query("SELECT DISTINCT corpus FROM labels").to_series()
    return corpora if set(corpora) <= set(present) else []


@flow(name="train")
def train(
    workspace: str, model: str, corpora: list[str] | None = None, from_scratch: bool = False
) -> dict[str, Any]:
    """Gathers labels, validates, cross-validates, fits, registers, and promotes if it should."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    with FileLock(warehouse.workspace.lock("train")):
        refit = registry.awaited_refit(warehouse.workspace, model)
        if refit and not (corpora or from_scratch):
            say(f"Fitting {refit.version} again, as it was trained.")
            corpora, from_scratch = _still_there(warehouse, refit.corpora), refit.from_scratch
        outcome = _train(warehouse, model, corpora or [], from_scratch)
    publish_validations(warehouse)
    return outcome


@flow(name="retrain")
def scheduled_train(workspace: str) -> None:
    """Trains the default model. Having too few labels is no failure on a schedule.

    Args:
        workspace: The workspace's folder. Leave it as it is.
    """
    model = Warehouse.existing(Workspace.find(workspace)).workspace.settings.model
    try:
        say(
            train.fn(workspace, model)["decision"]
            if model in TRAINED
            else f"{model} is not trained."
        )
    except InputError as error:
        say(str(error))
