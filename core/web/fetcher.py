"""Downloads pages: many hosts at once, and each of them politely."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar
from itertools import chain, zip_longest
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from protego import Protego
from w3lib.html import get_meta_refresh

from stancehouse.addresses import host, is_web_address
from stancehouse.errors import InputError
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.extraction import Article, extract
from stancehouse.web.http import AGENT, Client, PrivateAddressError, Reply, WebError
from stancehouse.web.pacing import Hold
from stancehouse.web.robots import parse_robots

REDIRECTS = 5
_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"
_ROBOTS_BYTES = 512_000
_ROBOTS_SECONDS = 24 * 3600
_LONGEST_WAIT_SECONDS = 15
# How long a page may queue at a host whose crawl delay is longer than that.
_LONGEST_QUEUE_SECONDS = 65
_REST_SECONDS = 60
# A later refresh reloads a page that is there to be read.
_LONGEST_REFRESH_SECONDS = 10


class Validators(NamedTuple):
    """What a server said of the version at `url`, with which to ask whether it has changed."""

    url: str
    etag: str | None
    last_modified: str | None

    def conditions(self, url: str) -> dict[str, str]:
        """The headers for a request. They say nothing of a page that a redirect now leads to."""
        if url != self.url:
            return {}
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value}


@dataclass(frozen=True)
class Fetched:
    """What came of asking for a page: its article, or the reason why there is none.

    `url` is the address asked for; the article's own is where the redirects ended.
    `unchanged` says that the stored version is still the page's. `barred` says that our own
    settings refused the address, so the refusal ends when they change. `status` is the HTTP status
    with which the page itself was refused.
    """

    url: str
    article: Article | None = None
    reason: str | None = None
    transient: bool = False
    barred: bool = False
    unchanged: bool = False
    validators: Validators | None = None
    status: int | None = None


@dataclass
class _Host:
    """What a fetcher's threads share about one host. `robots` has the rules of each origin."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    robots_lock: threading.Lock = field(default_factory=threading.Lock)
    robots: dict[str, Protego | WebError] = field(default_factory=dict)
    next_page_at: float = 0
    resting_until: float | None = None


def redirect_target(url: str, reply: Reply) -> str | None:
    """Where the reply from `url` redirects to, if it does."""
    if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
        return None
    # Headers arrive as Latin-1, and Arabic sites send their paths in raw UTF-8.
    return urljoin(url, reply.headers["Location"].encode("latin-1").decode("utf-8", "replace"))


def _refresh_target(url: str, reply: Reply) -> str | None:
    """Where a page's <meta> sends a browser at once."""
    if reply.status != 200 or "html" not in reply.headers.get("Content-Type", "html").lower():
        return None
    seconds, target = get_meta_refresh(reply.body, url)
    if seconds is None or target is None or seconds > _LONGEST_REFRESH_SECONDS:
        return None
    reloads = unquote(urldefrag(target).url) == unquote(urldefrag(url).url)
    return target if is_web_address(target) and not reloads else None


def unfetched(url: str, error: WebError) -> Fetched:
    barred = isinstance(error, PrivateAddressError)
    return Fetched(
        url, reason=str(error), transient=error.transient, barred=barred, status=error.status
    )


def _unparsed(url: str, error: Exception) -> Fetched:
    """A parser's error as the page's reason, since one page must not stop the others."""
    return Fetched(url, reason=f"it could not be parsed ({type(error).__name__})")


def read_page(url: str, final: str, reply: Reply) -> Fetched:
    """The article in the reply from `final`, where a request for `url` ended."""
    try:
        article = extract(reply.body, reply.headers.get("Content-Type", ""))
    except InputError as error:
        return Fetched(url, reason=str(error))
    except Exception as error:
        return _unparsed(url, error)
    # A page's own canonical link could name any publisher, so it is not believed.
    return Fetched(url, article._replace(url=final))


class Fetcher:
    """Sends one request at a time to a host, obeying its robots.txt and Retry-After."""

    def __init__(self, settings: Settings, state: State) -> None:
        self._settings = settings.fetch
        self._state = state
        self._client = Client(
            settings.contact,
            seconds=settings.fetch.deadline_seconds,
            max_bytes=int(settings.fetch.max_mb * 2**20),
            allowed=settings.fetch.allowed_networks,
            use_proxy=settings.fetch.use_proxy,
        )
        self._longest_wait = max(_LONGEST_WAIT_SECONDS, settings.fetch.host_delay_seconds)
        self._hosts: dict[str, _Host] = {}

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(host(url), _Host())

    def _sit_out_rest(self, url: str) -> None:
        """Waits for as long as the host asked, in this run or an earlier one."""
        site = self._host(url)
        if site.resting_until is None:
            site.resting_until = Hold(self._state, host(url)).ends_at()
        wait = site.resting_until - time.time()
        if wait > self._longest_wait:
            raise WebError("the site asked us to wait", transient=True)
        time.sleep(max(wait, 0))

    def _begin_rest(self, url: str, reply: Reply) -> None:
        rest = _REST_SECONDS if reply.retry_after is None else reply.retry_after
        self._host(url).resting_until = time.time() + rest
        # Only a wait that the host itself named outlives the run.
        if reply.retry_after:
            Hold(self._state, host(url)).begin(rest)

    def _await_turn(self, site: _Host, queued_at: float) -> None:
        """Waits out the pause after the host's last page."""
        wait = site.next_page_at - time.time()
        time_in_queue = site.next_page_at - queued_at
        if wait > self._longest_wait and time_in_queue > _LONGEST_QUEUE_SECONDS:
            raise WebError("the site asked us to wait", transient=True)
        time.sleep(max(wait, 0))

    def _request(self, url: str, delay: float, is_new_page: bool, **request: Any) -> Reply:
        """Sends a request when its host is free.

        After it, the host is left alone for `delay`, or if it was slow, as long as it took.
        Only a new page waits for that pause: robots.txt and the rest of a redirect do not.
        """
        site, queued_at = self._host(url), time.time()
        with site.lock:
            self._sit_out_rest(url)
            if is_new_page:
                self._await_turn(site, queued_at)
            start = time.time()
            try:
                reply = self._client.send(url, **request)
            finally:
                if delay:
                    took = min(time.time() - start, _LONGEST_WAIT_SECONDS)
                    site.next_page_at = time.time() + max(delay, took)
            if reply.asks_to_wait:
                self._begin_rest(url, reply)
            return reply

    def _robots_text(self, origin: str) -> str:
        """An origin's robots.txt, stored or downloaded.

        By RFC 9309, a missing file allows everything, and an unreachable one nothing.
        """
        key = f"robots {origin}"
        stored = self._state.get(key)
        if stored is not None:
            return str(stored)
        url = f"{origin}/robots.txt"
        for _ in range(REDIRECTS + 1):
            reply = self._request(url, delay=0, is_new_page=False)
            target = redirect_target(url, reply)
            if target is None or not is_web_address(target):
                break
            url = target
        if reply.may_pass:
            raise WebError(f"HTTP {reply.status} for robots.txt", transient=True)
        content = reply.body[:_ROBOTS_BYTES] if reply.status < 300 else b""
        text = content.decode("utf-8-sig", "replace")
        self._state.put(key, text, _ROBOTS_SECONDS)
        return text

    def _rules(self, url: str) -> Protego:
        parts, site = urlsplit(url), self._host(url)
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        with site.robots_lock:
            if origin not in site.robots:
                try:
                    site.robots[origin] = parse_robots(self._robots_text(origin))
                except WebError as error:
                    site.robots[origin] = error
        rules = site.robots[origin]
        if isinstance(rules, WebError):
            raise rules.with_traceback(None)
        return rules

    def _download(self, url: str, known: Validators | None) -> tuple[str, Reply]:
        """Follows a page's redirects. The cookies that they set last only that long."""
        cookies, visited = CookieJar(), set()
        for _ in range(REDIRECTS + 1):
            if not is_web_address(url):
                raise WebError("not an http or https address", transient=False)
            rules = self._rules(url)
            if not rules.can_fetch(url, AGENT):
                raise WebError("robots.txt forbids it", transient=False)
            delay = max(self._settings.host_delay_seconds, rules.crawl_delay(AGENT) or 0)
            conditions = known.conditions(url) if known else {}
            is_new_page = host(url) not in visited
            visited.add(host(url))
            reply = self._request(
                url, delay, is_new_page, headers=conditions, accept=_ACCEPT, cookies=cookies
            )
            target = redirect_target(url, reply) or _refresh_target(url, reply)
            is_unchanged = reply.status == 304 and bool(conditions)
            if target:
                url = target
            elif reply.status == 200 or is_unchanged:
                return url, reply
            else:
                raise WebError(f"HTTP {reply.status}", reply.may_pass, reply.status)
        raise WebError("too many redirects", transient=False)

    def fetch(self, url: str, known: Validators | None = None) -> Fetched:
        """Downloads a page, unless its server says that the `known` version still stands."""
        try:
            final, reply = self._download(url, known)
        except WebError as error:
            return unfetched(url, error)
        except Exception as error:
            return _unparsed(url, error)
        if reply.status == 304:
            return Fetched(url, unchanged=True, validators=known)
        fetched = read_page(url, final, reply)
        if fetched.article is None:
            return fetched
        validators = Validators(
            final, reply.headers.get("ETag"), reply.headers.get("Last-Modified")
        )
        return replace(fetched, validators=validators)

    def fetch_all(
        self, urls: Iterable[str], known: Mapping[str, Validators] | None = None
    ) -> list[Fetched]:
        """Fetches each address once. `known` has the validators of those that are stored."""
        by_host = defaultdict(list)
        for url in dict.fromkeys(urls):
            by_host[host(url)].append(url)
        # Taking hosts in turn keeps the workers from queueing behind one of them.
        in_turn = [url for url in chain(*zip_longest(*by_host.values())) if url]
        validators = [known.get(url) if known else None for url in in_turn]
        with ThreadPoolExecutor(self._settings.workers) as pool:
            return list(pool.map(self.fetch, in_turn, validators))
