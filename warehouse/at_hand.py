"""The workspace and the model of a Python call, which a process keeps until they change."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from stancehouse.errors import InputError
from stancehouse.plugins import is_class_name
from stancehouse.settings import Settings
from stancehouse.stance.model import ReadingModel
from stancehouse.verdict.reliability import Reliability
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.registry import load_model
from stancehouse.warehouse.source_records import read_reliability
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_KEPT = 8
_SETTINGS_PREFIX = "STANCEHOUSE_"


class _Stamp(NamedTuple):
    """All that the settings and the choice of a model rest on. It is quick to read."""

    root: Path
    settings_file: bytes
    variables: frozenset[tuple[str, str]]
    commits: tuple[str, ...]

    @classmethod
    def of(cls, workspace: Workspace) -> "_Stamp":
        file, ledger = workspace.settings_file, Ledger(workspace.warehouse)
        names = [name for name in os.environ if name.upper().startswith(_SETTINGS_PREFIX)]
        return cls(
            workspace.root,
            file.read_bytes() if file.is_file() else b"",
            frozenset((name, os.environ[name]) for name in names),
            tuple(ledger.present()) if ledger.folder.is_dir() else (),
        )


@lru_cache(maxsize=_KEPT)
def _workspace(stamp: _Stamp) -> Workspace:
    """A workspace reads its settings once, so a new stamp needs a new one."""
    return Workspace(stamp.root)


@lru_cache(maxsize=_KEPT)
def _model(stamp: _Stamp, name: str) -> ReadingModel:
    return load_model(_workspace(stamp), name)


class AtHand:
    """What a workspace lends to a call that stores nothing. With no workspace, the defaults."""

    def __init__(self, path: str | Path | None) -> None:
        if not isinstance(path, str | os.PathLike | None):
            raise InputError(f"`workspace` must be a path, not {type(path).__name__}.")
        self._stamp = _Stamp.of(Workspace.find(path))
        self.workspace = _workspace(self._stamp)

    @classmethod
    def existing(cls, path: str | Path | None) -> "AtHand":
        """Refuses a path with no workspace, since a slip would lose its ratings unnoticed."""
        found = cls(path)
        if path and not found.workspace.exists():
            raise InputError(f"There is no workspace at {found.workspace.root}.")
        return found

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    def model(self, name: str | None) -> ReadingModel:
        """The model of that name or version, or else the one in the settings."""
        if not isinstance(name, str | None):
            raise InputError(f"`model` must be a name such as 'fast', not {type(name).__name__}.")
        name = name or self.settings.model
        if is_class_name(name):
            # A notebook may define the class again, which no stamp shows.
            return load_model(self.workspace, name)
        return _model(self._stamp, name)

    def reliability(self) -> Reliability:
        """The weights of sources, by the workspace's ratings and records."""
        if not self._stamp.commits and not self.workspace.views_file.exists():
            return Reliability({})
        return read_reliability(Warehouse.whole(self.workspace))
