"""A PDF's text in reading order."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from stancehouse.text.language import script_language
from stancehouse.web.hyphens import join_lines
from stancehouse.web.reading_order import reading_order, with_arabic_turned

_MOST_PAGES = 200
# Arabic and Latin fonts sit at different heights on one line.
_LAYOUT = LAParams(line_overlap=0.1)
_ARABIC = re.compile("[\u0621-\u064a\ufb50-\ufdff\ufe70-\ufefc]")
_VOWEL_MARKS = re.compile("[\u064b-\u065f\u0670]+")
_LIGATURES_AND_SHAPES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_BROKEN_WORD = re.compile("[a-z] ?[-\u2010\u00ad]$")
_SENTENCE_ENDS = (".", "!", "?", "؟", ":")
# A shorter line is a heading or a table's cell, and doesn't run on to the next.
_RUNNING_WORDS = 3
# As a multiple of the column before it.
_WIDEST_NEXT_COLUMN = 1.3
# As pdfminer weighs them when it orders the boxes of a page.
_WEIGHT_ACROSS, _WEIGHT_UP = 0.5, 1.5


class _Line(NamedTuple):
    text: str
    drawn: LTTextLine

    def runs_on_to(self, line: LTTextLine) -> bool:
        if self.drawn.is_voverlap(line) or self.text.endswith(_SENTENCE_ENDS):
            return False
        return len(self.text.split()) >= _RUNNING_WORDS


def _glyphs(line: LTTextLine) -> list[str]:
    """A line's letters from the left, each with its vowel marks, and the spaces between them."""
    letters, marks = [], ""
    for drawn in line:
        if not isinstance(drawn, LTChar):
            continue
        if _VOWEL_MARKS.fullmatch(drawn.get_text()):
            marks = drawn.get_text() + marks
        else:
            letters.append((drawn, drawn.get_text() + marks))
            marks = ""
    glyphs, edge = [], line.x1
    for drawn, text in sorted(letters, key=lambda letter: letter[0].x0):
        if drawn.x0 - edge > _LAYOUT.word_margin * max(drawn.width, drawn.height):
            glyphs.append(" ")
        glyphs.append(text)
        edge = drawn.x1
    return glyphs


def _nearness_to_top_right(part: Any) -> float:
    return _WEIGHT_ACROSS * part.x1 + _WEIGHT_UP * (part.y0 + part.y1)


def _from_the_right(groups: Iterable[Any]) -> Iterator[LTTextBox]:
    """The boxes in pdfminer's own order, mirrored: from the top, and the right column first."""
    stack = list(groups)
    while stack:
        group = stack.pop()
        if isinstance(group, LTTextBox):
            yield group
        else:
            stack += sorted(group, key=_nearness_to_top_right)


def _boxes(page: LTPage) -> Iterator[tuple[LTTextBox, bool]]:
    """A page's boxes of text in reading order, each with whether it reads from the right."""
    boxes = [box for box in page if isinstance(box, LTTextBox)]
    arabic_page = script_language("".join(box.get_text() for box in boxes)) == "ar"
    if arabic_page:
        boxes = list(_from_the_right(page.groups or boxes))
    for box in boxes:
        drawn = box.get_text()
        opens_in_arabic = _ARABIC.match(drawn.partition("\n")[0].rstrip()[-1:])
        has_no_letters = not any(map(str.isalpha, drawn))
        follows_page = arabic_page and bool(opens_in_arabic or has_no_letters)
        yield box, follows_page or script_language(drawn) == "ar"


def _read(line: LTTextLine, from_right: bool, previous: _Line | None) -> _Line:
    text = line.get_text()
    continues = bool(previous and _ARABIC.search(previous.text) and previous.runs_on_to(line))
    if _ARABIC.search(text) and not from_right:
        text = with_arabic_turned(_glyphs(line))
    elif from_right and (continues or _ARABIC.search(text)):
        text = reading_order(_glyphs(line), continues)
    plain = _LIGATURES_AND_SHAPES.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return _Line(plain.strip(), line)


def _carries_on(paragraph: list[_Line], box: LTTextBox) -> bool:
    """Whether a box takes up a word, or at the top of a column a sentence, that was cut short."""
    last = paragraph[-1]
    if _BROKEN_WORD.search(last.text[-3:]):
        return box.get_text()[:1].islower()
    is_cut = len(paragraph) > 1 and not last.text.endswith(_SENTENCE_ENDS)
    is_next_column = box.y1 > last.drawn.y1 and not box.is_hoverlap(last.drawn)
    fits = box.width < _WIDEST_NEXT_COLUMN * max(line.drawn.width for line in paragraph)
    is_running_text = len(last.text.split()) >= _RUNNING_WORDS
    return is_cut and is_next_column and fits and is_running_text


def pdf_text(content: bytes) -> str:
    """A PDF's text, with a line for each paragraph."""
    paragraphs: list[str] = []
    lines: list[_Line] = []
    previous = None
    for page in extract_pages(io.BytesIO(content), maxpages=_MOST_PAGES, laparams=_LAYOUT):
        for box, from_right in _boxes(page):
            if lines and not _carries_on(lines, box):
                paragraphs.append(join_lines([line.text for line in lines]))
                lines = []
            for drawn in box:
                previous = _read(drawn, from_right, previous)
                lines.append(previous)
    paragraphs.append(join_lines([line.text for line in lines]))
    return "\n".join(paragraphs)


def pdf_details(content: bytes) -> dict[str, str]:
    """A PDF's `Title`, `CreationDate` and the like."""
    entries = PDFDocument(PDFParser(io.BytesIO(content))).info
    values = {name: resolve1(value) for entry in entries for name, value in entry.items()}
    return {name: decode_text(value) for name, value in values.items() if isinstance(value, bytes)}
