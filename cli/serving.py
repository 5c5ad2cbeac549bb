"""`serve`."""

import os
import signal
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace, note
from stancehouse.errors import StancehouseError

app = typer.Typer()


@app.command()
def serve(
    prefect_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Prefect's port. Default: 4200.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Run Prefect's server and UI, and the schedules, until stopped."""
    from filelock import FileLock, Timeout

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
        port = settings.serve.prefect_port if prefect_port is None else prefect_port
        wait_until_ready = stack.enter_context(prefect_server(found, port))
        from stancehouse.flows import one_off, schedules

        served = schedules.deployments(found, users_server)
        wait_until_ready()
        one_off.require_server()
        api_url = os.environ["PREFECT_API_URL"]
        if not users_server:
            stack.enter_context(announced(found, api_url))
        lines = [
            f"Prefect UI: {'your own server' if users_server else api_url.removesuffix('/api')}",
            f"Inbox: {found.inbox}",
            *(
                f"Schedule, {name}: {getattr(settings.schedules, name) or 'off'}"
                for name in schedules.FLOWS
            ),
            "Serving. Ctrl-C stops it.",
        ]
        schedules.serve_deployments(served, lambda: print(*lines, sep="\n", flush=True))
