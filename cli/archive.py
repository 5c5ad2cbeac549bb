"""`archive add` and `sources rate`."""

from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.common import (
    DateOrderOption,
    JsonOption,
    WorkspaceOption,
    find_workspace,
    print_json,
)
from stancehouse.errors import InputError
from stancehouse.flows.runtime.jobs import Parcel

archive_app = typer.Typer(help="The local archive of documents.", no_args_is_help=True)
sources_app = typer.Typer(help="How much each source's word weighs.", no_args_is_help=True)


@archive_app.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, HTML, PDF or text files, or folders.")
    ],
    date_order: DateOrderOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add documents. A table needs `text`, and may have `url`, `title` and `published`."""
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.search.documents import document_files

    files = [path.resolve() for path in document_files(paths)]
    if not files:
        raise InputError(f"{paths[0]} holds no table, HTML, PDF or text file.")
    counts = run_flow(
        "loading:archive_add", find_workspace(workspace), files=Parcel(files), date_order=date_order
    )
    if as_json:
        print_json([counts])
    else:
        summary = (
            "Documents: {read:,} ({added:,} new). Left out: {rejected:,}. In all: {archive:,}."
        )
        print(summary.format(**counts))
    if counts["unreadable"] or not counts["read"]:
        raise typer.Exit(1)


@sources_app.command()
def rate(
    file: Annotated[Path, typer.Argument(help="A table of `source` and `rating`.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Import ratings of publishers: high, mixed, low, satire, or a weight from 0 to 2."""
    from stancehouse.flows.runtime.commands import flow_runner
    from stancehouse.verdict.reliability import read_source_ratings
    from stancehouse.warehouse.store import Warehouse
    from stancehouse.warehouse.tables.checking import SOURCE_RATINGS

    found = find_workspace(workspace)
    ratings = SOURCE_RATINGS.frame(read_source_ratings(file))
    current = Warehouse(found).query("FROM source_ratings")
    changed = ratings.join(current, on=ratings.columns, how="anti")
    moved = []
    if changed.height:
        with flow_runner(found) as run:
            run("loading:ingest", tables=Parcel({"source_ratings": changed}))
            moved = run("checking:weigh").claim_ids
    print(f"Sources rated: {ratings.height:,} ({changed.height:,} new or changed).")
    print(f"Verdicts that this changed: {len(moved):,}.")
