"""Reads the date that a claim gives to its event."""

import re
from datetime import date

from stancehouse.files.dates import parse_date
from stancehouse.text.normalise import normalise
from stancehouse.verdict.patterns import either

# A plan can be contradicted before its day.
_FUTURE = either(
    r"will|shall|going to|plans?|planned|scheduled|due|expected|set to|postponed|until|deadline",
    r"سوف|سي(?!اس|ار|طر|ول|اح|د|نا)\w{3,}|ست(?!ين|ون)\w{3,}|مقرر|[يت]عتزم|[يت]خطط|تأجيل|أجلت?|حتى|بحلول",
)
_MONTH = r"(?:(?:كانون|تشرين) )?[^\W\d]{2,}"
_ON = normalise(
    r"\b(?:on|في|يوم|بتاريخ|\w+day,?|السبت|الأحد|الاثنين|الثلاثاء|الأربعاء|الخميس|الجمعة)"
)
_YEAR = r"(?:,? (?P<year>\d{4})\b)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DAYS = (
    re.compile(rf"{_ON} (?:the )?{_DAY} (?:of |من )?(?P<month>{_MONTH})(?: ?/ ?{_MONTH})?{_YEAR}"),
    re.compile(rf"{_ON} (?P<month>[a-z]{{3,}})\.? {_DAY}\b{_YEAR}"),
)
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_WHOLE_MONTH = re.compile(rf"\b(?:in|في) (?:شهر )?(?P<month>{_MONTH}) (?P<year>\d{{4}})\b")
_WHOLE_YEAR = re.compile(r"\b(?:in|عام|سنه|العام) (?P<year>(?:19|20)\d\d)\b")


def _day(match: re.Match[str], made_on: date) -> date | None:
    """The matched day. Without a year, it is the one nearest to the claim."""
    years = [match["year"]] if match["year"] else range(made_on.year - 1, made_on.year + 2)
    days = [parse_date(f"{match['day']} {match['month']} {year}") for year in years]
    return min(filter(None, days), key=lambda day: abs(day - made_on), default=None)


def stated_date(claim: str, made_on: date) -> date | None:
    """The earliest day on which a claim says that something happened. None for a plan."""
    text = normalise(claim)
    if _FUTURE.search(text):
        return None
    days = [_day(match, made_on) for pattern in _DAYS for match in pattern.finditer(text)]
    days += [parse_date(day) for day in _ISO_DAY.findall(text)]
    days += [parse_date(f"1 {month} {year}") for month, year in _WHOLE_MONTH.findall(text)]
    days += [date(int(year), 1, 1) for year in _WHOLE_YEAR.findall(text)]
    earliest = min(filter(None, days), default=None)
    if earliest is None or earliest > made_on:
        return None
    return earliest
