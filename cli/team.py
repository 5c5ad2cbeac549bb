"""`users` and `annotations import`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.common import JsonOption, WorkspaceOption, find_workspace, note, print_rows

users_app = typer.Typer(help="Who may sign in to the dashboard.", no_args_is_help=True)
annotations_app = typer.Typer(help="Votes made elsewhere.", no_args_is_help=True)
NameArgument = Annotated[str, typer.Argument(help="The name with which the person signs in.")]


class Role(StrEnum):
    EDITOR = "editor"
    ANNOTATOR = "annotator"


@users_app.command()
def add(
    name: NameArgument,
    role: Annotated[
        Role | None, typer.Option(help="Default: the role that they have, else editor.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a person, or give one a new password. It is asked for, or read from standard input."""
    from stancehouse.dashboards.accounts import Accounts

    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    given = Accounts(find_workspace(workspace)).add(name, password, role)
    print(f"{name} can sign in as an {given}.")


@users_app.command()
def remove(name: NameArgument, workspace: WorkspaceOption = None) -> None:
    """End a person's access. Their votes and ratings stay."""
    from stancehouse.dashboards.accounts import Accounts
    from stancehouse.dashboards.tokens import Tokens

    found = find_workspace(workspace)
    Accounts(found).remove(name)
    Tokens(found).revoke(name)
    print(f"{name} can no longer sign in.")


@users_app.command("list")
def list_users(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the people who can sign in."""
    from stancehouse.dashboards.accounts import Accounts

    people = Accounts(find_workspace(workspace)).people()
    rows = [{"name": name, "role": person["role"]} for name, person in people.items()]
    print_rows(rows, as_json, "Nobody yet.")


@annotations_app.command("import")
def import_annotations(
    file: Annotated[Path, typer.Argument(help="Label Studio's JSON export.")],
    instance: Annotated[
        str | None, typer.Option(help="A name for each further Label Studio that you use.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Take in Label Studio's annotations of tasks from `export label-studio`, as votes."""
    from stancehouse.annotation.label_studio import annotation_rows
    from stancehouse.files.rows import reported_lines
    from stancehouse.warehouse.label_studio import import_votes
    from stancehouse.warehouse.store import Warehouse

    warehouse = Warehouse.existing(find_workspace(workspace))
    done = import_votes(warehouse, annotation_rows(file), file.name, instance)
    for line in reported_lines(done.rejections):
        # An annotation is numbered by its task.
        note(line.replace(", line ", ", task ", 1))
    print(f"Votes: {done.votes:,} ({done.new_votes:,} new). Left out: {len(done.rejections):,}.")
    states = done.states
    needed = warehouse.workspace.settings.annotation.annotators
    print(
        f"Pairs settled: {states['voted'] + states['ruled']:,}. Disputed: {states['disputed']:,}."
        f" Waiting for {needed} votes: {states['open']:,}."
    )
