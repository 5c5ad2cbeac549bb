"""The class that a feed of claims subclasses, and what it gives back."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from stancehouse.errors import PollError
from stancehouse.files.objects import TOO_DEEP, is_too_deep
from stancehouse.files.rows import Row
from stancehouse.settings import FeedOptions, Positive, Settings
from stancehouse.watchdog import Watchdog
from stancehouse.web.polling import Download, Poller

NOT_JSON = "its reply is not the JSON that it documents"
_KEY_REFUSALS = (400, 401, 403)


@dataclass(frozen=True)
class Claim:
    """A claim as a feed gives it. The fields are the columns of a claim file."""

    text: str
    origin_url: str | None = None
    claim_date: date | str | None = None
    claimant: str | None = None
    review_url: str | None = None
    review_title: str | None = None
    review_date: date | str | None = None
    reviewer: str | None = None
    rating: str | None = None

    def to_row(self) -> Row:
        """The row has no line: a new claim would move the others, and make them new sightings."""
        values = vars(self).copy()
        values["claim"] = values.pop("text")
        problem = None if isinstance(self.text, str) else "the claim is not text"
        return Row(0, values, problem)


class Feed:
    """A feed of claims. A subclass writes `claims`, and each poll gets an object of its own.

    The attributes below are its defaults. Its table in the settings may change the first three.
    """

    url: str = ""
    check: ClassVar[bool] = True
    timeout_seconds: ClassVar[float] = 300
    # The environment variable that `self.key` is read from.
    key_variable: ClassVar[str | None] = None
    # The limits on one request.
    request_seconds: ClassVar[float] = 60
    max_bytes: ClassVar[int] = 20 * 2**20

    class Options(FeedOptions):
        """The keys of the feed's table. A subclass may add its own."""

        # By now the class's defaults have filled these in.
        check: bool
        timeout_seconds: Positive

    def __init__(self, name: str, options: Any, poller: Poller, watchdog: Watchdog) -> None:
        self.name = name
        self.options = options
        self.url = options.url or ""
        self.key = os.environ.get(self.key_variable or "", "").strip()
        if self.key_variable and not self.key:
            raise PollError(f"{self.key_variable} is not set")
        self.__poller = poller
        self.__watchdog = watchdog

    def claims(self) -> Iterable[Claim | Row]:
        """The feed's claims. Those that an earlier poll gave may come again."""
        raise PollError("its class has no method claims")

    @classmethod
    def defaults(cls, settings: Settings) -> dict[str, Any]:
        """What holds where the feed's table is silent."""
        return {"url": cls.url, "check": cls.check, "timeout_seconds": cls.timeout_seconds}

    def __require(self, url: str) -> None:
        self.__watchdog.check()
        if not url:
            raise PollError("it needs a url in stancehouse.toml")

    def download(self) -> AbstractContextManager[Download | None]:
        """What is at `url`, or None if it has not changed since its claims were stored."""
        self.__require(self.url)
        return self.__poller.download()

    def ask(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """The JSON reply to a GET, or to a POST of `json`. A failure is a `PollError`."""
        self.__require(url)
        advice = dict.fromkeys(_KEY_REFUSALS, f"check {self.key_variable}") if self.key else {}
        return _parsed(self.__poller.ask(url, advice, params=params, json=json, headers=headers))


def _parsed(body: bytes) -> Any:
    try:
        reply = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        raise PollError(NOT_JSON) from None
    if is_too_deep(reply):
        raise PollError(TOO_DEEP)
    return reply
