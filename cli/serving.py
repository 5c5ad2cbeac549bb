"""`serve` and `dashboard`."""

import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace, note
from stancehouse.errors import StancehouseError

if TYPE_CHECKING:
    from stancehouse.flows.runtime.deployments import Served

app = typer.Typer()
# How long the dashboard, when it runs alone, keeps the models after its last check.
_DASHBOARD_IDLE_SECONDS = 600

PortOption = Annotated[
    int | None, typer.Option(min=0, max=65535, help="The dashboard's port. Default: 8000.")
]
HostOption = Annotated[
    str | None, typer.Option(help="The dashboard's address. Beyond loopback, people sign in.")
]


@app.command()
def dashboard(
    port: PortOption = None, host: HostOption = None, workspace: WorkspaceOption = None
) -> None:
    """Run the dashboard alone, until stopped."""
    from stancehouse.dashboards.server import running_dashboard
    from stancehouse.flows.runtime.worker import WorkerHost

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    found = find_workspace(workspace)
    with (
        closing(WorkerHost(found, keep=False, idle_seconds=_DASHBOARD_IDLE_SECONDS)) as workers,
        running_dashboard(found, host, port, workers) as url,
        suppress(KeyboardInterrupt),
    ):
        print(f"Dashboard: {url}\nCtrl-C stops it.", flush=True)
        while True:
            time.sleep(3_600)


@app.command()
def serve(
    port: PortOption = None,
    host: HostOption = None,
    prefect_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Prefect's port. Default: 4200.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Run Prefect's server and UI, the schedules and the dashboard, until stopped."""
    from filelock import FileLock, Timeout

    from stancehouse.dashboards.server import running_dashboard
    from stancehouse.flows.runtime.server import announced, prefect_server
    from stancehouse.flows.runtime.worker import WorkerHost
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    settings = found.settings
    Warehouse(found)
    found.inbox.mkdir(exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(found.lock("serve"), timeout=1))
        except Timeout:
            raise StancehouseError(f"`serve` is already running for {found.root}.") from None
        note("Starting.")
        prefect_port = settings.serve.prefect_port if prefect_port is None else prefect_port
        server = stack.enter_context(prefect_server(found, prefect_port))
        from stancehouse.flows.runtime import deployments, dispatching, running

        deployments.cron_schedules(found)
        server.wait_until_ready()
        running.require_server()
        api_url, users_server = server.api_url, server.was_given
        if not users_server:
            stack.enter_context(announced(found, api_url))
        workers = stack.enter_context(closing(WorkerHost(found, settings.serve.keep_models)))
        dashboard_url = stack.enter_context(running_dashboard(found, host, port, workers))
        stopping = threading.Event()

        def on_registered(served: "list[Served]") -> None:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stopping.set())
            print(f"Dashboard: {dashboard_url}")
            print(
                f"Prefect UI: {'your own server' if users_server else api_url.removesuffix('/api')}"
            )
            print(f"Inbox: {found.inbox}")
            for one in served:
                print(f"Schedule, {one.name}: {one.schedules}", flush=True)

        def on_ready() -> None:
            print("Serving. Ctrl-C stops it.", flush=True)

        dispatching.serve_deployments(
            found, workers, users_server, on_registered, on_ready, stopping
        )
