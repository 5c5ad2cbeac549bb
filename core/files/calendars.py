"""The names of months and weekdays, as patterns over normalised text."""

import re
from dataclasses import dataclass

from stancehouse.text.normalise import normalise

_FIRST = r" ?(?:(?:ال)?أول[ىي]?|1(?!\d))"
_SECOND = r" ?(?:(?:ال)?(?:ثاني|تاني|آخر)ة?|2(?!\d))"
_AL = r"[ -]?(?:[aeu][lt]h?)?[ -]?"
# In English, then as Egypt and the Gulf, the Levant and Iraq, and the Maghreb write them.
_GREGORIAN = (
    rf"jan(?:uary)?|يناير|(?:كانون|ك){_SECOND}|جانفي",
    r"feb(?:ruary)?|فبراير|شباط|فيفري",
    r"mar(?:ch)?|مارس|آذار",
    r"apr(?:il)?|أبريل|نيسان|أفريل",
    r"may|مايو|أيار|مايس|ماي",
    r"june?|يوني[وة]|حزيران|جوان",
    r"july?|يولي[وة]|تموز|جويلية|يوليوز",
    r"aug(?:ust)?|أغسطس|آب|أوت|غشت",
    r"sep(?:t|tember)?|سبتمبر|أيلول|شتنبر",
    rf"oct(?:ober)?|أكتوبر|(?:تشرين|ت){_FIRST}",
    rf"nov(?:ember)?|نوفمبر|(?:تشرين|ت){_SECOND}|نونبر",
    rf"dec(?:ember)?|ديسمبر|(?:كانون|ك){_FIRST}|دجنبر",
)
_HIJRI = (
    r"muharram|(?:ال)?محرم",
    r"safar|صفر",
    rf"rabi'?{_AL}(?:aww?al|i)|ربيع{_FIRST}",
    rf"rabi'?{_AL}(?:thani|akhir|ii)|ربيع{_SECOND}",
    rf"jumada{_AL}(?:ula|aww?al|i)|جمادى{_FIRST}",
    rf"jumada{_AL}(?:thani(?:yah)?|akhirah?|ii)|جمادى{_SECOND}",
    r"rajab|رجب",
    r"sha'?ban|شعبان",
    r"ramadh?an|رمضان",
    r"shawwal|شوال",
    rf"(?:dh|z)u'?l?{_AL}q[ai]'?dah?|ذ[وي] ?القعدة",
    rf"(?:dh|z)u'?l?{_AL}hijjah?|ذ[وي] ?الحجة",
)
_WEEKDAYS = (
    r"mon(?:day)?|ال[اإ][ثت]نين",
    r"tue(?:s|sday)?|الثلاثاء",
    r"wed(?:nesday)?|الأربعاء",
    r"thu(?:rs?|rsday)?|الخميس",
    r"fri(?:day)?|الجمعة",
    r"sat(?:urday)?|السبت",
    r"sun(?:day)?|الأحد",
)


@dataclass(frozen=True)
class Month:
    number: int
    is_hijri: bool


_MONTHS = {
    re.compile(normalise(names)): Month(number, is_hijri=year is _HIJRI)
    for year in (_GREGORIAN, _HIJRI)
    for number, names in enumerate(year, 1)
}
_DAYS = [re.compile(rf"\b(?:{normalise(names)})\b") for names in _WEEKDAYS]
ANY_MONTH = "|".join(pattern.pattern for pattern in _MONTHS)


def month_named(name: str) -> Month:
    """The month whose name `ANY_MONTH` matched."""
    return next(month for pattern, month in _MONTHS.items() if pattern.fullmatch(name))


def weekday_in(text: str) -> int | None:
    """The weekday that a text names, with Monday as 0."""
    return next((number for number, names in enumerate(_DAYS) if names.search(text)), None)
