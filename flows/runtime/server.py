"""Finds or starts the Prefect server. Prefect reads its settings on import, so import it after."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from stancehouse.errors import StancehouseError
from stancehouse.flows.runtime.telemetry import turn_telemetry_off
from stancehouse.locks import is_held
from stancehouse.workspace import Workspace

_START_SECONDS = 180
# Prefect refuses to keep runs for an hour or less.
_LEAST_RETENTION_SECONDS = 3_601


class Server(NamedTuple):
    """The server that Prefect is pointed at.

    Ask `was_given` whose it is, and not PREFECT_API_URL, which names whichever is in use. One that
    `is_new` starts while the caller does its imports, so `wait_until_ready` before any request.
    """

    api_url: str
    was_given: bool = False
    is_new: bool = False
    wait_until_ready: Callable[[], None] = lambda: None


def _loopback_api(port: int) -> str:
    return f"http://127.0.0.1:{port}/api"


def _answers(api_url: str) -> bool:
    import requests

    with requests.Session() as session:
        session.trust_env = False
        try:
            return session.get(f"{api_url}/health", timeout=5).ok
        except requests.RequestException:
            return False


def free_port(port: int = 0) -> int:
    """The port asked for if it is free on loopback, or with 0, any that is."""
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        raise StancehouseError(
            f"Port {port} is in use. Stop what is using it, or choose another port."
        ) from None


def _record(workspace: Workspace) -> Path:
    return workspace.prefect_home / "serving.json"


def serving_url(workspace: Workspace) -> str | None:
    """The API of the server that `serve` is running for this workspace, if it is."""
    try:
        url = json.loads(_record(workspace).read_bytes())["url"]
        return str(url) if is_held(_record(workspace).with_suffix(".lock")) else None
    except (OSError, ValueError, KeyError):
        return None


@contextmanager
def announced(workspace: Workspace, api_url: str) -> Iterator[None]:
    """Lets commands find this process's server, for as long as the process lives."""
    # Imported late, as is `requests`, since a command that hands its claims over needs neither.
    from stancehouse.warehouse.commits import write_atomically

    with FileLock(_record(workspace).with_suffix(".lock")):
        write_atomically(_record(workspace), json.dumps({"url": api_url}).encode())
        try:
            yield
        finally:
            _record(workspace).unlink(missing_ok=True)


def _is_database(variable: str) -> bool:
    """Whether it would point Prefect at a database, which for the built-in server is ours."""
    return variable.upper().startswith(("PREFECT_SERVER_DATABASE_", "PREFECT_API_DATABASE_"))


def _import_prefect(workspace: Workspace) -> None:
    """Prefect reads `.env` and `prefect.toml` in the working folder as it is imported."""
    with chdir(workspace.prefect_home):
        import_module("prefect.context")


@contextmanager
def _own_server(workspace: Workspace, port: int, serving: bool) -> Iterator[Server]:
    home, api_url = workspace.prefect_home, _loopback_api(port)
    kept_seconds = max(workspace.settings.serve.keep_runs_days * 86_400, _LEAST_RETENTION_SECONDS)
    inherited = {name: value for name, value in os.environ.items() if not _is_database(name)}
    environment = inherited | {
        # Relative, since an address can't hold every path.
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs" if serving else "events",
        "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": str(int(kept_seconds)),
        "PREFECT_SERVER_UI_ENABLED": str(serving),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": api_url.removesuffix("/api"),
        "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": str(serving),
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "15",
        "PREFECT_SERVER_SERVICES_LATE_RUNS_ENABLED": str(serving),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }
    # Two servers must not migrate a new database at once.
    starting = FileLock(home / "starting.lock")
    starting.acquire()
    with (home / "server.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stancehouse.flows.runtime.server_process", str(port)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            # Prefect reads settings files from the working folder, which may be another project's.
            cwd=home,
            # Ctrl-C must reach the flow first, so that it can record how it ended.
            start_new_session=True,
        )

    def wait_until_ready() -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(api_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise StancehouseError(
                    f"Prefect's server did not start. See {home / 'server.log'}."
                )
            time.sleep(0.1)
        starting.release()

    try:
        yield Server(api_url, is_new=True, wait_until_ready=wait_until_ready)
    finally:
        starting.release()
        process.communicate()


def _bypass_proxy_on_loopback() -> None:
    """Adds loopback to `no_proxy` for good, since Prefect's threads may send until the exit."""
    bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = f"{bypassed},127.0.0.1" if bypassed else "127.0.0.1"


@contextmanager
def _prefect_pointed_at(workspace: Workspace, api_url: str) -> Iterator[None]:
    """Names a built-in server to Prefect and to child processes, until the block ends."""
    ours = {"PREFECT_HOME": str(workspace.prefect_home), "PREFECT_API_URL": api_url}
    earlier = {name: os.environ[name] for name in ours if name in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(earlier)


@contextmanager
def prefect_server(workspace: Workspace, port: int | None = None) -> Iterator[Server]:
    """Points Prefect at the server that the environment names, else `serve`'s, else a new one.

    With a `port`, the new one has its UI and scheduler.
    """
    turn_telemetry_off()
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if given_url := os.environ.get("PREFECT_API_URL"):
        yield Server(given_url, was_given=True)
        return
    workspace.prefect_home.mkdir(parents=True, exist_ok=True)
    _bypass_proxy_on_loopback()
    if served_url := serving_url(workspace):
        with _prefect_pointed_at(workspace, served_url):
            _import_prefect(workspace)
            yield Server(served_url)
        return
    own_port = free_port(port or 0)
    with (
        _prefect_pointed_at(workspace, _loopback_api(own_port)),
        _own_server(workspace, own_port, serving=port is not None) as server,
    ):
        _import_prefect(workspace)
        yield server
