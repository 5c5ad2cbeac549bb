"""Runs a command's flows: in `serve`'s warm worker if that can take them, and else here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from shutil import disk_usage
from typing import Any

from stancehouse.errors import InputError, NothingAnsweredError, WarehouseError
from stancehouse.expectations.runner import great_expectations
from stancehouse.flows.runtime.jobs import Job
from stancehouse.flows.runtime.server import prefect_server
from stancehouse.flows.runtime.worker import NotTakenError, announced_worker
from stancehouse.plugins import is_class_name
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_FULL_BYTES = 2**20
# The papers' systems use none of the worker's models, and would leave gigabytes in it.
_NEVER_HANDED_OVER = "reproducing:"


@contextmanager
def running_here(workspace: Workspace) -> Iterator[Callable[[Job], Any]]:
    """Yields what runs jobs in this process. All of them share one Prefect server."""
    with prefect_server(workspace) as server:
        from stancehouse.flows.runtime import running

        if server.is_new:
            # Seconds of imports that any commit needs, done while the server starts.
            great_expectations()
        server.wait_until_ready()
        running.require_server()
        try:
            yield lambda job: running.run_job(workspace, job)
        finally:
            if not server.was_given:
                with suppress(Exception):
                    running.wait_until_recorded()


@contextmanager
def naming_a_full_disk(workspace: Workspace) -> Iterator[None]:
    """Prefect's server is often the first to meet a full disk, and can't say so."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or disk_usage(workspace.root).free > _FULL_BYTES:
            raise
        raise WarehouseError(
            f"The disk of {workspace.root} is full. Nothing stored was harmed: free some space,"
            " and run the command again."
        ) from None


@contextmanager
def flow_runner(
    workspace: Workspace, models: Iterable[str | None] = ()
) -> Iterator[Callable[..., Any]]:
    """Yields a function like `run_flow`, less its workspace.

    A server that it starts is stopped on leaving, so a result can be printed before that.
    If the command's `models` name a user's class, the flows run here, where it is sure to be found.
    """
    # A mistake in the settings or the workspace is reported before a server is started.
    _, _ = workspace.settings, Warehouse(workspace)
    names_a_class = any(is_class_name(name) for name in models if name)
    here: list[Callable[[Job], Any]] = []
    with naming_a_full_disk(workspace), ExitStack() as stack:

        def dispatch(job: Job) -> Any:
            stays_here = names_a_class or job.flow.startswith(_NEVER_HANDED_OVER)
            worker = None if stays_here else announced_worker(workspace)
            if worker:
                with suppress(NotTakenError):
                    return worker.run(job)
            if not here:
                here.append(stack.enter_context(running_here(workspace)))
            return here[0](job)

        def run(flow: str, /, **parameters: Any) -> Any:
            try:
                return dispatch(Job(flow, parameters))
            except NothingAnsweredError as error:
                # The run is red in Prefect. A command prints where each claim stands, and why.
                return error.result

        yield run


def run_flow(flow: str, workspace: Workspace, /, **parameters: Any) -> Any:
    """Runs a flow such as `checking:check`, and returns its result."""
    with flow_runner(workspace) as run:
        return run(flow, **parameters)
