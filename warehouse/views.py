"""The SQL of the views over the commits."""

import glob
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from stancehouse.warehouse.declaration import Table
from stancehouse.warehouse.ledger import COMMIT_ID_LENGTH
from stancehouse.warehouse.tables import TABLES, VIEWS

NAMES = frozenset({*TABLES, *(table.history for table in TABLES.values() if table.history), *VIEWS})
# A path may hold the name of a table.
_PATH = re.compile(r"read_parquet\('(?:[^']|'')*'")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def glob_literal(path: Path) -> str:
    """DuckDB reads every path as a pattern."""
    return literal(glob.escape(path.as_posix()))


def commit_of(row_id: str = "row_id") -> str:
    """The SQL for the id of the commit that first held a row."""
    return f"left({row_id}, {COMMIT_ID_LENGTH})"


def _reading(source: str) -> str:
    return f"read_parquet({source}, union_by_name = true, hive_partitioning = false)"


def files(commits: Path, table: Table) -> str:
    return _reading(literal(f"{glob.escape(commits.as_posix())}/*/{table.name}.parquet"))


def _files_in(folders: Sequence[Path], table: Table) -> str:
    paths = (folder / f"{table.name}.parquet" for folder in folders)
    return _reading(f"[{', '.join(glob_literal(path) for path in paths if path.exists())}]")


def _one_per(key: tuple[str, ...], order: str, rows: str) -> str:
    columns = ", ".join(f'"{name}"' for name in key)
    return f"FROM {rows} QUALIFY row_number() OVER (PARTITION BY {columns} ORDER BY {order}) = 1"


def _narrowed(rows: str, table: Table, only: Mapping[str, str]) -> str:
    conditions = [test for name, test in only.items() if name in table.stored_schema]
    return f"(FROM {rows} WHERE {' AND '.join(conditions)})" if conditions else rows


def _table_views(table: Table, rows: str) -> dict[str, str]:
    """The queries of a table's view and of its history, over its stored `rows`."""
    if table.shown:
        replaced = ", ".join(f"{sql} AS {name}" for name, sql in table.shown.items())
        rows = f"(SELECT * REPLACE ({replaced}) FROM {rows})"
    order = "row_id" if table.kind == "fact" else "row_id DESC"
    queries = {table.name: _one_per(table.key, order, rows)}
    if table.history:
        queries[table.history] = _one_per((*table.key, "row_id"), "row_id", rows)
    return queries


def tables_of(names: Collection[str]) -> list[Table]:
    """The tables whose own view or history is among these."""
    return [table for table in TABLES.values() if table.name in names or table.history in names]


def definitions(
    commits: Path,
    names: Collection[str] = NAMES,
    only: Mapping[str, str] | None = None,
    claims_in: Sequence[Path] | None = None,
) -> dict[str, str]:
    """The query of each of the named views, after those that it reads.

    `only` maps a column to a condition, applied to the stored rows of each table that has the
    column. DuckDB can't push such a condition below the deduplication by itself. `claims_in` has
    the only commits from which a table with `claim_id` is read.
    """
    queries: dict[str, str] = {}
    for table in tables_of(names):
        if claims_in and "claim_id" in table.schema:
            rows = _files_in(claims_in, table)
        else:
            rows = files(commits, table)
        queries |= _table_views(table, _narrowed(rows, table, only or {}))
    queries |= {view.name: view.sql.strip() for view in VIEWS.values()}
    return {name: query for name, query in queries.items() if name in names}


def needed(sql: str) -> frozenset[str]:
    """The views that some SQL may read. Making a view opens all its files, so the rest wait."""
    names = set(re.findall(r"\w+", _PATH.sub("", sql).lower()))
    for view in reversed(VIEWS.values()):
        if view.name in names:
            names.update(re.findall(r"(?:FROM|JOIN) (\w+)", view.sql))
    return NAMES & names


def statement(queries: dict[str, str], sql: str, has_few_claims: bool) -> str:
    """The SQL with its views as common table expressions, so that threads can share a database.

    A few claims' rows of a table are read once, however many views use them. Any other rows may
    be too many to hold.
    """

    def expression(name: str) -> str:
        is_small = has_few_claims and name in TABLES and "claim_id" in TABLES[name].schema
        return f"{name} AS {'' if is_small else 'NOT MATERIALIZED '}({queries[name]})"

    return f"WITH {', '.join(map(expression, queries))} FROM ({sql})" if queries else sql


def script(queries: dict[str, str], kind: str = "VIEW") -> str:
    return "".join(f"CREATE OR REPLACE {kind} {name} AS {q};\n" for name, q in queries.items())
