"""Changes one thing in a claim, so that a page that agreed with it no longer does.

In the news corpora a claim that shares most of its words with an article nearly always agrees with
it, so a model trained on them alone stops noticing that "won" has become "lost".
"""

import random
import re
from collections.abc import Callable

from recipe.frames import FRAMES

_OPPOSITE = {
    one: other
    for frames in FRAMES.values()
    for pair in frames["opposites"]
    for one, other in (pair, pair[::-1])
}
_NAMES = [
    frames["names"][kind]
    for frames in FRAMES.values()
    for kind in ("countries", "cities", "organisations", "nationalities")
]
_NUMBER_WORDS = "two three four five six seven eight nine ten".split()
_YEARS = range(1900, 2100)
# After these, a larger number may still be true.
_BOUNDS = {"less", "fewer", "under", "before", "أقل", "قبل"}
_NEGATIONS = {"not", "no", "t", "never", "لا", "لم", "لن"}
_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "will", "can"}
_ARABIC_PAST = re.compile("(أعلن|قرر|سيطر|قتل|أصدر|وافق|استعاد|قصف|اعتقل|فرض|وصل|دخل|أطلق|شن)(ت?)")


def _number(word: str, rng: random.Random) -> str | None:
    if word.lower() in _NUMBER_WORDS:
        return rng.choice([other for other in _NUMBER_WORDS if other != word.lower()])
    if not word.isdecimal():
        return None
    value = int(word)
    if value in _YEARS:
        return None
    return str(rng.choice([value * 2 + 3, value * 3 + 4, value * 10 + 10]))


def _year(word: str, rng: random.Random) -> str | None:
    is_year = word.isdecimal() and int(word) in _YEARS
    return str(int(word) + rng.choice([-4, -2, 3])) if is_year else None


def _name(word: str, rng: random.Random) -> str | None:
    kind = next((names for names in _NAMES if word in names), None)
    return rng.choice([name for name in kind if name != word]) if kind else None


def _opposite(word: str, _: random.Random) -> str | None:
    return _OPPOSITE.get(word.lower())


def _negation(word: str, _: random.Random) -> str | None:
    if past := _ARABIC_PAST.fullmatch(word):
        return f"لم {'ت' if past[2] else 'ي'}{re.sub('^[أاو]', '', past[1])}"
    return f"{word} not" if word.lower() in _AUXILIARIES else None


# With another name or year, the page may be on another event and contradict nothing.
_EDITS: dict[Callable[[str, random.Random], str | None], str] = {
    _number: "disagree",
    _opposite: "disagree",
    _negation: "disagree",
    _name: "not_agree",
    _year: "not_agree",
}


def edited(claim: str, evidence: str, rng: random.Random) -> list[tuple[str, str]]:
    """Up to one changed claim of each kind, with its label.

    The evidence must have the old word and lack the new one.
    """
    tokens, stated = re.split(r"(\W+)", claim), set(re.findall(r"\w+", evidence.lower()))
    if (_NEGATIONS | _BOUNDS) & {token.lower() for token in tokens}:
        return []
    claims = []
    for edit, label in _EDITS.items():
        for at, word in enumerate(tokens):
            new = edit(word, rng) if word.lower() in stated or edit is _negation else None
            # 19 in COVID-19 is no quantity.
            if new and new.lower() not in stated and not (at and tokens[at - 1] == "-"):
                claims.append(("".join([*tokens[:at], new, *tokens[at + 1 :]]), label))
                break
    return claims
