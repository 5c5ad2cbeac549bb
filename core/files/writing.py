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


def _text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        cells = column.to_list()
        dumped = [c if c is None else json.dumps(c, ensure_ascii=False, default=str) for c in cells]
        return pl.Series(column.name, dumped, dtype=pl.String)
    return column


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists and structs as JSON text."""
    return pl.DataFrame([_text(column) for column in frame])


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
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
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        flat.write_excel(book, sheet)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """The suffix chooses the format. CSV has the byte-order mark by which Excel knows UTF-8."""
    match path.suffix.lower():
        case ".csv":
            path.write_text(csv_text(frame), encoding="utf-8-sig", newline="")
        case ".xlsx":
            _excel(frame, path)
        case ".jsonl":
            frame.write_ndjson(path)
        case ".parquet":
            frame.write_parquet(path)
        case _:
            raise InputError(f"{path.name} must end in .csv, .xlsx, .jsonl or .parquet.")
