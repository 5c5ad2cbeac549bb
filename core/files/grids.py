"""Rows from CSV, TSV and spreadsheets, wherever their header stands."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from stancehouse import limits
from stancehouse.errors import InputError
from stancehouse.files.decoding import check_unpacked
from stancehouse.files.rows import Columns, Row

Record = tuple[int, Sequence[Any]]
_HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"
csv.field_size_limit(limits.FILE_BYTES)


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell is not None and str(cell).strip()]


def _records(lines: list[str], separator: str) -> Iterator[Record]:
    """Non-empty records with their first lines. A stray quote costs no other line."""
    at = 0
    while at < len(lines):
        rest = (lines[line] for line in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = lines[at].rstrip("\r\n").split(separator), 1
        if _filled(cells):
            yield at + 1, cells
        at += length


def _header(records: Sequence[Record], columns: Columns) -> tuple[tuple[int, int], Record] | None:
    """The likeliest header, and how likely it is. A title is shorter and names fewer fields."""
    scored = []
    for record in records:
        found = columns.locate(record[1])
        if columns.satisfied_by(found):
            scored.append(((len(found), len(_filled(record[1]))), record))
    return max(scored, key=lambda item: item[0], default=None)


def _widest(records: Sequence[Record]) -> Sequence[Any]:
    return max((cells for _, cells in records), key=lambda cells: len(_filled(cells)), default=())


def _rows(records: Iterator[Record], header: Record, columns: Columns, ragged: bool) -> list[Row]:
    header_line, names = header
    places = columns.locate(names)
    rows = []
    for line, cells in records:
        if line <= header_line or list(cells) == list(names):
            continue
        if ragged and _filled(cells[len(names) :]):
            problem = f"it has {len(cells)} cells and the header {len(names)}: put text in quotes"
            rows.append(Row(line, {"cells": cells}, problem))
        else:
            rows.append(Row(line, {f: cells[at] for f, at in places.items() if at < len(cells)}))
    return rows


def delimited_rows(text: str, name: str, columns: Columns) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()
    tops = {sep: list(islice(_records(lines, sep), _HEADER_WITHIN)) for sep in _SEPARATORS}
    if not any(tops.values()):
        return []
    found = [(best, sep) for sep, top in tops.items() if (best := _header(top, columns))]
    if not found:
        raise columns.missing(
            name, _widest([record for top in tops.values() for record in top[:5]])
        )
    (_, header), separator = max(found, key=lambda item: item[0][0])
    if len(header[1]) == 1:
        # In a file of one column, a comma is part of the text.
        separator = "\0"
    return _rows(_records(lines, separator), header, columns, ragged=True)


def spreadsheet_rows(content: bytes, name: str, columns: Columns) -> list[Row]:
    """The rows of every sheet that has the required columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    # The old Excel format is no ZIP file, and is not compressed.
    with suppress(BadZipFile), ZipFile(io.BytesIO(content)) as packed:
        check_unpacked(sum(member.file_size for member in packed.infolist()), name)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(f"{name} is not a readable spreadsheet: {error}.") from None
    grids: list[list[Record]] = [
        [(line, cells) for line, cells in enumerate(sheet, 1) if _filled(cells)] for sheet in sheets
    ]
    found = [(grid, best[1]) for grid in grids if (best := _header(grid[:_HEADER_WITHIN], columns))]
    if not found and any(grids):
        raise columns.missing(name, _widest([record for grid in grids for record in grid[:5]]))
    return [row for grid, header in found for row in _rows(iter(grid), header, columns, False)]
