"""Writes frames out, so that a spreadsheet will run none of their text."""

import json
from pathlib import Path
from typing import cast

import polars as pl

from stancehouse.errors import InputError

_EXCEL_ROWS = 1_048_575
_EXCEL_CHARACTERS = 32_767
_SIGNS = "=＝+＋@＠－-"
_STARTS_FORMULA = rf"^(\s*[{_SIGNS}]|[\t\r])"
# Where lists are separated by semicolons or tabs, a spreadsheet starts a cell after each of them
# and after each line break, whatever the quotes. A dash that opens a line of a list is left alone.
_INNER_FORMULA = rf'([;\t])("*[{_SIGNS}]| +[=＝])|([\r\n])( *"*[=＝]|"*[{_SIGNS}]\S)'


def _as_json(cell: object) -> str | None:
    return None if cell is None else json.dumps(cell, ensure_ascii=False, default=str)


def _flat_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, list(map(_as_json, column.to_list())), dtype=pl.String)
    return column


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists and structs as JSON text."""
    return pl.DataFrame([_flat_column(column) for column in frame])


def csv_text(frame: pl.DataFrame) -> str:
    """A frame as CSV, with an apostrophe before what a spreadsheet would take for a formula."""
    texts = pl.selectors.string() | pl.selectors.categorical() | pl.selectors.enum()
    inner = texts.cast(pl.String).str.replace_all(_INNER_FORMULA, "${1}${3}'${2}${4}")
    guarded = inner.str.replace(_STARTS_FORMULA, "'$1")
    return flattened(frame).with_columns(guarded).write_csv()


def _excel(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    flat = flattened(frame)
    longest = max(
        (column.str.len_chars().max() or 0 for column in flat if column.dtype == pl.String),
        default=0,
    )
    if flat.height > _EXCEL_ROWS or cast(int, longest) > _EXCEL_CHARACTERS:
        raise InputError(
            f"Excel holds {_EXCEL_ROWS:,} rows, and {_EXCEL_CHARACTERS:,} characters in a cell, and"
            " this has more. Export it as .jsonl or .parquet."
        )
    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        # Without this, a text such as {=1+1} would still become a formula.
        sheet.add_write_handler(str, lambda worksheet, *cell: worksheet.write_string(*cell))
        flat.write_excel(book, sheet)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Writes a frame in the format that the path's suffix names."""
    match path.suffix.lower():
        case ".csv":
            # Excel knows UTF-8 only by its byte-order mark.
            path.write_text(csv_text(frame), encoding="utf-8-sig", newline="")
        case ".xlsx":
            _excel(frame, path)
        case ".jsonl":
            frame.write_ndjson(path)
        case ".parquet":
            frame.write_parquet(path)
        case _:
            raise InputError(f"{path.name} must end in .csv, .xlsx, .jsonl or .parquet.")
