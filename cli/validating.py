"""`readmit`."""

import typer

from stancehouse.cli.common import WorkspaceOption, find_workspace, note

app = typer.Typer()


@app.command()
def readmit(workspace: WorkspaceOption = None) -> None:
    """Validate the quarantined batches again, and take in those that now pass."""
    from stancehouse.expectations import gate
    from stancehouse.warehouse.purging import finish_purge
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse.whole(find_workspace(workspace))
    finish_purge(warehouse)
    tried = list(gate.readmit(warehouse))
    taken = [one for one in tried if one.problem is None]
    refused = [one for one in tried if one.problem is not None]
    if not tried:
        print("Nothing is in quarantine.")
    if taken:
        print(f"Batches taken in: {len(taken):,}. Rows: {sum(one.row_count for one in taken):,}.")
        print("The next `stancehouse check`, or `serve`, brings the verdicts up to date.")
    for one in refused:
        note(f"{one.folder} stays in quarantine. {one.problem}")
    if refused:
        raise typer.Exit(1)
