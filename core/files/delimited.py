"""Rows from CSV and TSV, whatever separates their cells."""

import csv
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from stancehouse import limits
from stancehouse.files.headers import (
    HEADER_WITHIN,
    SHOWN_WITHIN,
    Record,
    find_header,
    rows_under,
    widest,
)
from stancehouse.files.rows import Columns, Table

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"
_FIELD_LIMIT_LOCK = threading.Lock()


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """Lifts the csv module's limit on a cell, which is the whole process's, and puts it back."""
    with _FIELD_LIMIT_LOCK:
        usual = csv.field_size_limit(limits.FILE_BYTES)
        try:
            yield
        finally:
            csv.field_size_limit(usual)


def _records(lines: list[str], separator: str) -> Iterator[Record]:
    """The records that are not empty. A stray quote costs no other line."""
    at = 0
    while at < len(lines):
        rest = (lines[line] for line in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            cells = next(reader)
            lines_taken = reader.line_num
        except csv.Error:
            cells = lines[at].rstrip("\r\n").split(separator)
            lines_taken = 1
        if any(map(str.strip, cells)):
            yield Record(at + 1, cells)
        at += lines_taken


@_long_cells_allowed()
def delimited_table(text: str, name: str, columns: Columns) -> Table:
    """A text's rows, split by the separator that gives the likeliest header."""
    lines = io.StringIO(text, newline="").readlines()
    openings = {
        separator: list(islice(_records(lines, separator), HEADER_WITHIN))
        for separator in _SEPARATORS
    }
    if not any(openings.values()):
        return Table([])
    headers = {}
    for separator, opening in openings.items():
        if header := find_header(opening, columns):
            headers[separator] = header
    if not headers:
        shown = [one for opening in openings.values() for one in opening[:SHOWN_WITHIN]]
        raise columns.missing(name, widest(shown))
    separator = max(headers, key=lambda one: headers[one].likelihood)
    header = headers[separator]
    if len(header.cells) == 1:
        # In a file of one column, a comma is part of the text.
        separator = _NO_SEPARATOR
    table = Table(rows_under(header, _records(lines, separator), refuse_wider=True))
    table.add_header(header.cells, header.places)
    return table
