"""Emoji, bold marks and hashtags: what a message wears besides its words."""

from collections.abc import Callable

import regex

from stancehouse.text.normalise import words

# Stands where an emoji stood, since people end a clause with one.
PAUSE = "\x1f"

_KEYCAP = r"[0-9#*]\ufe0f?\u20e3"
_PICTURE = (
    r"(?![©®™](?!\ufe0f))"
    r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}★☆✓✗✘♡❥➤►◄]"
)
_PICTURE_PARTS = r"[\u200d\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f]*"
_EMOJI = regex.compile(rf"(?:(?:{_KEYCAP}|{_PICTURE}|\ufe0f){_PICTURE_PARTS})+")
_EMOTICON = regex.compile(r"(?<!\S)(?:[:;]'?-?[()]+|:D|<3(?= *$))(?!\S)")
# Inside a sentence, keycaps spell one of its numbers.
_KEYCAP_NUMBER = regex.compile(r"(?<=\p{L} )(?:[0-9]\ufe0f?\u20e3)++(?= \p{L})")
_EMPHASIS = regex.compile(
    r"(?<![\w*/])(\*{1,3}|_{1,2})(?![\s*_])([^*_\n]++)(?<!\s)\1(?![\w*])"
    r"|(?<![\w*/])(\*{1,3})(?![\s*])([^*\n]++)(?<!\s)\3(?![\w*])"
)
_HASHTAG = regex.compile(r"(?<![\w/&#])#(?=[\d_]*+\p{L})(\w++)")
_CAMEL_JOINT = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")
_BETWEEN_TAGS = f" \t\r\n{PAUSE}.!,،"
_SENTENCE_ENDS = tuple(f".!?؟…\n{PAUSE}")
_NEEDS_A_NOUN = frozenset(
    words("in at on of to from for with by and the a an near في من إلى على عن مع و ضد قرب بين")
)
_SHORTEST_SENTENCE_WORDS = 3


def _tag_words(tag: regex.Match[str]) -> str:
    return str(_CAMEL_JOINT.sub(" ", tag[1]).replace("_", " ").strip())


def _trailing_tags(text: str) -> list[regex.Match[str]]:
    """The hashtags that no word follows, in order."""
    pile, end = [], len(text)
    for tag in reversed(list(_HASHTAG.finditer(text))):
        if text[tag.end() : end].strip(_BETWEEN_TAGS):
            break
        pile.append(tag)
        end = tag.start()
    return pile[::-1]


def _without_trailing_tags(text: str) -> str:
    """Drops the pile of hashtags at the end, but for one that the sentence needs."""
    pile = _trailing_tags(text)
    if not pile:
        return text
    before = text[: pile[0].start()]
    said = words(before)
    if not said:
        return text
    with_first = text[: pile[0].end()]
    if said[-1] in _NEEDS_A_NOUN:
        return with_first if len(pile) > 1 else text
    if before.rstrip(" ").endswith(_SENTENCE_ENDS):
        return before
    if len(pile) == 1:
        return text
    return with_first if len(said) < _SHORTEST_SENTENCE_WORDS else before.rstrip(" ,،")


def undecorated(text: str, is_chatter: Callable[[str], bool]) -> str:
    """The text with `PAUSE` for its emoji, no bold marks, and hashtags dropped or spelled out."""

    def spelled(tag: regex.Match[str]) -> str:
        tag_words = _tag_words(tag)
        return f"{PAUSE}{tag_words}{PAUSE}" if is_chatter(tag_words) else tag_words

    def unmarked(marked: regex.Match[str]) -> str:
        inner = str(marked[2] or marked[4])
        is_heading = marked.start() == 0 and is_chatter(inner)
        return f"{inner}{PAUSE}" if is_heading else inner

    text = _KEYCAP_NUMBER.sub(lambda keys: "".join(filter(str.isdigit, keys[0])), text)
    text = _EMOTICON.sub(PAUSE, _EMOJI.sub(PAUSE, text))
    text = _EMPHASIS.sub(unmarked, text)
    return str(_HASHTAG.sub(spelled, _without_trailing_tags(text)))
