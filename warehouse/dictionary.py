"""Prints docs/tables.md, the data dictionary, from the declarations."""

import tempfile
from pathlib import Path

from stancehouse.warehouse.declaration import PROVENANCE, Column
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES, VIEWS
from stancehouse.workspace import Workspace

_INTRODUCTION = """\
# Data dictionary

Made from the declarations in `warehouse/tables/` by `make docs`. A `?` marks a column that may be
null. [The warehouse](warehouse.md) explains facts and events. Every table also has:
"""


def _type_name(column: Column, sql_type: str) -> str:
    """The type without a struct's fields, and with `?` if the column may be null."""
    name = sql_type.partition("(")[0]
    if sql_type.endswith(")[]"):
        name += "[]"
    return f"{name}?" if column.optional else name


def _rows(columns: tuple[Column, ...], types: dict[str, str]) -> list[str]:
    lines = ["| column | type | meaning |", "|---|---|---|"]
    for column in columns:
        kind = _type_name(column, types[column.name])
        choices = ", ".join(f"`{value}`" for value in column.allowed or ())
        meaning = column.description + (f" One of {choices}." if choices else "")
        lines.append(f"| `{column.name}` | {kind} | {meaning} |")
    return [*lines, ""]


def dictionary() -> str:
    with tempfile.TemporaryDirectory() as folder:
        connection = Warehouse(Workspace(Path(folder))).connect()
        types = {
            name: {row[0]: row[1] for row in connection.execute(f"DESCRIBE {name}").fetchall()}
            for name in (*TABLES, *VIEWS)
        }
    lines = [_INTRODUCTION, *_rows(PROVENANCE, types["sightings"]), "## Views", ""]
    for view in VIEWS.values():
        columns = ", ".join(f"`{name}`" for name in types[view.name])
        lines += [f"### `{view.name}`", "", view.description, "", f"Columns: {columns}.", ""]
    lines += ["## Tables", ""]
    for table in TABLES.values():
        key = ", ".join(f"`{name}`" for name in table.key)
        history = f" `{table.history}` has every row." if table.history else ""
        summary = f"{table.description} {table.kind.capitalize()}s, by {key}.{history}"
        lines += [f"### `{table.name}`", "", summary, "", *_rows(table.columns, types[table.name])]
    return "\n".join(lines)


if __name__ == "__main__":
    print(dictionary(), end="")
