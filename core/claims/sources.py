"""Polls a configured source of claims: a feed, a page, Data Commons or Fact Check Tools."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from stancehouse import limits
from stancehouse.claims.feeds import feed_rows
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.claims.reviews import data_feed_rows, page_rows, review_rows
from stancehouse.errors import InputError, SourceError
from stancehouse.files.objects import TOO_DEEP, is_too_deep
from stancehouse.files.rows import Row
from stancehouse.ids import content_id
from stancehouse.settings import Settings, SourceSettings
from stancehouse.sources import is_on
from stancehouse.state import State
from stancehouse.web.polling import Poller

KEY_VARIABLE = "FACT_CHECK_TOOLS_API_KEY"
_ADDRESSES = {
    "datacommons": "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json",
    "factchecktools": "https://factchecktools.googleapis.com/v1alpha1/claims:search",
}
_DATA_COMMONS_SECONDS = 1_800
_DATA_COMMONS_BYTES = 4 * limits.FILE_BYTES
_TOOLS_PAGES = 10
_TOOLS_ADVICE = dict.fromkeys((400, 403), f"check {KEY_VARIABLE}")
# Each claim that is checked costs searches, which years of old claims would use up.
_CHECKED_AGE_DAYS = 30


@dataclass
class Poll(Intake):
    """What a source gave. A `problem` cut it short, and may pass soon if it is `transient`."""

    problem: str | None = None
    transient: bool = False


def _address(own: SourceSettings) -> str:
    url = own.url or _ADDRESSES.get(own.kind, "")
    if own.kind == "factchecktools" and not url.endswith(":search"):
        return f"{url.rstrip('/')}/v1alpha1/claims:search"
    return url


def _claim_and_review(row: Row) -> tuple[Any, Any]:
    return row.values.get("claim"), row.values.get("review_url")


class Source:
    """Call `done` once the claims are stored. Until then, the next poll asks for them again."""

    def __init__(self, name: str, settings: Settings, state: State) -> None:
        self.name = name
        self._own = own = settings.sources[name]
        self._url = _address(own)
        self._wanted = own.kind != "datacommons" if own.check is None else own.check
        # A change of filters makes an unchanged feed worth reading again.
        key = f"source {name} {content_id(own.model_dump(exclude={'max_age_days'}))}"
        bounds: dict[str, Any] = {}
        if own.kind == "datacommons":
            bounds = {"seconds": _DATA_COMMONS_SECONDS, "max_bytes": _DATA_COMMONS_BYTES}
        self._poller = Poller(self._url, key, settings, state, **bounds)

    def _published_rows(self) -> Iterator[Row]:
        with self._poller.download() as download:
            if download is None:
                return
            if self._own.kind == "datacommons":
                yield from data_feed_rows(download.body, "its reply")
            elif self._own.kind == "claimreview":
                yield from page_rows(download.body.read(), download.url, self.name)
            else:
                content = download.body.read()
                yield from feed_rows(content, "its reply", download.headers, download.url)

    def _tools_page(self, params: dict[str, Any]) -> dict[str, Any]:
        body = self._poller.ask(params, _TOOLS_ADVICE)
        try:
            page = dict(json.loads(body, strict=False))
        except (ValueError, TypeError, RecursionError):
            raise InputError("its reply is not the JSON that it documents") from None
        if is_too_deep(page):
            raise InputError(TOO_DEEP)
        return page

    def _tools_rows(self) -> Iterator[Row]:
        own = self._own
        if not (key := os.environ.get(KEY_VARIABLE, "").strip()):
            raise InputError(f"{KEY_VARIABLE} is not set")
        if not (own.query or own.publishers):
            raise InputError("it needs a query or publishers in stancehouse.toml")
        common = {
            "key": key,
            "query": own.query,
            "languageCode": own.language,
            "maxAgeDays": own.max_age_days or (_CHECKED_AGE_DAYS if self._wanted else None),
            "pageSize": 50,
        }
        for site in own.publishers or [None]:
            params = common | {"reviewPublisherSiteFilter": site}
            for _ in range(_TOOLS_PAGES):
                page = self._tools_page(params)
                yield from review_rows(page)
                params["pageToken"] = page.get("nextPageToken")
                if not params["pageToken"]:
                    break

    def _is_from_publishers(self, row: Row) -> bool:
        address = row.values.get("review_url") or row.values.get("origin_url") or ""
        return not self._own.publishers or is_on(address, self._own.publishers)

    def _allowed(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows that pass the filters. A claim that passes keeps all of its origins."""
        keywords = IntakeOptions(include=self._own.include, exclude=self._own.exclude)
        for (claim, _), group in groupby(rows, _claim_and_review):
            appearances = list(group)
            passes = any(map(self._is_from_publishers, appearances)) and keywords.admits(str(claim))
            yield from (row for row in appearances if passes or row.problem)

    def _failure(self, error: InputError) -> SourceError:
        transient = isinstance(error, SourceError) and error.transient
        return SourceError(f"The source {self.name} failed: {str(error).rstrip('.')}.", transient)

    def _read_tools(self) -> tuple[list[Row], SourceError | None]:
        """The rows of the pages that came, and the failure that ended them, if one did."""
        rows = []
        try:
            for row in self._tools_rows():
                rows.append(row)
        except InputError as error:
            if not rows:
                raise
            return rows, self._failure(error)
        return rows, None

    def poll(self) -> Poll:
        """The source's claims. If none could be read, it raises `SourceError`."""
        if self._poller.obstacle:
            raise SourceError(f"The source {self.name} was not polled: {self._poller.obstacle}.")
        if not self._url:
            raise SourceError(f"The source {self.name} needs a url in stancehouse.toml.")
        rows: Iterable[Row]
        try:
            if self._own.kind == "factchecktools":
                rows, failure = self._read_tools()
            else:
                rows, failure = self._published_rows(), None
            kept = list(self._allowed(rows))
        except InputError as error:
            raise self._failure(error) from None
        options = IntakeOptions(trust_ratings=self._own.trust_ratings, wanted=self._wanted)
        poll = Poll(**vars(take_in(kept, self.name, options)))
        if failure:
            poll.problem, poll.transient = str(failure), failure.transient
        return poll

    def done(self) -> None:
        """Says that the claims are stored, so that they need not be sent again."""
        self._poller.done()
