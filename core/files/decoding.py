"""A user's file as text."""

import io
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
# Damaged UTF-8 fits a Windows encoding too, but only as gibberish, which scores under this.
_LEAST_CONFIDENCE = 0.001


def read_limited(stream: BinaryIO, name: str, size: int = 0) -> bytes:
    """A pipe or a device has no `size` to go by, so it is read up to the limit."""
    content = io.BytesIO()
    while size <= limits.FILE_BYTES and (chunk := stream.read(2**24)):
        content.write(chunk)
        size = max(size, content.tell())
    if size > limits.FILE_BYTES:
        raise InputError(f"{name} is over {limits.FILE_BYTES // 2**20} MB. Split it.")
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


def decode(content: bytes, name: str) -> str:
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    if not found["encoding"] or found["confidence"] < _LEAST_CONFIDENCE:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return content.decode(found["encoding"], "replace")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))
