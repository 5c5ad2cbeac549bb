"""Locks that the processes and threads of one workspace share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_POLL_SECONDS = 0.005


@contextmanager
def turn(path: Path) -> Iterator[None]:
    """Holds a lock that is handed on fairly.

    A long run takes its lock again as soon as it has let it go. With a plain lock, an editor's one
    claim would wait for the whole run. Here the run must first pass whoever is at the door.
    """
    with ExitStack() as stack:
        with FileLock(path.with_suffix(".door.lock")).acquire(poll_interval=_POLL_SECONDS):
            stack.enter_context(FileLock(path).acquire(poll_interval=_POLL_SECONDS))
        yield


def is_held(path: Path) -> bool:
    """Whether anyone holds the lock at this moment."""
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
