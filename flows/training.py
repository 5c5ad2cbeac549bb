"""Retrains a model on the workspace's labels, and puts versions to use."""

import json
from typing import Any

import polars as pl
from filelock import FileLock
from prefect import flow

from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.evaluation.contest import Contest, Standing
from stancehouse.evaluation.folds import splits
from stancehouse.evaluation.scoring import Round
from stancehouse.evaluation.tables import candidate_table
from stancehouse.ids import content_id
from stancehouse.stance.candidates import Candidates, title
from stancehouse.stance.listing import TRAINED, choices
from stancehouse.stance.trained import Trained, foundation
from stancehouse.tasks.announcing import announce
from stancehouse.tasks.learning import over_folds, publish_scores, scored
from stancehouse.tasks.reporting import markdown_table, publish, say, warn
from stancehouse.tasks.storing import publish_validations, store
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse import registry
from stancehouse.warehouse.labelling import settle_all
from stancehouse.warehouse.labels import labels_version, read_labels, require_two_stances
from stancehouse.warehouse.model_names import STARTER
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import TRAININGS
from stancehouse.workspace import Workspace

Tables = dict[str, pl.DataFrame]
_SEED = 0


def _announce_promotion(name: str, version: str, action: str) -> None:
    announce("model", name, "model.promoted", model=name, model_version=version, action=action)


@flow(name="promote")
def promote(workspace: str, model: str, version: str, action: str) -> None:
    """Puts a version of a model to use. `action` is `promote` or `rollback`."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    store(warehouse, registry.promotion(model, version, action))
    _announce_promotion(model, version, action)


def _training_labels(warehouse: Warehouse, corpora: list[str]) -> pl.DataFrame:
    settle_all(warehouse)
    # A published test split stays unseen, so that it can still test.
    held_out = pl.col("split").is_in(["dev", "test"]).fill_null(False)
    labels = read_labels(warehouse, corpora).filter(~held_out)
    if labels.is_empty():
        raise InputError("Every label is in a `dev` or `test` split, which `train` leaves unseen.")
    require_two_stances(labels)
    return labels


def _training_id(workspace: Workspace, name: str, labels: pl.DataFrame, from_scratch: bool) -> str:
    parts = [labels_version(labels), from_scratch]
    # On another foundation the same labels make another model.
    built_on = foundation(name, workspace.settings.encoders)
    if built_on:
        parts.append(built_on)
    return content_id(*parts)


def _contest(workspace: Workspace, name: str, labels: pl.DataFrame, from_scratch: bool) -> Contest:
    starter = None if from_scratch else registry.load_trained(workspace, name, STARTER)
    try:
        champion = registry.load_trained(workspace, name, registry.promoted(workspace, name)[-1])
    except ModelUnavailableError:
        champion = None
    return Contest(Candidates(name, workspace.settings.encoders, starter), champion, labels)


def _fit_and_save(workspace: Workspace, contest: Contest, share: float) -> Trained:
    say(f"Fitting the candidate '{title(share)}' on all {contest.labels.height:,} pairs.")
    with workers_for(workspace) as workers:
        (model,) = workers.start(contest.candidates.fit, contest.labels, [share])()
    registry.save_model(workspace, model)
    return model


def _promotion(workspace: Workspace, model: Trained, chosen: Standing) -> Tables:
    if chosen.decision.promote:
        return registry.promotion(model.name, model.version)
    # An outdated model gives up its place once it has been fitted again, whatever the outcome.
    if registry.outdated_notice(workspace, model.name):
        standing_in = registry.promoted(workspace, model.name)[-1]
        return registry.promotion(model.name, standing_in, "rollback")
    return {}


def _evaluation(
    model: Trained, corpus: str, labels: pl.DataFrame, chosen: Standing
) -> tuple[str | None, Tables]:
    """Publishes the chosen candidate's scores, if it has any, and gives their id and rows."""
    if chosen.judged.is_empty():
        return None, {}
    about = {"model": model.name, "model_version": model.version, "corpus": corpus}
    about |= {"protocol": "grouped"}
    scores, tables = scored(about | {"seed": _SEED}, labels, [Round(chosen.judged, None)])
    publish_scores(scores)
    return scores["evaluation_id"], tables


def _train(
    warehouse: Warehouse, name: str, corpora: list[str], from_scratch: bool
) -> dict[str, Any]:
    workspace = warehouse.workspace
    labels = _training_labels(warehouse, corpora)
    training_id = _training_id(workspace, name, labels, from_scratch)
    if len(warehouse.query("FROM trainings", model=[name], labels_version=[training_id])):
        decision = "No label is new, so nothing was done."
        return {"model": name, "promoted": False, "decision": decision}

    corpora = labels["corpus"].unique().sort().to_list()
    corpus = "+".join(corpora)
    contest = _contest(workspace, name, labels, from_scratch)
    rotation = splits(labels, "grouped", _SEED)
    folds = over_folds(warehouse, corpus, labels, rotation, Contest.run_fold, contest)
    standings = contest.standings(folds)
    chosen = contest.chosen(standings)
    model = _fit_and_save(workspace, contest, chosen.share)

    evaluation_id, evaluation = _evaluation(model, corpus, labels, chosen)
    row = {
        "model": name,
        "model_version": model.version,
        "evaluation_id": evaluation_id,
        "labels_version": training_id,
        "corpora": corpora,
        "pair_count": labels.height,
        "label_share": chosen.share,
        "champion": registry.promoted(workspace, name)[-1],
        "macro_f1": chosen.decision.macro_f1,
        "champion_macro_f1": chosen.decision.champion_macro_f1,
        "decision": chosen.decision.reason,
    }
    candidates = [one.as_row() | {"chosen": one is chosen} for one in standings]
    training = TRAININGS.frame([row | {"candidates": json.dumps(candidates)}])
    store(warehouse, _promotion(workspace, model, chosen) | evaluation | {"trainings": training})
    if chosen.decision.promote:
        _announce_promotion(name, model.version, "promote")

    cautions = contest.candidates.cautions(labels, chosen.share)
    for caution in cautions:
        warn(caution)
    items = [*row.items(), *(("caution", caution) for caution in cautions)]
    sections = {
        "Training": markdown_table(("item", "value"), items),
        "Candidates": markdown_table(*candidate_table(candidates)),
    }
    publish("training", sections)
    outcome = {"promoted": chosen.decision.promote, "candidates": candidates, "cautions": cautions}
    return row | outcome


def _still_there(warehouse: Warehouse, corpora: list[str]) -> list[str]:
    """Those of the corpora that have not been removed. None stands for all."""
    present = warehouse.query("SELECT DISTINCT corpus FROM labels").to_series()
    return [corpus for corpus in corpora if corpus in present]


@flow(name="train")
def train(
    workspace: str, model: str, corpora: list[str] | None = None, from_scratch: bool = False
) -> dict[str, Any]:
    """Compares candidates on the labels, registers the best, and promotes it if it passes."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    if model not in TRAINED:
        raise InputError(f"{model} is not trained. Only {choices(TRAINED)} can be.")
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
        say(train.fn(workspace, model)["decision"])
    except InputError as error:
        say(str(error))
