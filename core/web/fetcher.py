"""Downloads pages: many hosts at once, and each of them politely."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from protego import Protego

from stancehouse.errors import InputError
from stancehouse.settings import Settings
from stancehouse.sources import host, is_web_address
from stancehouse.state import State
from stancehouse.web.extraction import Article, extract, is_wall
from stancehouse.web.http import AGENT, Client, PrivateAddressError, Reply, WebError

_REDIRECTS = 5
_ROBOTS_BYTES = 512_000
_ROBOTS_SECONDS = 24 * 3600
_LONGEST_WAIT_SECONDS = 15
_REST_SECONDS = 60


class Validators(NamedTuple):
    """What a server said of the version at `url`, with which to ask whether it has changed."""

    url: str
    etag: str | None
    last_modified: str | None

    def conditions(self, url: str) -> dict[str, str]:
        """The headers for a request. They say nothing of a page that a redirect now leads to."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and url == self.url}


@dataclass(frozen=True)
class Fetched:
    """`url` is the address asked for; the article's own is where the redirects ended.

    `unchanged` says that the stored version is still the page's. `barred` says that our own
    settings refused the address, so the refusal ends when they change.
    """

    url: str
    article: Article | None = None
    reason: str | None = None
    transient: bool = False
    barred: bool = False
    unchanged: bool = False
    validators: Validators | None = None


@dataclass
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    robots_lock: threading.Lock = field(default_factory=threading.Lock)
    robots: dict[str, Protego | WebError] = field(default_factory=dict)
    next_page_at: float = 0
    resting_until: float | None = None


def redirect_target(url: str, reply: Reply) -> str | None:
    if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
        return None
    # Headers arrive as Latin-1, and Arabic sites send their paths in raw UTF-8.
    return urljoin(url, reply.headers["Location"].encode("latin-1").decode("utf-8", "replace"))


def _refusal(reply: Reply, what: str = "") -> WebError:
    return WebError(f"HTTP {reply.status}{what}", reply.status in (408, 429) or reply.status >= 500)


class Fetcher:
    """Sends one request at a time to a host, obeying its robots.txt and Retry-After."""

    def __init__(self, settings: Settings, state: State) -> None:
        self._settings = limits = settings.fetch
        self._state = state
        self._client = Client(
            settings.contact,
            limits.deadline_seconds,
            int(limits.max_mb * 2**20),
            limits.allowed_networks,
        )
        self._hosts: dict[str, _Host] = {}

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(host(url), _Host())

    def _request(self, url: str, delay: float, headers: Mapping[str, str] | None = None) -> Reply:
        """After it, the host is left alone for `delay`, or if it was slow, as long as it took."""
        site, key = self._host(url), f"retry-after {host(url)}"
        with site.lock:
            if site.resting_until is None:
                site.resting_until = self._state.get(key) or 0
            wait = max(site.next_page_at, site.resting_until) - time.time()
            if wait > max(_LONGEST_WAIT_SECONDS, self._settings.host_delay_seconds):
                raise WebError("the site asked us to wait", transient=True)
            time.sleep(max(wait, 0))
            start = time.time()
            try:
                reply = self._client.send(url, headers=headers)
            finally:
                took = min(time.time() - start, _LONGEST_WAIT_SECONDS)
                site.next_page_at = time.time() + (delay and max(delay, took))
            if reply.status == 429 or (reply.status == 503 and reply.retry_after is not None):
                rest = _REST_SECONDS if reply.retry_after is None else reply.retry_after
                site.resting_until = time.time() + rest
                if reply.retry_after:
                    self._state.put(key, site.resting_until, rest)
            return reply

    def _robots_text(self, origin: str) -> str:
        """By RFC 9309: a missing file allows everything, and an unreachable one nothing."""
        if (stored := self._state.get(f"robots {origin}")) is not None:
            return str(stored)
        url = f"{origin}/robots.txt"
        for _ in range(_REDIRECTS + 1):
            reply = self._request(url, 0)
            if (target := redirect_target(url, reply)) is None or not is_web_address(target):
                break
            url = target
        if (refusal := _refusal(reply, " for robots.txt")).transient:
            raise refusal
        text = reply.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace") * (reply.status < 300)
        self._state.put(f"robots {origin}", text, _ROBOTS_SECONDS)
        return text

    def _rules(self, url: str) -> Protego:
        parts, site = urlsplit(url), self._host(url)
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        with site.robots_lock:
            if origin not in site.robots:
                try:
                    site.robots[origin] = Protego.parse(self._robots_text(origin))
                except WebError as error:
                    site.robots[origin] = error
        if isinstance(rules := site.robots[origin], WebError):
            raise rules.with_traceback(None)
        return rules

    def _download(self, url: str, known: Validators | None) -> tuple[str, Reply]:
        for _ in range(_REDIRECTS + 1):
            if not is_web_address(url):
                raise WebError("not an http or https address", transient=False)
            rules = self._rules(url)
            if not rules.can_fetch(url, AGENT):
                raise WebError("robots.txt forbids it", transient=False)
            delay = max(self._settings.host_delay_seconds, rules.crawl_delay(AGENT) or 0)
            conditions = known.conditions(url) if known else {}
            reply = self._request(url, delay, conditions)
            if reply.status == 200 or (reply.status == 304 and conditions):
                return url, reply
            if (target := redirect_target(url, reply)) is None:
                raise _refusal(reply)
            url = target
        raise WebError("too many redirects", transient=False)

    def fetch(self, url: str, known: Validators | None = None) -> Fetched:
        """Downloads a page, unless its server says that the `known` version still stands."""
        try:
            final, reply = self._download(url, known)
            if reply.status == 304:
                return Fetched(url, unchanged=True, validators=known)
            article = extract(reply.body, reply.headers.get("Content-Type", ""))
        except WebError as error:
            barred = isinstance(error, PrivateAddressError)
            return Fetched(url, reason=str(error), transient=error.transient, barred=barred)
        except InputError as error:
            return Fetched(url, reason=str(error))
        except Exception as error:
            # Parsers meet anything on the open web, and one page must not stop the others.
            return Fetched(url, reason=f"it could not be parsed ({type(error).__name__})")
        if is_wall(article):
            return Fetched(url, reason="it is a cookie wall or block page")
        validators = Validators(
            final, reply.headers.get("ETag"), reply.headers.get("Last-Modified")
        )
        # A page's own canonical link could name any publisher, so it is not believed.
        return Fetched(url, article._replace(url=final), validators=validators)

    def fetch_all(
        self, urls: Iterable[str], known: Mapping[str, Validators] | None = None
    ) -> list[Fetched]:
        """Fetches each address once. `known` has the validators of those that are stored."""
        by_host = defaultdict(list)
        for url in dict.fromkeys(urls):
            by_host[host(url)].append(url)
        # Taking hosts in turn keeps the workers from queueing behind one of them.
        in_turn = [url for url in chain(*zip_longest(*by_host.values())) if url]
        with ThreadPoolExecutor(self._settings.workers) as pool:
            return list(pool.map(self.fetch, in_turn, map((known or {}).get, in_turn)))
