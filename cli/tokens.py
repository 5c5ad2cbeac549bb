"""`users token`, `users tokens` and `users revoke`."""

from typing import Annotated

import typer

from stancehouse.cli.common import JsonOption, WorkspaceOption, find_workspace, note, print_rows
from stancehouse.errors import InputError

app = typer.Typer()


@app.command()
def token(
    name: Annotated[str, typer.Argument(help="A program, such as tipline, or an editor.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Print a new token for the HTTP API. It replaces that name's last one."""
    from stancehouse.dashboards.tokens import Tokens

    found = find_workspace(workspace)
    print(Tokens(found).make(name))
    note(
        f"This token is for {found.root}, and is not shown again. Send it in the header"
        f" `Authorization: Bearer TOKEN`. Any earlier token of {name} has stopped working."
    )


@app.command()
def tokens(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List who has a token for the HTTP API."""
    from stancehouse.dashboards.tokens import Tokens

    valid = Tokens(find_workspace(workspace)).valid()
    rows = [{"name": name, "made_at": one.made_at} for name, one in valid.items()]
    print_rows(rows, as_json, "Nobody has a token.")


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A name from `users tokens`.")],
    workspace: WorkspaceOption = None,
) -> None:
    """End a name's token for the HTTP API."""
    from stancehouse.dashboards.tokens import Tokens

    if not Tokens(find_workspace(workspace)).revoke(name):
        raise InputError(f"{name!r} has no token. `stancehouse users tokens` lists who has one.")
    print(f"The token of {name} has stopped working.")
