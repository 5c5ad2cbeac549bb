"""Rows from Parquet."""

import io
from contextlib import suppress
from typing import Any

from stancehouse.errors import InputError
from stancehouse.files.decoding import check_unpacked
from stancehouse.files.rows import Columns, Row, Table

# What a cell takes once it is read, besides its text.
_CELL_BYTES = 50


def _unpacked_bytes(chunk: Any) -> int:
    """What a column of repeated texts, each stored once, will take when it is read."""
    import pyarrow
    import pyarrow.compute

    if not pyarrow.types.is_dictionary(chunk.type):
        return 0
    lengths = pyarrow.compute.binary_length(chunk.dictionary).take(chunk.indices)
    return int(pyarrow.compute.sum(lengths).as_py() or 0)


def _decoded(value: Any) -> Any:
    """A value, as text if it is UTF-8 bytes: some programs write text as binary."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
    return value


def _read(content: bytes, name: str, columns: Columns) -> Table:
    import pyarrow.parquet

    metadata = pyarrow.parquet.read_metadata(io.BytesIO(content))
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    cells = metadata.num_rows * metadata.num_columns
    check_unpacked(sum(group.total_byte_size for group in groups) + _CELL_BYTES * cells, name)
    header = metadata.schema.to_arrow_schema().names
    places = columns.locate(header)
    if not columns.satisfied_by(places):
        raise columns.missing(name, header)
    used = [header[at] for at in places.values()]
    # Repeated texts stay packed until it is known what they will take.
    flat = [column.path for column in metadata.schema if column.path in used]
    stored = pyarrow.parquet.ParquetFile(io.BytesIO(content), read_dictionary=flat).read(used)
    arrays = [stored.column(stored.column_names.index(heading)) for heading in used]
    check_unpacked(sum(_unpacked_bytes(chunk) for one in arrays for chunk in one.chunks), name)
    table = Table([])
    table.add_header(header, places)
    for line, values in enumerate(zip(*(one.to_pylist() for one in arrays), strict=True), 1):
        # A row is known to be empty only if every column was read.
        if table.unused or any(value not in (None, "") for value in values):
            table.rows.append(Row(line, dict(zip(places, map(_decoded, values), strict=True))))
    return table


def parquet_table(content: bytes, name: str, columns: Columns) -> Table:
    """A Parquet file's rows. Columns that no field names are not read, so may be of any type."""
    import pyarrow

    try:
        return _read(content, name, columns)
    except (OSError, OverflowError, UnicodeDecodeError, pyarrow.ArrowException) as error:
        raise InputError(f"{name} is not a readable Parquet file: {error}.") from None
