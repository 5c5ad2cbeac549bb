"""Serves the dashboard from a thread."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from stancehouse.dashboards.app import create_app
from stancehouse.dashboards.warming import stay_current, warm
from stancehouse.errors import StancehouseError
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.warehouse.commits import write_atomically
from stancehouse.workspace import Workspace, local_address

# The name of the thread that is busy in the first seconds.
WARMING = "warming"


@contextmanager
def running_dashboard(
    workspace: Workspace, host: str | None, port: int | None, workers: WorkerHost
) -> Iterator[str]:
    """Yields its address. What is not given comes from the settings."""
    settings = workspace.settings.dashboard
    host, port = host or settings.host, settings.port if port is None else port
    app = create_app(workspace, host, workers)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise StancehouseError(
            f"Can't serve the dashboard on {host}, port {port}: {error.strerror}."
            " Choose another with --port."
        ) from None
    # Accepted connections inherit this. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    write_atomically(
        workspace.dashboard_file, local_address(host, listener.getsockname()[1]).encode()
    )
    desk, stopping = app.state.desk, threading.Event()
    threading.Thread(target=warm, args=[desk], name=WARMING, daemon=True).start()
    threading.Thread(target=stay_current, args=[desk, stopping], daemon=True).start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/claims"
    finally:
        stopping.set()
        server.should_exit = True
        thread.join()
