"""Rows of a user's file, and the columns that a reader wants of them."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from stancehouse.errors import InputError
from stancehouse.text.normalise import printable, words

_KEPT_CHARACTERS = 10_000
_REPORTED_REJECTIONS = 20
_LISTED_HEADINGS = 25
_LISTED_CHARACTERS = 40
_HEADING_CHARACTERS = 200
_PLACEHOLDER_CHARACTERS = 40
_PLACEHOLDERS = {"", "na", "nan", "null", "none", "unknown", "tbd", "غيرمعروف", "غيرمحدد"}
_SURROGATE = re.compile("[\ud800-\udfff]")
Item = TypeVar("Item")
Names = Mapping[str, tuple[str, ...]]


def heading(name: object) -> str:
    """A column's name without its case, spacing, punctuation or Arabic article."""
    return "".join(word.removeprefix("ال") for word in words(str(name)[:_HEADING_CHARACTERS]))


def storable(text: str) -> str:
    """A text that UTF-8 can hold. JSON and arguments may carry half of a surrogate pair."""
    return _SURROGATE.sub("\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _listed(headings: Sequence[str]) -> str:
    """The first headings, cut short and safe to print, and a count of the rest."""
    cut = [name[:_LISTED_CHARACTERS] for name in headings[:_LISTED_HEADINGS]]
    shown = ", ".join(" ".join(printable(storable(name)).split()) for name in cut)
    more = len(headings) - len(cut)
    return f"{shown} and {more:,} more" if more else shown


def _by_heading(names: Names) -> dict[str, list[str]]:
    return {field: [heading(name) for name in accepted] for field, accepted in names.items()}


@dataclass(frozen=True)
class Columns:
    """Each field's accepted headings, best first, and the fields that a file must have.

    `exports` has other names for some fields, which hold in a file that has the key's heading.
    """

    names: Names
    required: tuple[str, ...]
    advice: str = ""
    exports: Mapping[str, Names] = dataclasses.field(default_factory=dict)

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        return _by_heading(self.names)

    @cached_property
    def _export_headings(self) -> dict[str, dict[str, list[str]]]:
        return {heading(mark): _by_heading(names) for mark, names in self.exports.items()}

    def locate(self, header: Iterable[object]) -> dict[str, int]:
        """The position of each field that the header has. A column serves one field."""
        cells = [heading(cell) if cell is not None else "" for cell in header]
        export = next((names for mark, names in self._export_headings.items() if mark in cells), {})
        places: dict[str, int] = {}
        for field, accepted in (self._headings | export).items():
            named = [cells.index(name) for name in accepted if name and name in cells]
            free = [at for at in named if at not in places.values()]
            if free:
                places[field] = free[0]
        return places

    def satisfied_by(self, fields: Iterable[str]) -> bool:
        return set(self.required) <= set(fields)

    def missing(self, file: str, header: Iterable[object]) -> InputError:
        """The error for a header that lacks a required field."""
        cells = [str(cell)[:_LISTED_CHARACTERS] for cell in header if cell not in (None, "")]
        present = self.locate(cells)
        absent = [f"'{self.names[field][0]}'" for field in self.required if field not in present]
        return InputError(
            f"{file} has no column {' or '.join(absent)}."
            f" It has: {_listed(cells) or 'none'}."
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
        if isinstance(value, bytes):
            raise InputError(f"its {field} is binary, and not UTF-8 text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else storable(str(value))

    def optional(self, field: str) -> str | None:
        """The trimmed value, unless it is empty or stands for "unknown"."""
        text = self.text(field).strip()
        if not text:
            return None
        letters = "".join(words(text[:_PLACEHOLDER_CHARACTERS]))
        return None if letters in _PLACEHOLDERS else text


@dataclass
class Table:
    """A file's rows, the headings that they were read from, and what was left aside."""

    rows: list[Row]
    used: list[str] = dataclasses.field(default_factory=list)
    unused: list[str] = dataclasses.field(default_factory=list)
    unused_sheets: list[str] = dataclasses.field(default_factory=list)

    def add_header(self, header: Sequence[object], places: Mapping[str, int]) -> None:
        self.used += [str(header[at]).strip() for at in places.values()]
        names = ("" if cell is None else str(cell).strip() for cell in header)
        self.unused += [name for at, name in enumerate(names) if name and at not in places.values()]

    def columns_note(self) -> str:
        """Sentences that say which columns were read and which were not."""
        lists = {
            "Columns read": self.used,
            "Columns not used": self.unused,
            "Sheets not used": self.unused_sheets,
        }
        distinct = {label: list(dict.fromkeys(names)) for label, names in lists.items() if names}
        return " ".join(f"{label}: {_listed(names)}." for label, names in distinct.items())


@dataclass(frozen=True)
class Rejection:
    """A row that was left out, and why. `channel` names the file or feed that it came from."""

    channel: str
    line: int | None
    content: str
    reason: str

    def __str__(self) -> str:
        return f"{self.channel}, line {self.line}: {self.reason}" if self.line else self.reason


def reported_lines(rejections: list[Rejection]) -> Iterator[str]:
    """What to tell the user: a line for each of the first rejections, and a count of the rest."""
    for rejection in rejections[:_REPORTED_REJECTIONS]:
        yield f"Left out: {str(rejection).rstrip('.')}."
    more = len(rejections) - _REPORTED_REJECTIONS
    if more > 0:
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
        first, *others = rejections
        more = f" ({len(others)} more rows have faults)" if others else ""
        raise InputError(f"{first}{more}.")
    return items
