"""Rewrites dialect words in standard Arabic, for search and for matching by words."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from stancehouse.text.normalise import normalise

_TABLE = Path(__file__).with_name("dialect.toml")
_ARABIC_WORD = re.compile("([\u0621-\u065f\u0670-\u06d3]+)")
# Before a word of three letters or fewer, ف is more often a root letter: فلسا, فرح.
_CONJUNCTION = re.compile(r"و|ف(?=\w{4})")
_BEFORE_NOUN = {
    "": "",
    "ال": "ال",
    "ب": "ب",
    "ل": "ل",
    "بال": "بال",
    "لل": "لل",
    "عال": "على ال",
    "فال": "في ال",
    "هال": "هذا ال",
    "بهال": "بهذا ال",
}
_PAST_ENDINGS = {"": "", "ت": "ت", "ات": "ت", "وا": "وا", "و": "وا"}
_FUTURE_PREFIXES = ("ه", "ح", "غ", "غا")
_PRESENT_PREFIXES = ("ب", "ك", "عم ", "عم ب")
_PRESENT_ENDINGS = {"": "", "وا": "ون", "و": "ون", "ون": "ون"}
_NEGATED = re.compile(r"ما?(.{3,})ش")
_NOT_WILL = ("مش", "ما", "مو")

Pairs = Iterator[tuple[str, str]]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(_TABLE.read_text(encoding="utf-8"))


def _spellings(written: str) -> list[str]:
    return [normalise(entry).replace("_", " ") for entry in written.split()]


def _entries(section: Mapping[str, str]) -> Pairs:
    for standard, written in section.items():
        for dialect in _spellings(written):
            yield dialect, standard


def _nouns(section: Mapping[str, str]) -> Pairs:
    for (dialect, standard), (clitic, spelled) in product(_entries(section), _BEFORE_NOUN.items()):
        yield clitic + dialect, spelled + standard


def _with_ending(verb: str, ending: str) -> str:
    """A verb and its ending, before which a weak last letter drops: ألغى, ألغت."""
    drops_letter = verb.endswith("ى") or (verb.endswith("ي") and ending.startswith("و"))
    return verb[:-1] + ending if ending and drops_letter else verb + ending


def _past_tenses(section: Mapping[str, str]) -> Pairs:
    for (dialect, standard), (ending, spelled) in product(_entries(section), _PAST_ENDINGS.items()):
        stem = dialect.removesuffix("ي") if ending else dialect
        yield stem + ending, _with_ending(standard, spelled)


def _present_tenses(section: Mapping[str, Any]) -> Pairs:
    stems = [(normalise(stem), stem) for stem in section["same"].split()]
    stems += _entries(section["changed"])
    for (dialect, standard), person, ending in product(stems, "يت", _PRESENT_ENDINGS):
        said = person + _with_ending(dialect, ending)
        verb = person + _with_ending(standard, _PRESENT_ENDINGS[ending])
        for prefix in _PRESENT_PREFIXES:
            yield prefix + said, verb
        for prefix in _FUTURE_PREFIXES:
            yield prefix + said, f"س{verb}"
        for negation, prefix in product(_NOT_WILL, "هح"):
            yield f"{negation} {prefix}{said}", f"لن {verb}"


@cache
def _rewrites() -> dict[str, str | None]:
    """Standard wording by normalised word or pair of words. None marks one to leave alone."""
    table = _table()
    rewrites: dict[str, str | None] = {}
    rewrites.update(_present_tenses(table["present"]))
    rewrites.update(_past_tenses(table["verbs"]))
    rewrites.update(_nouns(table["nouns"]))
    rewrites.update(_entries(table["verb_forms"]))
    rewrites.update(_entries(table["words"]))
    rewrites.update(dict.fromkeys(_spellings(table["standard"]["words"])))
    return rewrites


@cache
def _negatable() -> dict[str, str]:
    """The standard wording of verbs that a dialect may wrap in ما and ش."""
    table = _table()
    verbs = {normalise(stem): f"ما {stem}" for stem in table["negated"]["past"].split()}
    verbs.update((said, f"ما {verb}") for said, verb in _past_tenses(table["verbs"]))
    for said, verb in list(verbs.items()):
        verbs.setdefault(f"{said}ت", _with_ending(verb, "ت"))
        verbs.setdefault(f"{said}و", _with_ending(verb, "وا"))
    for said, verb in _present_tenses(table["present"]):
        if said.startswith(("ب", "ك")):
            verbs[said] = verbs[said[1:]] = f"لا {verb}"
    return verbs


def _negated_verb(said: str) -> str | None:
    """Rewrites مقفلش or ما قفلش, with its negation."""
    wrapped = _NEGATED.fullmatch(said)
    if not wrapped:
        return None
    verb = wrapped[1].strip()
    return _negatable().get(verb) or _negatable().get(f"ا{verb}")


def _standard(written: str) -> tuple[bool, str | None]:
    """Whether the table knows a word or a pair of words, and what it becomes, if anything."""
    if written in _table()["standard"]["spelled"]:
        return True, None
    said = normalise(written)
    readings = [("", said)]
    if _CONJUNCTION.match(said):
        readings.append((said[0], said[1:]))
    for conjunction, rest in readings:
        if rest in _rewrites():
            standard = _rewrites()[rest]
            return True, standard and conjunction + standard
        if negated := _negated_verb(rest):
            return True, conjunction + negated
    return False, None


def standard_wording(text: str) -> str:
    """The text with its unambiguous dialect words in standard Arabic, and the rest as it was.

    The grammar may be rough, so the result is for matching and not for showing.
    """
    if text.isascii():
        return text
    # Words lie at the odd places, and what is between them at the even ones.
    parts = _ARABIC_WORD.split(text)
    at = 1
    while at < len(parts):
        has_neighbour = at + 2 < len(parts) and parts[at + 1] == " "
        for width in (3, 1) if has_neighbour else (1,):
            known, standard = _standard("".join(parts[at : at + width]))
            if standard:
                parts[at : at + width] = [standard, "", ""][:width]
            if known:
                break
        at += width + 1
    return "".join(parts)
