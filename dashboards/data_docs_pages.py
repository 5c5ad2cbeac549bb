"""Great Expectations' Data Docs, in the dashboard's own frame.

The library's own templates load scripts from other sites, and put sampled values in the page as
markup. So its renderers say what a page holds, and our template shows that as text.
"""

from collections.abc import Mapping
from string import Template
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from stancehouse.dashboards.access import EDITORS_ONLY
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page
from stancehouse.expectations import data_docs
from stancehouse.expectations.project import all_suites
from stancehouse.warehouse.store import Warehouse

router = APIRouter(prefix="/data-docs", dependencies=EDITORS_ONLY)
_LISTED_VALIDATIONS = 200
_LATEST_OF_EACH_OUTCOME = """
    FROM validations SEMI JOIN (
        SELECT max(row_id) AS row_id FROM validations GROUP BY suite, subject, outcome
    ) USING (row_id)
    ORDER BY row_id DESC
"""
_PROBLEMS_FIRST = "FROM validations ORDER BY outcome NOT IN ('failed', 'warning'), row_id"
# The library's icons are markup for a font that we don't load.
_NO_ICONS = {"html_success_icon": "", "icon": ""}


def _filled(block: Mapping[str, Any]) -> str:
    """The plain text of a `string_template` block."""
    values = {**(block.get("params") or {}), **_NO_ICONS}
    return Template(str(block.get("template") or "")).safe_substitute(values).strip()


def _listed(warehouse: Warehouse, sql: str, **only: list[str]) -> list[dict[str, Any]]:
    rows = warehouse.query(f"{sql} LIMIT {_LISTED_VALIDATIONS}", None, **only).to_dicts()
    return [row | {"has_result": data_docs.has_result(warehouse, row)} for row in rows]


@router.get("")
def index(request: Request, desk: CurrentDesk) -> Response:
    warehouse = desk.warehouse
    return page(
        request,
        "data_docs_index.html",
        validations=_listed(warehouse, _LATEST_OF_EACH_OUTCOME),
        suites=all_suites(warehouse.workspace),
        run=None,
    )


@router.get("/runs/{flow_run_id}")
def run(request: Request, desk: CurrentDesk, flow_run_id: str) -> Response:
    warehouse = desk.warehouse
    only = [flow_run_id] if flow_run_id.isprintable() else []
    return page(
        request,
        "data_docs_index.html",
        validations=_listed(warehouse, _PROBLEMS_FIRST, flow_run_id=only),
        suites=all_suites(warehouse.workspace),
        run=flow_run_id,
    )


@router.get("/suites/{name}")
def suite(request: Request, desk: CurrentDesk, name: str) -> Response:
    file = all_suites(desk.warehouse.workspace).get(name)
    if file is None:
        raise HTTPException(404, "There is no such suite.")
    sections = data_docs.suite_sections(file)
    return page(
        request, "data_docs.html", name=name, validation=None, sections=sections, filled=_filled
    )


@router.get("/results/{row_id}")
def result(request: Request, desk: CurrentDesk, row_id: str) -> Response:
    warehouse = desk.warehouse
    found = warehouse.query("FROM validations WHERE row_id = ?", [row_id])
    if found.is_empty():
        raise HTTPException(404, "There is no such validation.")
    validation = found.row(0, named=True)
    return page(
        request,
        "data_docs.html",
        name=validation["suite"],
        validation=validation,
        sections=data_docs.result_sections(warehouse, validation),
        filled=_filled,
    )
