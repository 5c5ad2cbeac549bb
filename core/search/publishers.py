"""What a watched publisher lists in its feed, its news sitemap or its index of sitemaps."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from lxml import etree

from stancehouse.addresses import absolute, is_web_address
from stancehouse.errors import InputError
from stancehouse.page_keys import page_key
from stancehouse.web.syndication import feed_entries, stated_day

# The most that the sitemap protocol allows, unpacked.
LISTING_BYTES = 50 * 2**20
_GZIP = b"\x1f\x8b"
_TIME = re.compile(r"\d\d:\d\d(?::\d\d)?")


@dataclass(frozen=True)
class Listed:
    """An article or a sitemap. If `edited`, its day is of its last change, not its publication."""

    url: str
    title: str | None
    day: date | None
    edited: bool = False


@dataclass(frozen=True)
class Listing:
    """Each list has the newest first, and ends with the undated in the publisher's own order."""

    articles: list[Listed] = field(default_factory=list)
    sitemaps: list[Listed] = field(default_factory=list)


@dataclass(frozen=True)
class _Item:
    url: str
    title: str
    written_date: str
    edited: bool = False


def _newest_first(items: Iterable[_Item]) -> list[Listed]:
    timed = []
    for item in items:
        if is_web_address(item.url):
            day, time = stated_day(item.written_date), _TIME.search(item.written_date)
            moment = (day, time[0] if time else "") if day else (date.min, "")
            timed.append((moment, Listed(item.url, item.title or None, day, item.edited)))
    timed.sort(key=lambda pair: pair[0], reverse=True)
    by_page: dict[str, Listed] = {}
    for _, listed in timed:
        by_page.setdefault(page_key(listed.url), listed)
    return list(by_page.values())


def _unpacked(content: bytes) -> bytes:
    if content.startswith(_GZIP):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LISTING_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("its reply is a damaged gzip file") from None
    if len(content) > LISTING_BYTES:
        raise InputError(f"its reply is over {LISTING_BYTES // 2**20} MB")
    return content


def _events(content: bytes, **wanted: Any) -> Any:
    # Templates often print a blank line before the XML declaration.
    stream = io.BytesIO(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    return etree.iterparse(stream, resolve_entities=False, no_network=True, **wanted)


def _root_name(content: bytes) -> str | None:
    try:
        _, root = next(_events(content, events=("start",)))
    except (etree.XMLSyntaxError, StopIteration):
        return None
    return root.tag.rpartition("}")[2]


def _sitemap_item(element: Any, base: str) -> _Item:
    def text(path: str) -> str:
        return (element.findtext(path) or "").strip()

    url = absolute(text("{*}loc"), base)
    title, published = text("{*}news/{*}title"), text("{*}news/{*}publication_date")
    if published or not text("{*}lastmod"):
        return _Item(url, title, published)
    return _Item(url, title, text("{*}lastmod"), edited=True)


def _sitemap(content: bytes, tag: str, base: str) -> list[Listed]:
    items = []
    try:
        for _, element in _events(content, tag=f"{{*}}{tag}"):
            items.append(_sitemap_item(element, base))
            element.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"its sitemap is not valid XML ({error.msg})") from None
    return _newest_first(items)


def listed_articles(content: bytes, url: str, headers: Mapping[str, str] | None = None) -> Listing:
    """Reads the feed or sitemap that came from `url`. Anything else is an `InputError`."""
    content = _unpacked(content)
    root = _root_name(content)
    if root == "urlset":
        return Listing(articles=_sitemap(content, "url", url))
    if root == "sitemapindex":
        return Listing(sitemaps=_sitemap(content, "sitemap", url))
    entries = feed_entries(content, "its reply", headers, url)
    if entries is None:
        raise InputError("its reply is not an RSS or Atom feed, or a sitemap")
    items = (_Item(entry.link, entry.title, entry.written_date) for entry in entries)
    return Listing(articles=_newest_first(items))
