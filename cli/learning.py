"""`corpus`, `evaluate`, `train` and `models`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from stancehouse.cli.common import (
    JsonOption,
    WorkspaceOption,
    find_workspace,
    global_options,
    print_json,
    print_rows,
    print_table,
)
from stancehouse.cli.reproducing import LexiconsOption, SizeOption, VectorsOption, paper_options
from stancehouse.errors import InputError
from stancehouse.evaluation.tables import score_tables
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.names import STANCES
from stancehouse.papers.names import INPUTS, SYSTEMS
from stancehouse.workspace import Workspace

app = typer.Typer()
corpus_app = typer.Typer(help="Labelled corpora.", no_args_is_help=True)
models_app = typer.Typer(help="List, promote and roll back trained models.")
TrainedOption = Annotated[str | None, typer.Option(help="accurate or fast.")]


class Protocol(StrEnum):
    GROUPED = "grouped"
    OFFICIAL = "official"


@corpus_app.command()
def add(
    name: str,
    path: Path,
    format_name: Annotated[
        str, typer.Option("--format", help="baly, fnc1, ans, check-covid or pairs.")
    ] = "pairs",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Load a labelled corpus. One of the same name is replaced."""
    from stancehouse.corpora.formats import read_corpus
    from stancehouse.flows.runtime.commands import run_flow

    found, corpus = find_workspace(workspace), read_corpus(path, format_name)
    run_flow("learning:corpus_add", found, rows=Parcel(corpus), name=name, format_name=format_name)
    print_rows(_corpora(found, name), as_json)


def _corpora(workspace: Workspace, name: str | None = None) -> list[dict[str, Any]]:
    from stancehouse.warehouse.store import Warehouse

    counts = ", ".join(f"count(*) FILTER (stance = '{stance}') AS {stance}" for stance in STANCES)
    sql = f"""
        SELECT corpus, count(DISTINCT claim_key) AS claims, count(*) AS pairs, {counts},
               count(*) FILTER (len(rationale) > 0) AS rationales, count(DISTINCT split) AS splits
        FROM labels WHERE corpus = coalesce(?, corpus) GROUP BY 1 ORDER BY 1
    """
    return Warehouse.existing(workspace).query(sql, [name]).to_dicts()


@corpus_app.command("list")
def list_corpora(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the corpora and their labels."""
    print_rows(_corpora(find_workspace(workspace)), as_json, "There is no corpus yet.")


@app.command()
def evaluate(
    corpus: Annotated[str, typer.Option(help="A name from `corpus list`.")],
    model: Annotated[
        list[str] | None,
        typer.Option(
            help=f"accurate, fast, zero-shot, majority, {', '.join(SYSTEMS)}. Repeatable."
        ),
    ] = None,
    protocol: Annotated[
        Protocol, typer.Option(help="Five folds grouped by claim, or the corpus's own split.")
    ] = Protocol.GROUPED,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    document_input: Annotated[
        str,
        typer.Option(
            "--input",
            help=f"What a paper's system reads: {', '.join(INPUTS)}. With gold rationales, the"
            " score is an upper bound.",
        ),
    ] = INPUTS[0],
    size: SizeOption = None,
    lexicons: LexiconsOption = None,
    vectors: VectorsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Cross-validate models on a corpus, fitting each from scratch in every fold."""
    from stancehouse.flows.runtime.commands import flow_runner
    from stancehouse.stance.catalogue import FITTABLE
    from stancehouse.warehouse.labels import corpus_names
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    corpus_names(Warehouse.existing(found), [corpus])
    for name in (names := model or [found.settings.model]):
        if name not in (choices := (*FITTABLE, *SYSTEMS)):
            raise InputError(
                f"There is no model {name!r} to fit. Choose from {', '.join(choices)}."
            )
        if document_input not in (inputs := INPUTS if name in SYSTEMS else INPUTS[:1]):
            raise InputError(f"{name} has no input {document_input!r}, only {', '.join(inputs)}.")
    papers = {"document_input": document_input, "papers": paper_options(size, lexicons, vectors)}
    with flow_runner(found) as run:
        for name in names:
            module, extra = ("reproducing", papers) if name in SYSTEMS else ("learning", {})
            given = {"corpus": corpus, "model": name, "protocol": protocol, "seed": seed}
            scores = run(f"{module}:evaluate", **given, **extra)
            if as_json:
                print_json([scores])
                continue
            for table in score_tables(scores).values():
                print_table(*table)
                print()


def _trained_name(workspace: Workspace, name: str | None) -> str:
    from stancehouse.names import TRAINED

    default = workspace.settings.model if workspace.settings.model in TRAINED else TRAINED[0]
    if (name := name or default) not in TRAINED:
        raise InputError(
            f"Only {' and '.join(TRAINED)} are trained, not {name!r}."
            + " The papers' systems are for `evaluate` and `reproduce`." * (name in SYSTEMS)
        )
    return name


@app.command()
def train(
    model: TrainedOption = None,
    corpus: Annotated[list[str] | None, typer.Option(help="Default: all. Repeatable.")] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Use nothing of the starter weights.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a model on your labels, and put it to use if it beats the current one."""
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse.labels import corpus_names
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    name = _trained_name(found, model)
    corpus_names(Warehouse.existing(found), corpus or [])
    outcome = run_flow(
        "learning:train", found, model=name, corpora=corpus, from_scratch=from_scratch
    )
    if as_json:
        print_json([outcome])
    else:
        version = outcome.get("model_version")
        print(f"Trained {version}. " * bool(version) + outcome["decision"])


@models_app.callback(invoke_without_command=True)
def models(
    context: typer.Context, workspace: WorkspaceOption = None, as_json: JsonOption = False
) -> None:
    global_options["workspace"] = workspace or global_options["workspace"]
    if context.invoked_subcommand is None:
        list_models(workspace, as_json)


@models_app.command("list")
def list_models(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the starters and every trained version."""
    from stancehouse.warehouse.registry import model_rows

    print_rows(model_rows(find_workspace(workspace)), as_json)


def _put_to_use(workspace: Workspace, name: str, version: str, action: str) -> None:
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse import registry

    registry.load_trained(workspace, name, version)
    run_flow("learning:promote", workspace, model=name, version=version, action=action)
    print(f"{name} is now {version}. The next runs of `check` apply it to earlier claims.")


@models_app.command()
def promote(
    version: Annotated[str, typer.Argument(help="A version from `models`, or `starter`.")],
    model: TrainedOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Put a version to use, whatever its scores."""
    from stancehouse.warehouse.registry import STARTER
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    names = dict(Warehouse.existing(found).query("SELECT model_version, model FROM models").rows())
    if version != STARTER and version not in names:
        raise InputError(f"There is no version {version!r}. `stancehouse models` lists them.")
    _put_to_use(found, _trained_name(found, names.get(version, model)), version, "promote")


@models_app.command()
def rollback(model: TrainedOption = None, workspace: WorkspaceOption = None) -> None:
    """Go back to the version that was in use before."""
    from stancehouse.warehouse.registry import promoted

    found = find_workspace(workspace)
    name = _trained_name(found, model)
    if len(versions := promoted(found, name)) < 2:
        raise InputError(f"{name} is at its starter weights, so there is nothing to roll back.")
    _put_to_use(found, name, versions[-2], "rollback")
