"""The folder that holds settings, warehouse, archive index and models."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stancehouse.settings import Settings


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, path: str | Path | None = None) -> "Workspace":
        chosen = path or os.environ.get("STANCEHOUSE_WORKSPACE") or "stancehouse-data"
        return cls(Path(chosen).expanduser().resolve())

    @property
    def settings_file(self) -> Path:
        return self.root / "stancehouse.toml"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse"

    @property
    def views_file(self) -> Path:
        return self.root / "views.sql"

    def exists(self) -> bool:
        """Whether the folder is a workspace, or what is left of one."""
        return any(path.exists() for path in (self.warehouse, self.views_file, self.settings_file))

    def lock(self, name: str) -> Path:
        return self.root / f"{name}.lock"

    @property
    def archive_index(self) -> Path:
        return self.root / "archive.sqlite"

    @property
    def claim_index(self) -> Path:
        return self.root / "claim-index"

    @property
    def state_file(self) -> Path:
        return self.root / "state.sqlite"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def plugins(self) -> Path:
        return self.root / "plugins"

    @property
    def prefect_home(self) -> Path:
        return self.root / "prefect"

    @cached_property
    def settings(self) -> "Settings":
        from stancehouse.settings import load_settings

        return load_settings(self.settings_file)
