"""An engine's pace, daily budget and health, and whether it is still worth asking."""

import math
import time
from dataclasses import asdict, dataclass
from typing import Any

from stancehouse.clock import now
from stancehouse.search.base import LASTING, PASSING, EngineError
from stancehouse.search.engine import Answer
from stancehouse.state import State
from stancehouse.web.pacing import Hold, Pace

LONGEST_WAIT_SECONDS = 60
_DAY_SECONDS = 86_400
_YEAR_SECONDS = 365 * _DAY_SECONDS
_REST_SECONDS = 60
_FAILURES_BEFORE_GIVING_UP = 5
_RECENT_REQUESTS = 10
_ANSWERED = ("ok", "bad_query")
# An engine that has just answered is still failing if this share of its recent requests failed.
_FAILING_SHARE = 0.5


@dataclass(frozen=True)
class Health:
    """An engine's last outcome and its time, how the recent ones went, and today's spending."""

    engine: str
    outcome: str | None = None
    detail: str | None = None
    at: str | None = None
    recent_requests: int = 0
    recent_failures: int = 0
    spent_today: int = 0
    daily_budget: int = 0

    def to_row(self) -> dict[str, Any]:
        failed_last = self.outcome is not None and self.outcome not in _ANSWERED
        fails_often = self.recent_failures >= max(1, _FAILING_SHARE * self.recent_requests)
        return asdict(self) | {"failing": failed_last or fails_often}


class Meter:
    """Lives for one run, though the pace, the budget and the health outlast it.

    After a bad key, a spent quota or five failures in a row, it lets nothing more out. Asked to
    wait, it sits out up to a minute. Through a longer wait queries fail, and then they resume.
    """

    def __init__(self, name: str, state: State, per_minute: float, daily_budget: int) -> None:
        self._name = name
        self._state = state
        self._daily_budget = daily_budget
        self._pace = Pace(state, name, per_minute)
        self._hold = Hold(state, name)
        self._health_key = f"health {name}"
        self._recent_key = f"recent {name}"
        self._stopped_by: Answer | None = None
        self._resumes_at = 0.0
        self._failures = 0

    @property
    def _budget_key(self) -> str:
        return f"budget {self._name} {now().date()}"

    @property
    def obstacle(self) -> Answer | None:
        """The failure for which nothing is sent now: for the rest of the run, or for a while."""
        return self._stopped_by if time.time() < self._resumes_at else None

    def _spend(self, spent: int | None) -> int:
        if (spent or 0) >= self._daily_budget:
            raise EngineError("quota_spent", f"today's budget of {self._daily_budget} is spent")
        return (spent or 0) + 1

    def take_turn(self) -> None:
        """Spends one request of the budget and waits for its slot, across processes."""
        if not self._hold.sit_out(LONGEST_WAIT_SECONDS):
            raise EngineError("rate_limited", "it asked us to wait", self._hold.seconds_left())
        self._state.update(self._budget_key, self._spend, 2 * _DAY_SECONDS)
        self._pace.wait()

    def hold(self, seconds: float) -> None:
        """Keeps the next turn back for as long as the engine has asked, up to a day."""
        self._hold.begin(min(seconds, _DAY_SECONDS))

    def _record(self, answer: Answer) -> None:
        latest = {"outcome": answer.outcome, "detail": answer.detail, "at": now().isoformat()}
        self._state.put(self._health_key, latest, _YEAR_SECONDS)
        answered = answer.outcome in _ANSWERED
        self._state.update(
            self._recent_key,
            lambda recent: [*(recent or []), answered][-_RECENT_REQUESTS:],
            _DAY_SECONDS,
        )
        self._failures = self._failures + 1 if answer.outcome in PASSING else 0

    def record_success(self) -> None:
        self._record(Answer("ok"))

    def record_failure(self, error: EngineError) -> None:
        self._record(error.answer)
        self._stopped_by = error.answer
        self._resumes_at = time.time() + self._rest_after(error)

    def _rest_after(self, error: EngineError) -> float:
        """The seconds for which to send nothing."""
        if error.answer.outcome in LASTING or self._failures >= _FAILURES_BEFORE_GIVING_UP:
            return math.inf
        if error.wait is not None and error.wait > LONGEST_WAIT_SECONDS:
            return error.wait
        if error.wait is None and error.answer.outcome == "rate_limited":
            return _REST_SECONDS
        return 0

    def health(self) -> Health:
        recent = self._state.get(self._recent_key) or []
        spent = self._state.get(self._budget_key) or 0
        return Health(
            self._name,
            **(self._state.get(self._health_key) or {}),
            recent_requests=len(recent),
            recent_failures=recent.count(False),
            spent_today=min(spent, self._daily_budget),
            daily_budget=self._daily_budget,
        )
