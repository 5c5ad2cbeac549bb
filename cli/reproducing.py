"""`reproduce`, and the options of the papers' systems."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stancehouse.cli.common import (
    JsonOption,
    WorkspaceOption,
    find_workspace,
    print_json,
    print_table,
)
from stancehouse.errors import InputError
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.workspace import Workspace

app = typer.Typer()


class Paper(StrEnum):
    BALY = "baly"
    MASOOD_AKER = "masood-aker"


class Size(StrEnum):
    SMALL = "small"
    PUBLISHED = "published"


SizeOption = Annotated[
    Size | None, typer.Option(help="The size of the papers' networks. Default: small.")
]
LexiconsOption = Annotated[
    Path | None, typer.Option(help="The folder of Masood and Aker's word lists.")
]
VectorsOption = Annotated[
    Path | None, typer.Option(help="A word2vec-format file, for the papers' systems.")
]
_FORMATS = {Paper.BALY: "baly", Paper.MASOOD_AKER: "fnc1"}


def paper_options(size: Size | None, lexicons: Path | None, vectors: Path | None) -> dict[str, str]:
    given = {
        "size": size,
        "lexicons": lexicons and lexicons.expanduser().resolve(),
        "vectors": vectors and vectors.expanduser().resolve(),
    }
    return {name: str(value) for name, value in given.items() if value}


def _stored_corpus(workspace: Workspace, paper: Paper) -> str:
    from stancehouse.warehouse.store import Warehouse

    sql, names = "SELECT corpus FROM corpora WHERE format = ? ORDER BY 1", []
    if workspace.root.exists():
        names = Warehouse(workspace).query(sql, [_FORMATS[paper]])["corpus"].to_list()
    if not names:
        raise InputError(
            f"There is no corpus in the format {_FORMATS[paper]}. Name its folder:"
            f" `stancehouse reproduce {paper} FOLDER`. docs/training.md says where to get it."
        )
    if len(names) > 1:
        raise InputError(f"Choose one with --corpus: {', '.join(names)}.")
    return str(names[0])


@app.command()
def reproduce(
    paper: Annotated[Paper, typer.Argument(help="The paper whose tables to rerun.")],
    folder: Annotated[
        Path | None, typer.Argument(help="The paper's corpus, if `corpus add` hasn't loaded it.")
    ] = None,
    corpus: Annotated[str | None, typer.Option(help="Its name in `corpus list`.")] = None,
    size: SizeOption = None,
    lexicons: LexiconsOption = None,
    vectors: VectorsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rerun a paper's tables. It takes up to an hour, and goes on where it was stopped."""
    from stancehouse.corpora.formats import read_corpus
    from stancehouse.flows.runtime.commands import flow_runner
    from stancehouse.papers.figures import LEGEND, figure_tables

    found, format_name = find_workspace(workspace), _FORMATS[paper]
    rows = read_corpus(folder, format_name) if folder else None
    name = corpus or (format_name if folder else _stored_corpus(found, paper))
    with flow_runner(found) as run:
        if rows is not None:
            added = {"name": name, "format_name": format_name, "replace": False}
            run("learning:corpus_add", rows=Parcel(rows), **added)
        given = paper_options(size, lexicons, vectors)
        figures = run("reproducing:reproduce", paper=paper, corpus=name, papers=given)
    if as_json:
        print_json(figures)
        return
    print(LEGEND)
    for title, table in figure_tables(figures).items():
        print(f"\n{title}")
        print_table(*table)
