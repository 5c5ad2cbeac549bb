"""Has the worker check and weigh claims in the background, for the editor who is waiting."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from stancehouse.caller import CALLER, Unheard
from stancehouse.checking.orders import Order, Request
from stancehouse.errors import NothingAnsweredError, StancehouseError
from stancehouse.flows.runtime.jobs import Job, Parcel
from stancehouse.flows.runtime.worker import NotTakenError, WorkerHost, announced_worker
from stancehouse.workspace import Workspace


class _Lane:
    """Runs one kind of job at a time. What is asked for meanwhile goes into the next one."""

    def __init__(self, work: Callable[[list[str]], None]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._waiting: dict[str, None] | None = None
        self._running: dict[str, None] | None = None

    def has(self, claim_id: str) -> bool:
        with self._lock:
            return claim_id in (self._waiting or ()) or claim_id in (self._running or ())

    def add(self, claim_ids: Iterable[str]) -> None:
        with self._lock:
            idle = self._waiting is None and self._running is None
            self._waiting = (self._waiting or {}) | dict.fromkeys(claim_ids)
        if idle:
            threading.Thread(target=self._drain, daemon=True).start()

    def _next(self) -> dict[str, None] | None:
        with self._lock:
            self._running, self._waiting = self._waiting, None
            return self._running

    def _drain(self) -> None:
        CALLER.set(Unheard())
        while (claim_ids := self._next()) is not None:
            self._work(list(claim_ids))


class Errands:
    """`errors` has, by claim id, why the last job for that claim could not be done."""

    def __init__(self, workspace: Workspace, host: WorkerHost) -> None:
        self._workspace, self._host = workspace, host
        self.errors: dict[str, str] = {}
        self._checks = _Lane(lambda ids: self._check(ids, Order(named=True)))
        self._fresh_checks = _Lane(
            lambda ids: self._check(ids, Order(named=True, again=True, fresh=True))
        )
        self._weighings = _Lane(lambda ids: self._do(Job("checking:weigh"), ids))

    def check(self, claim_ids: Iterable[str], fresh: bool = False) -> None:
        (self._fresh_checks if fresh else self._checks).add(claim_ids)

    def weigh(self, awaited: Iterable[str] = ()) -> None:
        """Weighs all that is stale. The pages of the `awaited` claims say that they will change."""
        self._weighings.add(awaited)

    def busy_with(self, claim_id: str) -> bool:
        lanes = (self._checks, self._fresh_checks, self._weighings)
        return any(lane.has(claim_id) for lane in lanes)

    def _check(self, claim_ids: list[str], order: Order) -> None:
        self._do(Job("checking:check", {"request": Parcel(Request(order, claim_ids))}), claim_ids)

    def _run(self, job: Job) -> Any:
        """A dashboard that runs alone uses the worker of a `serve` beside it, if there is one."""
        if worker := announced_worker(self._workspace):
            with suppress(NotTakenError):
                return worker.run(job)
        return self._host.run(job)

    def _do(self, job: Job, claim_ids: list[str]) -> None:
        for claim_id in claim_ids:
            self.errors.pop(claim_id, None)
        try:
            # When no engine answers, each claim's page says so itself.
            with suppress(NothingAnsweredError):
                self._run(job)
        except (StancehouseError, OSError) as error:
            self.errors |= dict.fromkeys(claim_ids, str(error))
