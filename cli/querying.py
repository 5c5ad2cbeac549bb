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

    from stancehouse.warehouse.store import Warehouse

app = typer.Typer()
_TABLE_ROWS = 1_000


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def _importable(relation: "duckdb.DuckDBPyRelation") -> "duckdb.DuckDBPyRelation":
    """Polars has no type for DuckDB's intervals, so they become text."""
    casts = ["::VARCHAR" * ("INTERVAL" in str(kind)) for kind in relation.types]
    names = [name.replace('"', '""') for name in relation.columns]
    columns = [f'#{at + 1}{cast} AS "{names[at]}"' for at, cast in enumerate(casts)]
    return relation.project(", ".join(columns)) if any(casts) else relation


def _run(warehouse: "Warehouse", query: str, shape: Format) -> None:
    import duckdb
    import polars as pl

    from stancehouse.files.writing import csv_text
    from stancehouse.warehouse import views

    try:
        relation = warehouse.connect(query).sql(query)
        if relation is None:
            return
        relation = _importable(relation)
        frame = (relation.limit(_TABLE_ROWS + 1) if shape == Format.TABLE else relation).pl()
    except (duckdb.Error, pl.exceptions.PolarsError, OSError) as error:
        if not isinstance(
            error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException
        ):
            warehouse.raise_if_damaged(views.needed(views.definitions(warehouse.commits), query))
        raise InputError(" ".join(str(error).splitlines()[:2])) from None
    if shape == Format.JSON:
        # JSON has no NaN or infinity.
        finite = [pl.when(c.is_finite()).then(c).alias(c.name) for c in frame if c.dtype.is_float()]
        print_json(frame.with_columns(finite).iter_rows(named=True))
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
    shape = Format.JSON if as_json else Format.CSV if as_csv else shape
    if query is None and sys.stdin.isatty():
        _prompt(warehouse, shape)
    else:
        _run(warehouse, (query or sys.stdin.read()).strip() or "SHOW TABLES", shape)
