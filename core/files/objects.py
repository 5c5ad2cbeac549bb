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
    level = [value]
    for _ in range(limits.NESTING + 1):
        if not (level := [inner for inner in level if isinstance(inner, list | dict)]):
            return False
        level = [item for one in level for item in (one.values() if isinstance(one, dict) else one)]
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
    lines = [
        (at, line) for at, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()
    ]
    values = [(at, _parse(line.strip())) for at, line in lines]
    objects = sum(isinstance(value, dict) for _, value in values)
    if lines and not (objects and lines[0][1].strip() not in ("[", "{")):
        raise InputError(f"{name}: {whole.problem}.")
    return values


def _records(value: Any, columns: Columns) -> list[Any]:
    """The list that a file holds, bare or under one key such as "data"."""
    if isinstance(value, dict):
        lists = [inner for inner in value.values() if isinstance(inner, list) and inner]
        if len(lists) == 1 and not columns.satisfied_by(columns.locate(value)):
            return lists[0]
    return value if isinstance(value, list) else [value]


def object_table(values: Iterable[Numbered], name: str, columns: Columns) -> Table:
    """In a JSON list, a row's position stands for its line."""
    numbered = list(values)
    if len(numbered) == 1:
        numbered = list(enumerate(_records(numbered[0][1], columns), numbered[0][0]))
    places: dict[tuple[str, ...], dict[str, int]] = {}
    rows = []
    for line, value in numbered:
        if isinstance(value, dict):
            if (keys := tuple(value)) not in places:
                places[keys] = columns.locate(keys)
            if any(inner not in (None, "") for inner in value.values()):
                fields = {field: value[keys[at]] for field, at in places[keys].items()}
                rows.append(Row(line, fields if columns.satisfied_by(fields) else value | fields))
        elif isinstance(value, str) and len(columns.required) == 1:
            rows.append(Row(line, {columns.required[0]: value}))
        elif isinstance(value, _Broken):
            rows.append(Row(line, {"content": value.content}, value.problem))
        elif value is not None:
            rows.append(Row(line, {"content": value}, "it is not an object"))
    if rows and places and not any(map(columns.satisfied_by, places.values())):
        raise columns.missing(name, dict.fromkeys(key for keys in places for key in keys))
    table = Table(rows)
    for keys, found in places.items():
        table.add_header(keys, found)
    return table
