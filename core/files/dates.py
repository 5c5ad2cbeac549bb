"""Dates as people write them."""

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from stancehouse.errors import InputError
from stancehouse.files.rows import Row
from stancehouse.text.normalise import normalise, tidy

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.] ?(\d\d?)[-/.] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d)")
_EXCEL_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?")
_ARABIC_MONTHS = normalise(
    "يناير|كانون الثاني|جانفي;فبراير|شباط|فيفري;مارس|آذار;أبريل|نيسان|أفريل;مايو|أيار|ماي"
    ";يونيو|حزيران|جوان;يوليو|تموز|جويلية|يوليوز;أغسطس|آب|أوت|غشت;سبتمبر|أيلول|شتنبر"
    ";أكتوبر|تشرين الأول;نوفمبر|تشرين الثاني|نونبر;ديسمبر|كانون الأول|دجنبر"
).split(";")
# Earlier years are most likely Hijri, or a program's stand-in for "no date".
_FIRST_YEAR = 1700


@lru_cache(maxsize=10_000)
def _in_words(text: str) -> date | None:
    import dateparser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    # Desks write a month as تموز, as يوليو, or as both with a slash between.
    text = re.sub(r"(?<=[ء-ي]) ?/ ?(?:(?:كانون|تشرين) )?[ء-ي]+", "", normalise(text))
    for number, names in enumerate(_ARABIC_MONTHS, 1):
        text = re.sub(rf"\b(?:{names})\b", calendar.month_name[number], text)
    parsed = dateparser.parse(text, languages=["en", "ar"], settings=settings)
    return parsed.date() if parsed else None


def _parse(text: str, order: str | None) -> date | None:
    if unix := _UNIX_TIME.fullmatch(text):
        return date(1970, 1, 1) + timedelta(seconds=int(unix[1]))
    if _EXCEL_SERIAL.fullmatch(text):
        return date(1899, 12, 30) + timedelta(days=int(text[:5]))
    if match := _YEAR_FIRST.match(text):
        return date(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        year = int(match[4]) if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        month_first = second > 12 or (order == "mdy" and first <= 12)
        return date(year, first, second) if month_first else date(year, second, first)
    return _in_words(text.removesuffix("م").strip()) if len(text) <= 80 else None


def parse_date(value: object, order: str | None = None) -> date | None:
    """The day as written, whatever its time zone; None if it is not a whole date."""
    with suppress(ValueError, OverflowError):
        parsed = _parse(tidy(str(value)), order) if value else None
        return parsed if parsed and parsed.year >= _FIRST_YEAR else None
    return None


def date_order(rows: Sequence[Row], field: str, name: str, given: str | None) -> str | None:
    """Whether a column's 01/02/2024 is day first, going by its other values."""
    if given:
        return given
    orders, ambiguous = set(), None
    for row in rows:
        if match := _YEAR_LAST.match(tidy(str(row.values.get(field))[:80])):
            first, second = int(match[1]), int(match[3])
            if second > 12 >= first:
                orders.add("mdy")
            # Nobody writes the month first with dots.
            elif first > 12 >= second or match[2] == ".":
                orders.add("dmy")
            elif first != second and first <= 12:
                ambiguous = ambiguous or f"{name}, line {row.line}: the date {match[0]}"
    if ambiguous and len(orders) != 1:
        raise InputError(
            f"{ambiguous} could be day first or month first. Give --date-order dmy or mdy, or write"
            " dates as 2024-12-31."
        )
    return orders.pop() if len(orders) == 1 else None


def as_of_date(as_of: str) -> date:
    if not as_of[:4].isdigit() or (day := parse_date(as_of)) is None:
        raise InputError(
            f"--as-of takes a date such as 2024-12-31, `claim` or `now`, not {as_of!r}."
        )
    return day
