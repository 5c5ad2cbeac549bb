"""Puts queries to an engine's class: in turn, against a deadline, and only once for each."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from stancehouse.addresses import is_web_address
from stancehouse.configuring import Plugin
from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.rows import storable
from stancehouse.ids import content_id
from stancehouse.search.base import Engine, EngineError, Result
from stancehouse.search.documents import checked_text
from stancehouse.search.engine import Answer, Hit, Query
from stancehouse.search.metering import LONGEST_WAIT_SECONDS, Health, Meter
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.watchdog import Watchdog, each_of
from stancehouse.web.extraction import Article

# These keys of an engine's table don't change what it finds.
_LIMITS = {"enabled", "requests_per_minute", "daily_budget", "timeout_seconds"}
_REPLY = "reply "


def forget_replies(state: State) -> None:
    """Drops every stored reply of every engine."""
    state.forget(_REPLY)


@dataclass(frozen=True)
class _Replies:
    """What engines have lately said. With `fresh`, it is written but not read."""

    state: State
    seconds: float
    fresh: bool

    def get(self, question: object) -> Any:
        return None if self.fresh else self.state.get(_REPLY + content_id(question))

    def put(self, question: object, reply: Any) -> None:
        self.state.put(_REPLY + content_id(question), reply, self.seconds)


class _Turns:
    """One query's requests. The first goes out on the turn that the query itself has taken."""

    def __init__(self, meter: Meter, replies: _Replies, watchdog: Watchdog) -> None:
        self._meter = meter
        self._replies = replies
        self._watchdog = watchdog
        self._has_sent = False

    def send(self, request: Callable[[], Any], keep_as: object = None) -> Any:
        with self._watchdog.paused():
            kept = self._replies.get(keep_as) if keep_as else None
            if kept is not None:
                return kept
            if self._has_sent:
                self._meter.take_turn()
            self._has_sent = True
            reply = request()
            if keep_as:
                self._replies.put(keep_as, reply)
            return reply


def _usable_text(text: str | None) -> str | None:
    """None if the text can't be a document. The page is then fetched, or counts as unread."""
    try:
        return checked_text(text or "")
    except InputError:
        return None


def _checked(result: Result) -> Result:
    """The result as it can be stored. One that makes no sense is an `InputError`."""
    if not (isinstance(result.url, str) and is_web_address(result.url)):
        raise InputError("its class gave a Result whose url is no http or https address")
    for name in ("text", "title", "alias"):
        if not isinstance(getattr(result, name), str | None):
            raise InputError(f"its class gave a Result whose {name} is not text")
    text, published = _usable_text(result.text), parse_date(result.published)
    return Result(storable(result.url), text, result.title, published, result.alias)


def _hit(result: Result) -> Hit:
    if result.text is None:
        return Hit(result.url, alias=result.alias)
    article = Article(result.text, result.title, parse_date(result.published), result.url)
    return Hit(result.url, article=article, alias=result.alias)


class MeteredEngine:
    """An engine as one run uses it. `basis` changes with whatever could change its results."""

    def __init__(
        self,
        name: str,
        plugin: Plugin[Engine],
        settings: Settings,
        state: State,
        fresh: bool = False,
    ) -> None:
        """With `fresh`, stored replies are not used."""
        self.name = name
        self.basis = plugin.digest(leaving_out=_LIMITS)
        self._class = plugin.loaded
        self._options = options = plugin.options
        self._contact = settings.contact
        self._meter = Meter(name, state, options.requests_per_minute, options.daily_budget)
        self._replies = _Replies(state, settings.verdict.fresh_seconds, fresh)

    @property
    def has_given_up(self) -> bool:
        return self._meter.obstacle is not None

    def health(self) -> Health:
        return self._meter.health()

    def search(self, query: Query, limit: int) -> Answer:
        question = (self.name, self.basis, query.text, query.keywords, query.language, query.until)
        stored = self._replies.get((question, limit))
        if stored is not None:
            return Answer.of([_hit(Result(**fields)) for fields in stored])
        obstacle = self._meter.obstacle
        if obstacle:
            return obstacle
        try:
            results = self._find_patiently(query, limit)
        except EngineError as error:
            self._meter.record_failure(error)
            return error.answer
        self._meter.record_success()
        self._replies.put((question, limit), [asdict(result) for result in results])
        return Answer.of([_hit(result) for result in results])

    def _find_patiently(self, query: Query, limit: int) -> list[Result]:
        """Asks once more if the engine names a short wait."""
        try:
            return self._find_in_turn(query, limit)
        except EngineError as error:
            if error.wait is None or error.wait > LONGEST_WAIT_SECONDS:
                raise
        return self._find_in_turn(query, limit)

    def _require_key(self) -> None:
        is_needed = self._class.key_variable and not self._class.key_is_optional
        if is_needed and not self._class.read_key():
            raise EngineError("bad_key", f"{self._class.key_variable} is not set")

    def _find_in_turn(self, query: Query, limit: int) -> list[Result]:
        """Runs the class's `find`. Whatever goes wrong is an `EngineError`."""
        self._require_key()
        self._meter.take_turn()
        watchdog = Watchdog(self._options.timeout_seconds)
        turns = _Turns(self._meter, self._replies, watchdog)

        def find() -> list[Result]:
            found = self._class(self._options, self._contact, turns).find(query, limit)
            return [_checked(result) for result in islice(each_of(found, Result), limit)]

        try:
            return watchdog.run(find)
        except InputError as error:
            raise EngineError("failed", str(error)) from None
        except EngineError as error:
            if error.wait is not None:
                self._meter.hold(error.wait)
            raise


@dataclass(frozen=True)
class UnusableEngine:
    """An engine whose class or table has a `problem`. It fails every query, and says why."""

    name: str
    problem: str
    basis: str = ""
    has_given_up: bool = True

    def health(self) -> Health:
        return Health(self.name, "misconfigured", self.problem)

    def search(self, query: Query, limit: int) -> Answer:
        return Answer("failed", detail=self.problem)
