"""Where scoring and fitting run: in this process, or on a Dask cluster's workers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import polars as pl

from stancehouse import __version__
from stancehouse.caller import stop_if_asked
from stancehouse.errors import ClusterError
from stancehouse.locks import turn
from stancehouse.remote import on_worker, unchanged
from stancehouse.settings import ClusterSettings
from stancehouse.tasks.reporting import warn
from stancehouse.workspace import Workspace

Result = TypeVar("Result")
# Fewer pairs than this would not fill an encoder's batch.
_FEWEST_PAIRS = 8
_WORKER_BYTES = 3 * 10**9


class Workers:
    """This process alone. Work is done when its result is asked for.

    It takes turns at the cores with the workspace's other runs: on two cores, two models at once
    were about five times slower each.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._cores = workspace.lock("cores")

    def _in_turn(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with turn(self._cores):
            return function(*arguments)

    def start(self, function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Starts `function(*arguments)`, and returns what to call for its result."""

        def result() -> Result:
            stop_if_asked()
            return self._in_turn(function, *arguments)

        return result

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(*arguments)`, as a step of a batch, which a cancellation does not cut short."""
        return self._in_turn(function, *arguments)

    def broadcast(self, value: Any) -> Any:
        """Stands for a large argument of many calls, which then reaches each worker once."""
        return value

    def over_pairs(
        self, function: Callable[..., pl.DataFrame], pairs: pl.DataFrame, *arguments: Any
    ) -> pl.DataFrame:
        """`function(some of the pairs, *arguments)`, which must give a row per pair."""
        return self._in_turn(function, pairs, *arguments)


class _Cluster(Workers):
    """Workers run plain functions of the library. They see no workspace and no Prefect server."""

    def __init__(self, client: Any, settings: ClusterSettings) -> None:
        self._client, self._settings = client, settings
        # By id, each value that was broadcast, which is kept so that its id is not used again.
        self._sent: dict[int, tuple[Any, Any]] = {}

    def _count(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=self._settings.wait_seconds)
            return int(self._client.scheduler_info()["n_workers"])
        except (TimeoutError, OSError):
            raise ClusterError(
                f"The Dask cluster at {self._settings.address} has no worker, or has gone. Start"
                " one, and run the command again: what is done so far is kept."
            ) from None

    def _result(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        while True:
            try:
                return future.result(timeout=5)
            except TimeoutError:
                # The task itself may have raised it.
                if future.done():
                    return future.result()
                self._count()
            except (KilledWorker, CancelledError) as error:
                raise ClusterError(
                    f"The Dask cluster could not finish a task ({type(error).__name__}). See that"
                    " its scheduler runs and its workers have enough memory."
                ) from None

    def start(self, function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        future = self._client.submit(on_worker, __version__, function, *arguments, pure=False)
        return partial(self._result, future)

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return self.start(function, *arguments)()

    def broadcast(self, value: Any) -> Any:
        # Unlike scattered data, a task's result is made again if the worker that holds it dies.
        if id(value) not in self._sent:
            self._sent[id(value)] = value, self._client.submit(unchanged, value, pure=False)
        return self._sent[id(value)][1]

    def over_pairs(
        self, function: Callable[..., pl.DataFrame], pairs: pl.DataFrame, *arguments: Any
    ) -> pl.DataFrame:
        # Two parts a worker, so that one slow part leaves the others less to wait for.
        size = max(_FEWEST_PAIRS, -(-pairs.height // (2 * max(1, self._count()))))
        parts = pairs.iter_slices(size)
        started = [self.start(function, part, *arguments) for part in parts]
        return pl.concat([result() for result in started])


def _warn_of_small_workers(client: Any) -> None:
    """Dask's default limit is a machine's memory over its cores, and it pauses a worker near it."""
    limits = [
        one["memory_limit"] for one in client.scheduler_info(n_workers=-1)["workers"].values()
    ]
    if any(0 < limit < _WORKER_BYTES for limit in limits):
        warn(
            f"A Dask worker may use under {_WORKER_BYTES // 10**9} GB, so Dask may pause or kill"
            " it. Start it with --memory-limit 4GB."
        )


@contextmanager
def workers_for(workspace: Workspace) -> Iterator[Workers]:
    settings = workspace.settings.cluster
    if not settings.address:
        yield Workers(workspace)
        return
    try:
        from prefect_dask.client import PrefectDaskClient
    except ImportError:
        raise ClusterError(
            "[cluster] has an address, but prefect-dask is not installed. In a clone of"
            ' stancehouse, run `pip install ".[cluster]"`.'
        ) from None
    try:
        client = PrefectDaskClient(
            settings.address, timeout=settings.wait_seconds, set_as_default=False
        )
    except (OSError, TypeError, RuntimeError) as error:
        raise ClusterError(
            f"Can't reach the Dask scheduler at {settings.address}: {str(error)[:200]}. Start it,"
            " or remove the address under [cluster]."
        ) from None
    try:
        _warn_of_small_workers(client)
        yield _Cluster(client, settings)
    finally:
        client.close()
