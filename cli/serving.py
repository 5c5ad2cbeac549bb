"""`serve`."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace, note
from stancehouse.errors import StancehouseError

app = typer.Typer()


PortOption = Annotated[
    int | None, typer.Option(min=0, max=65535, help="The dashboard's port. Default: 8000.")
]
HostOption = Annotated[
    str | None, typer.Option(help="Its address. Beyond loopback, people sign in.")
]


@app.command()
def dashboard(
    port: PortOption = None, host: HostOption = None, workspace: WorkspaceOption = None
) -> None:
    """Run the dashboard alone, until stopped."""
    from stancehouse.dashboards.server import running_dashboard

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        running_dashboard(find_workspace(workspace), host, port) as url,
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
    from stancehouse.flows.resident import resident
    from stancehouse.flows.server import announced, prefect_server
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    settings, users_server = found.settings, bool(os.environ.get("PREFECT_API_URL"))
    Warehouse(found)
    found.inbox.mkdir(exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(found.root / "serve.lock", blocking=False))
        except Timeout:
            raise StancehouseError(f"`serve` is already running for {found.root}.") from None
        note("Starting.")
        dashboard_url = stack.enter_context(running_dashboard(found, host, port))
        prefect_port = settings.serve.prefect_port if prefect_port is None else prefect_port
        wait_until_ready = stack.enter_context(prefect_server(found, prefect_port))
        from stancehouse.flows import one_off, schedules

        served = schedules.deployments(found, users_server)
        wait_until_ready()
        one_off.require_server()
        api_url = os.environ["PREFECT_API_URL"]
        if not users_server:
            stack.enter_context(announced(found, api_url))
        if settings.serve.keep_models:
            stack.enter_context(resident(found))
        lines = [
            f"Dashboard: {dashboard_url}",
            f"Prefect UI: {'your own server' if users_server else api_url.removesuffix('/api')}",
            f"Inbox: {found.inbox}",
            *(
                f"Schedule, {name}: {getattr(settings.schedules, name) or 'off'}"
                for name in schedules.FLOWS
            ),
            "Serving. Ctrl-C stops it.",
        ]
        schedules.serve_deployments(served, lambda: print(*lines, sep="\n", flush=True))
