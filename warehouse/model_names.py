"""The names that stand for a model in a workspace. Checking one loads none of our models."""

from pathlib import Path

from stancehouse.errors import InputError
from stancehouse.plugins import is_class_name
from stancehouse.stance.listing import READY, TRAINED, choices
from stancehouse.workspace import Workspace

STARTER = "starter"
# Names for the weights that ship, whichever version is in use.
STARTERS = {f"{name}-{STARTER}": name for name in TRAINED}


def model_path(workspace: Workspace, version: str) -> Path:
    """What follows a version's dot marks the code and the reader, and is no part of the weights."""
    return workspace.models / f"{Path(version).name.partition('.')[0]}.safetensors"


def is_our_model(workspace: Workspace, name: str) -> bool:
    """Whether the name is that of a model that ships, or of one that `train` has stored."""
    if is_class_name(name):
        return False
    return name in READY or name in STARTERS or model_path(workspace, name).exists()


def _refuse_class(name: str) -> None:
    if is_class_name(name):
        raise InputError(
            f"A run's parameter can't name a class, as {name} does. Name it in the settings, or"
            " with a command's --model."
        )


def check_name(workspace: Workspace, name: str | None) -> None:
    """Checks a name that anyone may have sent, so it refuses a class. None is the settings'."""
    if name:
        _refuse_class(name)
    check_option(workspace, name)


def check_option(workspace: Workspace, name: str | None) -> None:
    """Checks a name from a command's option or the settings, and loads the class if it is one."""
    name = name or workspace.settings.model
    if is_class_name(name):
        from stancehouse.stance.pair_model import user_model

        user_model(name, workspace.plugins)
    elif not is_our_model(workspace, name):
        others = ("a version that `stancehouse models` lists", "your own module:Class")
        raise InputError(f"There is no model {name!r}. Choose {choices(READY, *others)}.")
