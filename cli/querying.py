"""`sql`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from stancehouse.cli.common import (
    JsonOption,
    WorkspaceOption,
    find_workspace,
    note,
    print_json,
    print_table,
)
from stancehouse.errors import InputError
from stancehouse.text.normalise import printable

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from stancehouse.warehouse.store import Warehouse

app = typer.Typer()
_TABLE_ROWS = 1_000
_ERROR_LINES = 2


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def _importable(relation: "duckdb.DuckDBPyRelation") -> "duckdb.DuckDBPyRelation":
    """A result with its intervals as text, since Polars has no type for DuckDB's."""
    casts = ["::VARCHAR" if "INTERVAL" in str(kind) else "" for kind in relation.types]
    if not any(casts):
        return relation
    names = [name.replace('"', '""') for name in relation.columns]
    # By position, since two columns may have one name.
    columns = [f'#{at + 1}{cast} AS "{names[at]}"' for at, cast in enumerate(casts)]
    return relation.project(", ".join(columns))


def _result(warehouse: "Warehouse", query: str, shape: Format) -> "pl.DataFrame | None":
    """A query's rows, or None for a statement that gives none."""
    import duckdb
    import polars as pl

    from stancehouse.warehouse import views

    try:
        relation = warehouse.connect(query).sql(query)
        if relation is None:
            return None
        relation = _importable(relation)
        if shape == Format.TABLE:
            # One more than is shown tells whether there are more.
            relation = relation.limit(_TABLE_ROWS + 1)
        return relation.pl()
    except (duckdb.Error, pl.exceptions.PolarsError, OSError) as error:
        mistakes = duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException
        if not isinstance(error, mistakes):
            warehouse.raise_if_damaged(views.needed(query))
        raise InputError(" ".join(str(error).splitlines()[:_ERROR_LINES])) from None


def _finite(frame: "pl.DataFrame") -> "pl.DataFrame":
    """A frame with nulls for NaN and infinity, which JSON lacks."""
    import polars as pl

    floats = [column for column in frame if column.dtype.is_float()]
    return frame.with_columns(pl.when(one.is_finite()).then(one).alias(one.name) for one in floats)


def _run(warehouse: "Warehouse", query: str, shape: Format) -> None:
    from stancehouse.files.writing import csv_text

    frame = _result(warehouse, query, shape)
    if frame is None:
        return
    if shape == Format.JSON:
        print_json(_finite(frame).iter_rows(named=True))
    elif shape == Format.CSV:
        text = csv_text(frame)
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
    else:
        print_table(frame.columns, frame.head(_TABLE_ROWS).rows())
        if frame.height > _TABLE_ROWS:
            note(f"These are the first {_TABLE_ROWS:,} rows. --csv and --json print them all.")


def _prompt(warehouse: "Warehouse", shape: Format) -> None:
    note("One query a line. SHOW TABLES lists the views, and Ctrl-D ends.")
    while True:
        try:
            _run(warehouse, input("sql> "), shape)
        except InputError as error:
            note(str(error))
        except EOFError:
            return


@app.command()
def sql(
    query: Annotated[
        str | None, typer.Argument(help="The SQL. Default: standard input, or a prompt.")
    ] = None,
    shape: Annotated[
        Format, typer.Option("--format", help="How to print the rows.")
    ] = Format.TABLE,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Query the warehouse."""
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse.whole(find_workspace(workspace))
    if as_json:
        shape = Format.JSON
    elif as_csv:
        shape = Format.CSV
    if query is None and sys.stdin.isatty():
        _prompt(warehouse, shape)
    else:
        given = query or sys.stdin.read()
        _run(warehouse, given.strip() or "SHOW TABLES", shape)
