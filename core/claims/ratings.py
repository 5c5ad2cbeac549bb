"""Fact-checkers' free-text ratings, on one scale."""

from stancehouse.errors import InputError
from stancehouse.text.normalise import words

_SCALE = {
    "true": "true|correct|accurate|correct attribution|صحيح|صحيحة|حقيقي|خبر صحيح|صح",
    "partly true": "mostly true|half true|partly true|partially true|mixture|mixed|mostly false"
    "|partly false|صحيح جزئيا|زائف جزئيا|زائف جزئي|غير صحيح جزئيا|نص حقيقي",
    "misleading": "misleading|missing context|miscaptioned|misattributed|out of context|altered"
    "|مضلل|تضليل|محتوى ناقص|معدل|فيديو معدل",
    "false": "false|fake|incorrect|wrong|hoax|fabricated|pants on fire|not true|خطأ|خاطئ|زائف|كاذب"
    "|خبر كاذب|غير صحيح|مفبرك|مزيف|مش حقيقي",
    "satire": "satire|sarcastic|labeled satire|originated as satire|ساخر|سخرية",
    "unproven": "unproven|unverified|no evidence|غير مؤكد|غير مثبت",
}
_MAPPED = {tuple(words(name)): to for to, names in _SCALE.items() for name in names.split("|")}
_ANSWERS = dict.fromkeys(words("yes y t 1 نعم vrai wahr"), True) | dict.fromkeys(
    words("no n f 0 لا faux falsch"), False
)


def map_rating(rating: str | None) -> str | None:
    """Only a whole rating maps. A paragraph that mentions "false" may say anything."""
    return _MAPPED.get(tuple(words(rating or "")))


def rating_truth(rating: str | None) -> bool | None:
    return {"true": True, "false": False}.get(map_rating(rating) or "")


def parse_truth(value: str | None) -> bool | None:
    """A known-truth cell. "Misleading" and the like are neither true nor false."""
    if value is None or map_rating(value):
        return rating_truth(value)
    if (answer := _ANSWERS.get(" ".join(words(value.removesuffix(".0"))))) is None:
        raise InputError(f"its truth, {value[:40]!r}, is neither true nor false")
    return answer
