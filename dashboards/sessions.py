"""The sign-ins that are open. A cookie alone proves nothing: its owner may have signed out."""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path

from stancehouse.workspace import Workspace

SESSION_SECONDS = 14 * 86_400


class Sessions:
    """An empty file for each, named by a hash of its key, so that every process sees the same."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.root / "sessions"

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()

    @staticmethod
    def _is_recent(path: Path) -> bool:
        with suppress(FileNotFoundError):
            return time.time() - path.stat().st_mtime < SESSION_SECONDS
        return False

    def open(self) -> str:
        """Starts a session, and returns its key."""
        self._folder.mkdir(exist_ok=True)
        for path in self._folder.iterdir():
            if not self._is_recent(path):
                path.unlink(missing_ok=True)
        key = secrets.token_urlsafe()
        self._path(key).touch()
        return key

    def is_open(self, key: str | None) -> bool:
        return key is not None and self._is_recent(self._path(key))

    def close(self, key: str | None) -> None:
        if key:
            self._path(key).unlink(missing_ok=True)
