"""`export`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace, note
from stancehouse.errors import InputError

if TYPE_CHECKING:
    from stancehouse.warehouse.store import Warehouse

app = typer.Typer(help="Write tables, corpora, reports and tasks to files.", no_args_is_help=True)
NewFile = Annotated[Path, typer.Argument(help="The file to write. It must not exist yet.")]
ClaimId = Annotated[str, typer.Argument(help="The claim's id, as in the view `claims`.")]


def _opened(workspace: Path | None, out: Path) -> "Warehouse":
    """The warehouse to export from, once it is sure that `out` overwrites nothing."""
    from stancehouse.warehouse.store import Warehouse

    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} exists already. Name a new file or folder.")
    return Warehouse.whole(find_workspace(workspace))


def _write_json(value: object, out: Path) -> None:
    # With < escaped, the file is safe to paste into a page's <script>.
    text = json.dumps(value, ensure_ascii=False, indent=1).replace("<", "\\u003c")
    out.write_text(text, encoding="utf-8")


@app.command()
def table(
    name: Annotated[str, typer.Argument(help="A table or view, such as claim_statuses.")],
    out: NewFile,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a table or view, as .csv, .xlsx, .jsonl or .parquet."""
    from stancehouse.files.writing import write_table
    from stancehouse.warehouse.views import NAMES

    warehouse = _opened(workspace, out)
    if name not in NAMES:
        raise InputError(f"There is no table {name!r}. `stancehouse sql 'SHOW TABLES'` lists them.")
    rows = warehouse.query(f"FROM {name}")
    write_table(rows, out)
    print(f"Wrote {rows.height:,} rows to {out}.")


@app.command()
def corpus(
    name: Annotated[str, typer.Argument(help="A corpus, or `desk` for the desk's own labels.")],
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    format_name: Annotated[str, typer.Option("--format", help="baly or fnc1.")] = "baly",
    workspace: WorkspaceOption = None,
) -> None:
    """Write a labelled corpus, as a folder in a published format."""
    from stancehouse.corpora.writers import WRITERS
    from stancehouse.warehouse.labels import read_labels

    if format_name not in WRITERS:
        raise InputError(f"There is no format {format_name!r}. Choose {' or '.join(WRITERS)}.")
    labels = read_labels(_opened(workspace, out), [name])
    write = WRITERS[format_name]
    write(labels, out)
    print(f"Wrote {labels.height:,} pairs to {out}.")


@app.command()
def report(
    claim_id: ClaimId,
    out: NewFile,
    arabic: Annotated[bool, typer.Option("--arabic", help="With Arabic headings.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Write one claim and its evidence, as a self-contained HTML page."""
    from stancehouse.dashboards.dossier import report_html

    page = report_html(_opened(workspace, out), claim_id, "ar" if arabic else "en")
    out.write_text(page, encoding="utf-8")
    print(f"Wrote {out}.")


@app.command()
def page(claim_id: ClaimId, out: NewFile, workspace: WorkspaceOption = None) -> None:
    """Write a published fact-check, as a self-contained HTML page for readers."""
    from stancehouse.dashboards.publish_pages import readers_page

    out.write_text(readers_page(_opened(workspace, out), claim_id), encoding="utf-8")
    print(f"Wrote {out}.")


@app.command()
def claimreview(out: NewFile, workspace: WorkspaceOption = None) -> None:
    """Write ClaimReview JSON-LD for the rumours that an editor has rated."""
    from stancehouse.claims.claim_review import claim_review, missing_settings
    from stancehouse.warehouse.publishing import rated_rumours

    warehouse = _opened(workspace, out)
    desk = warehouse.workspace.settings.desk
    rated = rated_rumours(warehouse)
    _write_json([claim_review(row, desk) for row in rated], out)
    if missing := missing_settings(desk):
        note(f"A review needs its author and address: set {' and '.join(missing)} under [desk].")
    print(f"Wrote {len(rated):,} reviews to {out}.")


@app.command("label-studio")
def label_studio(
    out: NewFile,
    limit: Annotated[int, typer.Option(min=1, help="The most tasks to write.")] = 1_000,
    workspace: WorkspaceOption = None,
) -> None:
    """Write the head of the annotation queue, with gold pairs among it, as Label Studio tasks."""
    from stancehouse.warehouse.label_studio import next_tasks

    tasks = next_tasks(_opened(workspace, out), limit)
    _write_json(tasks, out)
    print(f"Wrote {len(tasks):,} tasks to {out}.")
