"""Checks claims in the background, for the editor who is waiting."""

import subprocess
import sys
import threading

from stancehouse.workspace import Workspace

_CLAIMS_AT_ONCE = 200


class Checker:
    """Runs `stancehouse check`, one process at a time, so the pages' process holds no model."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._waiting: list[str] = []
        self._running: list[str] = []
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self.errors: dict[str, str] = {}

    def busy_with(self, claim_id: str) -> bool:
        with self._lock:
            return claim_id in self._waiting or claim_id in self._running

    def request(self, claim_ids: list[str]) -> None:
        with self._lock:
            idle = not (self._waiting or self._running)
            self._waiting += [one for one in claim_ids if one not in self._waiting]
        if idle:
            threading.Thread(target=self._work, daemon=True).start()

    def _next(self) -> list[str]:
        with self._lock:
            self._running = self._waiting[:_CLAIMS_AT_ONCE]
            del self._waiting[:_CLAIMS_AT_ONCE]
            return self._running

    def _work(self) -> None:
        command = [
            sys.executable,
            "-P",
            "-m",
            "stancehouse.cli",
            "check",
            "-w",
            str(self._workspace.root),
        ]
        while claim_ids := self._next():
            self._process = subprocess.Popen(
                [*command, *(f"--id={one}" for one in claim_ids)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            last_line = self._process.communicate()[1].strip().rpartition("\n")[2]
            for one in claim_ids:
                self.errors.pop(one, None)
                if self._process.returncode:
                    self.errors[one] = last_line

    def stop(self) -> None:
        """A claim that is cut short stays pending."""
        with self._lock:
            self._waiting.clear()
        if self._process:
            self._process.kill()
