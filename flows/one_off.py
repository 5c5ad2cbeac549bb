"""Runs one flow from a command."""

import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from shutil import disk_usage
from typing import Any

import polars as pl

from stancehouse.errors import InputError, StancehouseError, WarehouseError
from stancehouse.expectations.runner import great_expectations
from stancehouse.flows.handover import handed_over
from stancehouse.flows.server import prefect_server, serving_url
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

PROCESS_TAG = f"process:{socket.gethostname()}:"
_RECORDING_SECONDS = 10
_FULL_BYTES = 2**20


def _wait_until_recorded() -> None:
    """Logs and task runs reach the server in the background, and would be lost if it stopped."""
    from prefect import get_client
    from prefect.client.schemas.filters import TaskRunFilter
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=_RECORDING_SECONDS)
    EventsWorker.drain_all(timeout=_RECORDING_SECONDS)
    ours = TaskRunFilter.model_validate({"tags": {"all_": [f"{PROCESS_TAG}{os.getpid()}"]}})
    deadline, earlier = time.monotonic() + _RECORDING_SECONDS, None
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            ended = [bool(run.end_time) for run in client.read_task_runs(task_run_filter=ours)]
            if all(ended) and ended == earlier:
                return
            earlier = ended
            time.sleep(0.25)


def require_server() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise StancehouseError(
                "The Prefect server at PREFECT_API_URL does not answer. Start it, or unset the"
                " variable to use the built-in one."
            )


@contextmanager
def flow_runner(workspace: Workspace) -> Iterator[Callable[..., Any]]:
    """Yields a function like `run_flow`, less its workspace. All its calls share one server."""
    # A mistake in the settings or the workspace is reported before a server is started.
    _, warehouse = workspace.settings, Warehouse(workspace)
    own_server = not os.environ.get("PREFECT_API_URL")
    starting = own_server and not serving_url(workspace)
    with prefect_server(workspace) as wait_until_ready:

        def run(
            name: str, frames: Mapping[str, pl.DataFrame] | None = None, /, **given: Any
        ) -> Any:
            flow = resolve_name(f"stancehouse.flows.{name}")
            from prefect import tags

            if starting and name.startswith("checking:"):
                # Seconds of imports that a check needs, done while the server starts.
                great_expectations()
            wait_until_ready()
            require_server()
            # The tag lets `serve` tell a crashed run from a live one.
            with (
                handed_over(frames or {}, warehouse) as folder,
                tags(f"{PROCESS_TAG}{os.getpid()}"),
            ):
                return flow(
                    str(workspace.root), **given, **({"handover": folder} if frames else {})
                )

        try:
            yield run
        except Exception as error:
            # Prefect's server is often the first to meet a full disk, and can't say so.
            if isinstance(error, InputError) or disk_usage(workspace.root).free > _FULL_BYTES:
                raise
            raise WarehouseError(
                f"The disk of {workspace.root} is full. Nothing stored was harmed: free some"
                " space, and run the command again."
            ) from None
        finally:
            if own_server:
                with suppress(Exception):
                    _wait_until_recorded()


def run_flow(
    name: str,
    workspace: Workspace,
    frames: Mapping[str, pl.DataFrame] | None = None,
    /,
    **given: Any,
) -> Any:
    """Runs a flow such as `checking:check`. `frames` reach it through its `handover`."""
    with flow_runner(workspace) as run:
        return run(name, frames, **given)
