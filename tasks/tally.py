"""What a checking run has done so far, for its summary and its outcome."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from stancehouse.checking.orders import Outcome
from stancehouse.tasks.reporting import warn


class Tally:
    """Nothing that decides a verdict reads this."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        # In order, the claims that were searched for, or whose verdict or status changed.
        self.reported: dict[str, None] = {}
        self.failed_claims: set[str] = set()
        self.answering_engines: set[str] = set()
        # Each engine that left a claim unanswered, with the cause.
        self.failing_engines: dict[str, str] = {}
        self._warned: set[str] = set()

    def report(self, claim_ids: Iterable[str]) -> None:
        self.reported.update(dict.fromkeys(claim_ids))

    def warn_once(self, message: str) -> bool:
        """Warns unless this run has already said the same, and returns whether it did."""
        if message in self._warned:
            return False
        self._warned.add(message)
        warn(message)
        return True

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start

    @property
    def outcome(self) -> Outcome:
        return Outcome(list(self.reported), dict(self.seconds))

    @property
    def search_failure(self) -> str | None:
        """Why the run has failed, if it searched and no engine answered."""
        if self.answering_engines or not self.failing_engines:
            return None
        return f"No engine answered. {'; '.join(self.failing_engines.values())}."
