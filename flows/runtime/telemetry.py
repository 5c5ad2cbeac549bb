"""Prefect's telemetry, in the processes that are ours. In a user's own flow it is theirs to set."""

import os


def turn_telemetry_off() -> None:
    """Turns it off for this process and its children. Call it before Prefect is imported."""
    os.environ.update(
        DO_NOT_TRACK="1",
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    )
