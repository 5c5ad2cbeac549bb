"""The entries of an RSS or Atom feed."""

import html
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from stancehouse.addresses import absolute
from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date

_BREAK = re.compile(r"</?(?:p|br|div|li|h[1-6]|blockquote|t[dhr]|hr)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_ENTITY = re.compile(rb"""<!ENTITY\s+(?:%\s+)?[^\s"'<]+\s+["']""")
# Old feeds declare characters such as &nbsp;. A long or nested entity can fill the memory.
_HARMLESS_VALUE = re.compile(rb"""(?<=")(?:&#\w{1,7};|[^"&%]{0,30})"|(?<=')[^'&%]{0,30}'""")


@dataclass(frozen=True)
class Entry:
    """An item of a feed.

    `written_date` is as the feed has it. `source_*` credit the publisher of a borrowed item.
    """

    title: str
    summary: str
    link: str
    written_date: str
    source_name: str
    source_url: str


def stated_day(written: str | None) -> date | None:
    """The day that a publisher wrote. Nobody can be asked what 03/04/2024 means, so it is none."""
    day = parse_date(written, "dmy")
    return day if day == parse_date(written, "mdy") else None


def _text(entry: Mapping[str, Any], field: str) -> str:
    """A field without its markup, and with a line for each paragraph."""
    text = entry.get(field, "")
    if entry.get(f"{field}_detail", {}).get("type") == "text/plain":
        return text
    lines = (html.unescape(_TAG.sub("", block)).strip() for block in _BREAK.split(text))
    return "\n".join(filter(None, lines))


def _entry(entry: Mapping[str, Any], base: str | None) -> Entry:
    source = entry.get("source", {})
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    return Entry(
        title=_text(entry, "title"),
        summary=_text(entry, "summary"),
        link=absolute(link, base),
        # As a plain dict, since feedparser warns when it lacks "updated".
        written_date=entry.get("published") or dict(entry).get("updated", ""),
        source_name=source.get("title", "").strip(),
        source_url=absolute(source.get("href") or source.get("link", ""), base),
    )


def feed_entries(
    content: bytes, name: str, headers: Mapping[str, str] | None = None, url: str | None = None
) -> list[Entry] | None:
    """A feed's entries in its own order, or None if it is no feed. `url` is the feed's address."""
    import feedparser
    from feedparser.encodings import convert_to_utf8

    lowered = {key.lower(): value for key, value in (headers or {}).items()}
    lowered.pop("content-encoding", None)
    utf8 = convert_to_utf8(lowered, content, {})
    if not all(_HARMLESS_VALUE.match(utf8, entity.end()) for entity in _ENTITY.finditer(utf8)):
        raise InputError(f"{name} declares long or nested XML entities, which no feed needs.")
    # Given bare bytes, feedparser may open them as a file name.
    feed = feedparser.parse(io.BytesIO(content), response_headers=lowered)
    if not feed.get("version"):
        return None
    return [_entry(entry, url or feed.feed.get("link")) for entry in feed.entries]
