"""Rows from CSV, TSV and spreadsheets, wherever their header stands."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from stancehouse import limits
from stancehouse.files.rows import Columns, Row, Table
from stancehouse.files.sheets import Sheet, read_sheets

Record = tuple[int, Sequence[Any]]
_HEADER_WITHIN = 50
_SEPARATORS = ",;\t|"
_WEB_ADDRESS = re.compile(r"https?://", re.I)
_WHOLE_ADDRESS = re.compile(r"https?://[^\s…]+(?<!\.\.)", re.I)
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


def delimited_table(text: str, name: str, columns: Columns) -> Table:
    lines = io.StringIO(text, newline="").readlines()
    tops = {sep: list(islice(_records(lines, sep), _HEADER_WITHIN)) for sep in _SEPARATORS}
    if not any(tops.values()):
        return Table([])
    found = [(best, sep) for sep, top in tops.items() if (best := _header(top, columns))]
    if not found:
        raise columns.missing(
            name, _widest([record for top in tops.values() for record in top[:5]])
        )
    (_, header), separator = max(found, key=lambda item: item[0][0])
    if len(header[1]) == 1:
        # In a file of one column, a comma is part of the text.
        separator = "\0"
    table = Table(_rows(_records(lines, separator), header, columns, ragged=True))
    table.add_header(header[1], columns.locate(header[1]))
    return table


def _merged_values(sheet: Sheet, column: int, header_line: int) -> dict[int, Any]:
    """By row, the values of cells that are merged downwards. A sheet has each in the top cell."""
    areas = (a for a in sheet.merged if a.columns.start == column and a.rows.start >= header_line)
    return {row: sheet.cell(area.rows.start, column) for row, area in sheet.by_row(areas).items()}


def _addresses(sheet: Sheet, column: int) -> dict[int, str]:
    """By row, the web addresses that a column's cells link to."""
    links = (a for a in sheet.links if column in a.columns and _WEB_ADDRESS.match(a.address))
    return {row: link.address for row, link in sheet.by_row(links).items()}


def _as_seen(sheet: Sheet, header_line: int, places: dict[str, int]) -> None:
    """Puts addresses for their link texts in the fields that want them, and fills merged cells."""
    for field, column in places.items():
        if field.endswith("url"):
            for row, address in _addresses(sheet, column).items():
                # Typing a new address over a link leaves the old link behind it.
                is_whole = _WHOLE_ADDRESS.fullmatch(str(sheet.cell(row, column)).strip())
                if row >= header_line and not is_whole:
                    sheet.cells[row][column] = address
        for row, value in _merged_values(sheet, column, header_line).items():
            sheet.cells[row][column] = value


def _with_main_links(rows: list[Row], addresses: dict[int, str], columns: Columns) -> list[Row]:
    """A row with no address of its own gets the one that its main text links to."""
    field = next((name for name in columns.names if name.endswith("url")), None)
    if field is None or not addresses:
        return rows
    return [
        row
        if row.values.get(field) or row.line - 1 not in addresses
        else Row(row.line, {**row.values, field: addresses[row.line - 1]})
        for row in rows
    ]


def spreadsheet_table(content: bytes, name: str, columns: Columns) -> Table:
    """The rows of every sheet that has the required columns."""
    table, tops = Table([]), []
    for sheet in read_sheets(content, name):
        grid = [(line, cells) for line, cells in enumerate(sheet.cells, 1) if _filled(cells)]
        tops += grid[:5]
        best = _header(grid[:_HEADER_WITHIN], columns)
        if best is None:
            table.unused_sheets += [sheet.name] if grid else []
            continue
        header_line, header = best[1]
        places = columns.locate(header)
        table.add_header(header, places)
        _as_seen(sheet, header_line, places)
        rows = _rows(iter(grid), best[1], columns, ragged=False)
        main_links = _addresses(sheet, places[columns.required[0]])
        table.rows += _with_main_links(rows, main_links, columns)
    if tops and not table.used:
        raise columns.missing(name, _widest(tops))
    return table
