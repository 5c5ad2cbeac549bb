"""Spaces the requests to one service, across threads and processes."""

import time
from dataclasses import dataclass

from stancehouse.state import State

_SLOT_KEPT_SECONDS = 3_600


@dataclass(frozen=True)
class Pace:
    """Gives each request a slot, `60 / requests_per_minute` seconds after the one before."""

    state: State
    name: str
    requests_per_minute: float

    def wait(self) -> None:
        """Takes the next slot, and sleeps until it comes."""
        slot = self.state.update(f"pace {self.name}", self._next_slot, _SLOT_KEPT_SECONDS)
        time.sleep(max(0, slot["taken_at"] + slot["wait"] - time.time()))

    def _next_slot(self, last: dict[str, float] | None) -> dict[str, float]:
        now = time.time()
        if last is None:
            return {"taken_at": now, "wait": 0}
        # The clock may have been set back since.
        elapsed = max(0, now - last["taken_at"])
        gap = 60 / self.requests_per_minute
        return {"taken_at": now, "wait": max(0, last["wait"] + gap - elapsed)}


@dataclass(frozen=True)
class Hold:
    """The wait that a service has asked for. It outlives the run."""

    state: State
    name: str

    @property
    def _key(self) -> str:
        return f"retry-after {self.name}"

    def begin(self, seconds: float) -> None:
        self.state.put(self._key, time.time() + seconds, seconds)

    def ends_at(self) -> float:
        """The Unix time at which the hold ends, or 0 if there is none."""
        return self.state.get(self._key) or 0

    def seconds_left(self) -> float:
        return max(0.0, self.ends_at() - time.time())

    def sit_out(self, longest_seconds: float) -> bool:
        """Sleeps until the hold is over and returns True, unless that would take too long."""
        seconds = self.seconds_left()
        if seconds > longest_seconds:
            return False
        time.sleep(seconds)
        return True
