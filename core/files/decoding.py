"""A user's file as text."""

from pathlib import Path

import charset_normalizer

from stancehouse import limits
from stancehouse.errors import InputError

# What Arabic and English desks' programs save.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1256"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path} is over {limits.FILE_BYTES // 2**20} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def decode(content: bytes, name: str, declared: str | None = None) -> str:
    """`declared` is an encoding that a server named. UTF-8 is still allowed, as servers err."""
    candidates = ["utf_8", declared] if declared else _ENCODINGS
    match = charset_normalizer.from_bytes(content, cp_isolation=candidates, threshold=1).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return str(match)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))
