"""Fact-checkers' free-text ratings, on one scale."""

import re

from stancehouse.errors import InputError
from stancehouse.text.normalise import words

_SCALE = {
    "true": "true|correct|accurate|correct attribution|geppetto checkmark|صحيح|حقيقي|حقيقة|صح|صادق"
    "|دقيق",
    "partly true": "mostly true|half true|partly true|partially true|mixture|mixed|mostly false"
    "|partly false|partially false|half false|half truth|barely true|partly correct|half right"
    "|partially correct|mostly correct|mostly accurate|imprecise|صحيح جزئيا|زائف جزئيا|زائف جزئي"
    "|غير صحيح جزئيا|نص حقيقي|نصف حقيقي|نصف صحيح|نصف حقيقة|صحيح جزئي|حقيقي جزئيا|خطأ جزئي"
    "|خطأ جزئيا|خاطئ جزئيا|كاذب جزئيا|صحيح غالبا|صحيح في معظمه|غير دقيق|مش دقيق|مختلط",
    "misleading": "misleading|missing context|miscaptioned|misattributed|out of context|altered"
    "|lacks context|needs context|no context|false context|wrong context|misleading context"
    "|manipulated|doctored|edited|digitally altered|distorted|distorts the facts|exaggerated"
    "|exaggeration|cherry picks|outdated|deceptive|misrepresented|partly misleading|clickbait"
    "|مضلل|تضليل|مضلل جزئيا|محتوى ناقص|سياق ناقص|سياق مفقود|سياق مضلل|سياق خاطئ|خارج السياق"
    "|خارج سياقه|خارج سياقها|ينقصه السياق|معدل|خادع|مجتزأ|محرف|متلاعب به|متلاعب بها|تلاعب"
    "|مبالغة|مبالغ فيه|انتقائي|إثارة|قديم",
    "false": "false|fake|incorrect|wrong|hoax|fabricated|pants on fire|not true|untrue|inaccurate"
    "|totally false|completely false|debunked|scam|four pinocchios|خطأ|خاطئ|زائف|كاذب|كذب|غير صحيح"
    "|ليس صحيحا|غير حقيقي|مفبرك|فبركة|مزيف|مزور|ملفق|مختلق|مش حقيقي|مش صحيح|إشاعة|شائعة|خرافة"
    "|عار عن الصحة|عار من الصحة|لا أساس له من الصحة",
    "satire": "satire|satirical|parody|sarcastic|labeled satire|labelled satire"
    "|originated as satire|ساخر|سخرية",
    "unproven": "unproven|unverified|unconfirmed|unsupported|unsubstantiated|unfounded|no evidence"
    "|غير مؤكد|غير مثبت|لا دليل|بلا دليل|لا يوجد دليل",
}
# Between a rating and its translation, or its detail: "False / زائف".
_BETWEEN_RATINGS = re.compile(r"[/|()]| [-–—] ")


def _terms(text: str) -> frozenset[str]:
    """A rating's words, in any order, and without Arabic's article or feminine ending."""
    return frozenset(word.removeprefix("ال").removesuffix("ه") for word in words(text))


_MAPPED = {_terms(name): rating for rating, names in _SCALE.items() for name in names.split("|")}
_THE_CLAIM = _terms("claim news story information خبر ادعاء معلومة تصريح")
_ITS_MEDIA = _terms("image photo picture video audio media headline quote صورة فيديو مقطع عنوان")
_YES = words("yes y t 1 نعم vrai wahr")
_NO = words("no n f 0 لا faux falsch")


def _map_whole(rating: str) -> str | None:
    terms = _terms(rating) - _THE_CLAIM
    mapped = _MAPPED.get(terms - _ITS_MEDIA)
    # A real picture is often shared with a false claim.
    return None if mapped == "true" and terms & _ITS_MEDIA else mapped


def map_rating(rating: str | None) -> str | None:
    """A fact-checker's rating on our scale, if it has a place there.

    Only a whole rating maps: a paragraph that mentions "false" may say anything.
    """
    if not rating:
        return None
    parts = [part for part in _BETWEEN_RATINGS.split(rating) if words(part)]
    mapped = {_map_whole(part) for part in parts}
    return mapped.pop() if len(mapped) == 1 else _map_whole(rating)


def rating_truth(rating: str | None) -> bool | None:
    return {"true": True, "false": False}.get(map_rating(rating) or "")


def parse_truth(value: str | None) -> bool | None:
    """A known-truth cell. "Misleading" and the like are neither true nor false."""
    if value is None or map_rating(value):
        return rating_truth(value)
    # A spreadsheet gives 1 as 1.0.
    answer = " ".join(words(value.removesuffix(".0")))
    if answer in _YES:
        return True
    if answer in _NO:
        return False
    raise InputError(f"its truth, {value[:40]!r}, is neither true nor false")
