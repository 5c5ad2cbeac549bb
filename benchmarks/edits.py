"""Turns agreeing pairs into disagreeing ones, by changing one thing in the claim.

In the news corpora a claim that shares most of its words with an article nearly always agrees with
it, so a model trained on them alone stops noticing that "won" has become "lost".
"""

import random
import re
from collections.abc import Callable

_OPPOSITES = """
    rose/fell rises/falls rise/fall increase/decrease increases/decreases increased/decreased
    higher/lower more/less won/lost wins/loses opened/closed opens/closes reduces/raises
    reduced/raised dead/alive arrested/released before/after confirms/denies accepted/rejected
    approved/rejected buys/sells bought/sold largest/smallest effective/ineffective safe/unsafe
    ارتفاع/انخفاض ارتفع/انخفض ارتفعت/انخفضت زيادة/خفض فاز/خسر فوز/خسارة فتح/إغلاق أكثر/أقل قبل/بعد
    شمال/جنوب شرق/غرب وافق/رفض وافقت/رفضت سيطرت/انسحبت دخول/خروج بدء/انتهاء نجاح/فشل
"""
_OPPOSITE = {
    a: b for pair in _OPPOSITES.split() for a, b in (pair.split("/"), pair.split("/")[::-1])
}
_NAMES = [
    "Iraq Syria Mexico Nigeria Canada China Russia Israel Lebanon Australia Italy Brazil".split(),
    "Apple Google Amazon Microsoft Samsung Facebook Sony Comcast".split(),
    "سوريا العراق مصر لبنان تركيا إيران روسيا السعودية الأردن اليمن قطر فرنسا".split(),
    "دمشق حلب إدلب الرقة حمص بغداد بيروت القاهرة موسكو أنقرة".split(),
]
_NUMBER_WORDS = "two three four five six seven eight nine ten".split()
_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "will", "can"}
_ARABIC_PAST = re.compile("(أعلن|قرر|سيطر|قتل|أصدر|وافق|استعاد|قصف|اعتقل|فرض|وصل|دخل|أطلق|شن)(ت?)")


def _number(word: str, rng: random.Random) -> str | None:
    if word.lower() in _NUMBER_WORDS:
        return rng.choice([other for other in _NUMBER_WORDS if other != word.lower()])
    if not word.isdecimal():
        return None
    value = int(word)
    if 1900 < value < 2100:
        return str(value + rng.choice([-4, -2, 3]))
    return str(rng.choice([value * 2 + 1, value * 3 + 2, value * 10 + 10, value + 4]))


def _name(word: str, rng: random.Random) -> str | None:
    kind = next((names for names in _NAMES if word in names), None)
    return rng.choice([name for name in kind if name != word]) if kind else None


def _opposite(word: str, _: random.Random) -> str | None:
    return _OPPOSITE.get(word.lower())


def _negation(word: str, _: random.Random) -> str | None:
    if past := _ARABIC_PAST.fullmatch(word):
        return f"لم {'ت' if past[2] else 'ي'}{re.sub('^[أاو]', '', past[1])}"
    return f"{word} not" if word.lower() in _AUXILIARIES else None


_EDITS: list[Callable[[str, random.Random], str | None]] = [_number, _name, _opposite, _negation]


def edited(claim: str, evidence: str, rng: random.Random) -> list[str]:
    """Up to one edit of each kind. The evidence must have the old word and lack the new one."""
    tokens, stated = re.split(r"(\W+)", claim), set(re.findall(r"\w+", evidence.lower()))
    if {"not", "no", "t", "never", "لا", "لم", "لن"} & {token.lower() for token in tokens}:
        return []
    claims = []
    for edit in _EDITS:
        for at, word in enumerate(tokens):
            new = edit(word, rng) if word.lower() in stated or edit is _negation else None
            # 19 in COVID-19 is no quantity.
            if new and new.lower() not in stated and not (at and tokens[at - 1] == "-"):
                claims.append("".join([*tokens[:at], new, *tokens[at + 1 :]]))
                break
    return claims
