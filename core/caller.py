"""Whoever asked for the work that this thread is doing, who may be in another process."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from stancehouse.errors import StoppedError


class Caller:
    """The person at this process's own terminal."""

    def tell(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def wants_to_stop(self) -> bool:
        return False


class Unheard(Caller):
    """Nobody: the run has its log in Prefect."""

    def tell(self, message: str) -> None:
        pass


_TERMINAL = Caller()
CALLER: ContextVar[Caller] = ContextVar("caller", default=_TERMINAL)
# Gives the caller its result before the run has ended, if the run's process will outlive the call.
EARLY_ANSWER: ContextVar[Callable[[Any], None]] = ContextVar("early answer", default=lambda _: None)


def stop_if_asked() -> None:
    """Ends the run if its caller wants that. Call it only where all work so far is committed."""
    if CALLER.get().wants_to_stop():
        raise StoppedError("The run was stopped. What it had done is kept.")
