"""What the web engines share: keys, pacing, a daily budget, stored replies and health."""

import json
import math
import os
import re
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
from stancehouse.web.pacing import Hold, Pace

DAY_SECONDS = 86_400
_MAX_REPLY_BYTES = 20 * 2**20
_LONGEST_WAIT_SECONDS = 60
_REST_SECONDS = 60
_FAILURES_BEFORE_GIVING_UP = 5
_RECENT_REQUESTS = 10
_OUTCOME_BY_STATUS = {
    400: "bad_query",
    403: "forbidden",
    414: "bad_query",
    422: "bad_query",
    429: "rate_limited",
}
_LASTING = ("bad_key", "forbidden", "quota_spent")
_PASSING = ("rate_limited", "failed")
# Engines read these as operators: quotes, site:, a leading minus, and SearXNG's !, : and <.
_OPERATORS = re.compile(r"""(?<!\S)[!:<+~-]+|["“”«»*|]|:(?!\d)""")
Parsed = TypeVar("Parsed")


class EngineError(Exception):
    """An outcome other than results. Its detail is ours, never the server's words.

    `wait` is the seconds after which the engine may be asked again, if it says.
    """

    def __init__(self, outcome: str, detail: str, wait: float | None = None) -> None:
        super().__init__(detail)
        self.answer = Answer(outcome, detail=detail)
        self.wait = wait


def addresses(results: Any, key: str) -> list[str]:
    if not isinstance(results, list):
        raise TypeError
    urls = [result.get(key) for result in results if isinstance(result, dict)]
    return [storable(url) for url in urls if isinstance(url, str) and is_web_address(url)]


def plain(text: str, limit: int) -> str:
    """A claim as whole words only, so that it can't steer the engine, in so many characters."""
    while (plainer := _OPERATORS.sub(" ", text)) != text:
        text = plainer
    text = " ".join(text.split())
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]


def error_field(reply: Reply, name: str) -> str:
    """A field of the `error` object in a refusal's JSON. Empty if there is none."""
    try:
        return str(json.loads(reply.body, strict=False)["error"][name])
    except (ValueError, TypeError, LookupError, RecursionError):
        return ""


class WebEngine:
    """Lives for one run.

    After a bad key, a spent quota or five failures in a row, it sends nothing more. Asked to wait,
    it sits out up to a minute. Through a longer wait its queries fail, and then it resumes.
    """

    name: str
    base_url: str = ""
    requests_per_minute: float = 60
    daily_budget: int
    key_variable: ClassVar[str | None] = None
    needs_key: ClassVar[bool] = False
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
        self._pace = Pace(state, self.name, self.requests_per_minute)
        self._hold = Hold(state, self.name)
        self._fresh = fresh
        self._reply_seconds = settings.verdict.fresh_seconds
        self._stopped: EngineError | None = None
        self._resumes_at = 0.0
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
        """Whether it will send nothing now: for the rest of the run, or through a long wait."""
        return time.time() < self._resumes_at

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

    def _at(self, path: str) -> str:
        """An endpoint's address. Users give `base_url` with its path or without."""
        return self.base_url.removesuffix(path) + path

    def _outcome(self, reply: Reply) -> str:
        return {**_OUTCOME_BY_STATUS, **self.statuses}.get(reply.status, "failed")

    def _wait(self, reply: Reply) -> float | None:
        return reply.retry_after

    def _advice(self, reply: Reply) -> str | None:
        """What the user can do about a refusal."""
        return f"check {self.key_variable}" if self._outcome(reply) == "bad_key" else None

    def _refusal(self, reply: Reply) -> EngineError:
        outcome, advice = self._outcome(reply), self._advice(reply)
        detail = f"HTTP {reply.status}: {advice}" if advice else f"HTTP {reply.status}"
        return EngineError(outcome, detail, self._wait(reply) if outcome in _PASSING else None)

    def _spend(self, spent: int | None) -> int:
        if (spent or 0) >= self.daily_budget:
            raise EngineError("quota_spent", f"today's budget of {self.daily_budget} is spent")
        return (spent or 0) + 1

    def _take_turn(self) -> None:
        """Spends one request of the budget and waits for its slot, across processes."""
        if self.needs_key and not self._key:
            raise EngineError("bad_key", f"{self.key_variable} is not set")
        if not self._hold.sit_out(_LONGEST_WAIT_SECONDS):
            wait = self._hold.seconds_left()
            raise EngineError("rate_limited", "it asked us to wait", wait)
        self._state.update(self._budget_key(), self._spend, 2 * DAY_SECONDS)
        self._pace.wait()

    def _ask(self, url: str, parse: Callable[[Any], Parsed], request: dict[str, Any]) -> Parsed:
        """Sends one request. Whatever goes wrong is an `EngineError`."""
        try:
            reply = self._client.send(url, accept="application/json", **request)
            if reply.status != 200:
                raise self._refusal(reply)
            return parse(json.loads(reply.body, strict=False))
        except WebError as error:
            raise EngineError("failed", str(error)) from None
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise EngineError("failed", "its reply is not the JSON that it documents") from None

    def _ask_in_turn(
        self, url: str, parse: Callable[[Any], Parsed], request: dict[str, Any], again: bool = True
    ) -> Parsed:
        """Asks once more if the engine names a short wait."""
        self._take_turn()
        try:
            return self._ask(url, parse, request)
        except EngineError as error:
            if error.wait is None:
                raise
            self._hold.begin(error.wait)
            if not again or error.wait > _LONGEST_WAIT_SECONDS:
                raise
        return self._ask_in_turn(url, parse, request, again=False)

    def _record(self, answer: Answer) -> None:
        health = {"outcome": answer.outcome, "detail": answer.detail, "at": now().isoformat()}
        self._state.put(f"health {self.name}", health, 365 * DAY_SECONDS)
        answered = answer.outcome in ("ok", "bad_query")
        self._state.update(
            f"recent {self.name}",
            lambda recent: [*(recent or []), answered][-_RECENT_REQUESTS:],
            DAY_SECONDS,
        )
        self._failures = self._failures + 1 if answer.outcome in _PASSING else 0

    def _back_off(self, error: EngineError) -> None:
        """Decides whether to send nothing more, for a while or for the rest of the run."""
        outcome = error.answer.outcome
        if outcome in _LASTING or self._failures >= _FAILURES_BEFORE_GIVING_UP:
            self._stopped, self._resumes_at = error, math.inf
        elif error.wait is not None and error.wait > _LONGEST_WAIT_SECONDS:
            self._stopped, self._resumes_at = error, time.time() + error.wait
        elif error.wait is None and outcome == "rate_limited":
            self._stopped, self._resumes_at = error, time.time() + _REST_SECONDS

    def _call(self, url: str, parse: Callable[[Any], Parsed], **request: Any) -> Parsed:
        """One request. `parse` must keep only what is needed, as JSON: that is what is stored."""
        key = f"reply {content_id(url, request.get('params'), request.get('json'))}"
        if not self._fresh and (stored := self._state.get(key)) is not None:
            return stored
        if self._stopped and self.has_given_up:
            raise self._stopped.with_traceback(None)
        try:
            parsed = self._ask_in_turn(url, parse, request)
        except EngineError as error:
            self._record(error.answer)
            self._back_off(error)
            raise
        self._record(Answer("ok"))
        self._state.put(key, parsed, self._reply_seconds)
        return parsed
