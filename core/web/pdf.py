"""A PDF's text in reading order."""

import io
import re
import unicodedata

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTTextBox
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from stancehouse.text.language import script_language

MAX_PAGES = 200
# Arabic and Latin fonts sit at different heights on one line.
_LAYOUT = LAParams(line_overlap=0.1)
_LEFT_TO_RIGHT = re.compile(r"L(?:[LN]*L)?")


def _direction(glyph: str) -> str:
    kind = unicodedata.bidirectional(glyph[:1] or " ")
    return "R" if kind in ("R", "AL") else "L" if kind in ("L", "EN", "AN") else "N"


def reading_order(glyphs: list[str]) -> str:
    """A PDF draws from the left, so an Arabic line is reversed, but for its numbers and Latin."""
    if script_language(drawn := "".join(glyphs)) != "ar":
        return drawn.strip()
    glyphs = glyphs[::-1]
    for run in _LEFT_TO_RIGHT.finditer("".join(map(_direction, glyphs))):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return unicodedata.normalize("NFKC", "".join(glyphs)).strip()


def pdf_text(content: bytes) -> str:
    """A line for each paragraph."""
    return "\n".join(
        " ".join(reading_order([glyph.get_text() for glyph in line]) for line in box)
        for page in extract_pages(io.BytesIO(content), maxpages=MAX_PAGES, laparams=_LAYOUT)
        for box in page
        if isinstance(box, LTTextBox)
    )


def pdf_details(content: bytes) -> dict[str, str]:
    """Its `Title`, `CreationDate` and the like."""
    entries = PDFDocument(PDFParser(io.BytesIO(content))).info
    values = {name: resolve1(value) for entry in entries for name, value in entry.items()}
    return {name: decode_text(value) for name, value in values.items() if isinstance(value, bytes)}
