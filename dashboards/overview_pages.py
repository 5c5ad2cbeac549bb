"""The overview, and the models."""

import json
from collections import Counter
from datetime import timedelta
from typing import Any

import polars as pl
from fastapi import APIRouter, Request, Response

from stancehouse.clock import now
from stancehouse.dashboards.access import EDITORS_ONLY
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page
from stancehouse.dashboards.source_tallies import longest_records
from stancehouse.expectations.distribution import stance_window
from stancehouse.names import PROBABILITIES, STANCES, STATUSES, VERDICTS
from stancehouse.warehouse.damage import find_losses
from stancehouse.warehouse.health import engine_health, poll_health
from stancehouse.warehouse.registry import current_version, listed_version, model_rows
from stancehouse.warehouse.store import Warehouse

router = APIRouter(dependencies=EDITORS_ONLY)
OUTCOMES = (*VERDICTS, *STATUSES[1:])
_DAYS = 30
_VALIDATIONS = """
    SELECT suite, subject, arg_max(outcome, row_id) AS outcome,
           arg_max_null(detail, row_id) AS detail,
           count(*) AS runs, count(*) FILTER (outcome IN ('failed', 'warning')) AS problems
    FROM validations GROUP BY 1, 2 ORDER BY problems DESC, suite, subject
"""
_SURE = f"greatest({', '.join(f'p.{name}' for name in PROBABILITIES)})"
_CALIBRATION = f"""
    SELECT avg({_SURE}) AS sure, avg((stance = label)::INT) AS correct, count(*) AS pairs
    FROM predictions p GROUP BY least(floor({_SURE} * 10), 9) ORDER BY 1
"""
# `labels` has only a corpus's present version, and an evaluation may be of an earlier one.
_WORST = f"""
    WITH worst AS (
        SELECT label_id, p.label, p.stance, {_SURE} AS sure FROM predictions p
        WHERE p.stance != p.label ORDER BY sure DESC, label_id LIMIT 10
    ), texts AS (
        SELECT corpus_version || '-' || lpad(position::VARCHAR, 9, '0') AS label_id, claim, text
        FROM corpus_pairs JOIN corpus_texts USING (text_id)
        UNION ALL
        SELECT pair_id, c.text, d.text
        FROM desk_labels JOIN claims c USING (claim_id) JOIN documents d USING (document_id)
    )
    SELECT claim, text[:300] AS opening, label, stance, sure
    FROM worst JOIN texts USING (label_id) ORDER BY sure DESC, label_id
"""
_EVALUATIONS = """
    SELECT e.*, coalesce(c.row_id > e.row_id, false) AS is_of_replaced_corpus
    FROM evaluations e LEFT JOIN corpora c USING (corpus) ORDER BY e.row_id DESC
"""


def _counted(claims: pl.DataFrame) -> Counter[str]:
    return Counter(dict(claims["outcome"].value_counts().rows()))


def _daily(claims: pl.DataFrame) -> list[tuple[str, Counter[str]]]:
    days = [now().date() - timedelta(days=back) for back in range(_DAYS - 1, -1, -1)]
    recent = claims.select("outcome", day=pl.col("first_seen_at").dt.date()).filter(
        pl.col("day") >= days[0]
    )
    outcomes = {day: _counted(some) for (day,), some in recent.group_by("day")}
    return [(day.isoformat(), outcomes.get(day, Counter())) for day in days]


def _distributions(warehouse: Warehouse) -> list[dict[str, Any]]:
    stances = warehouse.stored_rows("stances")
    latest = warehouse.query(
        f"SELECT language, arg_max(model_version, row_id) FROM {stances} GROUP BY 1 ORDER BY 1"
    )
    found = []
    for language, version in latest.rows():
        window, reference = stance_window(
            warehouse, version, language, warehouse.workspace.settings.drift
        )
        found.append(
            {
                "language": language,
                "version": listed_version(warehouse.workspace, version),
                "window": Counter(window),
                "reference": reference,
            }
        )
    return found


@router.get("/")
def overview(request: Request, desk: CurrentDesk) -> Response:
    warehouse, everything = desk.warehouse, desk.claims.rows()
    claims = everything.select("outcome", "first_seen_at").filter(~everything["dismissed"])
    daily, documents = _daily(claims), warehouse.stored_rows("documents")
    return page(
        request,
        "overview.html",
        outcomes=OUTCOMES,
        totals=_counted(claims),
        daily=daily,
        busiest=max(counts.total() for _, counts in daily),
        stances=STANCES,
        distributions=_distributions(warehouse),
        validations=warehouse.query(_VALIDATIONS).to_dicts(),
        dismissed=everything.height - claims.height,
        engines=engine_health(warehouse.workspace),
        feeds=poll_health(warehouse.workspace),
        losses=find_losses(warehouse.ledger),
        settings_problem=desk.settings_problem,
        documents=warehouse.query(f"SELECT count(DISTINCT document_id) FROM {documents}").item(),
        sources=longest_records(warehouse, desk.mentions.rows()),
    )


@router.get("/models")
def models(request: Request, desk: CurrentDesk, evaluation: str = "") -> Response:
    warehouse = desk.warehouse
    stored = warehouse.query(_EVALUATIONS).to_dicts()
    evaluations = [row | json.loads(row["details"]) for row in stored]
    chosen = next((row for row in evaluations if evaluation in ("", row["evaluation_id"])), None)
    if chosen:
        only = [chosen["evaluation_id"]]
        chosen["calibration"] = warehouse.query(_CALIBRATION, evaluation_id=only).to_dicts()
        chosen["worst"] = warehouse.query(_WORST, evaluation_id=only).to_dicts()
    versions = model_rows(warehouse.workspace)
    return page(
        request,
        "models.html",
        versions=versions,
        current=current_version(warehouse.workspace),
        promotions=warehouse.query("FROM promotion_history ORDER BY row_id DESC").to_dicts(),
        evaluations=evaluations,
        chosen=chosen,
        stances=STANCES,
    )
