"""`verify`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.common import JsonOption, WorkspaceOption, find_workspace, note, print_json

app = typer.Typer()


@app.command()
def verify(
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on without what is missing or damaged.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read the whole warehouse, and name every commit or file that is missing or damaged."""
    from stancehouse.warehouse import damage, salvage
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse.existing(find_workspace(workspace))
    if accept_loss:
        losses = salvage.accept_loss(warehouse)
    else:
        losses = damage.find_losses(warehouse.ledger, thorough=True)
    if as_json:
        print_json(loss.to_row() for loss in losses)
    else:
        print("\n".join(f"{loss}." for loss in losses) or "Nothing is missing or damaged.")
    if losses and accept_loss:
        note("The warehouse goes on without these. The next runs search for every claim again.")
    elif losses:
        note(damage.CURE)
        raise typer.Exit(1)


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder, or that of the last backup.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Copy what is new to a folder. It is safe while anything runs."""
    from stancehouse.warehouse.backups import back_up
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse.existing(find_workspace(workspace))
    done = back_up(warehouse, folder.expanduser().resolve())
    print(f"Backed up to {folder}. Commits: {done.total:,} ({done.copied:,} copied).")


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Go back to the backup, and set newer work aside.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Fill a new workspace from a backup, or copy back what this one has lost."""
    from stancehouse.warehouse import restoring

    found = find_workspace(workspace)
    done = restoring.restore(found, folder.expanduser().resolve(), replace)
    print(
        f"Restored {found.root} from the backup of {done.made_at}. Commits copied: {done.copied:,}."
    )
    if done.set_aside:
        print(f"What was there is now a workspace of its own, in {done.set_aside}.")
