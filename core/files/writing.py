"""Frames as text that a spreadsheet will not run."""

import json

import polars as pl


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
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    guarded = pl.col(pl.String).str.replace(r"^(\s*[=+@-]|[\t\r])", "'$1")
    return flattened(frame).with_columns(guarded).write_csv()
