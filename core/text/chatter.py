"""Takes greetings, alarms, pleas and emoji off a message, and leaves its claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from stancehouse.text import chatter_phrases as phrases
from stancehouse.text.decoration import PAUSE, undecorated
from stancehouse.text.normalise import normalise

_LONGEST_PHRASE_WORDS = 9
_LONGEST_CHATTER_WORDS = 24
_LONGEST_PLEA_WORDS = 14
_LONGEST_ASIDE_WORDS = 7
_SHORTEST_CLAIM_WORDS = 2
_SHORTEST_SENTENCE_WORDS = 3
# Taking one layer off can bare another, as with a hashtag before a plea.
_MOST_LAYERS = 8

_MARK = (
    rf"[!?؟…،؛|\n{PAUSE}]|\.{{2,}}|[.,;:](?!\w)"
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


def _spoken(text: str) -> list[str]:
    """Each of `text.split()`, spelled as the phrases are."""
    plain = (_UNSPOKEN.sub("", normalise(token)) for token in text.split())
    return [_DRAWN_OUT.sub(r"\1", word).translate(_DIALECT_LETTERS) for word in plain]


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
    spellings = {said, said.removeprefix("و"), said.removeprefix("and ")}
    return any(kind.fullmatch(spelling) for spelling in spellings for kind in _WHOLE_PHRASES)


def _is_plea(words: Sequence[str]) -> bool:
    if len(words) > _LONGEST_PLEA_WORDS:
        return False
    starts = (" ".join(words[:end]) for end in range(1, len(words) + 1))
    return any(phrases.PLEAS.fullmatch(start) for start in starts)


def _is_chatter(words: Sequence[str], pleas: bool = True) -> bool:
    """Whether the words are set phrases from first to last, or such phrases and then a plea."""
    words = [word for word in words if word]
    if len(words) > _LONGEST_CHATTER_WORDS:
        return False
    reached = {0}
    for start in range(len(words)):
        if start not in reached:
            continue
        if pleas and _is_plea(words[start:]):
            return True
        last = min(start + _LONGEST_PHRASE_WORDS, len(words))
        reached.update(end for end in range(start + 1, last + 1) if _is_phrase(words[start:end]))
    return len(words) in reached


def _is_address(clause: _Clause, neighbour: _Clause) -> bool:
    """Whether a clause such as "Parents" calls to the reader, and is no item of a list."""
    if not phrases.BARE_ADDRESS.fullmatch(" ".join(clause.words)):
        return False
    return _is_chatter(neighbour.words) or not _LIST_GOES_ON.match(" ".join(neighbour.words))


def _is_aside(clause: _Clause, previous: _Clause) -> bool:
    """Whether a clause is a question thrown in after the claim: "Where are the officials?"."""
    if not previous.ends_sentence or len(previous.words) < _SHORTEST_SENTENCE_WORDS:
        return False
    if len(clause.words) > _LONGEST_ASIDE_WORDS or not _QUESTION_MARK.search(clause.ending):
        return False
    if any(map(str.isdigit, clause.text)):
        return False
    return bool(phrases.OPEN_QUESTIONS.fullmatch(clause.words[0]))


def _after_opening(clauses: list[_Clause]) -> list[_Clause]:
    """Drops the clauses of chatter that come before the claim."""
    for at, clause in enumerate(clauses):
        is_last = at == len(clauses) - 1
        if is_last:
            # With nothing left beside it, what starts like a plea may hold the claim.
            opens = _is_chatter(clause.words, pleas=len(clause.words) <= _LONGEST_ASIDE_WORDS)
        else:
            opens = _is_chatter(clause.words) or _is_address(clause, clauses[at + 1])
        if not opens:
            return clauses[at:]
    return []


def _is_reported(clause: _Clause, previous: _Clause) -> bool:
    """Whether a clause is someone's words, which the claim reports."""
    if clause.quoted or previous.ending.strip() == ":":
        return True
    if previous.ends_sentence or not previous.words:
        return False
    return bool(phrases.INTRODUCES_CLOSER.fullmatch(previous.words[-1]))


def _before_closing(clauses: list[_Clause]) -> list[_Clause]:
    """Drops the clauses of chatter that come after the claim."""
    end = len(clauses)
    while end > 1:
        previous, clause = clauses[end - 2 : end]
        if any(clause.words) and _is_reported(clause, previous):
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


def _closer_length(words: Sequence[str], end: int) -> int:
    """How many words before `end` are a closer that the claim runs straight into."""
    for start in range(max(_SHORTEST_CLAIM_WORDS, end - _LONGEST_PHRASE_WORDS), end):
        if phrases.CLOSERS.fullmatch(" ".join(words[start:end])):
            return 0 if phrases.INTRODUCES_CLOSER.fullmatch(words[start - 1]) else end - start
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
    first = clause.words[0] if clause.words else ""
    kinds = (phrases.OPEN_QUESTIONS, phrases.YES_OR_NO_QUESTIONS)
    return any(kind.fullmatch(first) for kind in kinds)


def _calm_ending(clause: _Clause, asks: bool, is_last: bool) -> str:
    """A clause's punctuation without runs of ! and ?. A question keeps one mark."""
    question_mark = _QUESTION_MARK.search(clause.ending)
    if asks and question_mark:
        return _SHOUT.sub(question_mark[0], clause.ending)
    return _SHOUT.sub("" if is_last else ".", clause.ending)


def _joined(clauses: list[_Clause]) -> str:
    """The clauses as one text, which ends in one mark at most."""
    parts, asks, starts_sentence = [], False, True
    for clause in clauses:
        if starts_sentence:
            asks = _asks(clause)
        starts_sentence = bool(clause.ending.strip(f" ,،{PAUSE}"))
        parts += [clause.text, _calm_ending(clause, asks, clause is clauses[-1])]
    final_mark = _FINAL_MARK.match(parts.pop().lstrip(f" {PAUSE}"))
    text = _PAUSES.sub(_gap, "".join(parts)).strip()
    return text + final_mark[0] if final_mark else text


def _gap(space: re.Match[str]) -> str:
    """What a run of spaces and emoji leaves: a line break, a space, or nothing before a comma."""
    if "\n" in space[0]:
        return "\n"
    before_mark = space.string.startswith(tuple(",،.!?؟:"), space.end())
    return "" if before_mark and PAUSE in space[0] else " "


def _worded(clauses: list[_Clause]) -> list[_Clause]:
    return [clause for clause in clauses if any(clause.words)]


def _peeled(text: str) -> str:
    """The text less one layer of chatter, which may be all of it."""
    plain = undecorated(text, lambda said: _is_chatter(_spoken(said)))
    found = _clauses(plain)
    clauses = _without_interruptions(_before_closing(_after_opening(found)))
    if not clauses:
        return ""
    clauses[0] = _without_openers(clauses[0])
    clauses[-1] = _without_closers(clauses[-1])
    untouched = plain == text and _worded(clauses) == _worded(found)
    if untouched and not any(_SHOUT.search(clause.ending) for clause in found):
        return text
    return _joined(clauses)


def _claim_in(text: str) -> str:
    for _ in range(_MOST_LAYERS):
        peeled = _peeled(text)
        if peeled == text:
            break
        text = peeled
    return text if any(map(str.isalnum, text)) else ""


def is_only_chatter(text: str) -> bool:
    """Whether a message has nothing but greetings, pleas, emoji and punctuation."""
    return not _claim_in(text)


def without_chatter(text: str) -> str:
    """The claim in a message. A clean claim, or a message with none, comes back as it is."""
    return _claim_in(text) or text
