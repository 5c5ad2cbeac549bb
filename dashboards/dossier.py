"""Everything about one claim, for its page and its report."""

import os
from typing import Any

from stancehouse.dashboards.rendering import templates
from stancehouse.errors import InputError
from stancehouse.flows.server import serving_url
from stancehouse.names import STANCES
from stancehouse.warehouse.reports import earlier_checks
from stancehouse.warehouse.store import Warehouse

Row = dict[str, Any]
_CONTEXT_CHARACTERS = 180
_CLAIM = """
    SELECT c.*, coalesce(k.status, 'pending') AS status, k.problem, t.owner, t.merged_into,
           coalesce(t.dismissed, false) AS dismissed, r.rating, r.note, r.editor
    FROM claims c LEFT JOIN checks k USING (claim_id) LEFT JOIN triage t USING (claim_id)
    LEFT JOIN ratings r USING (claim_id)
"""
_OTHER_RESULTS = """
    SELECT DISTINCT ON (document_id) document_id, NULL AS url, drop_reason AS reason,
           false AS attached
    FROM (FROM pairs ORDER BY row_id DESC)
    UNION ALL SELECT NULL, url, reason, false FROM skipped_results
    UNION ALL SELECT document_id, NULL, NULL, true FROM attachments WHERE attached
"""


def in_context(text: str, spans: list[Row]) -> list[tuple[str, bool]]:
    """The rationale's sentences with some text around them, as pieces that are marked or not."""
    pieces: list[tuple[str, bool]] = []
    at = 0
    for span in [*sorted(spans, key=lambda span: span["start"]), None]:
        between = text[at : span["start"] if span else len(text)]
        if len(between) > (2 if pieces and span else 1) * _CONTEXT_CHARACTERS:
            head = between[:_CONTEXT_CHARACTERS].rpartition(" ")[0] if pieces else ""
            tail = between[-_CONTEXT_CHARACTERS:].partition(" ")[2] if span else ""
            between = f"{head} … {tail}"
        pieces.append((between, False))
        if span:
            pieces.append((text[max(at, span["start"]) : span["end"]], True))
            at = max(at, span["end"])
    return pieces


def _run_url(warehouse: Warehouse, flow_run_id: str | None) -> str | None:
    api = os.environ.get("PREFECT_API_URL") or serving_url(warehouse.workspace)
    interface = os.environ.get("PREFECT_UI_URL") or (api and api.rstrip("/").removesuffix("/api"))
    return f"{interface}/runs/flow-run/{flow_run_id}" if interface and flow_run_id else None


def dossier(warehouse: Warehouse, claim_id: str) -> Row:
    only = [claim_id]
    if (claims := warehouse.query(_CLAIM, claim_id=only)).is_empty():
        raise InputError("There is no such claim.")
    history = warehouse.query("FROM verdict_history ORDER BY row_id DESC", claim_id=only).to_dicts()
    standing = history[0] if claims["status"][0] in ("checked", "needs_editor") else None
    evidence = standing["evidence"] if standing else []
    others = warehouse.query(_OTHER_RESULTS, claim_id=only).to_dicts()
    ids = {row["document_id"] for row in (*evidence, *others)} - {None}
    documents = warehouse.query(
        "SELECT document_id, url, source, title, text FROM documents", document_id=ids
    ).rows_by_key("document_id", named=True, unique=True)
    attached = {row["document_id"] for row in others if row["attached"]}
    items = [
        item
        | {
            "title": documents[item["document_id"]]["title"],
            "pieces": in_context(documents[item["document_id"]]["text"], item["rationale"]),
            "copies": [one for one in evidence if one["counted_with"] == item["document_id"]],
        }
        for item in evidence
        if not item["counted_with"] and item["document_id"] in documents
    ]
    cited = {item["document_id"] for item in evidence}
    left_out = [
        row | {"source": None, "title": None} | documents.get(row["document_id"], {})
        for row in others
        if not row["attached"] and row["document_id"] not in cited
    ]
    return {
        "claim": claims.row(0, named=True),
        "verdict": standing,
        "history": history,
        "run_url": _run_url(warehouse, standing["flow_run_id"] if standing else None),
        "voices": [item for item in items if item["share"]],
        "groups": {
            stance: [item for item in items if item["stance"] == stance] for stance in STANCES
        },
        "left_out": left_out,
        "attached": [
            documents[one] | {"document_id": one} for one in sorted(attached & documents.keys())
        ],
        "earlier": earlier_checks(warehouse, only)[claim_id],
    }


def report_html(warehouse: Warehouse, claim_id: str, language: str) -> str:
    return (
        templates(language)
        .get_template("report.html")
        .render(dossier(warehouse, claim_id), live=False)
    )
