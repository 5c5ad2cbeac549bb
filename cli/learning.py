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
from stancehouse.evaluation.tables import candidate_table, score_tables
from stancehouse.flows.runtime.jobs import Job, Parcel
from stancehouse.names import STANCES
from stancehouse.papers.names import INPUTS
from stancehouse.plugins import is_class_name
from stancehouse.stance.listing import MODELS, SYSTEMS, TRAINED, choices
from stancehouse.warehouse.model_names import STARTER, STARTERS, check_option, is_our_model
from stancehouse.workspace import Workspace

app = typer.Typer()
corpus_app = typer.Typer(help="Labelled corpora.", no_args_is_help=True)
models_app = typer.Typer(help="List, promote and roll back trained models.")
TrainedOption = Annotated[str | None, typer.Option(help=f"{choices(TRAINED)}.")]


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
    label: Annotated[
        list[str] | None,
        typer.Option(help="What one of the table's labels means, such as for=agree. Repeatable."),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Load a labelled corpus. One of the same name is replaced."""
    from stancehouse.corpora.formats import read_corpus
    from stancehouse.flows.runtime.commands import run_flow

    found, corpus = find_workspace(workspace), read_corpus(path, format_name, label or ())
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


@corpus_app.command()
def remove(name: str, workspace: WorkspaceOption = None) -> None:
    """Stop using a corpus. The models that were trained on it stay as they are."""
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse.labels import corpus_names
    from stancehouse.warehouse.registry import trained_on
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    corpus_names(Warehouse.existing(found), [name])
    run_flow("learning:corpus_remove", found, name=name)
    print(f"Removed {name}.")
    for row in trained_on(found, name):
        print(f"{row['model_version']} was trained on it, and keeps what it learned.")
        if row["in_use"]:
            print(f"It stays in use until `stancehouse models rollback --model {row['model']}`.")


@corpus_app.command("list")
def list_corpora(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the corpora and their labels."""
    print_rows(_corpora(find_workspace(workspace)), as_json, "There is no corpus yet.")


def _evaluation(workspace: Workspace, name: str, as_is: bool, paper: dict[str, Any]) -> Job:
    """The flow that evaluates a model, and what it needs to know of that model."""
    inputs: tuple[str, ...]
    if name in SYSTEMS:
        inputs = INPUTS
        job = Job("reproducing:evaluate", {"model": name, **paper})
    else:
        inputs = INPUTS[:1]
        job = Job("learning:evaluate", {"model": name})
    if paper["document_input"] not in inputs:
        raise InputError(
            f"{name} has no input {paper['document_input']!r}, only {', '.join(inputs)}."
        )
    if as_is and name in MODELS and not is_our_model(workspace, name):
        raise InputError(f"{name} has no weights until it is fitted. Leave out --as-is.")
    if as_is or is_class_name(name):
        check_option(workspace, name)
        return Job("learning:evaluate_as_is", {"model": Parcel(name)})
    if name in MODELS:
        return job
    if is_our_model(workspace, name):
        raise InputError(f"{name} is already fitted. To score it, add --as-is.")
    raise InputError(f"There is no model {name!r} to fit. Choose {choices(list(MODELS))}.")


@app.command()
def evaluate(
    corpus: Annotated[str, typer.Option(help="A name from `corpus list`.")],
    model: Annotated[
        list[str] | None,
        typer.Option(
            help=f"{choices(list(MODELS), 'your own module:Class')}. With --as-is, also"
            f" {choices(list(STARTERS), 'a version from `models`')}. Repeatable."
        ),
    ] = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Score the model as checks use it, and fit nothing.")
    ] = False,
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
    """Score models on a corpus: fitted from scratch in every fold, or as they are."""
    from stancehouse.flows.runtime.commands import flow_runner
    from stancehouse.warehouse.labels import corpus_names
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    corpus_names(Warehouse.existing(found), [corpus])
    names = model or [found.settings.model]
    paper = {"document_input": document_input, "papers": paper_options(size, lexicons, vectors)}
    jobs = [_evaluation(found, name, as_is, paper) for name in names]
    with flow_runner(found, names) as run:
        for job in jobs:
            scores = run(job.flow, corpus=corpus, protocol=protocol, seed=seed, **job.parameters)
            if as_json:
                print_json([scores])
                continue
            for table in score_tables(scores).values():
                print_table(*table)
                print()


def _trained_name(workspace: Workspace, name: str | None) -> str:
    if name is None:
        return workspace.settings.model if workspace.settings.model in TRAINED else TRAINED[0]
    if name in SYSTEMS:
        raise InputError(f"{name} is not trained. It is for `evaluate` and `reproduce`.")
    if name not in TRAINED:
        raise InputError(f"{name} is not trained. Only {choices(TRAINED)} can be.")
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
    """Fit candidates on your labels, and put the best to use if it beats the current model."""
    from stancehouse.flows.runtime.commands import run_flow
    from stancehouse.warehouse.labels import corpus_names
    from stancehouse.warehouse.store import Warehouse

    found = find_workspace(workspace)
    name = _trained_name(found, model)
    corpus_names(Warehouse.existing(found), corpus or [])
    outcome = run_flow(
        "training:train", found, model=name, corpora=corpus, from_scratch=from_scratch
    )
    if as_json:
        print_json([outcome])
    elif "candidates" in outcome:
        print_table(*candidate_table(outcome["candidates"]))
        print(f"\nTrained {outcome['model_version']}. {outcome['decision']}")
    else:
        print(outcome["decision"])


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
    run_flow("training:promote", workspace, model=name, version=version, action=action)
    print(f"{name} is now {version}. The next runs of `check` apply it to earlier claims.")


@models_app.command()
def promote(
    version: Annotated[str, typer.Argument(help="A version from `models`, or `starter`.")],
    model: TrainedOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Put a version to use, whatever its scores."""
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
    versions = promoted(found, name)
    if len(versions) < 2:
        raise InputError(f"{name} is at its starter weights, so there is nothing to roll back.")
    _put_to_use(found, name, versions[-2], "rollback")
