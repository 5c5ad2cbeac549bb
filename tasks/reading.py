"""Has a model score and judge the documents of claims that it has not read yet."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

import polars as pl

from stancehouse import remote
from stancehouse.checking.admission import admit
from stancehouse.checking.reading import (
    PAIR_IDS,
    TO_ASSESS,
    fact_pairs,
    unread_pairs,
    with_findings,
)
from stancehouse.checking.records import Case, Reader, StoredClaim
from stancehouse.settings import Settings
from stancehouse.similarity.scores import scorer_version
from stancehouse.stance.model import ReadingModel
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.workers import Workers
from stancehouse.warehouse.case_rows import changed_pairs, pair_rows
from stancehouse.warehouse.cases import load_cases, stored_claims
from stancehouse.warehouse.registry import model_for
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import RATIONALES, STANCE_TABLE
from stancehouse.warehouse.tables.gathering import FACT_STANCES, READINGS


def _assessed(
    pairs: pl.DataFrame, model: ReadingModel, settings: Settings, workers: Workers
) -> pl.DataFrame:
    given = (workers.broadcast(model), model.version, scorer_version(), settings.filter)
    results = workers.over_pairs(remote.assessments, pairs.select(list(TO_ASSESS)), *given)
    return pairs.select(PAIR_IDS).with_columns(*results, model_version=pl.lit(model.version))


def _stance_tables(assessed: pl.DataFrame) -> dict[str, pl.DataFrame]:
    judged = assessed.drop_nulls("stance")
    sentences = judged.explode("rationale").drop_nulls("rationale").unnest("rationale")
    ranked = sentences.with_columns(rank=pl.int_range(1, pl.len() + 1).over("pair_id"))
    return {"stances": STANCE_TABLE.frame(judged), "rationales": RATIONALES.frame(ranked)}


def _fact_stances(
    cases: Sequence[Case], model: ReadingModel, settings: Settings, workers: Workers
) -> pl.DataFrame:
    pairs = fact_pairs(cases, settings)
    if pairs.is_empty():
        return FACT_STANCES.frame([])
    sent = pairs.select("document", claim="fact")
    judged = workers.over_pairs(remote.stances, sent, workers.broadcast(model), model.version)
    return FACT_STANCES.frame(
        pairs.with_columns(judged["p_agree"], model_version=pl.lit(model.version))
    )


def _read_with(
    model: ReadingModel, warehouse: Warehouse, claims: Sequence[StoredClaim], workers: Workers
) -> dict[str, pl.DataFrame]:
    settings, reader = warehouse.workspace.settings, Reader(model.version, model.verdict_rule)
    cases = load_cases(warehouse, [replace(claim, reader=reader) for claim in claims])
    pairs, tables = unread_pairs(cases, settings), {}
    if not pairs.is_empty():
        assessed = _assessed(pairs, model, settings, workers)
        cases = with_findings(cases, assessed, settings)
        admitted = [
            row
            for case in cases
            for row in pair_rows(case.claim.claim_id, admit(case, settings.search))
        ]
        tables = _stance_tables(assessed) | {"pairs": changed_pairs(warehouse, admitted)}
    facts = _fact_stances(cases, model, settings, workers)
    read = {*pairs["claim_id"], *facts["claim_id"]}
    read.update(
        c.claim_id for c in claims if not c.reader or c.reader.model_version != model.version
    )
    about = {"model_version": model.version, "verdict_rule": json.dumps(asdict(model.verdict_rule))}
    readings = READINGS.frame([about | {"claim_id": claim_id} for claim_id in sorted(read)])
    return tables | {"fact_stances": facts, "readings": readings}


@stage("similarity and stance")
def read(
    warehouse: Warehouse, claim_ids: Sequence[str], workers: Workers
) -> dict[str, pl.DataFrame]:
    """The rows that these claims lack under the models now in use for them.

    `readings` names every claim that has any.
    """
    by_model = defaultdict(list)
    for claim in stored_claims(warehouse, claim_ids):
        if claim.last_search:
            by_model[claim.model].append(claim)
    parts = defaultdict(list, readings=[READINGS.frame([])])
    for name, claims in by_model.items():
        model = model_for(warehouse.workspace, name)
        for table, rows in _read_with(model, warehouse, claims, workers).items():
            parts[table].append(rows)
    return {table: pl.concat(frames) for table, frames in parts.items()}
