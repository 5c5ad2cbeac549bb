"""Reads a table from a file of any supported format."""

from pathlib import Path

from stancehouse.files.decoding import decode, read_bytes
from stancehouse.files.grids import delimited_rows, spreadsheet_rows
from stancehouse.files.objects import json_values, object_rows, parquet_rows
from stancehouse.files.rows import Columns, Row

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson", ".jsonld")
DELIMITED = (".csv", ".tsv", ".tab")
TABLE_SUFFIXES = (*DELIMITED, *SPREADSHEETS, *JSON, ".parquet")


def table_rows(content: bytes, name: str, columns: Columns) -> list[Row]:
    suffix = Path(name).suffix.lower()
    if suffix in SPREADSHEETS:
        return spreadsheet_rows(content, name, columns)
    if suffix == ".parquet":
        return parquet_rows(content, name, columns)
    text = decode(content, name)
    if suffix in JSON or (suffix not in DELIMITED and text.lstrip().startswith(("{", "["))):
        return object_rows(json_values(text, name), name, columns)
    return delimited_rows(text, name, columns)


def read_table(path: Path, columns: Columns) -> list[Row]:
    return table_rows(read_bytes(path), path.name, columns)
