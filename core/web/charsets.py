"""A page's bytes as text."""

import re

from w3lib.encoding import html_to_unicode

from stancehouse.files.decoding import bytes_beyond_ascii, shows_utf8

# What is left of letters that were read in the wrong encoding, or in a PDF's unmapped font.
_DEBRIS = re.compile(r"[\x80-\x9f\xa1-\xff\ue000-\uf8ff\ufffd]|\(cid:\d+\)")
# Accents stay well under this share of a text in any language.
_MOST_DEBRIS = 0.3


def _is_utf8(content: bytes) -> bool:
    """Whether more of the page's bytes beyond ASCII are sound UTF-8 than are not."""
    if not shows_utf8(content):
        return False
    stray = len(content) - len(content.decode("utf-8", "ignore").encode())
    return 2 * stray < bytes_beyond_ascii(content)


def decode_page(content: bytes, content_type: str) -> str:
    """Decodes as a browser does: by byte-order mark, then header, then `<meta>`, then a guess.

    UTF-8 is read as such whatever is declared, since servers and editors keep stale labels.
    """
    header = "text/html; charset=utf-8" if _is_utf8(content) else content_type
    return html_to_unicode(header, content)[1]


def is_garbled(text: str) -> bool:
    debris = len(text) - len(_DEBRIS.sub("", text))
    return debris > _MOST_DEBRIS * len(text)
