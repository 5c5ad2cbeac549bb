"""Turns an English yes-or-no question into a statement, where that is sure to be grammatical.

The auxiliary goes after the subject, so the subject's end must be found. That is taken as sure when
there is exactly one way to cut the question into a simple subject and a predicate of a known form.
"""

import re

ASKS = re.compile(r"^(did|does|do|is|are|was|were|has|have|had|will|can|could) (.+)\?$", re.I)
STRESS_WORDS = ("really", "actually")
_LONGEST_SUBJECT_WORDS = 10

_DETERMINER = r"(?:an?|the|this|these|those|its|his|her|their|our|my|your|all|some|every)"
_PREPOSITION = (
    r"(?:of|in|on|at|to|for|from|by|with|over|under|near|after|before|since|until|during|against"
    r"|across|into|about|between|without|behind|as)"
)
_ADVERB = (
    r"(?:not|now|still|already|just|never|also|always|soon|once|(?:final|official|recent|secret"
    r"|current|complete|ful|permanent|temporari|real|actual|serious|new|main|most|like)ly)"
)
_JOINING = (
    r"(?:who|whom|whose|which|that|what|when|where|why|how|if|because|but|than|be|been|being)"
)
_PARTICIPLE = (
    r"(?:[a-z-]{2,}(?<!e)ed|agreed|freed|born|won|lost|made|built|rebuilt|sold|shut|held|cut|hit|put"
    r"|set|quit|left|paid|sent|spent|found|caught|bought|brought|shot|struck|sunk|told|said|met|kept"
    r"|taken|given|stolen|broken|chosen|frozen|written|driven|beaten|eaten|fallen|risen|hidden|seen"
    r"|forbidden|known|shown|grown|thrown|blown|flown|drawn|withdrawn|gone|done|begun|become|come)"
)
_ADJECTIVE = (
    r"(?:true|false|real|fake|open|dead|alive|safe|unsafe|legal|illegal|dangerous|harmful|effective"
    r"|contagious|poisonous|toxic|guilty|innocent|ill|sick|pregnant|bankrupt|mandatory|free|empty)"
)
_GERUND = r"(?!(?:\w*thing|building|meeting|wedding|morning|evening|spring)\b)[a-z]{3,}ing"
_NO_NOUN = rf"(?i:{_DETERMINER}|{_PREPOSITION}|{_ADVERB}|{_JOINING})|{_PARTICIPLE}|{_GERUND}"
_WORD = rf"(?!(?:{_NO_NOUN})(?!\S))[\w$€£](?:[\w'’%.-]|,\d)*"
_NAME = r"[A-Z][\w'’.-]*(?: [A-Z\d][\w'’.-]*){0,4}"
_NOUNS = rf"(?:(?i:{_DETERMINER}) )?{_WORD}(?: {_WORD}){{0,3}}"
_ONE_NOUN = rf"(?:(?i:{_DETERMINER}) )?(?:{_NAME}|{_WORD})"
_ADJUNCTS = (
    rf"(?: {_PREPOSITION} {_ONE_NOUN}| (?:today|tonight|tomorrow|yesterday|now|again|down|up)"
    r"| (?:this|last|next) (?:night|week|month|year)){0,4}"
)
_SUBJECT = re.compile(rf"{_NOUNS}(?: (?:of|in) {_ONE_NOUN})?(?<! and)(?<! or)")
_SMALL_WORD = re.compile(rf"{_DETERMINER}|{_PREPOSITION}|and|that")
_SHORT_SUBJECT = re.compile(_ONE_NOUN)
# Verbs that are seldom nouns, so that nothing after them needs to be understood.
_PLAIN_VERB = (
    r"(?:be|have|become|prevent|kill|reopen|resign|die|lose|say|raise|contain|destroy|protect|reduce"
    r"|announce|approve|cancel|receive|give|get|make|take|buy|sell|join|allow|declare|impose|abolish"
    r"|(?:cause|cure)(?= )(?! (?:of|for|work|exist)\b))"
)


def _predicate(*forms: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{_ADVERB} ){{0,2}}(?:{'|'.join(forms)})")


_AFTER_BE = _predicate(
    rf"(?:being )?{_PARTICIPLE}{_ADJUNCTS}",
    rf"(?:{_ADJECTIVE}|{_GERUND}){_ADJUNCTS}",
    rf"{_GERUND} (?:{_DETERMINER} {_WORD}|{_NAME}|(?:{_WORD} )?[a-z]+[^su]s){_ADJUNCTS}",
    rf"(?=(?:an?|the) ){_NOUNS}{_ADJUNCTS}",
    r"going to [a-z].*",
    r"(?:(?:more|less) [a-z]+|[a-z]+er) than .+",
)
_AFTER_HAVE = _predicate(r"been .+", rf"{_PARTICIPLE}(?!.* (?:been|{_PARTICIPLE})\b)(?: .+)?")
_PLAIN_PREDICATE = _predicate(rf"{_PLAIN_VERB}(?: .+)?")
# After a subject of one noun, a word is the verb if it ends the question or has an object.
_ANY_VERB = _predicate(rf"(?=[a-z]+(?<![^s]s)\b){_WORD}(?: (?:an?|the|its|his|her|their) .+)?")
# A statement would need other words, or the question is put to the reader.
_ONLY_ASKED = re.compile(r"\b(?:ever|yet|any\w*|you|or)\b|\?|^not\b", re.I)
_PUT_TO_THE_READER = re.compile(r"(?:you|(?:any|some)(?:one|body))\b", re.I)


def is_yes_or_no(text: str) -> bool:
    """Whether a text is an English question that asks if something is so."""
    asks = ASKS.match(text)
    return asks is not None and not _PUT_TO_THE_READER.match(asks[2])


def _fits(auxiliary: str, subject: str, predicate: str) -> bool:
    if not _SUBJECT.fullmatch(subject):
        return False
    if auxiliary in ("is", "are", "was", "were"):
        return bool(_AFTER_BE.fullmatch(predicate))
    if auxiliary in ("has", "have", "had"):
        return bool(_AFTER_HAVE.fullmatch(predicate))
    if _PLAIN_PREDICATE.fullmatch(predicate):
        return True
    return bool(_SHORT_SUBJECT.fullmatch(subject) and _ANY_VERB.fullmatch(predicate))


def _is_title_case(tokens: list[str]) -> bool:
    """Whether verbs have capitals, as in a headline, and so can't be told from names."""
    return all(not token[0].islower() or _SMALL_WORD.fullmatch(token) for token in tokens)


def as_statement(text: str) -> str:
    """Gives "Is the port closed?" as "the port is closed". Any other text comes back as it is."""
    asks = ASKS.match(text)
    if asks is None or _ONLY_ASKED.search(asks[2]):
        return text
    auxiliary = asks[1].lower()
    tokens = [token for token in asks[2].split() if token not in STRESS_WORDS]
    if auxiliary == "do":
        is_plain = len(tokens) > 1 and "not" not in map(str.lower, tokens)
        return " ".join(tokens) if is_plain else text
    if _is_title_case(tokens):
        return text
    ends = range(1, min(len(tokens), _LONGEST_SUBJECT_WORDS + 1))
    cuts = [(" ".join(tokens[:end]), " ".join(tokens[end:])) for end in ends]
    fitting = [cut for cut in cuts if _fits(auxiliary, *cut)]
    if len(fitting) != 1:
        return text
    subject, predicate = fitting[0]
    return f"{subject} {auxiliary} {predicate}"
