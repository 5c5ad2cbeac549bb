"""Polls a feed's class against a deadline, and filters the claims that it gives."""

from dataclasses import dataclass
from typing import Any

from stancehouse.claims.feed import Claim, Feed
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.configuring import Plugin, configured
from stancehouse.errors import InputError, PollError
from stancehouse.files.rows import Row
from stancehouse.plugins import FEEDS
from stancehouse.settings import FeedOptions
from stancehouse.sources import is_on
from stancehouse.state import State
from stancehouse.watchdog import Watchdog, each_of
from stancehouse.web.polling import Poller
from stancehouse.workspace import Workspace

# A feed that gives more is taken to be going round in circles.
_MOST_ROWS = 1_000_000


@dataclass
class Poll(Intake):
    """What a feed gave. A `problem` cut it short, and may pass soon if it is `transient`."""

    problem: str | None = None
    transient: bool = False


def _claim_and_review(row: Row) -> tuple[Any, Any]:
    return row.values.get("claim"), row.values.get("review_url")


class _Sieve:
    """Keeps the rows that pass a feed's filters, as they come. A claim keeps all of its origins."""

    def __init__(self, options: FeedOptions) -> None:
        self._publishers = options.publishers
        self._keywords = IntakeOptions(include=options.include, exclude=options.exclude)
        self._kept: list[Row] = []
        # The rows of the latest claim, of which more may come.
        self._appearances: list[Row] = []

    def add(self, row: Row) -> None:
        if self._appearances and _claim_and_review(row) != _claim_and_review(self._appearances[0]):
            passed, self._appearances = self._passed(self._appearances), []
            self._kept += passed
        self._appearances.append(row)
        if len(self._kept) + len(self._appearances) > _MOST_ROWS:
            raise InputError(f"it gave over {_MOST_ROWS:,} claims")

    def rows(self) -> list[Row]:
        return self._kept + self._passed(self._appearances)

    def _is_from_publishers(self, row: Row) -> bool:
        address = row.values.get("review_url") or row.values.get("origin_url") or ""
        return not self._publishers or is_on(str(address), self._publishers)

    def _passed(self, appearances: list[Row]) -> list[Row]:
        if any(map(self._is_from_publishers, appearances)):
            claim, _ = _claim_and_review(appearances[0])
            if self._keywords.admits(str(claim)):
                return appearances
        return [row for row in appearances if row.problem]


def _failure(name: str, error: InputError) -> PollError:
    transient = isinstance(error, PollError) and error.transient
    return PollError(f"The source {name} failed: {str(error).rstrip('.')}.", transient)


class PolledFeed:
    """A feed of the settings. Until `done` is called, the next poll asks for its claims again."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        """A class or a table that can't be used is a `PollError`."""
        self._name = name
        table = workspace.settings.sources[name]
        try:
            plugin: Plugin[Feed] = configured(
                FEEDS, table.kind, table, f"sources.{name}", workspace
            )
        except InputError as error:
            raise _failure(name, error) from None
        self._class, self._options = plugin.loaded, plugin.options
        # A change of filters makes an unchanged feed worth reading again.
        digest = plugin.digest(leaving_out={"max_age_days", "timeout_seconds"})
        self._poller = Poller(
            self._options.url or "",
            f"source {name} {digest}",
            workspace.settings,
            State(workspace.state_file),
            seconds=self._class.request_seconds,
            max_bytes=self._class.max_bytes,
        )

    def _read_into(self, sieve: _Sieve) -> PollError | None:
        """Runs the class's `claims`. Returns the failure that ended them early, if one did."""
        watchdog = Watchdog(self._options.timeout_seconds)

        def read() -> None:
            feed = self._class(self._name, self._options, self._poller, watchdog)
            for given in each_of(feed.claims(), Claim, Row):
                watchdog.check()
                sieve.add(given if isinstance(given, Row) else given.to_row())

        try:
            watchdog.run(read)
        except InputError as error:
            return _failure(self._name, error)
        return None

    def poll(self) -> Poll:
        """The feed's claims. If it failed before it gave any, this raises `PollError`."""
        if self._poller.obstacle:
            raise PollError(f"The source {self._name} was not polled: {self._poller.obstacle}.")
        sieve = _Sieve(self._options)
        failure = self._read_into(sieve)
        rows = sieve.rows()
        if failure and not rows:
            raise failure
        terms = IntakeOptions(trust_ratings=self._options.trust_ratings, wanted=self._options.check)
        poll = Poll(**vars(take_in(rows, self._name, terms)))
        if failure:
            poll.problem, poll.transient = str(failure), failure.transient
        return poll

    def done(self) -> None:
        """Says that the claims are stored, so that they need not be sent again."""
        self._poller.done()
