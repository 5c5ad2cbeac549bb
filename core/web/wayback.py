"""Reads a page as the Internet Archive's Wayback Machine captured it."""

import json
import re
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from stancehouse.addresses import is_web_address
from stancehouse.page_keys import page_key
from stancehouse.settings import Settings, WaybackSettings
from stancehouse.state import State
from stancehouse.web.fetcher import REDIRECTS, Fetched, read_page, redirect_target, unfetched
from stancehouse.web.http import Client, PrivateAddressError, Reply, WebError, http_time
from stancehouse.web.networks import is_private_host
from stancehouse.web.pacing import Hold, Pace

# The Archive allows 600 captures a minute, and 30 requests to its index.
_CAPTURES_PER_LOOKUP = 20
_REST_SECONDS = 60
_LONGEST_WAIT_SECONDS = 15
_FAILURES_BEFORE_RESTING = 5
_BLOCKED = re.compile(r"(Administrative|Robot)AccessControlException")
_CAPTURE_ADDRESS = re.compile(r"/web/(?P<timestamp>\d{14})(?:id_)?/(?P<original>.+)")


class Capture(NamedTuple):
    """A page under its own address, and the day, in UTC, on which it was captured."""

    fetched: Fetched
    captured: date | None = None


class _Entry(NamedTuple):
    """A capture as the Archive names it."""

    timestamp: str
    original: str


def _refusal(reply: Reply) -> WebError:
    explanation = reply.headers.get("X-Archive-Wayback-Runtime-Error", "")
    if _BLOCKED.search(explanation + reply.body.decode("latin-1")):
        return WebError("the Wayback Machine withholds this site", transient=False)
    if reply.status == 200:
        return WebError("the Wayback Machine's reply is not what it documents", transient=True)
    return WebError(f"HTTP {reply.status} from the Wayback Machine", reply.may_pass)


def _without_secrets(url: str) -> str:
    """An address without its user, password and fragment, which no capture has."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()


class Wayback:
    """A client of the Wayback Machine, for when `settings.wayback` is set. Threads may share it."""

    def __init__(self, settings: Settings, state: State) -> None:
        wayback = settings.wayback or WaybackSettings()
        self._base_url = wayback.base_url.rstrip("/")
        self._allowed = settings.fetch.allowed_networks
        max_bytes = int(settings.fetch.max_mb * 2**20)
        self._client = Client(settings.contact, wayback.timeout_seconds, max_bytes)
        self._lookups = Pace(state, "wayback index", wayback.requests_per_minute)
        self._captures = Pace(state, "wayback", wayback.requests_per_minute * _CAPTURES_PER_LOOKUP)
        self._hold = Hold(state, "wayback")
        self._failures = 0

    def fetch(self, url: str, until: date | None = None) -> Capture:
        """The page's last capture on or before `until`, or its last of all."""
        try:
            self._check_public(url)
            entry = self._last_entry(_without_secrets(url), until)
            reply = self._download(entry)
            captured = self._day_captured(reply, until)
        except WebError as error:
            return Capture(unfetched(url, error))
        fetched = read_page(url, url, reply)
        return Capture(fetched, captured if fetched.article else None)

    def _check_public(self, url: str) -> None:
        if not is_web_address(url):
            raise WebError("not an http or https address", transient=False)
        if is_private_host(urlsplit(url).hostname or "", self._allowed):
            raise PrivateAddressError

    def _sit_out_hold(self) -> None:
        if not self._hold.sit_out(_LONGEST_WAIT_SECONDS):
            raise WebError("the Wayback Machine is busy", transient=True)

    def _send(self, pace: Pace, path: str, params: dict[str, Any] | None = None) -> Reply:
        self._sit_out_hold()
        pace.wait()
        # A request ahead of this one may have been refused meanwhile.
        self._sit_out_hold()
        try:
            reply = self._client.send(self._base_url + path, params=params)
        except WebError as error:
            self._count(failed=error.transient)
            raise WebError(f"the Wayback Machine: {error}", error.transient) from None
        # A capture replays the status that its site gave, which says nothing of the Archive.
        if "Memento-Datetime" not in reply.headers:
            self._count(failed=reply.may_pass)
            if reply.asks_to_wait:
                self._hold.begin(_REST_SECONDS if reply.retry_after is None else reply.retry_after)
        return reply

    def _count(self, failed: bool) -> None:
        """Counts failures in a row, and rests after several: a batch must not wait page by page."""
        self._failures = self._failures + 1 if failed else 0
        if self._failures >= _FAILURES_BEFORE_RESTING:
            self._hold.begin(max(_REST_SECONDS, self._hold.seconds_left()))

    def _last_entry(self, url: str, until: date | None) -> _Entry:
        params = {
            "url": url,
            "output": "json",
            "filter": "statuscode:200",
            "fl": ",".join(_Entry._fields),
            "limit": -1,
            "to": until.strftime("%Y%m%d") if until else None,
        }
        reply = self._send(self._lookups, "/cdx/search/cdx", params)
        if reply.status != 200:
            raise _refusal(reply)
        try:
            rows = json.loads(reply.body.strip() or "[]")[1:]
            entries = [_Entry(*map(str, row)) for row in rows]
        except (ValueError, TypeError, LookupError, RecursionError):
            raise _refusal(reply) from None
        # The index ignores case and reads a last * as a wildcard, so it can name another page.
        if not entries or page_key(entries[-1].original) != page_key(url):
            by = f" by {until}" if until else ""
            raise WebError(f"the Wayback Machine has no capture{by}", transient=False)
        return entries[-1]

    def _download(self, entry: _Entry) -> Reply:
        """A capture's reply. Redirects are followed only to other captures of the same page."""
        for _ in range(REDIRECTS + 1):
            # id_ asks for the bytes as they were served, without the Archive's banner.
            path = f"/web/{entry.timestamp}id_/{entry.original}"
            reply = self._send(self._captures, path)
            target = redirect_target(self._base_url + path, reply)
            if target is None:
                return reply
            named = _CAPTURE_ADDRESS.search(target)
            if named is None or page_key(named["original"]) != page_key(entry.original):
                raise WebError("its capture leads to another page", transient=False)
            entry = _Entry(**named.groupdict())
        raise WebError("too many redirects", transient=False)

    @staticmethod
    def _day_captured(reply: Reply, until: date | None) -> date:
        moment = http_time(reply.headers.get("Memento-Datetime", ""))
        if reply.status != 200 or moment is None:
            raise _refusal(reply)
        if until and moment.date() > until:
            raise WebError(f"the Wayback Machine gave a capture after {until}", transient=False)
        return moment.date()
