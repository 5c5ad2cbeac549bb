"""The one way out to the network: bounded in time and size, and silent about keys."""

import io
import os
import re
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar
from typing import IO, Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from stancehouse import __version__
from stancehouse.web.networks import Network, is_allowed, is_private_host, resolve

AGENT = "stancehouse"
_LONGEST_WAIT_SECONDS = 86_400
_SHORTEST_TIMEOUT_SECONDS = 0.001
_CHUNK_BYTES = 65_536
_PROXY_HINT = "the environment names a proxy: to use it, set use_proxy = true under [fetch]"


class WebError(Exception):
    """A request that failed. If it is `transient`, a later one may not.

    Its message holds no address or header, since either may carry a key. `status` is the HTTP
    status with which a page was refused.
    """

    def __init__(self, reason: str, transient: bool, status: int | None = None) -> None:
        super().__init__(reason)
        self.transient = transient
        self.status = status


class PrivateAddressError(WebError):
    """The address is on a network that the settings don't allow, so nothing was sent."""

    def __init__(self) -> None:
        super().__init__("a private or loopback address", transient=False)


class _NoConnectionError(Exception):
    """None of a host's addresses took the connection."""


def http_time(value: str) -> datetime | None:
    """The time in a header, in UTC. The asctime form names no zone, and means UTC too."""
    try:
        moment = parsedate_to_datetime(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def seconds_to_wait(value: str) -> float | None:
    """A wait given in seconds or as the time at which it ends, up to a day."""
    if re.fullmatch(r"\d+(\.\d+)?", value.strip()):
        seconds = float(value)
    elif end := http_time(value):
        seconds = end.timestamp() - time.time()
    else:
        return None
    return min(max(seconds, 0), _LONGEST_WAIT_SECONDS)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, up to a day."""
        return seconds_to_wait(self.headers.get("Retry-After", ""))

    @property
    def asks_to_wait(self) -> bool:
        return self.status == 429 or (self.status == 503 and self.retry_after is not None)

    @property
    def may_pass(self) -> bool:
        """Whether a refusal is of the moment, or our proxy's, and not about the page."""
        return self.status in (407, 408, 429) or self.status >= 500


def _proxy_for(url: str) -> str | None:
    """The proxy that the environment names for an address."""
    return requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))


class _GuardedAdapter(HTTPAdapter):
    """Connects only to addresses that it has checked, and hangs up at the deadline.

    A timeout bounds each read, so a server that sends a byte a second would never meet it.
    """

    def __init__(self, seconds: float, allowed: Sequence[Network] | None) -> None:
        self.expired = False
        self._allowed = allowed
        self._deadline = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        self._timer = threading.Timer(seconds, self._hang_up)
        super().__init__()
        self._timer.start()

    @property
    def has_connected(self) -> bool:
        return bool(self._sockets)

    def _hang_up(self) -> None:
        self.expired = True
        for opened in self._sockets:
            with suppress(OSError):
                opened.shutdown(socket.SHUT_RDWR)

    def _permits(self, address: str) -> bool:
        return self._allowed is None or is_allowed(address, self._allowed)

    def _open(self, connection: Any) -> socket.socket:
        addresses = resolve(connection.host)
        if not all(map(self._permits, addresses)):
            raise PrivateAddressError
        for number, address in enumerate(addresses, 1):
            seconds = self._deadline - time.monotonic()
            if number < len(addresses):
                # An address that never answers must leave time for the next.
                seconds /= 2
            timeout = max(seconds, _SHORTEST_TIMEOUT_SECONDS)
            with suppress(OSError):
                opened = socket.create_connection((address, connection.port), timeout)
                # TLS takes the socket over, so the timer needs a handle of its own.
                self._sockets.append(opened.dup())
                return opened
        raise _NoConnectionError

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        opener = {"_new_conn": lambda connection: self._open(connection)}
        pool.ConnectionCls = type("GuardedConnection", (pool.ConnectionCls,), opener)
        return pool

    def close(self) -> None:
        self._timer.cancel()
        for opened in self._sockets:
            opened.close()
        super().close()


@dataclass(frozen=True)
class Client:
    """Sends one request, follows no redirect, and keeps cookies only in a jar that it is given.

    With `allowed` set, it refuses private addresses outside those networks. It then uses the
    environment's proxy only with `use_proxy`, since a proxy resolves names out of its sight.
    Without `allowed`, it is for addresses that the user wrote, and always uses that proxy.
    """

    contact: str
    seconds: float
    max_bytes: int
    allowed: Sequence[Network] | None = None
    use_proxy: bool = False

    def send(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        accept: str = "*/*",
        cookies: CookieJar | None = None,
        sink: IO[bytes] | None = None,
    ) -> Reply:
        """A GET, or a POST of `json`. The body goes to `sink` if there is one."""
        sent = {
            "User-Agent": f"{AGENT}/{__version__} ({self.contact or 'fact-checking'})",
            "Accept": accept,
            "Accept-Encoding": "gzip, deflate",
            **(headers or {}),
        }
        method = "POST" if json else "GET"
        request = requests.Request(method, url, sent, params=params, json=json, cookies=cookies)
        try:
            return self._send(request.prepare(), cookies, sink)
        except (ValueError, urllib3.exceptions.LocationValueError):
            pass
        # Raised out here, so that it does not hold the original error, which names the address.
        raise WebError("an invalid address or header", transient=False)

    def _proxy(self, url: str) -> str | None:
        """The proxy to go through, if any. It is never asked for a private address."""
        if self.allowed is None:
            return _proxy_for(url)
        proxy = _proxy_for(url) if self.use_proxy else None
        if proxy and is_private_host(urlsplit(url).hostname or "", self.allowed):
            raise PrivateAddressError
        return proxy

    def _send(
        self, request: requests.PreparedRequest, cookies: CookieJar | None, sink: IO[bytes] | None
    ) -> Reply:
        url, body = str(request.url), io.BytesIO()
        proxy = self._proxy(url)
        # The proxy is the user's own choice, and is usually on a private network.
        allowed = None if proxy else self.allowed
        with closing(_GuardedAdapter(self.seconds, allowed)) as adapter:
            try:
                response = self._download(adapter, request, proxy, sink or body)
                failure = None
            except _NoConnectionError:
                failure = "no connection to the proxy" if proxy else "no connection"
            except ValueError:
                # requests' errors for a bad address are OSErrors too.
                raise
            except (OSError, urllib3.exceptions.HTTPError) as error:
                failure = f"no answer ({type(error).__name__})"
            # A body that was cut off at the deadline can look complete.
            if adapter.expired:
                failure = f"no whole answer within {self.seconds:g} s"
        if failure:
            needs_proxy = not adapter.has_connected and not proxy and _proxy_for(url)
            raise WebError(f"{failure}; {_PROXY_HINT}" if needs_proxy else failure, transient=True)
        if cookies is not None:
            requests.cookies.extract_cookies_to_jar(cookies, request, response.raw)
        return Reply(response.status_code, response.headers, body.getvalue())

    def _download(
        self,
        adapter: _GuardedAdapter,
        request: requests.PreparedRequest,
        proxy: str | None,
        sink: IO[bytes],
    ) -> requests.Response:
        proxies = {"all": proxy} if proxy else {}
        verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        response = adapter.send(
            request, stream=True, timeout=self.seconds, verify=verify, proxies=proxies
        )
        with response:
            size = 0
            for chunk in response.iter_content(_CHUNK_BYTES):
                size += len(chunk)
                if size > self.max_bytes:
                    raise WebError(f"over {self.max_bytes / 2**20:g} MB", transient=False)
                sink.write(chunk)
            return response
