"""`compact` and `purge`."""

from typing import Annotated

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace

app = typer.Typer()


@app.command()
def compact(workspace: WorkspaceOption = None) -> None:
    """Merge small commits, so that queries stay quick. `serve` does this every night."""
    from stancehouse.flows.runtime.commands import run_flow

    run_flow("upkeep:compact", find_workspace(workspace))


@app.command()
def purge(
    target: Annotated[
        str, typer.Argument(help="A claim's id or text, or a document's id or address.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Remove a claim or a document for good, with everything made from it."""
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse.purging import find_target
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    doomed = find_target(Warehouse.existing(found), target)
    claims = [f"claim {one}" for one in doomed.claim_ids]
    documents = [f"document {one}" for one in doomed.document_ids]
    what = ", ".join(claims + documents)
    if not yes:
        typer.confirm(f"Remove {what}? This can't be undone.", abort=True, err=True)
    withdrawn = run_flow("upkeep:purge", found, ids=doomed.claim_ids + doomed.document_ids)
    print(f"Removed {what}.")
    if withdrawn:
        print(f"Claims that cited it and are pending again: {withdrawn}.")
