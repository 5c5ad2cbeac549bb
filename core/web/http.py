"""The one way out to the network: bounded in time and size, and silent about keys."""

import io
import ipaddress
import os
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import IO, Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from stancehouse import __version__

AGENT = "stancehouse"
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class WebError(Exception):
    """Its message holds no address or header, since either may carry a key."""

    def __init__(self, reason: str, transient: bool) -> None:
        super().__init__(reason)
        self.transient = transient


class PrivateAddressError(WebError):
    """The address is on a network that the settings don't allow, so nothing was sent."""

    def __init__(self) -> None:
        super().__init__("a private or loopback address", transient=False)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, up to a day."""
        value = self.headers.get("Retry-After", "").strip()
        with suppress(ValueError, TypeError, OverflowError):
            numeric = value.isdigit()
            wait = int(value) if numeric else parsedate_to_datetime(value).timestamp() - time.time()
            return min(max(wait, 0), 86_400)
        return None


def is_allowed(address: str, allowed: Sequence[Network]) -> bool:
    """Whether an IP address is public, or in a network that the user allows."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    public = ip.is_global and not (ip.is_multicast or ip.is_reserved)
    return public or any(ip in network for network in allowed)


class _Watched(HTTPAdapter):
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

    def _hang_up(self) -> None:
        self.expired = True
        for opened in self._sockets:
            with suppress(OSError):
                opened.shutdown(socket.SHUT_RDWR)

    def _open(self, connection: Any) -> socket.socket:
        found = socket.getaddrinfo(connection.host, connection.port, type=socket.SOCK_STREAM)
        addresses = [str(entry[4][0]) for entry in found]
        if self._allowed is not None and not all(is_allowed(a, self._allowed) for a in addresses):
            raise PrivateAddressError
        for tried, address in enumerate(addresses):
            seconds = (self._deadline - time.monotonic()) / min(2, len(addresses) - tried)
            with suppress(OSError):
                opened = socket.create_connection((address, connection.port), max(seconds, 0.001))
                # TLS takes the socket over, so the timer needs a handle of its own.
                self._sockets.append(opened.dup())
                return opened
        raise WebError("no connection", transient=True)

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        opener = {"_new_conn": lambda connection: self._open(connection)}
        pool.ConnectionCls = type("WatchedConnection", (pool.ConnectionCls,), opener)
        return pool

    def close(self) -> None:
        self._timer.cancel()
        for opened in self._sockets:
            opened.close()
        super().close()


@dataclass(frozen=True)
class Client:
    """Follows no redirect and keeps no cookie.

    With `allowed` set, it refuses private addresses outside those networks, and uses no proxy,
    which would resolve names out of its sight. Without, it is for addresses that the user wrote.
    """

    contact: str
    seconds: float
    max_bytes: int
    allowed: Sequence[Network] | None = None

    def send(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        sink: IO[bytes] | None = None,
    ) -> Reply:
        """A GET, or a POST of `json`. The body goes to `sink` if there is one."""
        agent = f"{AGENT}/{__version__} ({self.contact or 'fact-checking'})"
        sent = {"User-Agent": agent, "Accept-Encoding": "gzip, deflate", **(headers or {})}
        request = requests.Request("POST" if json else "GET", url, sent, params=params, json=json)
        body = io.BytesIO()
        with closing(_Watched(self.seconds, self.allowed)) as adapter:
            try:
                status, received = self._download(adapter, request.prepare(), sink or body)
                failure = None
            except (ValueError, urllib3.exceptions.LocationValueError):
                failure = WebError("an invalid address or header", transient=False)
            except (OSError, urllib3.exceptions.HTTPError) as error:
                failure = WebError(f"no answer ({type(error).__name__})", transient=True)
            # A body that was cut off at the deadline can look complete.
            if adapter.expired:
                failure = WebError(f"no whole answer within {self.seconds:g} s", transient=True)
        # Raised out here, so that it does not hold the original error, which names the address.
        if failure:
            raise failure
        return Reply(status, received, body.getvalue())

    def _download(
        self, adapter: _Watched, request: requests.PreparedRequest, sink: IO[bytes]
    ) -> tuple[int, Mapping[str, str]]:
        proxies = (
            requests.utils.get_environ_proxies(str(request.url)) if self.allowed is None else {}
        )
        verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        with adapter.send(request, True, self.seconds, verify, proxies=proxies) as response:
            size = 0
            for chunk in response.iter_content(65_536):
                if (size := size + len(chunk)) > self.max_bytes:
                    raise WebError(f"over {self.max_bytes / 2**20:g} MB", transient=False)
                sink.write(chunk)
            return response.status_code, response.headers
