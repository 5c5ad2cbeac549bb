"""Reads a table from a file of any supported format."""

from pathlib import Path

from stancehouse.files.decoding import decode, read_bytes
from stancehouse.files.delimited import delimited_table
from stancehouse.files.objects import json_values, object_table
from stancehouse.files.parquet import parquet_table
from stancehouse.files.rows import Columns, Row, Table
from stancehouse.files.spreadsheets import spreadsheet_table

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson", ".jsonld")
DELIMITED = (".csv", ".tsv", ".tab")
TABLE_SUFFIXES = (*DELIMITED, *SPREADSHEETS, *JSON, ".parquet")


def _is_json(text: str, suffix: str) -> bool:
    """A known suffix is believed. Any other file is judged by its first character."""
    if suffix in JSON:
        return True
    return suffix not in DELIMITED and text.lstrip().startswith(("{", "["))


def table_in(content: bytes, name: str, columns: Columns) -> Table:
    """The table in a file's bytes. The suffix of its `name` says what format they are in."""
    suffix = Path(name).suffix.lower()
    if suffix in SPREADSHEETS:
        return spreadsheet_table(content, name, columns)
    if suffix == ".parquet":
        return parquet_table(content, name, columns)
    text = decode(content, name)
    if _is_json(text, suffix):
        return object_table(json_values(text, name), name, columns)
    return delimited_table(text, name, columns)


def load_table(path: Path, columns: Columns) -> Table:
    """A file's rows, with the columns that were and were not used."""
    return table_in(read_bytes(path), path.name, columns)


def read_table(path: Path, columns: Columns) -> list[Row]:
    return load_table(path, columns).rows
