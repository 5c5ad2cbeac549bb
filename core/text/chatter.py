"""Takes greetings, alarms, pleas and emoji off a message, and leaves its claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from stancehouse.text import chatter_phrases as phrases
from stancehouse.text.decoration import PAUSE, undecorated
from stancehouse.text.normalise import normalise

_LONGEST_PHRASE_WORDS = 9
_LONGEST_CHATTER_WORDS = 24
# How many words may follow the start of a plea. Before the claim, more of them may be the claim.
_CLOSING_PLEA_WORDS = 10
_OPENING_PLEA_WORDS = 3
_LONGEST_ASIDE_WORDS = 7
_CRY_WORDS = 3
_SHORTEST_CLAIM_WORDS = 2
_SHORTEST_SENTENCE_WORDS = 3
# Taking one layer off can bare another, as with a hashtag before a plea.
_MOST_LAYERS = 8

_MARK = (
    rf"[،؛|\n{PAUSE}]|(?:[!?؟…]|\.{{2,}}+|[.,;:](?!\w))(?!['’)\]])"
    r"|(?<=[^\W\d])[,:](?=[^\W\d])|(?<!\S)[-–—/]++(?!\S)"
)
_BREAK = re.compile(rf"((?:{_MARK})(?:\s|{_MARK})*)")
_SENTENCE_END = re.compile(rf"[.!?؟…\n{PAUSE}]")
_QUESTION_MARK = re.compile("[?؟]")
_SHOUT = re.compile(r"[!?؟](?: ?[!?؟])+")
_FINAL_MARK = re.compile(r"[!?؟]|\.(?!\.)")
_PAUSES = re.compile(rf"[\s{PAUSE}]+")
_UNSPOKEN = re.compile(r"['()\[\]*]")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
_QUOTE_MARK = re.compile('["“”«»]')
_LIST_GOES_ON = re.compile(r"\S+$|\S+ (?:and|or) |و")
_DIALECT_LETTERS = str.maketrans("گچڤ", "كجف")
_WHOLE_PHRASES = (phrases.PHRASES, phrases.OPENERS, phrases.WEAK_OPENERS, phrases.CLOSERS)
_WHOLE_PHRASE = re.compile("|".join(f"(?:{kind.pattern})" for kind in _WHOLE_PHRASES))


@dataclass
class _Clause:
    """Some words, and the punctuation after them."""

    text: str
    ending: str
    quoted: bool = False

    def __post_init__(self) -> None:
        self.words = _spoken(self.text)

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.ending))


@lru_cache(maxsize=100_000)
def _spoken_word(token: str) -> str:
    plain = _UNSPOKEN.sub("", normalise(token))
    return _DRAWN_OUT.sub(r"\1", plain).translate(_DIALECT_LETTERS)


def _spoken(text: str) -> list[str]:
    """Each of `text.split()`, spelled as the phrases are."""
    return list(map(_spoken_word, text.split()))


def _clauses(text: str) -> list[_Clause]:
    parts = [*_BREAK.split(text), ""]
    clauses, quote_marks = [], 0
    for words, ending in zip(parts[::2], parts[1::2], strict=True):
        if words or ending:
            clauses.append(_Clause(words, ending, quoted=quote_marks % 2 == 1))
        quote_marks += len(_QUOTE_MARK.findall(words))
    return clauses


def _is_phrase(words: Sequence[str]) -> bool:
    said = " ".join(words)
    bare = said.removeprefix("و").removeprefix("and ")
    return bool(_WHOLE_PHRASE.fullmatch(said) or (bare != said and _WHOLE_PHRASE.fullmatch(bare)))


def _is_plea(words: Sequence[str], free_words: int) -> bool:
    """Whether the words start as a plea does, and go on for at most `free_words`."""
    if phrases.PLEA_WITH_CLAIM.match(" ".join(words)):
        return False
    shortest = max(1, len(words) - free_words)
    starts = (" ".join(words[:end]) for end in range(shortest, len(words) + 1))
    return any(phrases.PLEAS.fullmatch(start) for start in starts)


def _is_chatter(words: Sequence[str], free_words: int = _CLOSING_PLEA_WORDS) -> bool:
    """Whether the words are set phrases from first to last, or such phrases and then a plea."""
    words = [word for word in words if word]
    if len(words) > _LONGEST_CHATTER_WORDS:
        return False
    reached = {0}
    for start in range(len(words)):
        if start not in reached:
            continue
        if _is_plea(words[start:], free_words):
            return True
        last = min(start + _LONGEST_PHRASE_WORDS, len(words))
        reached.update(end for end in range(start + 1, last + 1) if _is_phrase(words[start:end]))
    return len(words) in reached


def _is_address(clause: _Clause, neighbour: _Clause) -> bool:
    """Whether a clause such as "Parents" calls to the reader, and is no item of a list."""
    if not phrases.BARE_ADDRESS.fullmatch(" ".join(clause.words)):
        return False
    return _is_chatter(neighbour.words) or not _LIST_GOES_ON.match(" ".join(neighbour.words))


def _asks_openly(words: Sequence[str]) -> bool:
    if any(map(phrases.OPEN_ANYWHERE.fullmatch, words)):
        return True
    if phrases.NEGATIVE_START.fullmatch(" ".join(words[:2])):
        return False
    return any(map(phrases.OPEN_QUESTIONS.fullmatch, words[:1]))


def _is_aside(clause: _Clause, previous: _Clause) -> bool:
    """Whether a clause is thrown in after the claim: "Where are the officials?"."""
    if not previous.ends_sentence or len(previous.words) < _SHORTEST_SENTENCE_WORDS:
        return False
    if len(clause.words) > _LONGEST_ASIDE_WORDS or any(map(str.isdigit, clause.text)):
        return False
    follows_question = _QUESTION_MARK.search(previous.ending) and not _asks_openly(previous.words)
    if follows_question and any(map(phrases.FIRST_PERSON.fullmatch, clause.words)):
        return True
    is_question = _QUESTION_MARK.search(clause.ending)
    return bool(is_question) and _asks_openly(clause.words)


def _after_opening(clauses: list[_Clause]) -> list[_Clause]:
    """Drops the clauses of chatter that come before the claim."""
    for at, clause in enumerate(clauses):
        has_number = any(map(str.isdigit, clause.text))
        if _is_chatter(clause.words, 0 if has_number else _OPENING_PLEA_WORDS):
            continue
        is_last = at == len(clauses) - 1
        if is_last or not _is_address(clause, clauses[at + 1]):
            return clauses[at:]
    return []


def _introduces(words: Sequence[str]) -> bool:
    """Whether the claim quotes what comes after these words, or is about it."""
    if any(map(phrases.CRIES.fullmatch, words)):
        return True
    return bool(phrases.INTRODUCES_CLOSER.fullmatch(words[-1]))


def _belongs_to_claim(clause: _Clause, previous: _Clause) -> bool:
    """Whether a clause is someone's reported words, or the last item of a list."""
    if clause.quoted:
        return True
    if _is_chatter(previous.words):
        return False
    if previous.ending.strip() == ":":
        return True
    if previous.ends_sentence:
        return False
    if phrases.ADJECTIVES.fullmatch(" ".join(clause.words)):
        return True
    return _introduces(previous.words[-_CRY_WORDS:])


def _before_closing(clauses: list[_Clause]) -> list[_Clause]:
    """Drops the clauses of chatter that come after the claim."""
    end = len(clauses)
    while end > 1:
        previous, clause = clauses[end - 2 : end]
        if any(clause.words) and _belongs_to_claim(clause, previous):
            break
        closes = _is_chatter(clause.words) or _is_address(clause, previous)
        if not closes and not _is_aside(clause, previous):
            break
        end -= 1
    return clauses[:end]


def _without_interruptions(clauses: list[_Clause]) -> list[_Clause]:
    """Drops whole sentences of chatter from between the claim's sentences."""
    kept = clauses[:1]
    for clause in clauses[1:]:
        marks = kept[-1].ending + clause.ending
        is_sentence = kept[-1].ends_sentence and clause.ends_sentence
        # One word between two emoji is more often the claim's own.
        is_stressed = len(clause.words) == 1 and not marks.strip(f" {PAUSE}")
        if clause.quoted or is_stressed or not is_sentence or not _is_chatter(clause.words):
            kept.append(clause)
    return kept


def _opener_length(tokens: Sequence[str], words: Sequence[str], start: int) -> int:
    """How many words from `start` are an opener that runs straight into the claim."""
    longest = min(_LONGEST_PHRASE_WORDS, len(words) - start - _SHORTEST_CLAIM_WORDS)
    for end in range(start + longest, start, -1):
        said = " ".join(words[start:end])
        if phrases.OPENERS.fullmatch(said):
            calls = phrases.OPENERS.fullmatch(" ".join(words[end : end + 2]))
            asks = words[end] in ("is", "was", "has") and words[end + 1] in ("it", "the")
            if calls or asks or not phrases.CONTINUES_OPENER.fullmatch(words[end]):
                return end - start
            return 0
        if phrases.WEAK_OPENERS.fullmatch(said):
            shouted = tokens[end - 1].isupper() and not "".join(tokens[end : end + 2]).isupper()
            asks = list(words[end : end + 2]) == ["is", "it"]
            if shouted or asks or phrases.SENTENCE_START.fullmatch(words[end]):
                return end - start
    return 0


def _starts_with_closer(words: Sequence[str]) -> bool:
    if not phrases.CLOSERS.match(" ".join(words)):
        return False
    starts = (" ".join(words[:end]) for end in range(1, len(words) + 1))
    return any(map(phrases.CLOSERS.fullmatch, starts))


def _closer_length(words: Sequence[str], end: int) -> int:
    """How many words before `end` are chatter, led by a closer, that the claim runs into."""
    for start in range(max(_SHORTEST_CLAIM_WORDS, end - _LONGEST_CHATTER_WORDS), end):
        tail = words[start:end]
        if _starts_with_closer(tail) and _is_chatter(tail, _OPENING_PLEA_WORDS):
            before = words[max(0, start - _CRY_WORDS) : start]
            return 0 if _introduces(before) else end - start
    return 0


def _without_openers(clause: _Clause) -> _Clause:
    tokens, start = clause.text.split(), 0
    while length := _opener_length(tokens, clause.words, start):
        start += length
    return _Clause(" ".join(tokens[start:]), clause.ending) if start else clause


def _without_closers(clause: _Clause) -> _Clause:
    end = len(clause.words)
    while length := _closer_length(clause.words, end):
        end -= length
    if clause.quoted or end == len(clause.words):
        return clause
    return _Clause(" ".join(clause.text.split()[:end]), "")


def _asks(clause: _Clause) -> bool:
    if _asks_openly(clause.words):
        return True
    return any(map(phrases.YES_OR_NO_QUESTIONS.fullmatch, clause.words[:1]))


def _calm_ending(clause: _Clause, asks: bool, is_last: bool) -> str:
    """A clause's punctuation without runs of ! and ?. A question keeps one mark."""
    question_mark = _QUESTION_MARK.search(clause.ending)
    if asks and question_mark:
        return _SHOUT.sub(question_mark[0], clause.ending)
    return _SHOUT.sub("" if is_last else ".", clause.ending)


def _joined(clauses: list[_Clause], cut_short: bool) -> str:
    """The clauses as one text. If it was cut short, a comma that led on goes too."""
    parts, asks, starts_sentence = [], False, True
    for clause in clauses:
        asks = _asks(clause) or (asks and not starts_sentence)
        starts_sentence = bool(clause.ending.strip(f" ,،{PAUSE}"))
        parts += [clause.text, _calm_ending(clause, asks, clause is clauses[-1])]
    if cut_short:
        final_mark = _FINAL_MARK.match(parts[-1].lstrip(f" {PAUSE}"))
        parts[-1] = final_mark[0] if final_mark else ""
    return _PAUSES.sub(_gap, "".join(parts)).strip()


def _gap(space: re.Match[str]) -> str:
    """What a run of spaces and emoji leaves: a line break, a space, or nothing before a comma."""
    if "\n" in space[0]:
        return "\n"
    before_mark = space.string.startswith(tuple(",،.!?؟:"), space.end())
    return "" if before_mark and PAUSE in space[0] else " "


def _worded(clauses: list[_Clause]) -> list[_Clause]:
    return [clause for clause in clauses if any(clause.words)]


# Taking one claim in asks about the same text several times running.
@lru_cache(maxsize=16)
def _peeled(text: str) -> str:
    """The text less one layer of chatter, which may be all of it."""
    plain = undecorated(text, lambda said: _is_chatter(_spoken(said)))
    found = _clauses(plain)
    clauses = _without_interruptions(_before_closing(_after_opening(found)))
    if not clauses:
        return ""
    cut_short = clauses[-1] is not found[-1]
    clauses[0] = _without_openers(clauses[0])
    clauses[-1] = _without_closers(clauses[-1])
    untouched = plain == text and _worded(clauses) == _worded(found)
    if untouched and not any(_SHOUT.search(clause.ending) for clause in found):
        return text
    return _joined(clauses, cut_short)


def _claim_in(text: str) -> str:
    for _ in range(_MOST_LAYERS):
        peeled = _peeled(text)
        if peeled == text:
            break
        text = peeled
    return text if any(map(str.isalnum, text)) else ""


def has_question_word(text: str) -> bool:
    """Whether a text, if it is a question, asks for more than yes or no."""
    return any(_asks_openly(clause.words) for clause in _clauses(text))


def is_only_chatter(text: str) -> bool:
    """Whether a message has nothing but greetings, pleas, emoji and punctuation."""
    return not _claim_in(text)


def without_chatter(text: str) -> str:
    """The claim in a message. A clean claim, or a message with none, comes back as it is."""
    return _claim_in(text) or text
