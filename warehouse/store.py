"""Opens the warehouse, commits batches to it and queries it."""

import re
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from filelock import FileLock

from stancehouse.clock import now
from stancehouse.errors import InputError, WarehouseError
from stancehouse.ids import content_id
from stancehouse.warehouse import commits, damage, views, written
from stancehouse.warehouse.formats import FORMAT, FORMAT_FILE, read_marker, write_marker
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.manifests import MANIFEST, Manifest
from stancehouse.warehouse.tables import TABLES
from stancehouse.workspace import Workspace

Batch = Mapping[str, pl.DataFrame]
Parameters = list[Any] | dict[str, Any] | None
_CATALOG_WORDS = re.compile(r"\b(show|describe|pragma\w*|information_schema|duckdb_\w+)\b", re.I)
_READ_ATTEMPTS = 8
_MAY_PASS = (duckdb.IOException, duckdb.InvalidInputException, pl.exceptions.ComputeError, OSError)
_SPELLED_OUT = 500
_TEXTS = pl.Schema({"document_id": pl.String(), "text": pl.String()})


@cache
def _schema_commit() -> str:
    # "0000" sorts before every other commit, so its files give the columns their order.
    return f"{0:016x}-schema-{content_id([str(t.stored_schema) for t in TABLES.values()], *TABLES)}"


def new_database() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


@cache
def _shared_database() -> duckdb.DuckDBPyConnection:
    """Holds nothing. A cursor on it costs far less than a new database."""
    return new_database()


def _narrowing(name: str, values: Collection[str]) -> str:
    """A short list is spelled out, which lets DuckDB skip row groups."""
    if len(values) == 0:
        return "false"
    if len(values) <= _SPELLED_OUT:
        return f"{name} IN ({', '.join(views.literal(str(value)) for value in values)})"
    return f"{name} IN (SELECT value FROM only_{name})"


def _result(
    connection: duckdb.DuckDBPyConnection, statement: str, parameters: Parameters, is_small: bool
) -> pl.DataFrame:
    """DuckDB binds a SELECT twice, and opens all its files each time. It binds a CREATE once, which
    for a small result saves more than the copy costs."""
    if not is_small:
        return connection.sql(statement, params=parameters).pl()
    connection.execute(f"CREATE TEMP TABLE result AS {statement}", parameters)
    return connection.table("result").pl()


class Warehouse:
    """Holds no lock and no connection, so any number of processes may use one at once."""

    def __init__(self, workspace: Workspace) -> None:
        """Opens the workspace's warehouse, making it or bringing it to this format if need be."""
        self.workspace = workspace
        self.root = workspace.warehouse
        self.ledger = Ledger(self.root)
        self.commits = self.ledger.folder
        self.staging = self.ledger.staging
        self._last_texts: dict[str, str] = {}
        if not (self.root / FORMAT_FILE).exists():
            self._create()
        if read_marker(self.root).format < FORMAT:
            from stancehouse.warehouse.migration import migrate

            migrate(self)
        self.seed()
        self._write_views_file()

    @classmethod
    def existing(cls, workspace: Workspace) -> "Warehouse":
        """Opens a workspace that is there: a mistyped path is an error, and not a new one."""
        if not workspace.exists():
            raise InputError(
                f"There is no workspace at {workspace.root}. Name one with --workspace, or start"
                " one with `stancehouse init`."
            )
        return cls(workspace)

    @classmethod
    def whole(cls, workspace: Workspace) -> "Warehouse":
        """Opens a workspace that is there, and refuses one that has lost anything."""
        warehouse = cls.existing(workspace)
        warehouse.require_whole()
        return warehouse

    def require_whole(self) -> None:
        if losses := damage.find_losses(self.ledger):
            raise damage.refusal(losses)

    def _create(self) -> None:
        if self.workspace.views_file.exists() and not self.root.exists():
            raise WarehouseError(
                f"{self.root} is missing. Run `stancehouse restore FOLDER` to bring it back from a"
                f" backup, or delete {self.workspace.views_file} to start with an empty one."
            )
        self.commits.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / "format.lock"):
            if (self.root / FORMAT_FILE).exists():
                return
            if self.ledger.present():
                raise WarehouseError(
                    f"{self.root / FORMAT_FILE} is missing. Copy it back from a backup."
                )
            write_marker(self.root)

    def seed(self) -> None:
        """Gives each table a file with no rows, since DuckDB refuses a glob that finds none."""
        target = self.commits / _schema_commit()
        if damage.is_intact(target):
            return
        self.commits.mkdir(exist_ok=True)
        with FileLock(self.root / "seed.lock"), commits.drafted(self.staging) as draft:
            if damage.is_intact(target):
                return
            empty = {name: pl.DataFrame(schema=t.stored_schema) for name, t in TABLES.items()}
            commits.write_tables(empty, draft)
            (draft / MANIFEST).write_bytes(Manifest.of(draft).to_bytes())
            if target.exists():
                commits.retire(target, self.staging)
            commits.land(draft, target)

    def drop_other_seeds(self) -> None:
        """Removes the empty files of other releases, which would set the columns' order."""
        for seed in self.commits.glob("*-schema-*"):
            if seed.name != _schema_commit():
                commits.retire(seed, self.staging)

    def holders(self, table: str) -> tuple[str, ...]:
        """The commits that have rows of a table. They differ whenever its rows do."""
        file = f"{table}.parquet"
        return tuple(
            name for name in self.ledger.present() if (self.commits / name / file).exists()
        )

    def _write_views_file(self) -> None:
        """The way in for a plain DuckDB client. It holds paths, so it changes after a move."""
        path = self.workspace.views_file
        content = views.script(views.definitions(self.commits), "TEMP VIEW").encode()
        # A workspace that is mounted read-only can still be queried.
        with suppress(OSError):
            if not path.exists() or path.read_bytes() != content:
                commits.write_atomically(path, content)

    def connect(self, sql: str | None = None) -> duckdb.DuckDBPyConnection:
        """An in-memory connection with every view, or with those that `sql` needs."""
        needed = views.needed(sql) if sql and not _CATALOG_WORDS.search(sql) else views.NAMES
        connection = new_database()
        try:
            connection.execute(views.script(views.definitions(self.commits, needed)))
        except duckdb.Error as error:
            raise self._unreadable(error, needed) from None
        return connection

    def _unreadable(self, error: Exception, needed: Collection[str]) -> WarehouseError:
        self.raise_if_damaged(needed)
        return WarehouseError(f"Can't read the warehouse: {str(error).splitlines()[0]}")

    def raise_if_damaged(self, needed: Collection[str]) -> None:
        damage.raise_if_damaged(self.commits, [table.name for table in views.tables_of(needed)])

    def query(
        self, sql: str, parameters: Parameters = None, **only: Collection[str]
    ) -> pl.DataFrame:
        """Runs a SELECT. `claim_id=[…]` narrows every table that has that column, before any join.

        Narrow only by a column that all rows of one key share, such as an id.
        """
        tests = {name: _narrowing(name, values) for name, values in only.items()}
        needed = views.needed(sql)
        few = {name for name, values in only.items() if len(values) <= _SPELLED_OUT}
        has_few_claims = "claim_id" in few

        def read() -> pl.DataFrame:
            claims_in = self._commits_about(only["claim_id"]) if has_few_claims else None
            queries = views.definitions(self.commits, needed, tests, claims_in)
            statement = views.statement(queries, sql, has_few_claims)
            with _shared_database().cursor() as connection:
                for name in only.keys() - few:
                    wanted = pl.DataFrame({"value": list(only[name])}, schema={"value": pl.String})
                    connection.register(f"only_{name}", wanted.to_arrow())
                return _result(connection, statement, parameters, is_small=bool(few))

        return self._patiently(read, needed)

    def _commits_about(self, claim_ids: Collection[str]) -> list[Path] | None:
        """The commits that may have rows of these claims, or None if any may."""
        present, wanted = self.ledger.present(), set(claim_ids)
        among = [name for name in present if not written.is_beside(name, wanted)]
        if len(among) == len(present):
            return None
        return [self.commits / name for name in (_schema_commit(), *among)]

    def _patiently(self, read: Callable[[], pl.DataFrame], needed: Collection[str]) -> pl.DataFrame:
        """Reads the `needed` views' files. Compaction may retire one between listing and read."""
        for attempt in count(1):
            try:
                return read()
            except _MAY_PASS as error:
                if attempt == _READ_ATTEMPTS:
                    raise self._unreadable(error, needed) from None
            except (duckdb.Error, UnicodeDecodeError):
                self.raise_if_damaged(needed)
                raise
            time.sleep(0.02 * 2**attempt if attempt > 1 else 0)
        raise AssertionError

    def texts(self, document_ids: Collection[str]) -> dict[str, str]:
        """The texts of stored documents, by id.

        Text is slow to read, and each step of a check asks for the same. An id is made from its
        text, so those last read can't go out of date, and are kept.
        """
        held = self._last_texts
        texts = {one: held[one] for one in document_ids if one in held}
        if unread := set(document_ids).difference(texts):
            found = self._patiently(partial(self._read_texts, unread), ["documents"])
            self._last_texts = texts = texts | dict(found.rows())
        return texts

    def _read_texts(self, document_ids: set[str]) -> pl.DataFrame:
        """Polars picks a few long texts from a row group several times faster than DuckDB."""
        paths = [self.commits / name / "documents.parquet" for name in self.holders("documents")]
        stored = pl.scan_parquet(paths, schema=_TEXTS, extra_columns="ignore", glob=False)
        return stored.filter(pl.col("document_id").is_in(document_ids)).collect()

    def stored_rows(self, table: str, **only: Collection[str]) -> str:
        """The SQL of a table's rows as they are in the files, for a `query` narrowed the same way.

        It is quicker than the view, but has every event, and a row twice during a compaction.
        """
        tests = [_narrowing(name, values) for name, values in only.items()]
        return f"(FROM {views.files(self.commits, TABLES[table])} WHERE {' AND '.join(tests) or 1})"

    def ends(self, name: str, column: str, count: int, **only: Collection[str]) -> pl.Series:
        """A column of at least a table's first `count` rows and its last, in their order.

        Unlike its view, this sorts no more than those.
        """
        tests = " AND ".join(f"list_contains(?, {one})" for one in only)
        rows = (
            f"SELECT row_id, {column} FROM {views.files(self.commits, TABLES[name])} WHERE {tests}"
        )
        # During a compaction a row is in two files.
        both = " UNION ".join(
            f"({rows} ORDER BY 1 {way} LIMIT {2 * count})" for way in ("ASC", "DESC")
        )
        return self.query(f"{both} ORDER BY 1", [*map(list, only.values())] * 2)[column]

    def append(self, **tables: list[dict[str, Any]]) -> None:
        """Commits a few rows that a person entered, and that their form has checked."""
        self.commit({name: TABLES[name].frame(rows) for name, rows in tables.items()})

    def unseen(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of a fact table whose keys are not stored yet."""
        table = TABLES[name]
        key = list(table.key)
        if rows.is_empty():
            return rows
        columns = ", ".join(f'"{column}"' for column in key)
        only: dict[str, Any] = {table.order[0]: rows[table.order[0]].unique()}
        stored = self.query(f"SELECT {columns} FROM {name}", **only)
        return rows.join(stored, on=key, how="anti", nulls_equal=True, maintain_order="left")

    def commit(self, batch: Batch, flow_run_id: str | None = None) -> None:
        """Publishes all the tables' rows at once. An empty batch writes nothing."""
        frames = {name: TABLES[name].frame(rows) for name, rows in batch.items() if rows.height}
        if not frames:
            return
        position = pl.int_range(pl.len()).cast(pl.String).str.zfill(8)
        with self.ledger.new_commit() as (commit_id, draft):
            provenance = {
                "row_id": pl.lit(f"{commit_id}-") + position,
                "recorded_at": pl.lit(now(), dtype=pl.Datetime("us")),
                "flow_run_id": pl.lit(flow_run_id, dtype=pl.String),
            }
            stamped = {name: rows.with_columns(**provenance) for name, rows in frames.items()}
            commits.write_tables(stamped, draft)
        written.note_commit(commit_id, frames.values())
