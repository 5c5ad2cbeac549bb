"""Polls a configured source of claims: a feed, a page, Data Commons or Fact Check Tools."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from stancehouse import limits
from stancehouse.claims.feeds import feed_rows
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.claims.reviews import data_feed_rows, page_rows, review_rows
from stancehouse.errors import InputError, SourceError
from stancehouse.files.objects import TOO_DEEP, is_too_deep
from stancehouse.files.rows import Row
from stancehouse.ids import content_id
from stancehouse.settings import Settings, SourceSettings
from stancehouse.sources import host, is_on, is_web_address
from stancehouse.state import State
from stancehouse.web.fetcher import redirect_target
from stancehouse.web.http import Client, Reply, WebError

KEY_VARIABLE = "FACT_CHECK_TOOLS_API_KEY"
_ADDRESSES = {
    "datacommons": "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json",
    "factchecktools": "https://factchecktools.googleapis.com/v1alpha1/claims:search",
}
_TOOLS_PAGES = 10
_YEAR_SECONDS = 365 * 86_400


class Source:
    """Call `done` once the claims are stored. Until then, the next poll asks for them again."""

    def __init__(self, name: str, settings: Settings, state: State) -> None:
        self.name = name
        self._own: SourceSettings = settings.sources[name]
        self._url = self._own.url or _ADDRESSES.get(self._own.kind, "")
        self._state = state
        # A change of filters makes an unchanged feed worth reading again.
        self._key = f"source {name} {content_id(self._own.model_dump())}"
        self._seen: dict[str, Any] = state.get(self._key) or {}
        large = self._own.kind == "datacommons"
        size = 4 * limits.FILE_BYTES if large else 20 * 2**20
        self._client = Client(settings.contact, 1_800 if large else 60, size)
        # The user chose the address, but not where it redirects to.
        self._elsewhere = Client(
            settings.contact, self._client.seconds, size, settings.fetch.allowed_networks
        )

    def _download(self, body: IO[bytes]) -> Reply:
        url = self._url
        for _ in range(6):
            body.seek(0)
            body.truncate()
            client = self._client if is_on(url, (host(self._url),)) else self._elsewhere
            reply = client.send(url, headers=self._seen.get("conditions"), sink=body)
            if (target := redirect_target(url, reply)) is None or not is_web_address(target):
                break
            url = target
        body.seek(0)
        return reply

    def _refuse(self, reply: Reply, advice: str = "") -> SourceError:
        if wait := reply.retry_after:
            self._state.put(f"retry-after {self._key}", True, wait)
        return SourceError(f"HTTP {reply.status}{advice}", reply.status >= 500 and not wait)

    def _published_rows(self) -> Iterator[Row]:
        with tempfile.TemporaryFile() as body:
            reply = self._download(body)
            if reply.status == 304:
                return
            if reply.status == 410:
                self._state.put(self._key, {"gone": True}, _YEAR_SECONDS)
            if reply.status != 200:
                raise self._refuse(reply, ": it is gone for good" * (reply.status == 410))
            if self._own.kind == "datacommons":
                yield from data_feed_rows(body, "its reply")
            elif self._own.kind == "claimreview":
                yield from page_rows(body.read(), self._url)
            else:
                yield from feed_rows(body.read(), "its reply", reply.headers)
        names = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        conditions = {ask: reply.headers[got] for got, ask in names.items() if got in reply.headers}
        self._seen = {"conditions": conditions}

    def _tools_rows(self) -> Iterator[Row]:
        if not (key := os.environ.get(KEY_VARIABLE, "").strip()):
            raise InputError(f"{KEY_VARIABLE} is not set")
        if not (self._own.query or self._own.publishers):
            raise InputError("it needs a query or publishers in stancehouse.toml")
        url = (
            self._url
            if self._url.endswith(":search")
            else f"{self._url.rstrip('/')}/v1alpha1/claims:search"
        )
        for site in self._own.publishers or [None]:
            params = {"key": key, "query": self._own.query, "reviewPublisherSiteFilter": site}
            params |= {"languageCode": self._own.language, "pageSize": "50"}
            for _ in range(_TOOLS_PAGES):
                reply = self._client.send(url, params=params)
                if reply.status != 200:
                    raise self._refuse(
                        reply, f": check {KEY_VARIABLE}" * (reply.status in (400, 403))
                    )
                try:
                    page = dict(json.loads(reply.body, strict=False))
                except (ValueError, TypeError, RecursionError):
                    raise InputError("its reply is not the JSON that it documents") from None
                if is_too_deep(page):
                    raise InputError(TOO_DEEP)
                yield from review_rows(page)
                params["pageToken"] = page.get("nextPageToken")
                if not params["pageToken"]:
                    break

    def _allowed(self, rows: Iterable[Row], options: IntakeOptions) -> Iterator[Row]:
        sites = self._own.publishers
        for row in rows:
            address = row.values.get("review_url") or row.values.get("origin_url") or ""
            if (not sites or is_on(address, sites)) and options.admits(
                str(row.values.get("claim"))
            ):
                yield row

    def poll(self) -> Intake:
        own = self._own
        if self._seen.get("gone") or self._state.get(f"retry-after {self._key}"):
            why = "it is gone for good" if self._seen.get("gone") else "it asked us to wait"
            raise SourceError(f"The source {self.name} was not polled: {why}.")
        if not self._url:
            raise SourceError(f"The source {self.name} needs a url in stancehouse.toml.")
        filters = IntakeOptions(include=own.include, exclude=own.exclude)
        try:
            rows = self._tools_rows() if own.kind == "factchecktools" else self._published_rows()
            kept = list(self._allowed(rows, filters))
        except (WebError, InputError) as error:
            transient = isinstance(error, WebError | SourceError) and error.transient
            cause = str(error).rstrip(".")
            raise SourceError(f"The source {self.name} failed: {cause}.", transient) from None
        wanted = own.kind != "datacommons" if own.check is None else own.check
        return take_in(
            kept, self.name, IntakeOptions(trust_ratings=own.trust_ratings, wanted=wanted)
        )

    def done(self) -> None:
        self._state.put(self._key, self._seen, _YEAR_SECONDS)
