"""Finds the header in a grid of cells, wherever it stands, and the rows under it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stancehouse.files.rows import Columns, Row

# A header is looked for among so many of a grid's first records.
HEADER_WITHIN = 50
# When there is none, the message shows the widest of this many.
SHOWN_WITHIN = 5


class Record(NamedTuple):
    """A row's cells, and the line on which they start."""

    line: int
    cells: Sequence[Any]


class Likelihood(NamedTuple):
    """How much a record is like a header. A title names fewer fields, and is shorter."""

    fields_named: int
    width: int


class Header(NamedTuple):
    line: int
    cells: Sequence[Any]
    places: dict[str, int]

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(len(self.places), width(self.cells))


def width(cells: Sequence[Any]) -> int:
    """How many of the cells are filled."""
    return len([cell for cell in cells if cell is not None and str(cell).strip()])


def find_header(records: Iterable[Record], columns: Columns) -> Header | None:
    """The likeliest of the records that name every required field."""
    headers = [Header(line, cells, columns.locate(cells)) for line, cells in records]
    complete = [header for header in headers if columns.satisfied_by(header.places)]
    return max(complete, key=lambda header: header.likelihood, default=None)


def widest(records: Iterable[Record]) -> Sequence[Any]:
    return max((record.cells for record in records), key=width, default=())


def rows_under(header: Header, records: Iterable[Record], *, refuse_wider: bool) -> list[Row]:
    """The rows below a header, less any that repeat it.

    With `refuse_wider`, a row that runs past the header's last cell has a `problem`.
    """
    names, places = list(header.cells), header.places
    rows = []
    for line, cells in records:
        if line <= header.line or list(cells) == names:
            continue
        if refuse_wider and width(cells[len(names) :]):
            problem = f"it has {len(cells)} cells and the header {len(names)}: put text in quotes"
            rows.append(Row(line, {"cells": cells}, problem))
        else:
            values = {field: cells[at] for field, at in places.items() if at < len(cells)}
            rows.append(Row(line, values))
    return rows
