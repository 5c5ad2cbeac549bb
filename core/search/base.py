"""The class that an engine subclasses, and what it gives back."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar, Protocol

from pydantic import NonNegativeInt

from stancehouse.errors import StancehouseError
from stancehouse.files.rows import storable
from stancehouse.search.engine import Answer, Query
from stancehouse.settings import EngineOptions, Positive, Settings
from stancehouse.web.http import Client, Reply, WebError

# The outcomes after which asking again may help, and those after which it won't in this run.
PASSING = ("rate_limited", "failed")
LASTING = ("bad_key", "forbidden", "quota_spent")
_FAILURES = (*PASSING, *LASTING, "bad_query", "degraded")
_OUTCOME_BY_STATUS = {
    400: "bad_query",
    401: "bad_key",
    403: "forbidden",
    414: "bad_query",
    422: "bad_query",
    429: "rate_limited",
}
_MAX_REPLY_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Result:
    """A page that an engine found. With its `text`, the page need not be fetched.

    `alias` is another address of the same page, by which other engines may find it.
    """

    url: str
    text: str | None = None
    title: str | None = None
    published: date | str | None = None
    alias: str | None = None


class EngineError(StancehouseError):
    """Why a query has no answer. `detail` is stored, so it must not repeat a server's words.

    `wait` is the seconds after which the engine may be asked again, if it says.
    """

    def __init__(self, outcome: str, detail: str, wait: float | None = None) -> None:
        if outcome not in _FAILURES:
            raise ValueError(f"The outcome must be one of {', '.join(_FAILURES)}.")
        super().__init__(detail)
        self.answer = Answer(outcome, detail=storable(detail))
        self.wait = None if wait is None else max(0.0, float(wait))


class Turns(Protocol):
    """Lets one query's requests out, within the engine's pace and budget."""

    def send(self, request: Callable[[], Any], keep_as: object = None) -> Any: ...


class Engine:
    """A search engine. A subclass writes `find`, and each query gets an object of its own.

    The attributes below are its defaults. Its table in the settings may change the first three.
    """

    base_url: str = ""
    requests_per_minute: ClassVar[float] = 60
    daily_budget: ClassVar[int] = 1_000
    # The environment variable that `self.key` is read from.
    key_variable: ClassVar[str | None] = None
    key_is_optional: ClassVar[bool] = False
    # The outcomes of HTTP statuses that the service uses in a way of its own.
    statuses: ClassVar[Mapping[int, str]] = {}

    class Options(EngineOptions):
        """The keys of the engine's table. A subclass may add its own."""

        # By now the class's defaults have filled these in.
        requests_per_minute: Positive
        daily_budget: NonNegativeInt

    def __init__(self, options: Any, contact: str, turns: Turns) -> None:
        self.options = options
        self.base_url = (options.base_url or "").rstrip("/")
        self.key = self.read_key()
        self.contact = contact
        self.__turns = turns

    def find(self, query: Query, limit: int) -> Iterable[Result]:
        """The pages that match the query, the best first. Only `limit` of them are taken."""
        raise EngineError("failed", "its class has no method find")

    @classmethod
    def defaults(cls, settings: Settings) -> dict[str, Any]:
        """What holds where the engine's table is silent."""
        return {
            "base_url": cls.base_url,
            "requests_per_minute": cls.requests_per_minute,
            "daily_budget": cls.daily_budget,
        }

    @classmethod
    def read_key(cls) -> str:
        return os.environ.get(cls.key_variable or "", "").strip()

    def endpoint(self, path: str) -> str:
        """The address of a path. Users give `base_url` with that path or without."""
        if not self.base_url:
            raise EngineError("failed", "base_url is not set")
        return self.base_url.removesuffix(path) + path

    def ask(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        read: Callable[[Any], Any] = lambda reply: reply,
        keep: bool = False,
    ) -> Any:
        """The JSON reply to a GET, or to a POST of `json`. A failure is an `EngineError`.

        `read` takes what is needed from the reply. With `keep`, that is stored for other queries
        that make the same request.
        """
        details = {"params": params, "json": json, "headers": headers}
        keep_as = (url, params, json) if keep else None
        return self.__turns.send(lambda: self.__request(url, details, read), keep_as)

    def outcome_of(self, refusal: Reply) -> str:
        return {**_OUTCOME_BY_STATUS, **self.statuses}.get(refusal.status, "failed")

    def wait_after(self, refusal: Reply) -> float | None:
        """The seconds that the service asks us to wait, if it says."""
        return refusal.retry_after

    def advice_on(self, refusal: Reply) -> str | None:
        """What the user can do about a refusal."""
        if self.key_variable and self.outcome_of(refusal) == "bad_key":
            return f"check {self.key_variable}"
        return None

    def __error(self, refusal: Reply) -> EngineError:
        outcome, advice = self.outcome_of(refusal), self.advice_on(refusal)
        detail = f"HTTP {refusal.status}: {advice}" if advice else f"HTTP {refusal.status}"
        wait = self.wait_after(refusal) if outcome in PASSING else None
        return EngineError(outcome, detail, wait)

    def __request(self, url: str, details: dict[str, Any], read: Callable[[Any], Any]) -> Any:
        client = Client(self.contact, self.options.timeout_seconds, _MAX_REPLY_BYTES)
        try:
            reply = client.send(url, accept="application/json", **details)
        except WebError as error:
            raise EngineError("failed", str(error)) from None
        if reply.status != 200:
            raise self.__error(reply)
        try:
            return read(json.loads(reply.body, strict=False))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise EngineError("failed", "its reply is not the JSON that it documents") from None
