"""One spelling for text that people spell in many ways."""

import re
import unicodedata

# Arabic vowel marks, tatweel, and the invisible direction and joining marks of pasted text.
_MARKS = re.compile(
    "[\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬٪", "01234567890123456789.,%")
_LETTERS = str.maketrans("أإآٱىةیک’‘“”«»–—،؟؛", 'اااايهيك\'\'""""--,?;')
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
WORD_PATTERN = r"[^\W_]+"
_WORD = re.compile(WORD_PATTERN)


def tidy(text: str) -> str:
    """Text as the encoders read it: letters and case kept, marks gone, digits Western."""
    if not text.isascii():
        bare = _MARKS.sub("", unicodedata.normalize("NFKC", text))
        text = unicodedata.normalize("NFKC", bare).translate(_DIGITS)
    return " ".join(text.split())


def normalise(text: str) -> str:
    """Text for matching. Its length changes, so never take offsets from it."""
    folded = tidy(text).casefold()
    return folded if folded.isascii() else tidy(folded).translate(_LETTERS)


def words(text: str) -> list[str]:
    """The normalised words and numbers of a text, in order."""
    return _WORD.findall(normalise(text))


def printable(text: str) -> str:
    """Without the control codes by which a page's text could drive a terminal."""
    return _CONTROLS.sub("", text)
