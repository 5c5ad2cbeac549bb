"""Rows from published fact-checks: ClaimReview, Data Commons and Fact Check Tools."""

import html
from collections.abc import Iterator
from typing import IO, Any

from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.objects import TOO_DEEP, is_too_deep, json_values
from stancehouse.files.rows import Row

# A feed's position is no identity: a new entry would make every other one a new sighting.
_NO_LINE = 0
_CONTAINERS = ("@graph", "dataFeedElement", "item", "mainEntity", "claims")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _at(value: Any, *path: str) -> str | None:
    """Text down a path. Any step may be a list, missing, or already the text."""
    for key in path:
        value = next(iter(_listed(value)), None)
        if isinstance(value, dict):
            value = value.get(key)
    value = next(iter(_listed(value)), None)
    return html.unescape(value) if isinstance(value, str) else None


def _row(**values: str | None) -> Row:
    # A publisher's unreadable date is not the user's to mend, so it is unknown, not an error.
    dates = {name: parse_date(values[name]) for name in ("claim_date", "review_date")}
    return Row(_NO_LINE, values | dates)


def _claim_review(review: dict[str, Any], page_url: str | None) -> Row:
    item = review.get("itemReviewed")
    item = item if isinstance(item, dict | list) else {}
    return _row(
        claim=_at(review, "claimReviewed"),
        claim_date=_at(item, "datePublished"),
        claimant=_at(item, "author", "name"),
        origin_url=_at(item, "firstAppearance", "url") or _at(item, "appearance", "url"),
        review_url=_at(review, "url") or page_url,
        review_title=_at(review, "name") or _at(review, "headline"),
        reviewer=_at(review, "author", "name"),
        review_date=_at(review, "datePublished"),
        rating=_at(review, "reviewRating", "alternateName"),
    )


def _tools_claim(claim: dict[str, Any]) -> Iterator[Row]:
    for review in _listed(claim["claimReview"]) or [{}]:
        yield _row(
            claim=_at(claim, "text"),
            claim_date=_at(claim, "claimDate"),
            claimant=_at(claim, "claimant"),
            review_url=_at(review, "url"),
            review_title=_at(review, "title"),
            reviewer=_at(review, "publisher", "name") or _at(review, "publisher", "site"),
            review_date=_at(review, "reviewDate"),
            rating=_at(review, "textualRating"),
        )


def review_rows(value: Any, page_url: str | None = None) -> Iterator[Row]:
    """Every fact-check in a JSON value, in any of the three shapes."""
    for node in _listed(value):
        if isinstance(node, list):
            yield from review_rows(node, page_url)
        elif not isinstance(node, dict):
            continue
        elif "claimReview" in node:
            yield from _tools_claim(node)
        elif "ClaimReview" in _listed(node.get("@type")):
            yield _claim_review(node, page_url)
        else:
            for key in _CONTAINERS:
                yield from review_rows(node.get(key), page_url)


def page_rows(content: bytes, page_url: str | None = None) -> list[Row]:
    """The ClaimReview JSON-LD of an HTML page."""
    from trafilatura import load_html

    if (page := load_html(content)) is None:
        return []
    address = page_url or next(iter(page.xpath("//link[@rel='canonical']/@href")), None)
    rows: list[Row] = []
    for script in page.xpath("//script[contains(@type, 'ld+json')]/text()"):
        if "ClaimReview" in script:
            try:
                rows += review_rows(
                    [value for _, value in json_values(script, "its JSON-LD")], address
                )
            except InputError as error:
                rows.append(Row(_NO_LINE, {"content": str(script)}, str(error)))
    return rows


def data_feed_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """A Data Commons feed, an element at a time, since it runs to hundreds of megabytes."""
    import ijson

    try:
        for element in ijson.items(stream, "dataFeedElement.item"):
            if is_too_deep(element):
                raise InputError(f"{name}: {TOO_DEEP}.")
            yield from review_rows(element)
    except ijson.JSONError:
        raise InputError(f"{name} is cut short, or is not valid JSON.") from None
