"""The options and the printing that commands share."""

import json
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stancehouse.stance.listing import READY, choices
from stancehouse.text.normalise import printable
from stancehouse.workspace import Workspace


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        "-w",
        help="The workspace folder. Default: $STANCEHOUSE_WORKSPACE, else ./stancehouse-data.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
ModelOption = Annotated[
    str | None,
    typer.Option(help=f"{choices(READY, 'a version from `models`', 'your own module:Class')}."),
]
DateOrderOption = Annotated[
    DateOrder | None, typer.Option(help="How to read 01/02/2024, where the file does not show it.")
]
console = Console(highlight=False, markup=False, emoji=False, soft_wrap=not sys.stdout.isatty())
# --workspace may also stand before the command's name.
global_options: dict[str, Path | None] = {"workspace": None}


def find_workspace(path: Path | None) -> Workspace:
    return Workspace.find(path or global_options["workspace"])


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False, default=_plain_value)
        # Some readers of JSON Lines also break lines at these.
        for breaker in "\x85\u2028\u2029":
            line = line.replace(breaker, f"\\u{ord(breaker):04x}")
        print(line)


def _plain_value(value: Any) -> Any:
    if hasattr(value, "as_integer_ratio"):
        return int(value) if value == int(value) else float(value)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def plain(value: object, style: str = "") -> Text:
    """Text that neither Rich nor the terminal will take for an instruction."""
    shown = "" if value is None else str(round(value, 4) if isinstance(value, float) else value)
    return Text(printable(shown), style)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    # In a pipe or a file there is no width to fit.
    (console if console.is_terminal else Console(width=10_000)).print(table)


def print_rows(rows: list[dict[str, Any]], as_json: bool = False, if_none: str = "") -> None:
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        note(if_none)
