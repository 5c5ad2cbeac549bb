"""Runs an engine's or a feed's code, which may raise anything or never return."""

import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from stancehouse.errors import InputError, StancehouseError

Value = TypeVar("Value")
_LOOK_SECONDS = 0.05


def _fault(error: BaseException) -> InputError:
    """Names an error and the line of the class that led to it. Its message may hold a secret."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith("stancehouse.")
    ]
    raised = f"its class raised {type(error).__name__}"
    if not frames:
        return InputError(raised)
    own_file, _ = frames[0]
    own_lines = [line for file, line in frames if file == own_file]
    return InputError(f"{raised} in {Path(own_file).name}, line {own_lines[-1]}")


def each_of(given: Any, expected: type, *also: type) -> Iterator[Any]:
    """The items that a class gave. Anything but a collection of `expected` is an `InputError`."""
    advice = f"a list of {expected.__name__}"
    if not isinstance(given, Iterable) or isinstance(given, str | bytes | Mapping):
        raise InputError(f"its class gave {type(given).__name__} in place of {advice}")
    for item in given:
        if not isinstance(item, (expected, *also)):
            raise InputError(f"its class gave {type(item).__name__} in {advice}")
        yield item


class Watchdog:
    """Gives one piece of work so many seconds, in a thread of its own.

    Python can't stop a thread. One that is late is left behind, and ends at its next `check`.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._has_given_up = False
        # One entry for each pause that is under way, since the work may have threads of its own.
        self._pauses: list[None] = []

    def run(self, work: Callable[[], Value]) -> Value:
        """The work's result. Our own errors pass. Any other, or lateness, is an `InputError`."""
        outcome: Future[Value] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except StancehouseError as error:
                outcome.set_exception(error)
            except BaseException as error:
                outcome.set_exception(_fault(error))

        # A daemon, so that the process can end without it.
        threading.Thread(target=attempt, daemon=True).start()
        while not wait([outcome], _LOOK_SECONDS).done:
            self._has_given_up = not self._pauses and time.monotonic() > self._deadline
            self.check()
        return outcome.result()

    def check(self) -> None:
        """Raises `InputError` if nobody is waiting for the work any longer."""
        if self._has_given_up:
            raise InputError(f"no whole answer within {self._seconds:g} s")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock, for a wait of ours that has a limit of its own."""
        self.check()
        seconds_left = self._deadline - time.monotonic()
        self._pauses.append(None)
        try:
            yield
        finally:
            self._deadline = time.monotonic() + seconds_left
            self._pauses.pop()
