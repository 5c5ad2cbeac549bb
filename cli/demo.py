"""`demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.claims import read_intake, run_check
from stancehouse.cli.common import JsonOption, ModelOption, global_options, note
from stancehouse.errors import InputError
from stancehouse.workspace import Workspace

app = typer.Typer()
SAMPLE = Path(__file__).parent / "sample"
_NEXT = """
Every place, publisher and event above is invented. Try next:

  stancehouse check "The Marwan Bridge is 900 metres long" -w {workspace}
  stancehouse sql "SELECT verdict, text FROM claim_statuses" -w {workspace}
  stancehouse dashboard -w {workspace}

With your own documents and claims:

  stancehouse archive add articles/
  stancehouse check --file claims.csv"""


def _mark_as_demo(workspace: Workspace) -> None:
    """Takes a workspace for the demo, unless it holds anyone's own data."""
    from stancehouse.warehouse.store import Warehouse

    marker = workspace.root / "DEMO"
    anything = "SELECT claim_id FROM claims UNION ALL SELECT source FROM documents"
    has_data = not Warehouse(workspace).query(anything).is_empty()
    if has_data and not marker.exists():
        raise InputError(
            f"{workspace.root} holds your own data. Give the demo a folder of its own."
        )
    marker.write_text("The claims and documents that came with the demo are invented.\n")


@app.command()
def demo(
    workspace: Annotated[
        Path | None, typer.Option("--workspace", "-w", help="Default: ./stancehouse-demo.")
    ] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check invented claims against an invented archive, in a workspace of its own."""
    from stancehouse.checking.orders import Order, Request
    from stancehouse.search.documents import read_documents
    from stancehouse.warehouse.tables.intake import DOCUMENTS

    path = workspace or global_options["workspace"] or Path("stancehouse-demo")
    found = Workspace.find(path)
    _mark_as_demo(found)
    note(f"Checking invented claims against an invented archive, in {found.root}.")
    documents = DOCUMENTS.frame(read_documents(SAMPLE / "archive.jsonl").documents)
    intake = read_intake([], [SAMPLE / "claims.csv"])
    order = Order(["archive"], model, named=True)
    run_check(found, intake, Request(order, tables={"documents": documents}), as_json)
    # With --json, standard output holds nothing else.
    say = note if as_json else print
    say(_NEXT.format(workspace=shlex.quote(str(path))))
