"""Rows from RSS and Atom feeds: each entry's headline is a claim."""

import re
from collections.abc import Iterator, Mapping

from stancehouse.errors import InputError
from stancehouse.files.rows import Row
from stancehouse.sources import FACT_CHECKERS, is_on, same_publisher
from stancehouse.web.syndication import Entry, feed_entries, stated_day
from stancehouse.wrappers import hides_publisher, original

_BEFORE_A_CREDIT = re.compile(r"\s[-–—|]\s")


def _is_credit(ending: str, entry: Entry) -> bool:
    names = [entry.source_name, entry.source_url]
    if original(entry.link) != entry.link:
        names.append(entry.link)
    return any(same_publisher(ending.strip(), name) for name in names)


def _headline(entry: Entry) -> str:
    """The title without the " - Publisher" that an aggregator adds."""
    title = entry.title
    # Only so far back can a name start, though it may have a dash of its own.
    start = max(0, len(title) - len(entry.source_name) - 100)
    for dash in _BEFORE_A_CREDIT.finditer(title, start):
        if _is_credit(title[dash.end() :], entry):
            return title[: dash.start()].rstrip()
    return title


def _addresses(entry: Entry, credited: bool) -> list[str]:
    """Where the entry appeared. An aggregator's own link says nothing of that."""
    if not entry.source_url or same_publisher(entry.source_url, entry.link):
        return [entry.link]
    if hides_publisher(entry.source_url):
        return [entry.link]
    if credited or not entry.link or hides_publisher(entry.link):
        return [entry.source_url]
    return [entry.link, entry.source_url]


def _rows(entry: Entry) -> Iterator[Row]:
    headline = _headline(entry)
    values = {"claim": headline or entry.summary, "claim_date": stated_day(entry.written_date)}
    for address in _addresses(entry, credited=headline != entry.title):
        role = "review_url" if is_on(address, FACT_CHECKERS) else "origin_url"
        yield Row(0, values | {role: address})


def feed_rows(
    content: bytes, name: str, headers: Mapping[str, str] | None = None, url: str | None = None
) -> list[Row]:
    """A row for each entry and each place where it appeared. `url` is the feed's own address."""
    entries = feed_entries(content, name, headers, url)
    if entries is None:
        raise InputError(f"{name} is not an RSS or Atom feed.")
    return [row for entry in entries for row in _rows(entry)]
