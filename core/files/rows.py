"""Rows of a user's file, and the columns that a reader wants of them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from stancehouse.errors import InputError
from stancehouse.text.normalise import words

_KEPT_CHARACTERS = 10_000
_REPORTED_REJECTIONS = 20
_PLACEHOLDERS = {"", "na", "nan", "null", "none", "unknown", "tbd", "غيرمعروف", "غيرمحدد"}
_SURROGATE = re.compile("[\ud800-\udfff]")
Item = TypeVar("Item")


def heading(name: object) -> str:
    """A column's name without its case, spacing, punctuation or Arabic article."""
    return "".join(word.removeprefix("ال") for word in words(str(name)[:200]))


def storable(text: str) -> str:
    """JSON and arguments can carry half of a surrogate pair, which UTF-8 can't."""
    return _SURROGATE.sub("\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


@dataclass(frozen=True)
class Columns:
    """Each field's accepted headings, best first, and the fields that a file must have."""

    names: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    advice: str = ""

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        return {field: [heading(name) for name in names] for field, names in self.names.items()}

    def locate(self, header: Iterable[object]) -> dict[str, int]:
        """The position of each field that the header has. A column serves one field."""
        cells = [heading(cell) if cell is not None else "" for cell in header]
        found: dict[str, int] = {}
        for field, accepted in self._headings.items():
            places = (cells.index(name) for name in accepted if name and name in cells)
            if (place := next((at for at in places if at not in found.values()), None)) is not None:
                found[field] = place
        return found

    def satisfied_by(self, found: Iterable[str]) -> bool:
        return set(self.required) <= set(found)

    def missing(self, file: str, header: Iterable[object]) -> InputError:
        cells = [str(cell)[:40] for cell in header if cell not in (None, "")]
        absent = [f"'{self.names[f][0]}'" for f in self.required if f not in self.locate(cells)]
        return InputError(
            f"{file} has no column {' or '.join(absent)}."
            f" It has: {', '.join(cells[:25]) or 'none'}."
            f" {self.advice or 'Name the columns in a header row.'}"
        )


@dataclass(frozen=True)
class Row:
    """A row's values by field. One with a `problem` could not be split into them."""

    line: int
    values: Mapping[str, Any]
    problem: str | None = None

    def text(self, field: str) -> str:
        """The value as it was written."""
        value = self.values.get(field)
        if isinstance(value, dict | list):
            raise InputError(f"its {field} is a nested value, not text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else storable(str(value))

    def optional(self, field: str) -> str | None:
        """The trimmed value, unless it is empty or stands for "unknown"."""
        text = self.text(field).strip()
        return None if "".join(words(text[:40])) in _PLACEHOLDERS else text


@dataclass(frozen=True)
class Rejection:
    channel: str
    line: int | None
    content: str
    reason: str

    def __str__(self) -> str:
        return f"{self.channel}, line {self.line}: {self.reason}" if self.line else self.reason


def reported_lines(rejections: list[Rejection]) -> Iterator[str]:
    for rejection in rejections[:_REPORTED_REJECTIONS]:
        yield f"Left out: {str(rejection).rstrip('.')}."
    if more := len(rejections[_REPORTED_REJECTIONS:]):
        yield f"{more:,} more rows were left out. The table `rejections` has them all."


def sift(
    rows: Iterable[Row], channel: str, convert: Callable[[Row], Item]
) -> tuple[list[Item], list[Rejection]]:
    """Converts each row. One that raises `InputError` is kept as a rejection."""
    items, rejections = [], []
    for row in rows:
        try:
            if row.problem:
                raise InputError(row.problem)
            items.append(convert(row))
        except InputError as error:
            content = json.dumps(row.values, ensure_ascii=False, default=str)[:_KEPT_CHARACTERS]
            rejections.append(Rejection(channel, row.line, storable(content), str(error)))
    return items, rejections


def all_or_nothing(rows: Iterable[Row], channel: str, convert: Callable[[Row], Item]) -> list[Item]:
    """Converts each row, for readers whose result would mislead if a row were left out."""
    items, rejections = sift(rows, channel, convert)
    if rejections:
        more = f" ({len(rejections) - 1} more rows have faults)" if rejections[1:] else ""
        raise InputError(f"{rejections[0]}{more}.")
    return items
