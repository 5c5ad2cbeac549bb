"""Dates as people write them.

General date parsers try the other order of day and month when one fails, and read a Hijri year as
a Gregorian one. Here a text has the readings that its form allows, and nothing is guessed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from hijridate import Hijri

from stancehouse.errors import InputError
from stancehouse.files.calendars import ANY_MONTH, month_named, weekday_in
from stancehouse.files.rows import Row
from stancehouse.text.normalise import normalise

_LONGEST_CHARACTERS = 120
# Earlier years are Hijri, or a program's stand-in for "no date".
_FIRST_YEAR = 1700
# A year in this range needs no mark to be Hijri. Iran's solar calendar has not reached it.
_PLAINLY_HIJRI = range(1420, 1500)
_HIJRI_CENTURY = 1400
_UNIX_EPOCH = date(1970, 1, 1)
_EXCEL_EPOCH = date(1899, 12, 30)

_EXCEL_SERIAL = re.compile(r"(?P<days>[2-6]\d{4})(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(?P<seconds>\d{9,10})(?:\d{3}|\.\d+)?")
_COMPACT = re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\d{6})?(?!\d)")
_CLOCK = re.compile(
    r"(?<!\d)(?:\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]\.?m\b\.?)?|\d\d? ?[ap]\.?m\b\.?)"
    r"(?: ?(?:gmt|utc)?[+-][01]\d:?\d\d(?!\d))?"
)
_HIJRI_MARK = r"(?P<hijri> ?(?:ه|هجري[اه]?|للهجره|a\.?h)(?!\w))?"
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?P<year>\d{4}) ?(?P<mark>[-/.]) ?(?P<month>\d\d?) ?[-/.] ?(?P<day>\d\d?)(?!\d)"
    + _HIJRI_MARK
)
_YEAR_LAST = re.compile(
    r"(?<!\d)(?P<first>\d\d?) ?(?P<mark>[-/.\\ ]) ?(?P<second>\d\d?) ?(?P=mark) ?"
    rf"(?P<year>\d{{4}}|(?<!\d )\d\d)(?!\d){_HIJRI_MARK}"
)
_GAP = r"[ ,./()-]*(?:(?:of|the|at|من|شهر|ل?عام|ل?سنه) +)*"
# The end of a range, as in 3-5 March, is no day.
_DAY = r"(?<!\d)(?<!\b\d-)(?<!\b\d\d-)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
# Desks write a month as تموز, as يوليو, or as both.
_MONTH = rf"(?<![^\W\d])(?P<month>{ANY_MONTH})(?: ?[/( ] ?(?:{ANY_MONTH}))?(?![^\W\d])"
_YEAR = rf"'?(?P<year>\d{{4}}|(?<!\d\.)\d\d(?!\.\d))(?!\d){_HIJRI_MARK}"
_ZONE_BEFORE_YEAR = r"(?:[a-z]{3,4} (?=\d{4}))?"
_IN_WORDS = (
    re.compile(rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}(?!-\d\d?,){_GAP}{_ZONE_BEFORE_YEAR}{_YEAR}"),
    re.compile(rf"(?<!\d)(?P<year>\d{{4}}){_HIJRI_MARK}{_GAP}{_MONTH}{_GAP}{_DAY}"),
)
_ARABIC_SCRIPT = re.compile("[\u0600-\u06ff]")


@dataclass(frozen=True)
class _Reading:
    """One day that a text may mean. `order` is set if its day and month are both numbers."""

    day: date
    order: str | None = None
    is_hijri: bool = False


def _reading(
    year: str, month: int, day: int, is_hijri: bool = False, order: str | None = None
) -> list[_Reading]:
    """The reading, if its calendar has such a day."""
    is_short = len(year) == 2
    try:
        if is_hijri:
            hijri = Hijri(_HIJRI_CENTURY + int(year) if is_short else int(year), month, day)
            return [_Reading(date(*hijri.to_gregorian().datetuple()), is_hijri=True)]
        full_year = datetime.strptime(year, "%y").year if is_short else int(year)
        gregorian = date(full_year, month, day)
    except (ValueError, OverflowError):
        return []
    return [_Reading(gregorian, order)] if full_year >= _FIRST_YEAR else []


def _year_first(match: re.Match[str]) -> list[_Reading]:
    # With hyphens this is ISO's form, which is Gregorian unless it says otherwise.
    looks_hijri = match["mark"] != "-" and int(match["year"]) in _PLAINLY_HIJRI
    is_hijri = bool(match["hijri"]) or looks_hijri
    return _reading(match["year"], int(match["month"]), int(match["day"]), is_hijri)


def _year_last(match: re.Match[str]) -> list[_Reading]:
    year, first, second = match["year"], int(match["first"]), int(match["second"])
    if match["hijri"] or int(year) in _PLAINLY_HIJRI:
        return _reading(year, second, first, is_hijri=True)
    if first == second:
        return _reading(year, first, first)
    both = _reading(year, second, first, order="dmy") + _reading(year, first, second, order="mdy")
    weekday = weekday_in(match.string)
    return [reading for reading in both if reading.day.weekday() == weekday] or both


def _in_words(match: re.Match[str]) -> list[_Reading]:
    month = month_named(match["month"])
    if match["hijri"] and not month.is_hijri:
        return []
    return _reading(match["year"], month.number, int(match["day"]), month.is_hijri)


_FORMS = (
    (_YEAR_FIRST, _year_first),
    (_YEAR_LAST, _year_last),
    *((pattern, _in_words) for pattern in _IN_WORDS),
)


@lru_cache(maxsize=2**15)
def _readings(written: str) -> tuple[_Reading, ...]:
    """The days that a text may mean: none, one, or the day-first and then the month-first."""
    text = normalise(written)
    if unix := _UNIX_TIME.fullmatch(text):
        return (_Reading(_UNIX_EPOCH + timedelta(seconds=int(unix["seconds"]))),)
    if serial := _EXCEL_SERIAL.fullmatch(text):
        return (_Reading(_EXCEL_EPOCH + timedelta(days=int(serial["days"]))),)
    if compact := _COMPACT.match(text):
        return tuple(_reading(compact["year"], int(compact["month"]), int(compact["day"])))
    text = _CLOCK.sub(" ", text)
    # Hijri months start on different days by country, so a Gregorian date beside one is better.
    converted: list[_Reading] = []
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            readings = read(match)
            if readings and not readings[0].is_hijri:
                return tuple(readings)
            converted += readings
    return tuple(converted[:1])


def _written(value: object) -> str:
    return str(value or "").strip()[:_LONGEST_CHARACTERS]


def _has_dots(written: str) -> bool:
    """Whether a date is as 01.02.2024, which nobody writes with the month first."""
    match = _YEAR_LAST.search(_CLOCK.sub(" ", normalise(written)))
    return match is not None and match["mark"] == "."


def parse_date(value: object, order: str | None = None) -> date | None:
    """The day as written, whatever its time zone. None if it is not a whole date.

    `order` is `dmy` or `mdy`. Without it 01/02/2024 is None too, unless a weekday settles it, or it
    is written in Arabic or with dots, where the day comes first.
    """
    written = _written(value)
    readings = _readings(written)
    if len(readings) == 1:
        return readings[0].day
    if not order and (_ARABIC_SCRIPT.search(written) or _has_dots(written)):
        order = "dmy"
    return next((reading.day for reading in readings if reading.order == order), None)


def date_order(rows: Sequence[Row], field: str, name: str, given: str | None) -> str | None:
    """Whether a column's 01/02/2024 is day first, going by its other values."""
    if given:
        return given
    orders = set()
    first_ambiguous = None
    for row in rows:
        written = _written(row.values.get(field))
        readings = _readings(written)
        if len(readings) == 1:
            orders.add(readings[0].order)
        elif readings and _has_dots(written):
            orders.add("dmy")
        elif readings and not first_ambiguous:
            first_ambiguous = f"{name}, line {row.line}: the date {written}"
    orders.discard(None)
    if len(orders) == 1:
        return orders.pop()
    if first_ambiguous:
        raise InputError(
            f"{first_ambiguous} could be day first or month first. Give --date-order dmy or mdy, or"
            " write dates as 2024-12-31."
        )
    return None


def as_of_date(as_of: str) -> date:
    """The day that `--as-of` names. Its year must come first."""
    day = parse_date(as_of)
    if day is None or not as_of[:4].isdigit():
        raise InputError(
            f"--as-of takes a date such as 2024-12-31, `claim` or `now`, not {as_of!r}."
        )
    return day
