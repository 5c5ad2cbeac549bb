"""The folder that holds settings, warehouse, archive index and models."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stancehouse.settings import Settings


def local_address(host: str, port: int) -> str:
    """The address of a server that listens on `host`, for a browser on the same machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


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
    def gx_project(self) -> Path:
        """Where `gx.get_context(project_root_dir=root)` looks."""
        return self.root / "gx"

    @property
    def suites(self) -> Path:
        return self.gx_project / "expectations"

    @property
    def validation_results(self) -> Path:
        return self.gx_project / "uncommitted" / "validations"

    @property
    def built_data_docs(self) -> Path:
        """Where a user's own call of `build_data_docs` writes."""
        return self.gx_project / "uncommitted" / "data_docs"

    @property
    def dashboard_file(self) -> Path:
        """It holds the address at which the dashboard last ran."""
        return self.root / "dashboard-address.txt"

    def dashboard_address(self) -> str:
        """Where a link from elsewhere finds the dashboard."""
        settings = self.settings.dashboard
        if settings.https and settings.allowed_hosts:
            return f"https://{settings.allowed_hosts[0]}"
        if self.dashboard_file.exists():
            return self.dashboard_file.read_text().strip()
        return local_address(settings.host, settings.port)

    @property
    def prefect_home(self) -> Path:
        return self.root / "prefect"

    @cached_property
    def settings(self) -> "Settings":
        from stancehouse.settings import load_settings

        return load_settings(self.settings_file)
