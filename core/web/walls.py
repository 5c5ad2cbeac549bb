"""Cookie banners, paywalls and block pages: what a site says to its visitor.

An article may be about cookies or about access, so a topic proves nothing. A notice is known by
speaking to the reader, outside quotation marks.
"""

import re
from functools import lru_cache

from stancehouse.text.normalise import normalise

# A page with this much besides its notices is an article, and a paragraph this long is no notice.
_WALL_WORDS = 150
# What a paywall shows of an article, or a block page says of itself, is shorter than this.
_TEASER_WORDS = 40
# Shorter lines are buttons, names and headings.
_STATEMENT_WORDS = 5


def _phrases(*patterns: str) -> str:
    """A pattern for any of the phrases, from a word's start, in normalised text.

    The phrases are normalised too, so they can hold no capital, not even in an escape.
    """
    return rf"(?<!\w)(?:{normalise('|'.join(patterns))})"


_CLAUSE_START = r"(?:^|(?<=[,:] )|please )"
_ARABIC_COOKIES = "(?:ملفات (?:تعريف )?الارتباط|(?:ملفات )?(?:ال)?كوكيز)"
_BANNER = re.compile(
    _phrases(
        rf"{_CLAUSE_START}we(?: and our [\w ]{{0,20}}partners)?(?: also)? (?:use|store|set)"
        r" [\w ,-]{0,40}cookies",
        r"(?:this|our) (?:web ?)?site (?:uses|requires) (?:\w+ )?(?:cookies|javascript)",
        rf"{_CLAUSE_START}we (?:value|respect|care about) your privacy",
        r"^(?:accept|reject|allow|manage) (?:all )?cookies\b|^cookie (?:settings|preferences)$",
        r"you (?:agree to|consent to|accept) [\w ,]{0,40}cookies",
        rf"(?:{_CLAUSE_START}|you (?:need to|must) )(?:enable|turn on) (?:javascript|js|cookies)\b",
        r"^javascript is (?:disabled|required|not available|turned off)",
        rf"و?(?:نستخدم|نستعمل|[يت]ستخدم (?:هذا الموقع|موقعنا)|(?:هذا الموقع|موقعنا) يستخدم)"
        rf" [\w ]{{0,20}}{_ARABIC_COOKIES}",
        rf"فإنك توافق [\w ]{{0,40}}{_ARABIC_COOKIES}|(?:نحترم|نقدر|نهتم ب) ?خصوصيتك",
        r"(?:^|يرجى |الرجاء |برجاء |يجب |قم ب)(?:تفعيل|تمكين|تشغيل) (?:ال)?(?:جافا|javascript)",
    )
)
_GATE = re.compile(
    _phrases(
        r"you(?: have|'ve) been blocked|you (?:don't|do not) have permission to (?:access|view)",
        r"^checking (?:your browser|if the site connection)|unusual \w+ from your",
        r"^are you an? (?:robot|human)\?",
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re)"
        r" (?:a |not a )?(?:human|robot)",
        rf"{_CLAUSE_START}(?:complete|solve) the (?:captcha|security check)",
        rf"{_CLAUSE_START}(?:subscribe|register|sign in|sign up|log in)(?: now| today)?"
        r" to (?:continue|read|keep reading|unlock)",
        r"^to (?:continue|keep) reading\b.{0,40}\b(?:subscribe|register|sign in|log in)",
        r"^this (?:article|content|story) is (?:only )?(?:available |reserved )?(?:only )?"
        r"(?:for|to) subscribers",
        r"you(?: have|'ve) reached your [\w ]{0,30}(?:limit|articles)",
        r"(?:disable|turn off) your ad ?-?blocker",
        r"(?:not available|unavailable) in your (?:country|region|location)",
        r"page you(?: are|'re| were)? (?:looking for|requested)|^the requested url was",
        "لست (?:روبوت|برنامج روبوت)",
        "(?:ال|لل)?(?:تحقق|تأكد) من (?:أنك (?:إنسان|بشر)|متصفحك)|تم حظرك",
        r"^(?:اشترك|سجل)(?: \w+){0,2} (?:لمتابعة|لمواصلة|لقراءة|لإكمال|لتتمكن)",
        r"^هذا (?:المحتوى|المقال) (?:\w+ ){0,2}للمشتركين|غير متاح في (?:بلدك|منطقتك)",
        r"(?:^|عذرا[، ]+)(?:هذا الموقع محجوب|تم حجب هذا الموقع)|الصفحة التي (?:تبحث عنها|طلبتها)",
    )
)
# These begin headlines too, so they count only as a whole title or sentence, beside
# at most the site's name.
_GATE_HEADING = re.compile(
    "(?:[^|]{1,40} [|] )?(?:(?:error|خطا|sorry|عذرا|عفوا|[45]\\d\\d)[ ,:-]*){0,2}"
    + _phrases(
        "access (?:is )?denied|access to this page has been denied|forbidden|(?:page )?not found",
        "just a moment|attention required|security check|too many requests|service unavailable",
        "تم رفض الوصول|الوصول مرفوض|الصفحة (?:المطلوبة )?غير موجودة|الموقع محجوب|لحظة من فضلك",
    )
    + r"[.!]*(?: [|] .*| -(?: \S+){1,3})?"
)
_TO_THE_READER = re.compile(
    _phrases(
        "you|your|please|our (?:site|website|partners|privacy|cookie|terms)",
        "يرجى|الرجاء|موقعنا|شركائنا|[وف]?[إأ]نك|[وف]?يمكنك|باستمرارك",
        "[وبل]?(?:تجربت|متصفح|خصوصيت|جهاز|موافقت|بيانات|تفضيلات|استخدام|تصفح|طلب)ك",
    )
    + r"\b"
)
_REPORTED = re.compile(rf"{_phrases('said|says|told|according to|و?(?:قال|أضاف|أوضح)ت?')}\b")
_QUOTATION = re.compile(r'"[^"]*"')
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


def _sentences(line: str) -> list[str]:
    """A line's normalised sentences, less what it quotes or reports."""
    unquoted = _QUOTATION.sub('""', normalise(line))
    return [one for one in _SENTENCE_END.split(unquoted) if not _REPORTED.search(one)]


def _bars_the_way(sentence: str) -> bool:
    return bool(_GATE.search(sentence) or _GATE_HEADING.fullmatch(sentence))


def addresses_reader(text: str) -> bool:
    return any(map(_TO_THE_READER.search, _sentences(text)))


@lru_cache(maxsize=64)
def is_notice(line: str) -> bool:
    """Whether a paragraph is a banner's or a wall's: it opens as one, or is mostly one."""
    if len(line.split()) >= _WALL_WORDS:
        return False
    sentences = _sentences(line)
    notices = [one for one in sentences if _BANNER.search(one) or _GATE.search(one)]
    if not notices:
        return False
    spoken = [one for one in sentences if one in notices or _TO_THE_READER.search(one)]
    is_mostly_spoken = 2 * sum(map(len, spoken)) > len(line)
    return notices[0] == sentences[0] or is_mostly_spoken


def only_notices(text: str, title: str | None, had_banner: bool = False) -> bool:
    """Whether a page bars the way, or has a banner and states nothing besides.

    `had_banner` says that one was already cut from the page.
    """
    lines = text.splitlines()
    rest: list[str] = []
    rest_words = 0
    for line in lines:
        if not is_notice(line):
            rest.append(line)
            rest_words += len(line.split())
        if rest_words >= _WALL_WORDS:
            return False
    lengths = [len(line.split()) for line in rest if not addresses_reader(line)]
    stated_words = sum(length for length in lengths if length >= _STATEMENT_WORDS)
    sentences = [sentence for line in lines for sentence in _sentences(line)]
    if any(map(_bars_the_way, [normalise(title or ""), *sentences])):
        return stated_words < _TEASER_WORDS
    has_notice = had_banner or len(rest) < len(lines)
    return has_notice and not stated_words
