"""Finds the model that a name stands for in a workspace, and keeps track of the one in use."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.plugins import is_class_name
from stancehouse.settings import EncoderSettings
from stancehouse.stance.listing import FIXED, MODELS, TRAINED
from stancehouse.stance.model import ReadingModel
from stancehouse.stance.pair_model import user_model
from stancehouse.stance.trained import Header, Trained, starter_path
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.model_names import (
    STARTER,
    STARTERS,
    check_option,
    is_our_model,
    model_path,
)
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import PROMOTIONS
from stancehouse.workspace import Workspace

OUTDATED = "It was fitted on the reader of another release, and can't run on this one's."
# Trainings of the first release name their corpora only through their evaluation.
_TRAININGS = """
    SELECT t.model, t.model_version, coalesce(t.corpora, string_split(e.corpus, '+'), []) AS corpora
    FROM trainings t LEFT JOIN evaluations e USING (evaluation_id) ORDER BY t.row_id
"""


class Refit(NamedTuple):
    """An outdated model, and how it was trained. No `corpora` means all."""

    version: str
    corpora: list[str]
    from_scratch: bool


def _is_outdated(workspace: Workspace, version: str) -> bool:
    """A damaged file is not outdated: whoever loads it is told of the damage."""
    if version == STARTER:
        return False
    try:
        return Header.load(model_path(workspace, version)).is_outdated(workspace.settings.encoders)
    except ModelUnavailableError:
        return False


def _promotions(workspace: Workspace, name: str) -> list[str]:
    stack = [STARTER]
    if workspace.warehouse.exists():
        sql = "SELECT model_version, action FROM promotion_history ORDER BY row_id"
        for version, action in Warehouse(workspace).query(sql, model=[name]).rows():
            if action == "promote":
                stack.append(version)
            elif len(stack) > 1:
                stack.pop()
    return stack


def promoted(workspace: Workspace, name: str) -> list[str]:
    """The versions that a rollback would pass through, from the starter to the one in use."""
    stack = _promotions(workspace, name)
    return [version for version in stack if not _is_outdated(workspace, version)]


def awaited_refit(workspace: Workspace, name: str) -> Refit | None:
    """The outdated model that was in use, or else was trained last, until `train` has run again."""
    if not workspace.models.exists():
        return None
    trainings = Warehouse(workspace).query(_TRAININGS).filter(model=name)
    corpora_of = dict(trainings.select("model_version", "corpora").rows())
    trained = list(corpora_of)
    if not trained or not _is_outdated(workspace, trained[-1]):
        return None
    in_use = _promotions(workspace, name)[-1]
    version = in_use if _is_outdated(workspace, in_use) else trained[-1]
    from_scratch = len(Header.load(model_path(workspace, version)).shares) == 1
    return Refit(version, corpora_of.get(version, []), from_scratch)


def trained_on(workspace: Workspace, corpus: str) -> list[dict[str, Any]]:
    """The rows of `model_rows` for the versions that were trained on a corpus."""
    trainings = Warehouse(workspace).query(_TRAININGS).to_dicts()
    versions = {row["model_version"] for row in trainings if corpus in row["corpora"]}
    return [row for row in model_rows(workspace) if row["model_version"] in versions]


def outdated_notice(workspace: Workspace, name: str | None) -> str | None:
    """What to tell a user whose promoted model is passed over."""
    name = name or workspace.settings.model
    refit = awaited_refit(workspace, name)
    if refit is None or refit.version != _promotions(workspace, name)[-1]:
        return None
    return (
        f"{refit.version} is not used. {OUTDATED} The starter stands in until `stancehouse train`"
        " fits it again from the same labels."
    )


@lru_cache(maxsize=4)
def _loaded(path: Path, encoders: EncoderSettings) -> Trained:
    return Trained.load(path, encoders)


def load_trained(workspace: Workspace, name: str, version: str) -> Trained:
    path = starter_path(name) if version == STARTER else model_path(workspace, version)
    return _loaded(path, workspace.settings.encoders)


def load_model(workspace: Workspace, name: str | None = None) -> ReadingModel:
    """A model by its name, version or `module:Class`; without any, the one in the settings.

    A class is imported, so a name that came from outside must pass `check_name` first.
    """
    name = name or workspace.settings.model
    if is_class_name(name):
        return user_model(name, workspace.plugins)
    check_option(workspace, name)
    if name in FIXED:
        return MODELS[name].maker.made(workspace.settings.encoders)
    if name in TRAINED:
        return load_trained(workspace, name, promoted(workspace, name)[-1])
    if name in STARTERS:
        return load_trained(workspace, STARTERS[name], STARTER)
    return _loaded(model_path(workspace, name), workspace.settings.encoders)


def has_reader(workspace: Workspace, name: str | None = None) -> bool:
    """Whether the model that `load_model` would give consults the reader. It loads none."""
    name = name or workspace.settings.model
    if is_class_name(name):
        return False
    check_option(workspace, name)
    name = STARTERS.get(name, name)
    if name not in MODELS:
        name = Header.load(model_path(workspace, name)).name
    return MODELS[name].has_reader


def _is_gone(workspace: Workspace, name: str) -> bool:
    """Whether a model's file is no longer there. One that is there, and broken, is not gone."""
    if not is_class_name(name):
        return not is_our_model(workspace, name)
    try:
        user_model(name, workspace.plugins)
    except InputError as error:
        cause = error.__cause__
        return isinstance(cause, ModuleNotFoundError) and cause.name == name.partition(":")[0]
    return False


def model_for(workspace: Workspace, named: str | None) -> ReadingModel:
    """The model of a claim: the one that was named for it while that exists, else the settings'."""
    if named and not _is_gone(workspace, named):
        return load_model(workspace, named)
    return load_model(workspace)


def save_model(workspace: Workspace, model: Trained) -> None:
    workspace.models.mkdir(exist_ok=True)
    write_atomically(model_path(workspace, model.weights_version), model.content)


def promotion(name: str, version: str, action: str = "promote") -> dict[str, pl.DataFrame]:
    return {
        "promotions": PROMOTIONS.frame(
            [{"model": name, "model_version": version, "action": action}]
        )
    }


def listed_version(workspace: Workspace, model_version: str) -> str:
    """A result's `model_version` as `models` lists it: a trained version, or a model's starter."""
    name = model_version.partition("-")[0]
    if name in TRAINED and not model_path(workspace, model_version).exists():
        return f"{name} {STARTER}"
    return model_version


class CurrentVersion(NamedTuple):
    """What checks use. `since` is the last `promote` or `rollback`, for a model that is trained."""

    model: str
    version: str | None
    since: str | None


def current_version(workspace: Workspace) -> CurrentVersion:
    name = workspace.settings.model
    if name not in TRAINED:
        return CurrentVersion(name, None, None)
    last = Warehouse(workspace).query("SELECT model_version, action FROM promotions", model=[name])
    version = promoted(workspace, name)[-1]
    return CurrentVersion(name, version, dict(last.rows()).get(version))


def model_rows(workspace: Workspace) -> list[dict[str, Any]]:
    """The starters, then every trained version."""
    sql = "SELECT model, model_version, pair_count, decision FROM models ORDER BY row_id"
    starter = {"model_version": STARTER, "pair_count": None, "decision": "Ships with stancehouse."}
    rows: list[dict[str, Any]] = [{"model": name, **starter} for name in TRAINED]
    if workspace.warehouse.exists():
        rows += Warehouse(workspace).query(sql).to_dicts()
    in_use = {name: promoted(workspace, name)[-1] for name in TRAINED}
    return [
        {
            "model": row["model"],
            "model_version": row["model_version"],
            "in_use": in_use[row["model"]] == row["model_version"],
            "pair_count": row["pair_count"],
            "decision": OUTDATED
            if _is_outdated(workspace, row["model_version"])
            else row["decision"],
        }
        for row in rows
    ]
