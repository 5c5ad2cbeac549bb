"""Rows from a spreadsheet, with its links and merged cells read as its owner means them."""

import re
from typing import Any

from stancehouse.files.headers import (
    HEADER_WITHIN,
    SHOWN_WITHIN,
    Header,
    Record,
    find_header,
    rows_under,
    widest,
    width,
)
from stancehouse.files.rows import Columns, Row, Table
from stancehouse.files.sheets import Sheet, read_sheets

_WEB_ADDRESS = re.compile(r"https?://", re.I)
_WHOLE_ADDRESS = re.compile(r"https?://[^\s…]+(?<!\.\.)", re.I)


def _holds_address(field: str) -> bool:
    return field.endswith("url")


def _merged_values(sheet: Sheet, column: int, first_row: int) -> dict[int, Any]:
    """By row, the values of cells that are merged downwards. A sheet has each in the top cell."""
    in_column = [area for area in sheet.merged if area.columns.start == column]
    areas = sheet.by_row(area for area in in_column if area.rows.start >= first_row)
    return {row: sheet.cell(area.rows.start, column) for row, area in areas.items()}


def _addresses(sheet: Sheet, column: int) -> dict[int, str]:
    """By row, the web addresses that a column's cells link to."""
    in_column = [link for link in sheet.links if column in link.columns]
    links = sheet.by_row(link for link in in_column if _WEB_ADDRESS.match(link.address))
    return {row: link.address for row, link in links.items()}


def _fill_in(sheet: Sheet, header: Header) -> None:
    """Puts addresses for their link texts in the fields that want them, and fills merged cells."""
    # Lines count from 1 and a sheet's rows from 0, so this is the row below the header.
    first_row = header.line
    for field, column in header.places.items():
        if _holds_address(field):
            for row, address in _addresses(sheet, column).items():
                # Typing a new address over a link leaves the old link behind it.
                is_whole = _WHOLE_ADDRESS.fullmatch(str(sheet.cell(row, column)).strip())
                if row >= first_row and not is_whole:
                    sheet.cells[row][column] = address
        for row, value in _merged_values(sheet, column, first_row).items():
            sheet.cells[row][column] = value


def _with_address(row: Row, field: str, address: str | None) -> Row:
    if address is None or row.values.get(field):
        return row
    return Row(row.line, {**row.values, field: address})


def _sheet_rows(sheet: Sheet, records: list[Record], header: Header, columns: Columns) -> list[Row]:
    """A sheet's rows. One with no address of its own gets the one that its main text links to."""
    _fill_in(sheet, header)
    rows = rows_under(header, records, refuse_wider=False)
    field = next(filter(_holds_address, columns.names), None)
    if field is None:
        return rows
    main_links = _addresses(sheet, header.places[columns.required[0]])
    return [_with_address(row, field, main_links.get(row.line - 1)) for row in rows]


def spreadsheet_table(content: bytes, name: str, columns: Columns) -> Table:
    """The rows of every sheet that has the required columns."""
    table = Table([])
    shown: list[Record] = []
    for sheet in read_sheets(content, name):
        numbered = enumerate(sheet.cells, 1)
        records = [Record(line, cells) for line, cells in numbered if width(cells)]
        if not records:
            continue
        shown += records[:SHOWN_WITHIN]
        header = find_header(records[:HEADER_WITHIN], columns)
        if header is None:
            table.unused_sheets.append(sheet.name)
            continue
        table.add_header(header.cells, header.places)
        table.rows += _sheet_rows(sheet, records, header, columns)
    if shown and not table.used:
        raise columns.missing(name, widest(shown))
    return table
