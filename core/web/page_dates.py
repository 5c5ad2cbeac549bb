"""Finds where a page says when it was first published."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from stancehouse.files.dates import parse_date

# The extensive search would take any year on the page, such as a copyright's, for its date.
DATE_SEARCH = {"extensive_search": False, "original_date": True, "max_date": "9999-12-31"}
_PUBLISHED_TAGS = (
    "//meta[(@property | @name) = 'article:published_time']/@content"
    " | //meta[@itemprop = 'datePublished'][not(ancestor::*[@itemprop = 'itemReviewed'])]/@content"
)
_LINKED_DATA = "//script[@type='application/ld+json']"
_LINKED_MODIFIED = re.compile(r'"dateModified"\s*:\s*"[^"]{0,80}"')
_EDIT_NAME = re.compile(r"modif|updat|revis|lastmod|copyrightyear", re.IGNORECASE)
_FIRST_NAME = re.compile(r"publish|creat", re.IGNORECASE)
_EDIT_WORDS = re.compile(
    r"(?:(?:last )?(?:updated?|modified|edited)\b|(?:[آا]خر |تاريخ ال|تم ال)(?:تحديث|تعديل))"
    r"(?:(?!published|نشر).)*",
    re.IGNORECASE | re.DOTALL,
)
_DATELINE_NAME = re.compile(r"(?<!up)date|time|publish|posted|byline|meta|info", re.IGNORECASE)
_DATELINE_WORDS = re.compile(r"\W*(?:published|posted|نُ?شر|تاريخ النشر)", re.IGNORECASE)
_DATE_TEXT = re.compile(
    r"(?<!\d)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?[^\d:]{3,32}\d{4}(?: ?هـ)?)(?!\d)"
    r"|[^\W\d]{3,10}\.? \d\d?,? \d{4}"
)
_DATELINE_CHARACTERS = 150
_DATELINE_TAGS = ("time", "span", "div", "p", "li", "small")
_MOST_DATELINES = 40


def _names(element: HtmlElement) -> str:
    attributes = ("class", "id", "name", "property", "itemprop", "http-equiv")
    return " ".join(element.get(name, "") for name in attributes)


def _short_text(element: HtmlElement) -> str:
    """An element's text if it is short enough to be a dateline, and else nothing."""
    text = ""
    for piece in element.itertext():
        text = " ".join(f"{text} {piece}".split())
        if len(text) > _DATELINE_CHARACTERS:
            return ""
    return text


def _first_date(texts: Iterable[str]) -> date | None:
    return next(filter(None, map(parse_date, texts)), None)


def _is_edit_dateline(element: HtmlElement) -> bool:
    """Whether an element says no more than "Updated 5 June 2022"."""
    if not _EDIT_WORDS.match((element.text or "").lstrip()):
        return False
    text = _short_text(element)
    is_sentence = text.endswith(".") and not text.endswith(".m.")
    if is_sentence:
        return False
    return bool(_EDIT_WORDS.fullmatch(text) and _DATE_TEXT.search(text))


def cut_edit_dates(page: HtmlElement) -> None:
    """Removes the dates of later edits, which the extractor would take for the first date."""
    for element in list(page.iter("meta", "time")):
        names = _names(element)
        if _EDIT_NAME.search(names) and not _FIRST_NAME.search(names):
            element.drop_tree()
    for script in page.xpath(_LINKED_DATA):
        script.text = _LINKED_MODIFIED.sub('"dateModified": ""', script.text or "")
    for element in list(page.iter(*_DATELINE_TAGS)):
        if element is not page and _is_edit_dateline(element):
            element.drop_tree()


def _linked_things(page: HtmlElement) -> Iterator[Any]:
    """What a page's JSON-LD describes, less what is nested in it, such as a claim under review."""
    for script in page.xpath(_LINKED_DATA):
        try:
            described = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        if isinstance(described, dict):
            described = described.get("@graph", described)
        yield from described if isinstance(described, list) else [described]


def _stated_date(page: HtmlElement) -> date | None:
    """The date of publication that a page gives to machines."""
    linked = [
        thing.get("datePublished") for thing in _linked_things(page) if isinstance(thing, dict)
    ]
    stated = [text for text in [*page.xpath(_PUBLISHED_TAGS), *linked] if isinstance(text, str)]
    return _first_date(stated[:_MOST_DATELINES])


def _is_beside_article(element: HtmlElement) -> bool:
    """Whether an element is in the page's frame, where dates are today's or other stories'."""
    around = {ancestor.tag for ancestor in element.iterancestors()}
    if around & {"nav", "aside"}:
        return True
    if around & {"article", "main"}:
        return False
    if "footer" in around:
        return True
    # The masthead is what comes before the first heading.
    return bool(element.xpath("following::h1[1]")) and not element.xpath("preceding::h1[1]")


def _datelines(page: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    for element in page.iter(*_DATELINE_TAGS):
        is_named = element.tag == "time" or _DATELINE_NAME.search(_names(element))
        if is_named or _DATELINE_WORDS.match(element.text or ""):
            for written in _DATE_TEXT.findall(_EDIT_WORDS.sub("", _short_text(element))):
                yield element, written


def _written_date(page: HtmlElement) -> date | None:
    """The date of publication that a page shows to its readers."""
    datelines = islice(_datelines(page), _MOST_DATELINES)
    return _first_date(text for element, text in datelines if not _is_beside_article(element))


def publication_date(page: HtmlElement, guessed: date | None, language: str) -> date | None:
    """The day on which a page first appeared. `guessed` is the extractor's answer."""
    stated = _stated_date(page)
    # A day apart, they are one moment: in UTC, and in the publisher's zone as in its address.
    if stated and guessed and abs((guessed - stated).days) <= 1:
        return guessed
    if stated:
        return stated
    # The extractor can't read an Arabic dateline, and takes any date in figures instead.
    if language == "ar":
        return _written_date(page) or guessed
    return guessed or _written_date(page)
