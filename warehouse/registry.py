"""Finds the model that a name stands for in a workspace, and keeps track of the one in use."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from stancehouse.errors import ModelUnavailableError
from stancehouse.names import TRAINED
from stancehouse.settings import EncoderSettings
from stancehouse.stance.model import ReadingModel
from stancehouse.stance.trained import Header, Trained, starter_path
from stancehouse.stance.zero_shot import ZeroShot
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.model_names import check_name, is_model, model_path
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import PROMOTIONS
from stancehouse.workspace import Workspace

STARTER = "starter"
OUTDATED = "It was fitted on the reader of another release, and can't run on this one's."
_LAST_TRAINING = """
    SELECT t.model_version, e.corpus FROM trainings t LEFT JOIN evaluations e USING (evaluation_id)
    WHERE t.model = ? ORDER BY t.row_id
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
            stack = [*stack, version] if action == "promote" else stack[:-1] or stack
    return stack


def promoted(workspace: Workspace, name: str) -> list[str]:
    """The versions that a rollback would pass through, from the starter to the one in use."""
    stack = _promotions(workspace, name)
    return [version for version in stack if not _is_outdated(workspace, version)]


def awaited_refit(workspace: Workspace, name: str) -> Refit | None:
    """The outdated model that was in use, or else was trained last, until `train` has run again."""
    if not workspace.models.exists():
        return None
    corpus_of = dict(Warehouse(workspace).query(_LAST_TRAINING, [name]).rows())
    trained = list(corpus_of)
    if not trained or not _is_outdated(workspace, trained[-1]):
        return None
    in_use = _promotions(workspace, name)[-1]
    version = in_use if _is_outdated(workspace, in_use) else trained[-1]
    corpora = corpus_of[version].split("+") if corpus_of.get(version) else []
    return Refit(version, corpora, len(Header.load(model_path(workspace, version)).shares) == 1)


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
    """A model by name or version; without either, the one in the settings."""
    check_name(workspace, name)
    name = name or workspace.settings.model
    if name == "zero-shot":
        return ZeroShot(workspace.settings.encoders)
    return load_trained(workspace, name, promoted(workspace, name)[-1] if name in TRAINED else name)


def model_for(workspace: Workspace, named: str | None) -> ReadingModel:
    """The model of a claim: the one that was named for it while that exists, else the settings'."""
    return load_model(workspace, named if named and is_model(workspace, named) else None)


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
    rows += Warehouse(workspace).query(sql).to_dicts() if workspace.warehouse.exists() else []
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
