"""Starts and reaches the worker: the one process that holds the models and runs flows for all."""

import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, NamedTuple

from stancehouse import __version__
from stancehouse.caller import CALLER
from stancehouse.errors import StancehouseError
from stancehouse.flows.runtime.jobs import Job
from stancehouse.flows.runtime.server import serving_url
from stancehouse.ids import content_id
from stancehouse.workspace import Workspace

_BEARING = re.compile(
    r"STANCEHOUSE_(?!WORKSPACE$).+|HF_(?:HOME|HUB_CACHE)"
    r"|\w+_API_KEY|(?:https?|all)_proxy|\w+_CA_BUNDLE",
    re.I,
)
_LISTEN_SECONDS = 0.5


class NotTakenError(Exception):
    """The worker has gone, or would not run the job as its sender would. Nothing was done."""


class WorkerEndedError(StancehouseError):
    """The worker ended in the middle of a job."""


def conditions(workspace: Workspace) -> str:
    """A digest of all that could make a flow go otherwise in one process than in another.

    Both read the same settings file, so only their environments can set them apart.
    """
    return content_id(
        __version__,
        workspace.root,
        os.environ.get("PREFECT_API_URL") or serving_url(workspace),
        {name: value for name, value in os.environ.items() if _BEARING.fullmatch(name)},
    )


def _result(connection: Connection, cancelled: Callable[[], bool]) -> Any:
    """Passes the job's messages on until it ends. Any word from us asks it to stop."""
    asked_to_stop = False
    while True:
        if not asked_to_stop and cancelled():
            connection.send("stop")
            asked_to_stop = True
        if not connection.poll(_LISTEN_SECONDS):
            continue
        kind, content = connection.recv()
        if kind == "error":
            raise content
        if kind == "result":
            return content
        CALLER.get().tell(content)


class Worker(NamedTuple):
    """A running worker's socket and key. With `conditions`, a job is taken only under those."""

    address: str
    key: str
    conditions: str | None = None

    def run(self, job: Job, cancelled: Callable[[], bool] = bool) -> Any:
        """Returns the flow's result, or raises its error."""
        try:
            connection = Client(self.address, authkey=self.key.encode())
            connection.send((self.conditions, job))
            taken = connection.recv()
        except (OSError, EOFError, AuthenticationError):
            raise NotTakenError from None
        with connection:
            if not taken:
                raise NotTakenError
            try:
                return _result(connection, cancelled)
            except (EOFError, ConnectionError):
                raise WorkerEndedError(
                    "The worker ended in the middle of the run. What it had done is kept: run it"
                    " again for the rest."
                ) from None


def record_file(workspace: Workspace) -> Path:
    """The address and key of `serve`'s worker, for its owner's eyes only."""
    return workspace.root / "worker.json"


def announced_worker(workspace: Workspace) -> Worker | None:
    """`serve`'s worker, which may have gone since it was announced."""
    try:
        record = json.loads(record_file(workspace).read_bytes())
        return Worker(record["address"], record["key"], conditions(workspace))
    except (OSError, ValueError, KeyError):
        return None


class WorkerHost:
    """Keeps at most one worker as a child of this process, and starts another if it ends.

    If it is to `keep` the models, the worker stays and commands are told of it. Otherwise it is
    stopped whenever it has been idle for `idle_seconds`.
    """

    def __init__(self, workspace: Workspace, keep: bool, idle_seconds: float = 0) -> None:
        self._workspace, self._keep, self._idle_seconds = workspace, keep, idle_seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._worker: Worker | None = None
        self._jobs = 0
        self._idle: threading.Timer | None = None
        self._closed = False

    def _start(self) -> Worker:
        # It brings Polars, which a command that only reaches the worker can do without.
        from stancehouse.warehouse.commits import write_atomically

        module = "stancehouse.flows.runtime.worker_process"
        options = ["--warm"] if self._keep else []
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(self._workspace.root), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert self._process.stdout
        ready = json.loads(self._process.stdout.readline() or '{"error": "It ended at once."}')
        if "error" in ready:
            raise StancehouseError(f"The worker did not start. {ready['error']}")
        if self._keep:
            record = json.dumps(ready).encode()
            write_atomically(record_file(self._workspace), record, private=True)
        return Worker(**ready)

    def worker(self) -> Worker:
        """The running worker, which is started first if need be."""
        with self._lock:
            if self._closed:
                raise WorkerEndedError("The worker has been stopped.")
            if not (self._worker and self._process and self._process.poll() is None):
                self._worker = None
                self._worker = self._start()
            return self._worker

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1
                if self._idle:
                    self._idle.cancel()
                if not self._keep:
                    self._idle = threading.Timer(self._idle_seconds, self._stop_if_idle)
                    self._idle.daemon = True
                    self._idle.start()

    def run(self, job: Job, cancelled: Callable[[], bool] = bool) -> Any:
        with self._in_use():
            try:
                return self.worker().run(job, cancelled)
            except NotTakenError:
                raise WorkerEndedError("The worker ended as the run began.") from None

    def _stop_if_idle(self) -> None:
        with self._lock:
            if self._process and not self._jobs:
                # Its standard input closes, on which it sends Prefect what is left, and ends.
                self._process.communicate()
                self._process = None

    def close(self) -> None:
        """Ends the worker at once. What its jobs had committed stands."""
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()
        if self._keep:
            record_file(self._workspace).unlink(missing_ok=True)
