"""Rows from published fact-checks: ClaimReview, Data Commons and Fact Check Tools."""

import re
from collections.abc import Iterator
from typing import IO, Any

from stancehouse.addresses import absolute, is_web_address
from stancehouse.claims.linked_data import (
    Graph,
    Node,
    as_text,
    has_type,
    is_reference,
    links,
    listed,
    nodes,
    text,
)
from stancehouse.errors import InputError
from stancehouse.files.objects import TOO_DEEP, is_too_deep, json_values
from stancehouse.files.rows import Row
from stancehouse.sources import same_publisher
from stancehouse.web.syndication import stated_day

# A feed's position is no identity: a new entry would make every other one a new sighting.
_NO_LINE = 0
# What templates put around a script, to hide it from XML parsers and old browsers.
_SCRIPT_MARKER = re.compile(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>|<!--|-->)(?: ?\*/)?")
_UNICODE_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)", re.IGNORECASE
)
_PAIR_BYTES = len(rb"\ud83d\ude00")


def _row(**values: str | None) -> Row:
    # A publisher's unreadable date is not the user's to mend, so it is unknown, not an error.
    dates = {name: stated_day(values[name]) for name in ("claim_date", "review_date")}
    return Row(_NO_LINE, values | dates)


def _addresses(work: Any) -> list[str]:
    """Where a creative work is. It may be written as just its address."""
    written = as_text(work)
    if written:
        return [written.strip()]
    stated = links(work, "url") or links(work, "sameAs", "contentUrl", "archivedAt")
    return stated or list(filter(is_web_address, links(work, "@id")))


def _origins(graph: Graph, items: list[Any], review_url: str | None) -> list[str]:
    """Every place where the claim appeared, the first one first."""
    origins = []
    for item in items:
        for work in graph.things(item, "firstAppearance") + graph.things(item, "appearance"):
            origins += _addresses(work)
        # Many sites give the reviewed item the address of the review.
        own = filter(is_web_address, _addresses(item))
        origins += [url for url in own if not same_publisher(url, review_url or "")]
    return list(dict.fromkeys(origins))


def _rating(graph: Graph, review: Node) -> str | None:
    """The rating in words. A bare number means nothing without the publisher's scale."""
    for rating in graph.things(review, "reviewRating"):
        named = as_text(rating) or text(rating, "alternateName", "name")
        value = text(rating, "ratingValue") or ""
        if named or any(map(str.isalpha, value)):
            return named or value
    return None


def _claim_review(
    graph: Graph, review: Node, parent: Node | None, page_url: str | None
) -> Iterator[Row]:
    items = graph.things(review, "itemReviewed")
    if not items and has_type(parent, "Claim"):
        items = [parent]
    item = next(iter(items), None)
    stated = text(item, "text", "name") if has_type(item, "Claim") else None
    review_url = absolute(next(iter(links(review, "url")), ""), page_url) or page_url
    values = {
        "claim": text(review, "claimReviewed") or stated,
        "claim_date": text(item, "datePublished"),
        "claimant": graph.name(item, "author"),
        "review_url": review_url,
        "review_title": text(review, "name", "headline"),
        "reviewer": graph.name(review, "author"),
        "review_date": text(review, "datePublished"),
        "rating": _rating(graph, review),
    }
    for origin in _origins(graph, items, review_url) or [""]:
        yield _row(**values, origin_url=origin or None)


def _tools_claim(claim: Node) -> Iterator[Row]:
    """A row for each review of a claim, in the shape that Fact Check Tools gives it."""
    for review in listed(claim["claimReview"]) or [{}]:
        reviewer = next(iter(Graph(review).things(review, "publisher")), None)
        yield _row(
            claim=text(claim, "text"),
            claim_date=text(claim, "claimDate"),
            claimant=text(claim, "claimant"),
            review_url=text(review, "url"),
            review_title=text(review, "title"),
            reviewer=as_text(reviewer) or text(reviewer, "name", "site"),
            review_date=text(review, "reviewDate"),
            rating=text(review, "textualRating"),
        )


def review_rows(value: Any, page_url: str | None = None) -> Iterator[Row]:
    """A row for each fact-check in a JSON value, and each place where its claim appeared."""
    graph = Graph(value)
    for node, parent in nodes(value):
        if "claimReview" in node and "text" in node:
            yield from _tools_claim(node)
        elif has_type(node, "ClaimReview") and not is_reference(node):
            yield from _claim_review(graph, node, parent, page_url)


def _script_values(script: str, name: str) -> list[Any]:
    if not script.lstrip().startswith(("{", "[")):
        script = _SCRIPT_MARKER.sub("", script)
    return [value for _, value in json_values(script.strip().removesuffix(";"), name)]


def _marked_up(page: Any, address: str | None) -> list[Any]:
    """A page's microdata and RDFa, in the shape of JSON-LD."""
    marks = {"microdata": "@itemtype", "rdfa": "@typeof"}
    used = [name for name, at in marks.items() if page.xpath(f"//*[contains({at}, 'ClaimReview')]")]
    if not used:
        return []
    import extruct
    from lxml.html import tostring

    markup = tostring(page, encoding="utf-8")
    by_syntax = extruct.extract(markup, address, syntaxes=used, errors="ignore", uniform=True)
    return [] if is_too_deep(by_syntax) else list(by_syntax.values())


def page_rows(content: bytes, page_url: str | None = None, name: str = "the page") -> list[Row]:
    """The ClaimReviews of an HTML page: in JSON-LD or, failing that, in microdata or RDFa."""
    from trafilatura import load_html

    page = load_html(content)
    if page is None:
        return []
    stated = page.xpath("//link[@rel='canonical']/@href")
    stated += page.xpath("//meta[@property='og:url']/@content")
    address = page_url or next(filter(is_web_address, map(str.strip, stated)), None)
    values: list[Any] = []
    broken = []
    for script in page.xpath("//script[contains(@type, 'ld+json')]/text()"):
        try:
            values += _script_values(script, f"the JSON-LD of {name}")
        except InputError as error:
            if "ClaimReview" in script:
                broken.append(Row(_NO_LINE, {"content": str(script)}, str(error)))
    rows = list(review_rows(values, address))
    if not rows:
        rows = list(review_rows(_marked_up(page, address), address))
    return rows + broken


class _WholeCharacters:
    """A stream of JSON without the halves of surrogate pairs, any one of which stops the parser."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        chunks = [self._stream.read(size)]
        # An escape must not be cut in two.
        while b"\\" in chunks[-1][-_PAIR_BYTES:]:
            chunks.append(self._stream.read(_PAIR_BYTES))
        return _UNICODE_ESCAPE.sub(
            lambda escape: rb"\ufffd" if escape["half"] else escape[0], b"".join(chunks)
        )


def _feed_elements(stream: IO[bytes]) -> Iterator[Any]:
    """The items of `dataFeedElement`, or else its one value, which may be an empty list."""
    import ijson

    in_a_list = False
    for element in ijson.items(_WholeCharacters(stream), "dataFeedElement.item"):
        in_a_list = True
        yield element
    if not in_a_list:
        stream.seek(0)
        yield from ijson.items(_WholeCharacters(stream), "dataFeedElement")


def data_feed_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """A Data Commons feed, an element at a time, since it runs to hundreds of megabytes."""
    import ijson

    understood = False
    try:
        for element in _feed_elements(stream):
            if is_too_deep(element):
                raise InputError(f"{name}: {TOO_DEEP}.")
            rows = list(review_rows(element))
            is_empty_feed = element == []
            if rows or is_empty_feed:
                understood = True
            yield from rows
    except (ijson.JSONError, UnicodeDecodeError):
        raise InputError(f"{name} is cut short, or is not valid JSON.") from None
    if not understood:
        raise InputError(
            f"{name} is not a Data Commons feed: no dataFeedElement has a ClaimReview."
        )
