"""A spreadsheet's cells, with the links behind them and the ranges that are merged."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile, ZipFile

from stancehouse.errors import InputError
from stancehouse.files.decoding import check_unpacked

_LINK_FORMULA = re.compile(
    r'HYPERLINK\(\s*(?:"(?P<address>[^"]+)"|\$?(?P<column>[A-Z]{1,3})\$?(?P<row>\d{1,7}))\s*[,;)]'
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_LINK = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}a"
_ODS_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_ODS_CONTENT = "content.xml"


@dataclass(frozen=True)
class Area:
    """Some cells, counted from 0, and the address that they link to, if any."""

    rows: range
    columns: range
    address: str = ""


@dataclass
class Sheet:
    name: str
    cells: list[list[Any]]
    merged: list[Area] = field(default_factory=list)
    links: list[Area] = field(default_factory=list)

    def cell(self, row: int, column: int) -> Any:
        within = row < len(self.cells) and column < len(self.cells[row])
        return self.cells[row][column] if within else None

    def by_row(self, areas: Iterable[Area]) -> dict[int, Area]:
        """The area that each of the sheet's rows is in. Of two that overlap, the higher wins."""
        by_row: dict[int, Area] = {}
        reached = 0
        for area in sorted(areas, key=lambda area: area.rows.start):
            end = min(area.rows.stop, len(self.cells))
            by_row.update(dict.fromkeys(range(max(area.rows.start, reached), end), area))
            reached = max(reached, end)
        return by_row


def _area(first: tuple[int, int], last: tuple[int, int], address: str = "") -> Area:
    return Area(range(first[0], last[0] + 1), range(first[1], last[1] + 1), address)


def _sheet(book: Any, name: str, is_xlsx: bool, is_ods: bool) -> Sheet:
    read = book.get_sheet_by_name(name, load_merged_cells=not is_ods, load_hyperlinks=is_xlsx)
    sheet = Sheet(name, read.to_python(skip_empty_area=False))
    if not is_ods:
        sheet.merged = [_area(*corners) for corners in read.merged_cell_ranges]
    links = read.hyperlinks if is_xlsx else ()
    for link in links:
        if link.target:
            address = f"{link.target}#{link.location}" if link.location else link.target
            sheet.links.append(_area(link.range[0], link.range[1], address))
    return sheet


def _formula_address(formula: str, sheet: Sheet) -> str:
    """The address of a HYPERLINK formula, given in quotes or as another cell."""
    from openpyxl.utils import column_index_from_string

    match = _LINK_FORMULA.search(formula)
    if match is None:
        return ""
    if match["address"]:
        return match["address"]
    column = column_index_from_string(match["column"])
    return str(sheet.cell(int(match["row"]) - 1, column - 1) or "")


def _add_formula_links(content: bytes, sheets: list[Sheet]) -> None:
    """Adds the links of HYPERLINK formulas, with openpyxl: Calamine gives only their values."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    for sheet in sheets:
        if not sheet.cells:
            continue
        size = {"max_row": len(sheet.cells), "max_col": len(sheet.cells[0])}
        for row, cells in enumerate(book[sheet.name].iter_rows(values_only=True, **size)):
            for column, cell in enumerate(cells):
                address = _formula_address(cell, sheet) if isinstance(cell, str) else ""
                if address:
                    sheet.links.append(_area((row, column), (row, column), address))


def _ods_places(elements: Iterable[Any], repeats: str) -> Iterator[tuple[range, Any]]:
    """Rows or cells with their positions. ODS writes a run of equal ones once."""
    start = 0
    for element in elements:
        end = start + int(element.get(f"{_ODS_TABLE}{repeats}", 1))
        yield range(start, end), element
        start = end


def _add_ods_areas(packed: ZipFile, sheets: list[Sheet]) -> None:
    """Adds the links and merged cells of an ODS file, where Calamine reads neither."""
    from lxml import etree

    root = etree.parse(packed.open(_ODS_CONTENT), etree.XMLParser(resolve_entities=False))
    tables = {table.get(f"{_ODS_TABLE}name"): table for table in root.iter(f"{_ODS_TABLE}table")}
    for sheet in sheets:
        table_rows = tables[sheet.name].iter(f"{_ODS_TABLE}table-row")
        for rows, row in _ods_places(table_rows, "number-rows-repeated"):
            for columns, cell in _ods_places(row.iterchildren("*"), "number-columns-repeated"):
                if height := cell.get(f"{_ODS_TABLE}number-rows-spanned"):
                    sheet.merged.append(Area(range(rows.start, rows.start + int(height)), columns))
                link = next(cell.iter(_ODS_LINK), None)
                if link is not None:
                    sheet.links.append(Area(rows, columns, link.get(_ODS_ADDRESS, "")))
                elif formula := cell.get(f"{_ODS_TABLE}formula"):
                    sheet.links.append(Area(rows, columns, _formula_address(formula, sheet)))


def _mentions(packed: ZipFile, prefix: str, *words: bytes) -> bool:
    """Whether the archive's files under a prefix have any of the words."""
    parts = (packed.read(name) for name in packed.namelist() if name.startswith(prefix))
    return any(word in part for part in parts for word in words)


def _sheets(content: bytes, packed_files: list[str]) -> list[Sheet]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    is_xlsx, is_ods = "xl/workbook.xml" in packed_files, _ODS_CONTENT in packed_files
    return [_sheet(book, name, is_xlsx, is_ods) for name in book.sheet_names]


def _packed_sheets(content: bytes, name: str) -> list[Sheet]:
    with ZipFile(io.BytesIO(content)) as packed:
        check_unpacked(sum(member.file_size for member in packed.infolist()), name)
        sheets = _sheets(content, packed.namelist())
        if _mentions(packed, "xl/worksheets/", b"HYPERLINK("):
            _add_formula_links(content, sheets)
        if _mentions(packed, _ODS_CONTENT, b"rows-spanned", b":href", b"HYPERLINK("):
            _add_ods_areas(packed, sheets)
        return sheets


def read_sheets(content: bytes, name: str) -> list[Sheet]:
    from python_calamine import CalamineError

    try:
        # The old Excel format is no ZIP file, and is not compressed.
        if not content.startswith(b"PK"):
            return _sheets(content, packed_files=[])
        return _packed_sheets(content, name)
    except InputError:
        raise
    # XML parsers raise SyntaxError, and openpyxl the others for a missing or malformed part.
    except (CalamineError, BadZipFile, SyntaxError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not a readable spreadsheet: {error}.") from None
