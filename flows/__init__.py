"""Prefect flows: what runs, in what order."""

# Turns Prefect's telemetry off before any flow imports it.
import stancehouse.tasks  # noqa: F401
