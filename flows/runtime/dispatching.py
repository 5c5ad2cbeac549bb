"""Hands the runs that Prefect has due to the worker, and ends those that a crash left behind."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

import httpx
import psutil
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import FlowRunResponse, SetStateStatus
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Crashed, Pending

from stancehouse.caller import CALLER, Unheard
from stancehouse.errors import StancehouseError
from stancehouse.flows.runtime.deployments import Served, register
from stancehouse.flows.runtime.jobs import PROCESS_TAG, Job
from stancehouse.flows.runtime.worker import WorkerHost
from stancehouse.tasks.forgetting import all_pages
from stancehouse.workspace import Workspace

_POLL_SECONDS = 2
_WARMING_SECONDS = 5
_CRASH_SECONDS = 30
_UNFINISHED = {"type": {"any_": ["RUNNING", "PENDING", "CANCELLING"]}}
_STILL_GOING = "The last run of this deployment is still going."
_ENDED = "Its process has ended."


class _InFlight(NamedTuple):
    run: FlowRunResponse
    thread: threading.Thread
    cancelled: threading.Event


def _runs(client: SyncPrefectClient, **conditions: Any) -> list[FlowRun]:
    wanted = FlowRunFilter.model_validate(conditions)
    return all_pages(partial(client.read_flow_runs, flow_run_filter=wanted))


def _is_routine(run: FlowRun | FlowRunResponse) -> bool:
    """Whether the next run of its deployment would do its work. Typed claims are no routine."""
    return bool(run.auto_scheduled) or not run.parameters.get("claims")


def _crash(client: SyncPrefectClient, run_id: UUID, message: str) -> None:
    """Ends a run, and the tasks that it left running."""
    client.set_flow_run_state(run_id, Crashed(message=message), force=True)
    running = TaskRunFilter.model_validate(
        {"flow_run_id": {"any_": [run_id]}, "state": _UNFINISHED}
    )
    for task in all_pages(partial(client.read_task_runs, task_run_filter=running)):
        client.set_task_run_state(task.id, Crashed(message=message), force=True)


def _has_lost_its_process(run: FlowRun) -> bool:
    pids = [tag.removeprefix(PROCESS_TAG) for tag in run.tags if tag.startswith(PROCESS_TAG)]
    return bool(pids) and not psutil.pid_exists(int(pids[0]))


class Dispatcher:
    """Prefect's own runner starts a process for each run, which would load the models again."""

    def __init__(
        self, client: SyncPrefectClient, host: WorkerHost, served: Sequence[Served]
    ) -> None:
        self._client, self._host = client, host
        self._flows = {one.deployment_id: one.flow for one in served}
        self._in_flight: dict[UUID, _InFlight] = {}

    def end_crashed_runs(self) -> None:
        for run in _runs(self._client, state=_UNFINISHED):
            if run.id in self._in_flight:
                continue
            if run.deployment_id in self._flows or _has_lost_its_process(run):
                _crash(self._client, run.id, _ENDED)

    def drop_missed_runs(self) -> None:
        for run in self._due():
            if _is_routine(run):
                self._client.delete_flow_run(run.id)

    def _due(self) -> list[FlowRun]:
        return _runs(
            self._client,
            deployment_id={"any_": list(self._flows)},
            state={"type": {"any_": ["SCHEDULED"]}},
            next_scheduled_start_time={"before_": datetime.now(UTC)},
        )

    def _execute(self, run: FlowRunResponse, cancelled: threading.Event) -> None:
        assert run.deployment_id
        CALLER.set(Unheard())
        problem = _ENDED
        try:
            self._host.run(Job(self._flows[run.deployment_id], {}, str(run.id)), cancelled.is_set)
        except (StancehouseError, OSError) as error:
            problem = str(error)
        # What can't be recorded now is ended by the next look for crashed runs.
        with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
            state = client.read_flow_run(run.id).state
            if cancelled.is_set() or (state and state.is_cancelling()):
                client.set_flow_run_state(run.id, Cancelled(), force=True)
            elif not (state and state.is_final()):
                _crash(client, run.id, problem)

    def _overlaps(self, run: FlowRunResponse) -> bool:
        others = (one.run for one in self._in_flight.values())
        alike = (other for other in others if other.deployment_id == run.deployment_id)
        return _is_routine(run) and any(map(_is_routine, alike))

    def _start(self, run: FlowRunResponse) -> None:
        if self._overlaps(run):
            self._client.set_flow_run_state(run.id, Cancelled(message=_STILL_GOING), force=True)
            return
        if self._client.set_flow_run_state(run.id, Pending()).status != SetStateStatus.ACCEPT:
            return
        cancelled = threading.Event()
        thread = threading.Thread(target=self._execute, args=(run, cancelled), daemon=True)
        self._in_flight[run.id] = _InFlight(run, thread, cancelled)
        thread.start()

    def _pass_on_cancellations(self) -> None:
        stopping = {"type": {"any_": ["CANCELLING", "CANCELLED"]}}
        for run in _runs(self._client, id={"any_": list(self._in_flight)}, state=stopping):
            self._in_flight[run.id].cancelled.set()

    def poll(self) -> None:
        self._in_flight = {
            key: one for key, one in self._in_flight.items() if one.thread.is_alive()
        }
        if self._in_flight:
            self._pass_on_cancellations()
        # Asking this way is what shows the deployments as ready in the UI.
        now = datetime.now(UTC)
        for run in self._client.get_scheduled_flow_runs_for_deployments(list(self._flows), now):
            self._start(run)

    def finish(self) -> None:
        """Once the worker has been stopped, records that its runs have ended."""
        for one in self._in_flight.values():
            one.thread.join()
        self._in_flight.clear()
        self.end_crashed_runs()


class _Complaints:
    """Says each problem of serving once, until all is well again."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._last: str | None = None

    def attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
            problem = None
        except httpx.HTTPError as error:
            problem = f"Prefect's server does not answer ({type(error).__name__}). Still trying."
        except (StancehouseError, ObjectNotFound) as error:
            problem = str(error)
        if problem and problem != self._last and not self._stopping.is_set():
            CALLER.get().tell(problem)
        self._last = problem


def serve_deployments(
    workspace: Workspace,
    host: WorkerHost,
    shared_server: bool,
    on_registered: Callable[[list[Served]], None],
    on_ready: Callable[[], None],
    stopping: threading.Event,
) -> None:
    """Runs until `stopping` is set. `on_ready` waits for the worker, if one is to be kept."""
    with get_client(sync_client=True) as client:
        served = register(client, workspace, shared_server)
        dispatcher = Dispatcher(client, host, served)
        dispatcher.end_crashed_runs()
        dispatcher.drop_missed_runs()
        on_registered(served)
        polling, warming = _Complaints(stopping), _Complaints(stopping)

        def keep_warm() -> None:
            """Starts the worker, and another whenever it has ended, such as for want of memory."""
            warming.attempt(host.worker)
            if not stopping.is_set():
                on_ready()
            while not stopping.wait(_WARMING_SECONDS):
                warming.attempt(host.worker)

        if workspace.settings.serve.keep_models:
            threading.Thread(target=keep_warm, daemon=True).start()
        else:
            on_ready()
        swept_at = time.monotonic()
        while not stopping.wait(_POLL_SECONDS):
            polling.attempt(dispatcher.poll)
            if time.monotonic() - swept_at > _CRASH_SECONDS:
                polling.attempt(dispatcher.end_crashed_runs)
                swept_at = time.monotonic()
        host.close()
        polling.attempt(dispatcher.finish)
