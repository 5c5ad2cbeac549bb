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
from stancehouse.expectations.distribution import stance_window
from stancehouse.names import PROBABILITIES, STANCES, STATUSES, VERDICTS
from stancehouse.search.services import web_engines
from stancehouse.warehouse.registry import model_rows
from stancehouse.warehouse.source_records import source_records
from stancehouse.warehouse.store import Warehouse

router = APIRouter(dependencies=EDITORS_ONLY)
OUTCOMES = (*VERDICTS, *STATUSES[1:])
_DAYS = 30
_VALIDATIONS = """
    SELECT suite, subject, arg_max(outcome, row_id) AS outcome,
           arg_max_null(detail, row_id) AS detail,
           count(*) AS runs, count(*) FILTER (outcome IN ('failed', 'warning')) AS problems
    FROM validations GROUP BY 1, 2 ORDER BY problems DESC, suite, subject LIMIT 30
"""
_SOURCES = """
    SELECT source, count(DISTINCT claim_id) AS claims, any_value(rating) AS rating
    FROM (SELECT claim_id, source FROM evidence WHERE stance IN ('agree', 'disagree'))
    LEFT JOIN source_ratings USING (source) GROUP BY 1
"""
_LATEST_MODEL = "SELECT arg_max(model_version, row_id) FROM verdicts WHERE len(evidence) > 0"
_SHOWN_SOURCES = 15
_SURE = f"greatest({', '.join(f'p.{name}' for name in PROBABILITIES)})"
_CALIBRATION = f"""
    SELECT avg({_SURE}) AS sure, avg((stance = label)::INT) AS correct, count(*) AS pairs
    FROM predictions p GROUP BY least(floor({_SURE} * 10), 9) ORDER BY 1
"""
_WORST = f"""
    SELECT l.claim, l.document[:300] AS opening, p.label, p.stance, {_SURE} AS sure
    FROM predictions p JOIN (SELECT DISTINCT ON (label_id) * FROM labels) l USING (label_id)
    WHERE p.stance != p.label ORDER BY sure DESC LIMIT 10
"""


def _daily(claims: pl.DataFrame) -> list[tuple[str, Counter[str]]]:
    days = [now().date() - timedelta(days=back) for back in range(_DAYS - 1, -1, -1)]
    recent = claims.select("outcome", day=pl.col("first_seen_at").dt.date()).filter(
        pl.col("day") >= days[0]
    )
    outcomes = dict(recent.group_by("day").agg("outcome").rows())
    return [(day.isoformat(), Counter(outcomes.get(day, ()))) for day in days]


def _distributions(warehouse: Warehouse) -> list[dict[str, Any]]:
    latest = warehouse.query(
        "SELECT language, arg_max(model_version, row_id) FROM stances GROUP BY 1 ORDER BY 1"
    )
    found = []
    for language, version in latest.rows():
        window, reference = stance_window(
            warehouse, version, language, warehouse.workspace.settings.drift
        )
        found.append(
            {
                "language": language,
                "version": version,
                "window": Counter(window),
                "reference": reference,
            }
        )
    return found


def _sources(warehouse: Warehouse) -> list[dict[str, Any]]:
    """The sources with the longest records, counted as their weights count them."""
    sources = warehouse.query(_SOURCES)
    if sources.is_empty():
        return []
    record = pl.DataFrame(
        source_records(warehouse, warehouse.query(_LATEST_MODEL).item()),
        schema={"source": pl.String, "claim": pl.String, "right": pl.Boolean},
        orient="row",
    )
    right = pl.col("right")
    tallies = record.group_by("source").agg(correct=right.sum(), wrong=(~right).sum())
    return (
        sources.join(tallies, on="source", how="left")
        .with_columns(pl.col("correct", "wrong").fill_null(0))
        .sort(
            pl.col("correct") + pl.col("wrong"), "claims", "source", descending=[True, True, False]
        )
        .head(_SHOWN_SOURCES)
        .to_dicts()
    )


@router.get("/")
def overview(request: Request, desk: CurrentDesk) -> Response:
    warehouse, claims = desk.warehouse, desk.claims.rows().filter(~pl.col("put_away"))
    daily = _daily(claims)
    return page(
        request,
        "overview.html",
        outcomes=OUTCOMES,
        totals=Counter(claims["outcome"]),
        daily=daily,
        busiest=max(counts.total() for _, counts in daily),
        stances=STANCES,
        distributions=_distributions(warehouse),
        validations=warehouse.query(_VALIDATIONS).to_dicts(),
        engines=[engine.health() for engine in web_engines(warehouse.workspace)],
        documents=warehouse.query("SELECT count(*) FROM documents").item(),
        sources=_sources(warehouse),
    )


@router.get("/models")
def models(request: Request, desk: CurrentDesk, evaluation: str = "") -> Response:
    warehouse = desk.warehouse
    stored = warehouse.query("FROM evaluations ORDER BY row_id DESC").to_dicts()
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
        evaluations=evaluations,
        chosen=chosen,
        stances=STANCES,
    )
