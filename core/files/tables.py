"""Reads a table from a file of any supported format."""

from pathlib import Path

from stancehouse.files.decoding import decode, read_bytes
from stancehouse.files.grids import delimited_table, spreadsheet_table
from stancehouse.files.objects import json_values, object_table
from stancehouse.files.parquet import parquet_table
from stancehouse.files.rows import Columns, Row, Table

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson", ".jsonld")
DELIMITED = (".csv", ".tsv", ".tab")
TABLE_SUFFIXES = (*DELIMITED, *SPREADSHEETS, *JSON, ".parquet")


def table_in(content: bytes, name: str, columns: Columns) -> Table:
    suffix = Path(name).suffix.lower()
    if suffix in SPREADSHEETS:
        return spreadsheet_table(content, name, columns)
    if suffix == ".parquet":
        return parquet_table(content, name, columns)
    text = decode(content, name)
    if suffix in JSON or (suffix not in DELIMITED and text.lstrip().startswith(("{", "["))):
        return object_table(json_values(text, name), name, columns)
    return delimited_table(text, name, columns)


def load_table(path: Path, columns: Columns) -> Table:
    """A file's rows, with the columns that were and were not used."""
    return table_in(read_bytes(path), path.name, columns)


def read_table(path: Path, columns: Columns) -> list[Row]:
    return load_table(path, columns).rows
