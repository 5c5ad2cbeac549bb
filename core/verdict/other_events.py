"""Recognises a conflicting report that is about another event than the claim's."""

import re

from stancehouse.text.language import script_language
from stancehouse.text.normalise import normalise, tidy, words
from stancehouse.text.stems import is_content, stem
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.stated_dates import stated_date

_TIME_WORDS = frozenset(
    words("""
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
    كانون شباط آذار نيسان أيار حزيران تموز آب أيلول تشرين رمضان
    السبت الأحد الاثنين الثلاثاء الأربعاء الخميس الجمعة
    اليوم أمس يوم صباح مساء فجر ليلة الليلة الصباح المساء الليل عام العام الشهر الأسبوع الصيف الشتاء
    """)
)
# Words that a report of the same place may well leave out, or that only look like a place.
_COMMON_WORDS = frozenset(
    words("""
    city town village county province district state states united north south east west
    port mount lake island valley street road airport bridge hospital university market
    المئة المائة البلاد المدينة البلدة القرية المنطقة العالم التاريخ العاصمة الأسعار المدارس وقت
    """)
)
_CAPITALISED = r"(?:(?:al|el)-)?[A-Z][\w'’-]*[a-z]"
_ENGLISH_PLACE = re.compile(
    rf"\b(?:[Ii]n|[Aa]t|[Nn]ear|(?:town|city|village|port) of) (?:the )?"
    rf"(?:(?:central|northern|southern|eastern|western|downtown) )?"
    rf"({_CAPITALISED}(?: {_CAPITALISED})*)"
)
# The first word has a capital whether or not it is a name.
_ENGLISH_NAME = re.compile(rf"(?<=[\w,] ){_CAPITALISED}")
_ARABIC_NAME = r"(?:(?:عين|دير|تل|وادي|جبل|رأس|أبو|أم|بني|كفر|بيت|سهل|مرسى|خان|بئر|سيدي) )?[ء-ي]+"
_ARABIC_PLACE = re.compile(
    normalise(
        rf"\b[وبل]?(?:مدينة|بلدة|قرية|محافظة|ولاية|حي|مخيم|جزيرة|ميناء|مطار) ({_ARABIC_NAME})"
    )
)
# Arabic has no capitals. A name is the likeliest thing to stand alone after the last في.
_ARABIC_AFTER_IN = re.compile(normalise(rf"\bفي ({_ARABIC_NAME})(?= ([ء-ي]+)|[^ء-ي]|$)"))


def _distinctive(name: str) -> list[str]:
    """The stems by which a name can be found in a page."""
    telling = [word for word in words(name) if word not in _TIME_WORDS | _COMMON_WORDS]
    return [stem(word) for word in telling if is_content(word)]


def _has_telling_capitals(claim: str) -> bool:
    """False for a headline in title case."""
    return any(word.islower() and is_content(word) for word in claim.split())


def _arabic_places(claim: str) -> list[str]:
    text = normalise(claim)
    places = _ARABIC_PLACE.findall(text)
    for name, following in reversed(_ARABIC_AFTER_IN.findall(text)):
        if not following or following in _TIME_WORDS or not is_content(following):
            places.append(name)
    return places


def place_and_names(claim: str) -> tuple[list[str], list[str]]:
    """The stems of a claim's likeliest place, and those of all its names."""
    if script_language(claim) == "ar":
        places, names = _arabic_places(claim), []
    elif _has_telling_capitals(claim):
        places, names = _ENGLISH_PLACE.findall(tidy(claim)), _ENGLISH_NAME.findall(tidy(claim))
    else:
        places, names = [], []
    place = next(filter(None, map(_distinctive, places)), [])
    return place, _distinctive(" ".join(names))


def lacks_place_or_name(claim: Claim, page: Evidence) -> bool:
    """Whether a page in the claim's own language lacks its place, or every one of its names."""
    if script_language(claim.text) != script_language(page.text):
        return False
    place, names = place_and_names(claim.text)
    text = normalise(page.whole_text)
    # The English stemmer turns a last y into i, which the page's own spelling lacks.
    found = {part for part in (*place, *names) if part.removesuffix("i") in text}
    if not found.issuperset(place):
        return True
    return bool(names) and found.isdisjoint(names)


def predates_event(claim: Claim, page: Evidence) -> bool:
    """Whether a page was published before the day that the claim gives to its event."""
    if page.published is None or claim.made_on is None:
        return False
    happened = stated_date(claim.text, claim.made_on)
    return happened is not None and page.published < happened
