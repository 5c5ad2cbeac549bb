"""Downloads an address again and again, asking each time only for what has changed."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from stancehouse.addresses import host, is_under, is_web_address
from stancehouse.errors import PollError
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.fetcher import redirect_target
from stancehouse.web.http import Client, Reply, WebError
from stancehouse.web.pacing import Hold

_MOST_REDIRECTS = 5
_YEAR_SECONDS = 365 * 86_400
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Download:
    """What a poll got.

    `url` is where the redirects ended. `body` is a file, open until the `with` block ends.
    """

    url: str
    headers: Mapping[str, str]
    body: IO[bytes]


class Poller:
    """Polls one address, and remembers which version it last gave.

    Call `done` once what was read is stored. Until then, the next poll asks for it again.

    `key` names its memory in `state`. Only the host that the user wrote may be on a private
    network, so for an address that a reply named, give the user's own as `chosen_url`.
    """

    def __init__(
        self,
        url: str,
        key: str,
        settings: Settings,
        state: State,
        *,
        chosen_url: str | None = None,
        seconds: float = 60,
        max_bytes: int = 20 * 2**20,
    ) -> None:
        self._url = url
        self._key = key
        self._state = state
        self._hold = Hold(state, key)
        self._seen: dict[str, Any] = state.get(key) or {}
        self._chosen_host = host(chosen_url or url)
        self._chosen = Client(settings.contact, seconds, max_bytes)
        fetch = settings.fetch
        self._elsewhere = Client(
            settings.contact, seconds, max_bytes, fetch.allowed_networks, fetch.use_proxy
        )

    @property
    def obstacle(self) -> str | None:
        """Why the address must not be asked now, if it must not."""
        if self._seen.get("gone"):
            return "it is gone for good"
        if self._hold.ends_at():
            return "it asked us to wait"
        return None

    def _send(self, url: str, **details: Any) -> Reply:
        if self.obstacle:
            raise PollError(self.obstacle)
        client = self._chosen if is_under(host(url), self._chosen_host) else self._elsewhere
        try:
            return client.send(url, **details)
        except WebError as error:
            raise PollError(str(error), error.transient) from None

    def _refusal(self, reply: Reply, advice: str | None) -> PollError:
        wait = reply.retry_after
        if wait:
            self._hold.begin(wait)
        cause = f"HTTP {reply.status}: {advice}" if advice else f"HTTP {reply.status}"
        return PollError(cause, transient=reply.status >= 500 and not wait)

    def _follow(self, body: IO[bytes]) -> tuple[str, Reply]:
        url = self._url
        for _ in range(_MOST_REDIRECTS + 1):
            body.seek(0)
            body.truncate()
            reply = self._send(url, headers=self._seen.get("conditions"), sink=body)
            try:
                target = redirect_target(url, reply)
            except ValueError:
                raise PollError("it redirects to an invalid address") from None
            if target is None or not is_web_address(target):
                body.seek(0)
                return url, reply
            url = target
        raise PollError("too many redirects")

    @contextmanager
    def download(self) -> Iterator[Download | None]:
        """What is at the address, or None if it has not changed. A failure is a `PollError`."""
        with tempfile.TemporaryFile() as body:
            url, reply = self._follow(body)
            if reply.status == 304:
                yield None
                return
            if reply.status == 410:
                self._seen = {"gone": True}
                self.done()
            if reply.status != 200:
                raise self._refusal(reply, self.obstacle)
            yield Download(url, reply.headers, body)
        # Not reached if the caller could not read the body, which is then asked for again.
        said = reply.headers
        self._seen = {
            "conditions": {ask: said[got] for got, ask in _CONDITIONS.items() if got in said}
        }

    def ask(self, url: str, advice: Mapping[int, str], **details: Any) -> bytes:
        """An API's reply. It follows no redirect, since the request's `details` may hold a key.

        `advice` says, by HTTP status, what the user should do about a refusal.
        """
        reply = self._send(url, **details)
        if reply.status != 200:
            raise self._refusal(reply, advice.get(reply.status))
        return reply.body

    def done(self) -> None:
        """Remembers the version that was downloaded."""
        self._state.put(self._key, self._seen, _YEAR_SECONDS)
