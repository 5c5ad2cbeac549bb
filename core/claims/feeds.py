"""Rows from RSS and Atom feeds: each entry's headline is a claim."""

import html
import io
import re
from collections.abc import Mapping
from datetime import date

from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.rows import Row
from stancehouse.sources import FACT_CHECKERS, is_on

_TAG = re.compile(r"<[^<>]*>")


def feed_rows(content: bytes, name: str, headers: Mapping[str, str] | None = None) -> list[Row]:
    import feedparser

    # Given bare bytes, feedparser may open them as a file name.
    lowered = {key.lower(): value for key, value in (headers or {}).items()}
    lowered.pop("content-encoding", None)
    feed = feedparser.parse(io.BytesIO(content), response_headers=lowered)
    if not feed.get("version"):
        raise InputError(f"{name} is not an RSS or Atom feed.")
    rows = []
    for entry in feed.entries:
        title = entry.get("title") or entry.get("summary", "")
        if entry.get("title_detail", {}).get("type") != "text/plain":
            title = html.unescape(_TAG.sub("", title))
        stamp = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        day = parse_date(date(*stamp[:3]) if stamp else entry.get("published"))
        link = entry.get("link", "")
        role = "review_url" if is_on(link, FACT_CHECKERS) else "origin_url"
        rows.append(Row(0, {"claim": title, "claim_date": day, role: link}))
    return rows
