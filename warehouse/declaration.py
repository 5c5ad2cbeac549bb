"""How a table is declared. Its schema, views, expectations and documentation follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import polars as pl

from stancehouse.names import PROBABILITIES

# A row of a table or a query, by the names of its columns.
RowDict = dict[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    description: str
    dtype: Any = pl.String
    optional: bool = False
    allowed: tuple[str, ...] | None = None
    between: tuple[float, float | None] | None = None


def share(name: str, description: str, optional: bool = False) -> Column:
    """A number from 0 to 1."""
    return Column(name, description, pl.Float64, optional, between=(0, 1))


def count(name: str, description: str, optional: bool = False) -> Column:
    return Column(name, description, pl.Int64, optional, between=(0, None))


SPANS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64}))
REASONS = pl.List(pl.Struct({"code": pl.String, "arguments": pl.List(pl.String)}))
CLAIM_ID = Column("claim_id", "The claim.")
DOCUMENT_ID = Column("document_id", "The document.")
PAIR_ID = Column("pair_id", "The claim and the document together.")
MODEL_VERSION = Column("model_version", "The model, with its weights, encoders and precision.")
PROVENANCE = (
    Column("row_id", "Unique, and sorts in the order of writing."),
    Column("recorded_at", "When the row was committed, in UTC.", pl.Datetime("us")),
    Column("flow_run_id", "The Prefect flow run that wrote it, if one did.", optional=True),
)


@dataclass(frozen=True)
class Lookup:
    """A `column` of another `table`, found by the `key` that both have, and read as `alias`."""

    table: str
    key: str
    column: str
    alias: str


@dataclass(frozen=True, eq=False)
class Invariant:
    """A rule that spans columns. `holds` is true of each row that keeps it."""

    name: str
    description: str
    holds: pl.Expr
    lookup: Lookup | None = None


_ROUNDING = 1e-3
PROBABILITIES_SUM_TO_ONE = Invariant(
    "probabilities_sum_to_one",
    "The probabilities of the four stances sum to one.",
    (pl.sum_horizontal(PROBABILITIES) - 1).abs() < _ROUNDING,
)


@dataclass(frozen=True)
class Table:
    """Of the rows with one key, the view `name` shows a fact's first and an event's latest.

    `history` names a second view, of all of an event table's rows. `shown` maps a column to the
    SQL that both views give in place of its stored value.
    """

    name: str
    description: str
    kind: Literal["fact", "event"]
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    history: str | None = None
    shown: Mapping[str, str] = field(default_factory=dict, hash=False)
    invariants: tuple[Invariant, ...] = ()

    @property
    def order(self) -> tuple[str, ...]:
        """How a merged file is sorted, so that a search by the first column reads little."""
        first = ("claim_id",) if "claim_id" in self.schema else ()
        return tuple(dict.fromkeys((*first, *self.key)))

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({column.name: column.dtype for column in self.columns})

    @cached_property
    def stored_schema(self) -> pl.Schema:
        return pl.Schema({column.name: column.dtype for column in (*self.columns, *PROVENANCE)})

    def frame(self, rows: pl.DataFrame | list[dict[str, Any]]) -> pl.DataFrame:
        """Rows with exactly this table's columns and types. A column left out is null."""
        if isinstance(rows, list):
            return pl.DataFrame(rows, schema=self.schema)
        absent = [pl.lit(None).alias(name) for name in self.schema if name not in rows.columns]
        return rows.with_columns(absent).select(self.schema.names()).cast(self.schema)


@dataclass(frozen=True)
class View:
    """A query over tables and earlier views."""

    name: str
    description: str
    sql: str
