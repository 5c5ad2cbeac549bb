"""A user's file as text."""

import codecs
import io
import re
from pathlib import Path
from typing import BinaryIO

import chardet

from stancehouse import limits
from stancehouse.errors import InputError

# What Arabic and English desks' programs save.
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1256",
]
# Those of DOS, Unix and old Macs. A word or two in a Windows encoding can pass for one of them.
_RARE_ENCODINGS = ["cp720", "iso8859-6", "mac-roman"]
_LEAST_BYTES_FOR_RARE = 24
# Any bytes fit a Windows encoding, but gibberish scores under this.
_LEAST_CONFIDENCE = 0.001
_CHUNK_BYTES = 2**24
# Bytes that UTF-8 text is full of, and that words in the Windows encodings don't form by chance.
_UTF8_SIGNS = re.compile(
    rb"""
    [\xd8\xd9][\x80-\xbf][\xd8\xd9][\x80-\xbf]  # two Arabic letters
    | \xe2[\x80-\x97][\x80-\xbf]                # a curly quote, a dash, a symbol
    | \xef[\xac\xb9-\xbb][\x80-\xbf]            # a byte-order mark, a letter copied from a PDF
    | \xf0\x9f                                  # an emoji
    | \xc2(?<![\x80-\xff].)[\xa0-\xbf]          # a sign, such as the pound's
    | [\xc3-\xc5](?<=[A-Za-z].)[\x80-\xbf]      # an accented letter in a word
    | [\xc3-\xc5](?<![\x80-\xff].)[\x80-\xbf][a-z]  # or at its start
    """,
    re.VERBOSE,
)


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} is over {limits.FILE_BYTES // 2**20} MB. Split it.")


def read_limited(stream: BinaryIO, name: str, size: int = 0) -> bytes:
    """A stream's bytes, unless they are over the limit for a file.

    A known `size` gets its refusal before anything is read. A pipe or a device has none.
    """
    _check_size(size, name)
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        _check_size(content.tell(), name)
    return content.getvalue()


def check_unpacked(size: int, name: str) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {limits.UNPACKED_BYTES // 2**20:,} MB. Split it.")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file, str(path), path.stat().st_size)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def bytes_beyond_ascii(content: bytes) -> int:
    return len(content.translate(None, bytes(range(128))))


def shows_utf8(content: bytes) -> bool:
    """Whether some of the bytes, at least, were written as UTF-8."""
    if content.isascii() or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    return bool(_UTF8_SIGNS.search(content))


def _encoding(content: bytes, name: str) -> str:
    # To a detector, one stray byte rules UTF-8 out, and the whole file then passes for Windows'.
    if shows_utf8(content):
        return "utf-8-sig"
    rare = _RARE_ENCODINGS if bytes_beyond_ascii(content) >= _LEAST_BYTES_FOR_RARE else []
    guess = chardet.detect(content, include_encodings=_ENCODINGS + rare, max_bytes=len(content) + 1)
    if not guess["encoding"] or guess["confidence"] < _LEAST_CONFIDENCE:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return guess["encoding"]


def decode(content: bytes, name: str) -> str:
    """A file's text. A byte that doesn't fit the file's encoding is refused, with its line."""
    try:
        return content.decode(_encoding(content, name))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        line = 1 + (before.count("\n") or before.count("\r"))
        raise InputError(
            f"{name}, line {line}: a character is damaged, or in another encoding than the rest."
            " Retype it, and save the file as UTF-8."
        ) from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))
