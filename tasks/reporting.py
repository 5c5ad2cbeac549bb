"""Tells the user what a run is doing: on standard error, in Prefect's log and in artifacts."""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from prefect.artifacts import create_markdown_artifact
from prefect.exceptions import MissingContextError
from prefect.logging import get_run_logger

from stancehouse.caller import CALLER
from stancehouse.text.normalise import printable

_ARTIFACT_ROWS = 200
_MARKUP = re.compile(r"[][<>&*_~@\\/]|www\.", re.I)


def say(message: str, level: int = logging.INFO) -> None:
    CALLER.get().tell(printable(message))
    with suppress(MissingContextError):
        get_run_logger().log(level, "%s", message)


def warn(message: str) -> None:
    say(message, logging.WARNING)


def markdown_cell(value: object) -> str:
    """Anything but plain words goes in a code span, where it can't be a link, an image or HTML."""
    if value is None:
        return ""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    text = " ".join(text.split()).replace("`", "'").replace("|", "¦")
    return f"`{text}`" if _MARKUP.search(text) else text


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first rows as a table, and a count of the rest."""
    every_row = list(rows)
    shown = [[markdown_cell(value) for value in row] for row in every_row[:_ARTIFACT_ROWS]]
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *shown)]
    if len(every_row) > len(shown):
        lines.append(f"\nAnd {len(every_row) - len(shown):,} more.")
    return "\n".join(lines)


def publish(key: str, sections: dict[str, str]) -> None:
    markdown = "\n\n".join(f"### {title}\n\n{body}" for title, body in sections.items())
    create_markdown_artifact(markdown, key=key)
