"""Our suite for each table, made from its declaration: required values, ranges and invariants."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from stancehouse.expectations.runner import (
    Expectation,
    Failure,
    expect,
    failures,
    make_suite,
    run_suite,
    validate,
)
from stancehouse.warehouse.declaration import Invariant, Lookup, Table
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables import TABLES

Bounds = tuple[float, float | None]
_ALL_REQUIRED = "required_values"
_CHOICES = "choices"


def _invariants(table: Table) -> tuple[Invariant, ...]:
    if "row_id" in table.key:
        return table.invariants
    description = f"No two rows of a batch have the same {' and '.join(table.key)}."
    unique = Invariant("key_is_unique", description, pl.struct(table.key).is_unique())
    return (unique, *table.invariants)


def declared_expectations(table: Table) -> list[Expectation]:
    """What a table's declaration promises, for rows that come `with_invariants`."""
    suite = []
    for column in table.columns:
        name = column.name
        if not column.optional:
            suite.append(expect("expect_column_values_to_not_be_null", column=name))
        if column.allowed:
            allowed = list(column.allowed)
            suite.append(
                expect("expect_column_values_to_be_in_set", column=name, value_set=allowed)
            )
        if column.between:
            least, most = column.between
            bounds = {"min_value": least} | ({} if most is None else {"max_value": most})
            suite.append(expect("expect_column_values_to_be_between", column=name, **bounds))
    for invariant in _invariants(table):
        holds = expect("expect_column_values_to_be_in_set", column=invariant.name, value_set=[True])
        suite.append(holds | {"description": invariant.description})
    return suite


def wrong_columns(table: Table, rows: pl.DataFrame) -> Failure | None:
    """Compares names and types with the declaration's. pandas, which suites read, blurs types."""
    wrong = sorted({name for name, _ in rows.schema.items() ^ table.schema.items()})
    return Failure("columns_match_the_declaration", ", ".join(wrong)) if wrong else None


def _stored_values(warehouse: Warehouse, lookup: Lookup, keys: set[str]) -> pl.DataFrame:
    if (lookup.table, lookup.column) == ("documents", "text"):
        # The warehouse remembers the texts that the run has just read.
        schema = dict.fromkeys((lookup.key, lookup.column), pl.String)
        return pl.DataFrame(list(warehouse.texts(keys).items()), schema, orient="row")
    sql = f"SELECT {lookup.key}, {lookup.column} FROM {lookup.table}"
    return warehouse.query(sql, None, **{lookup.key: keys})


def _looked_up(warehouse: Warehouse, batch: Batch, lookup: Lookup, keys: pl.Series) -> pl.DataFrame:
    """The values that rows with these keys refer to. What the batch brings is not read again."""
    referred = set(keys.drop_nulls())
    found = []
    if lookup.table in batch:
        found.append(batch[lookup.table].select(lookup.key, lookup.column))
        referred.difference_update(batch[lookup.table][lookup.key])
    found.append(_stored_values(warehouse, lookup, referred))
    return pl.concat(found).unique(lookup.key).rename({lookup.column: lookup.alias})


def with_invariants(warehouse: Warehouse, batch: Batch, table: Table) -> pl.DataFrame:
    """A batch's rows of one table, with a column for each invariant that says whether it holds."""
    rows = batch[table.name]
    lookups = [invariant.lookup for invariant in table.invariants if invariant.lookup]
    for lookup in lookups:
        values = _looked_up(warehouse, batch, lookup, rows[lookup.key])
        rows = rows.join(values, on=lookup.key, how="left", maintain_order="left")
    tests = {one.name: one.holds.fill_null(False) for one in _invariants(table)}
    return rows.with_columns(**tests).drop(lookup.alias for lookup in lookups)


def validate_structure(table: Table, rows: pl.DataFrame) -> Any:
    """The result of our suite, expectation by expectation, on rows that come `with_invariants`."""
    # Of text and nested values the suite asks only whether they are there, so they are not copied.
    markers = [
        pl.when(_value(table, column.name).is_not_null()).then(1).alias(column.name)
        for column in table.columns
        if not (column.allowed or column.between)
    ]
    suite = make_suite(table.name, declared_expectations(table))
    return validate(rows.with_columns(markers), suite)


def _value(table: Table, name: str) -> pl.Expr:
    """A column in which NaN is no value, as it is to pandas."""
    return pl.col(name).fill_nan(None) if table.schema[name] == pl.Float64 else pl.col(name)


def _choices(table: Table, rows: pl.DataFrame) -> tuple[set[str], set[str]]:
    """The choices that the rows make and those that they may, each as `table.column=value`."""
    required = [_value(table, one.name).is_not_null() for one in table.columns if not one.optional]
    allowed: dict[str, Iterable[object]] = {_ALL_REQUIRED: [True]}
    allowed |= {invariant.name: [True] for invariant in _invariants(table)}
    allowed |= {column.name: column.allowed for column in table.columns if column.allowed}
    rows = rows.with_columns(pl.all_horizontal(required).alias(_ALL_REQUIRED))
    made = {name: rows[name].drop_nulls().unique() for name in allowed}

    def spelled(columns: Mapping[str, Iterable[object]]) -> set[str]:
        return {f"{table.name}.{name}={one}" for name, values in columns.items() for one in values}

    return spelled(made), spelled(allowed)


def _numbers(batch: Batch) -> dict[Bounds, pl.Series]:
    """All the numbers of a batch, gathered by the bounds that they must keep."""
    columns: dict[Bounds, list[pl.Series]] = defaultdict(list)
    for name, rows in batch.items():
        for column in TABLES[name].columns:
            if column.between:
                columns[column.between].append(rows[column.name].cast(pl.Float64))
    gathered = {
        bounds: pl.concat(some).drop_nans().drop_nulls() for bounds, some in columns.items()
    }
    return {bounds: values for bounds, values in gathered.items() if len(values)}


def is_sound(batch: Batch) -> bool:
    """Whether all of a batch's tables, each `with_invariants`, pass our suites.

    An expectation costs milliseconds however few the rows. So the values of all tables are stacked
    in a few long columns, and a few wide expectations ask what the suites ask.
    """
    choices = [_choices(TABLES[name], rows) for name, rows in batch.items()]
    made = sorted(one for some, _ in choices for one in some)
    allowed = sorted(one for _, some in choices for one in some)
    columns = [pl.Series(_CHOICES, made)]
    suite = [
        expect("expect_column_distinct_values_to_be_in_set", column=_CHOICES, value_set=allowed)
    ]
    for (least, most), values in _numbers(batch).items():
        name = f"from {least} to {most}"
        columns.append(values.alias(name))
        suite.append(expect("expect_column_min_to_be_between", column=name, min_value=least))
        if most is not None:
            suite.append(expect("expect_column_max_to_be_between", column=name, max_value=most))
    stacked = pl.concat([column.to_frame() for column in columns], how="diagonal")
    return not failures(run_suite(stacked, suite))
