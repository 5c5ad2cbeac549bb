"""What the web engines share: keys, pacing, a daily budget, stored replies and health."""

import json
import os
import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar

from stancehouse.clock import now
from stancehouse.files.rows import storable
from stancehouse.ids import content_id
from stancehouse.search.engine import Answer, Hit, Query
from stancehouse.settings import EngineSettings, Settings
from stancehouse.sources import is_web_address
from stancehouse.state import State
from stancehouse.web.http import Client, Reply, WebError

DAY_SECONDS = 86_400
_MAX_REPLY_BYTES = 20 * 2**20
_SHORT_WAIT_SECONDS = 10
_FAILURES_BEFORE_GIVING_UP = 5
_RECENT_REQUESTS = 10
# No queue of requests is longer than this, so a slot further off means that the clock was set back.
_MOST_WAITING_REQUESTS = 16
Parsed = TypeVar("Parsed")


class EngineError(Exception):
    """An outcome other than results. Its detail is ours, never the server's words."""

    def __init__(self, outcome: str, detail: str, hits: tuple[Hit, ...] = ()) -> None:
        super().__init__(detail)
        self.answer = Answer(outcome, hits, detail)


def addresses(results: Any, key: str) -> list[str]:
    if not isinstance(results, list):
        raise TypeError
    urls = [result.get(key) for result in results if isinstance(result, dict)]
    return [storable(url) for url in urls if isinstance(url, str) and is_web_address(url)]


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]


class WebEngine:
    """Lives for one run. Once it meets a bad key or a limit, it sends nothing more in that run."""

    name: str
    base_url: str = ""
    requests_per_minute: float = 60
    daily_budget: int
    key_variable: ClassVar[str | None] = None
    statuses: ClassVar[Mapping[int, str]] = {}

    def __init__(self, settings: Settings, state: State, fresh: bool = False) -> None:
        """With `fresh`, stored replies are not used."""
        own = {str(k): v for k, v in settings.engines.items()}.get(self.name, EngineSettings())
        self.base_url = (own.base_url or self.base_url).rstrip("/")
        self.requests_per_minute = own.requests_per_minute or self.requests_per_minute
        self.daily_budget = self.daily_budget if own.daily_budget is None else own.daily_budget
        self._key = os.environ.get(self.key_variable or "", "").strip()
        self._client = Client(settings.contact, own.timeout_seconds, _MAX_REPLY_BYTES)
        self._state = state
        self._fresh = fresh
        self._reply_seconds = settings.verdict.fresh_seconds
        self._stopped: EngineError | None = None
        self._failures = 0

    def _search(self, query: Query, limit: int) -> list[Hit]:
        raise NotImplementedError

    def search(self, query: Query, limit: int) -> Answer:
        try:
            return Answer.of(self._search(query, limit)[:limit])
        except EngineError as error:
            return error.answer

    @property
    def has_given_up(self) -> bool:
        """Whether it will send nothing more in this run."""
        return self._stopped is not None

    def health(self) -> dict[str, Any]:
        """The last request's outcome and time, how the recent ones went, and today's spending."""
        last = self._state.get(f"health {self.name}") or {
            "outcome": None,
            "detail": None,
            "at": None,
        }
        recent = self._state.get(f"recent {self.name}") or []
        spent = min(self._state.get(self._budget_key()) or 0, self.daily_budget)
        return {
            "engine": self.name,
            **last,
            "recent_requests": len(recent),
            "recent_failures": recent.count(False),
            "spent_today": spent,
            "daily_budget": self.daily_budget,
        }

    def _budget_key(self) -> str:
        return f"budget {self.name} {now().date()}"

    def _outcome(self, reply: Reply) -> str:
        common = {400: "bad_query", 414: "bad_query", 422: "bad_query", 429: "rate_limited"}
        return {**common, **self.statuses}.get(reply.status, "failed")

    def _advice(self, outcome: str) -> str:
        return f": check {self.key_variable}" if outcome == "bad_key" else ""

    def _take_turn(self) -> None:
        """Spends one request of the budget and waits for its slot, across processes."""
        if self._state.get(f"retry-after {self.name}"):
            raise EngineError("rate_limited", "it asked us to wait")

        def spend(spent: int | None) -> int:
            if (spent or 0) >= self.daily_budget:
                raise EngineError("quota_spent", f"today's budget of {self.daily_budget} is spent")
            return (spent or 0) + 1

        self._state.update(self._budget_key(), spend, 2 * DAY_SECONDS)
        gap = 60 / self.requests_per_minute

        def next_slot(last: float | None) -> float:
            ahead = (last or 0) + gap - time.time()
            if ahead > _MOST_WAITING_REQUESTS * gap:
                ahead = gap
            return time.time() + max(ahead, 0)

        slot = self._state.update(f"slot {self.name}", next_slot, 3_600)
        time.sleep(max(0, slot - time.time()))

    def _send(self, url: str, request: dict[str, Any]) -> Any:
        for may_wait in (True, False):
            self._take_turn()
            reply = self._client.send(url, **request)
            if reply.status == 200:
                return json.loads(reply.body, strict=False)
            outcome, wait = self._outcome(reply), reply.retry_after
            if outcome == "rate_limited" and wait is not None:
                if may_wait and wait <= _SHORT_WAIT_SECONDS:
                    time.sleep(wait)
                    continue
                self._state.put(f"retry-after {self.name}", True, wait)
            break
        raise EngineError(outcome, f"HTTP {reply.status}{self._advice(outcome)}")

    def _record(self, error: EngineError | None) -> None:
        answer = error.answer if error else Answer("ok")
        health = {"outcome": answer.outcome, "detail": answer.detail, "at": now().isoformat()}
        self._state.put(f"health {self.name}", health, 365 * DAY_SECONDS)
        answered = answer.outcome in ("ok", "bad_query")
        self._state.update(
            f"recent {self.name}",
            lambda recent: [*(recent or []), answered][-_RECENT_REQUESTS:],
            DAY_SECONDS,
        )
        self._failures = self._failures + 1 if answer.outcome == "failed" else 0
        lasting = answer.outcome in ("bad_key", "quota_spent", "rate_limited")
        if lasting or self._failures >= _FAILURES_BEFORE_GIVING_UP:
            self._stopped = error

    def _call(self, url: str, parse: Callable[[Any], Parsed], **request: Any) -> Parsed:
        """One request. `parse` must keep only what is needed, as JSON: that is what is stored."""
        key = f"reply {content_id(url, request.get('params'), request.get('json'))}"
        if not self._fresh and (stored := self._state.get(key)) is not None:
            return stored
        if self._stopped:
            raise self._stopped.with_traceback(None)
        try:
            parsed = parse(self._send(url, request))
        except EngineError as error:
            problem = error
        except WebError as error:
            problem = EngineError("failed", str(error))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            problem = EngineError("failed", "its reply is not the JSON that it documents")
        else:
            self._record(None)
            self._state.put(key, parsed, self._reply_seconds)
            return parsed
        self._record(problem)
        raise problem
