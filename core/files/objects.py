"""Rows from JSON and JSON Lines."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from stancehouse import limits
from stancehouse.errors import InputError
from stancehouse.files.rows import Columns, Row, Table

Numbered = tuple[int, Any]
TOO_DEEP = f"it is nested over {limits.NESTING} deep"


@dataclass(frozen=True)
class _Broken:
    content: str
    problem: str


def is_too_deep(value: Any) -> bool:
    """Whether a JSON value nests past the limit. It goes a level at a time, with no recursion."""
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = [one for one in level if isinstance(one, list | dict)]
        if not containers:
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True


def _parse(text: str) -> Any:
    try:
        value = json.loads(text, strict=False)
        return _Broken(text, TOO_DEEP) if is_too_deep(value) else value
    except RecursionError:
        return _Broken(text, TOO_DEEP)
    except ValueError as error:
        return _Broken(text, f"it is not valid JSON ({error})")


def json_values(text: str, name: str) -> list[Numbered]:
    """One value for a JSON file, and one per line for JSON Lines, whatever the file is called."""
    whole = _parse(text)
    if not isinstance(whole, _Broken):
        return [(1, whole)]
    lines = [(at, line.strip()) for at, line in enumerate(io.StringIO(text, newline=None), 1)]
    filled = [(at, line) for at, line in lines if line]
    if not filled:
        return []
    values = [(at, _parse(line)) for at, line in filled]
    _, first_line = filled[0]
    is_one_spread_value = first_line in ("[", "{")
    if is_one_spread_value or not any(isinstance(value, dict) for _, value in values):
        raise InputError(f"{name}: {whole.problem}.")
    return values


def _records(value: Any, columns: Columns) -> list[Any]:
    """The list that a file holds, bare or under one key such as "data"."""
    if isinstance(value, dict):
        lists = [inner for inner in value.values() if isinstance(inner, list) and inner]
        if len(lists) == 1 and not columns.satisfied_by(columns.locate(value)):
            return lists[0]
    return value if isinstance(value, list) else [value]


def _object_row(line: int, value: dict[str, Any], places: dict[str, int], columns: Columns) -> Row:
    """An object's fields. One that lacks a required field keeps its keys, for its rejection."""
    cells = list(value.values())
    fields = {field: cells[at] for field, at in places.items()}
    return Row(line, fields if columns.satisfied_by(fields) else value | fields)


def _other_row(line: int, value: Any, columns: Columns) -> Row:
    """The row for a value that is no object. Text will do where only one field is required."""
    if isinstance(value, str) and len(columns.required) == 1:
        return Row(line, {columns.required[0]: value})
    if isinstance(value, _Broken):
        return Row(line, {"content": value.content}, value.problem)
    return Row(line, {"content": value}, "it is not an object")


def object_table(values: Iterable[Numbered], name: str, columns: Columns) -> Table:
    """A row for each JSON value. In a list, a row's position stands for its line."""
    numbered = list(values)
    if len(numbered) == 1:
        first_line, whole = numbered[0]
        numbered = list(enumerate(_records(whole, columns), first_line))
    places_by_keys: dict[tuple[str, ...], dict[str, int]] = {}
    rows = []
    for line, value in numbered:
        if isinstance(value, dict):
            keys = tuple(value)
            if keys not in places_by_keys:
                places_by_keys[keys] = columns.locate(keys)
            if any(inner not in (None, "") for inner in value.values()):
                rows.append(_object_row(line, value, places_by_keys[keys], columns))
        elif value is not None:
            rows.append(_other_row(line, value, columns))
    has_columns = any(map(columns.satisfied_by, places_by_keys.values()))
    if rows and places_by_keys and not has_columns:
        raise columns.missing(name, dict.fromkeys(key for keys in places_by_keys for key in keys))
    table = Table(rows)
    for keys, places in places_by_keys.items():
        table.add_header(keys, places)
    return table
