"""One spelling for text that people spell in many ways."""

import re
import unicodedata

# Arabic vowel marks, tatweel, and the invisible direction and joining marks of pasted text.
_MARKS = re.compile(
    "[\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_DIGITS = dict(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬٪", "01234567890123456789.,%", strict=True))
_LETTERS = dict(zip("أإآٱىةیک’‘“”«»–—،؟؛", 'اااايهيك\'\'""""--,?;', strict=True))
_CONTROLS = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
WORD_PATTERN = r"[^\W_]+"
_WORD = re.compile(WORD_PATTERN)


def _replaced(text: str, table: dict[str, str]) -> str:
    # On Arabic text, this is several times faster than str.translate.
    for old, new in table.items():
        if old in text:
            text = text.replace(old, new)
    return text


def tidy(text: str) -> str:
    """Text as the encoders read it: letters and case kept, marks gone, digits Western."""
    if not text.isascii():
        text, marks = _MARKS.subn("", unicodedata.normalize("NFKC", text))
        text = _replaced(unicodedata.normalize("NFKC", text) if marks else text, _DIGITS)
    return " ".join(text.split())


def normalise(text: str) -> str:
    """Text for matching. Its length changes, so never take offsets from it."""
    folded = (text := tidy(text)).casefold()
    if folded.isascii():
        return folded
    return _replaced(folded if folded == text else tidy(folded), _LETTERS)


def words(text: str) -> list[str]:
    """The normalised words and numbers of a text, in order."""
    return _WORD.findall(normalise(text))


def printable(text: str) -> str:
    """Without the control codes by which a page's text could drive a terminal."""
    return _CONTROLS.sub("", text)
