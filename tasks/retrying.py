"""How Prefect tries a task again when it has met a passing failure of an outside service."""

from typing import Any


def _is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return bool(getattr(state.result(raise_on_failure=False), "transient", False))


# A longer outage is left to the next run.
RETRIES: dict[str, Any] = {
    "retries": 2,
    "retry_delay_seconds": [0.5, 2],
    "retry_condition_fn": _is_transient,
}
