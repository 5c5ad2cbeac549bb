"""`users` and `annotations import`."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from stancehouse.cli.common import JsonOption, WorkspaceOption, find_workspace, note, print_rows
from stancehouse.errors import InputError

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
    print_rows(
        [{"name": name, "role": one["role"]} for name, one in people.items()],
        as_json,
        "Nobody yet.",
    )


@annotations_app.command("import")
def import_annotations(
    file: Annotated[Path, typer.Argument(help="Label Studio's JSON export.")],
    instance: Annotated[
        str | None, typer.Option(help="A name for each further Label Studio that you use.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Take in Label Studio's annotations of tasks from `export label-studio`, as votes."""
    from stancehouse.annotation import label_studio
    from stancehouse.annotation.highlights import whole_sentences
    from stancehouse.files.rows import Row, reported_lines, sift
    from stancehouse.text.sentences import split_sentences
    from stancehouse.warehouse import labelling
    from stancehouse.warehouse.annotation_queue import with_texts
    from stancehouse.warehouse.store import Warehouse

    warehouse, rows = (
        Warehouse.existing(find_workspace(workspace)),
        label_studio.annotation_rows(file),
    )
    ids = {row.values["pair_id"] for row in rows}
    stored = warehouse.query(
        "SELECT DISTINCT pair_id, claim_id, document_id FROM pairs", pair_id=ids
    )
    pairs = with_texts(warehouse, stored).rows_by_key("pair_id", named=True, unique=True)
    voters = set(warehouse.query("SELECT DISTINCT annotator FROM annotations")["annotator"])

    def convert(row: Row) -> dict[str, Any]:
        if (pair := pairs.get(row.values["pair_id"])) is None:
            raise InputError("its pair_id is not in this workspace")
        vote = label_studio.vote(row, pair["text"], instance, voters)
        spans = whole_sentences(vote.spans, split_sentences(pair["text"]))
        label = labelling.label_row(pair["claim_id"], pair["document_id"], vote.stance, spans)
        return label | {"annotator": vote.annotator}

    votes, rejections = sift(rows, file.name, convert)
    for line in reported_lines(rejections):
        note(line.replace(", line ", ", task ", 1))
    latest = {(vote["pair_id"], vote["annotator"]): vote for vote in votes}.values()
    known = labelling.standing_votes(warehouse, pair_id=ids)
    standing = {(row["pair_id"], labelling.as_vote(row)) for row in known}
    fresh = [vote for vote in latest if (vote["pair_id"], labelling.as_vote(vote)) not in standing]
    labelling.record(warehouse, votes=fresh)
    labelling.settle_all(warehouse)
    warehouse.append(rejections=[vars(rejection) for rejection in rejections])
    print(f"Votes: {len(votes):,} ({len(fresh):,} new). Left out: {len(rejections):,}.")
    states = Counter(warehouse.query("SELECT state FROM desk_labels", pair_id=ids)["state"])
    needed = warehouse.workspace.settings.annotation.annotators
    print(
        f"Pairs settled: {states['voted'] + states['ruled']:,}. Disputed: {states['disputed']:,}."
        f" Waiting for {needed} votes: {states['open']:,}."
    )
