"""The `stancehouse` command. Each command imports what it needs, so that help comes quickly."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from stancehouse import __version__
from stancehouse.cli import (
    archive,
    claims,
    demo,
    exporting,
    learning,
    operating,
    predicting,
    querying,
    reproducing,
    safekeeping,
    serving,
    team,
    tokens,
    upkeep,
    validating,
)
from stancehouse.cli.common import WorkspaceOption, global_options, note
from stancehouse.errors import StancehouseError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (
    demo,
    claims,
    predicting,
    querying,
    serving,
    operating,
    learning,
    reproducing,
    upkeep,
    validating,
    safekeeping,
):
    app.add_typer(module.app)
app.add_typer(archive.archive_app, name="archive")
app.add_typer(archive.sources_app, name="sources")
app.add_typer(learning.corpus_app, name="corpus")
app.add_typer(learning.models_app, name="models")
app.add_typer(exporting.app, name="export")
team.users_app.add_typer(tokens.app)
app.add_typer(team.users_app, name="users")
app.add_typer(team.annotations_app, name="annotations")
# Imports make little garbage, and at the default threshold they are collected again and again.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def _version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def options(
    workspace: WorkspaceOption = None,
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    """Fact-checking for Arabic and English: claims in, verdicts with quoted evidence out."""
    global_options["workspace"] = workspace


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    try:
        app()
    except StancehouseError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        note(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        sys.exit(1)
