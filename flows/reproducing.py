"""Reruns the papers' tables, and evaluates their systems on any corpus."""

from functools import partial
from typing import Any

from prefect import flow

from stancehouse.evaluation.folds import splits
from stancehouse.flows.learning import evaluated, scorable_labels
from stancehouse.ids import content_id
from stancehouse.papers.baly_tables import BALY
from stancehouse.papers.catalogue import check_ready, fit_system
from stancehouse.papers.figures import LEGEND, Figure, figure_tables
from stancehouse.papers.inputs import shown
from stancehouse.papers.masood_tables import MASOOD_AKER
from stancehouse.papers.names import titled
from stancehouse.papers.toolkit import Toolkit, toolkit
from stancehouse.tasks.learning import cross_validate, validate_labels
from stancehouse.tasks.reporting import markdown_table, publish
from stancehouse.tasks.reproducing import run_trials
from stancehouse.tasks.storing import publish_validations, store
from stancehouse.tasks.workers import workers_for
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import REPRODUCTIONS
from stancehouse.workspace import Workspace

_PAPERS = {"baly": BALY, "masood-aker": MASOOD_AKER}


def _toolkit(workspace: Workspace, given: dict[str, str] | None) -> Toolkit:
    settings = workspace.settings
    return toolkit(settings.papers.resolved(workspace.root, given or {}), settings.encoders)


@flow(name="evaluate-system")
def evaluate(
    workspace: str,
    corpus: str,
    model: str,
    protocol: str = "grouped",
    seed: int = 0,
    document_input: str = "document",
    papers: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Cross-validates one of the papers' systems. `papers` overrides the settings' table."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    labels, kit = scorable_labels(warehouse, corpus), _toolkit(warehouse.workspace, papers)
    check_ready(model, labels, kit)
    # Folds come from the whole documents, so every input is scored on the same ones.
    rotation = splits(labels, protocol, seed)
    inputs = shown(labels, document_input, kit)
    fit = partial(fit_system, model, kit=kit, seed=seed)
    rounds = cross_validate(warehouse, corpus, fit, inputs, rotation)
    title = titled(model, document_input)
    about = {
        "model": title,
        "corpus": corpus,
        "protocol": protocol,
        "model_version": f"{title}, {kit.settings.size}",
        "seed": seed,
    }
    return evaluated(warehouse, about, labels.with_columns(inputs["rationale"]), rounds)


@flow(name="reproduce")
def reproduce(
    workspace: str, paper: str, corpus: str, papers: dict[str, str] | None = None
) -> list[Figure]:
    """Reruns `baly` or `masood-aker`, and returns its figures. A run that was stopped goes on."""
    found = Workspace.find(workspace)
    warehouse = Warehouse.whole(found)
    labels, kit = scorable_labels(warehouse, corpus), _toolkit(found, papers)
    rotation = splits(labels, "official", 0)
    validate_labels(warehouse, corpus, labels["stance"], labels["split"])
    with workers_for(found) as workers:
        folder = found.root / "reproductions"
        predicted = run_trials(_PAPERS[paper], labels, rotation, kit, workers, folder)
    figures = _PAPERS[paper].figures(labels, rotation, predicted)
    about = {"paper": paper, "corpus": corpus, "size": kit.settings.size}
    about["reproduction_id"] = content_id(about, figures)
    figures = [about | figure for figure in figures]
    store(warehouse, {"reproductions": REPRODUCTIONS.frame(figures)})
    tables = {title: markdown_table(*table) for title, table in figure_tables(figures).items()}
    publish(f"reproduce-{paper}", {"How to read these": LEGEND} | tables)
    publish_validations(warehouse)
    return figures
