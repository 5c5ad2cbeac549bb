"""The time as the warehouse stores it: UTC, without a zone."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
