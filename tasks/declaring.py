"""How our tasks are declared to Prefect."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

Given = ParamSpec("Given")
Result = TypeVar("Result")
# A longer outage is left to the next run.
_RETRY_SECONDS = [0.5, 2]


def _is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return bool(getattr(state.result(raise_on_failure=False), "transient", False))


def stage(
    name: str, each: str | None = None, retried: bool = False
) -> Callable[[Callable[Given, Result]], Task[Given, Result]]:
    """Makes a function a task. Its runs are named by `each`, a template of its arguments.

    A task that is `retried` runs again after an error that says it is `transient`. None is cached
    by Prefect: hashing a large frame takes seconds, and the warehouse already keeps the results.
    """
    retries: dict[str, Any] = {}
    if retried:
        retries = {
            "retries": len(_RETRY_SECONDS),
            "retry_delay_seconds": _RETRY_SECONDS,
            "retry_condition_fn": _is_transient,
        }
    return task(name=name, task_run_name=each or name, cache_policy=NO_CACHE, **retries)
