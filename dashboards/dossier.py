"""Everything about one claim, for its page and its report."""

import os

from stancehouse.dashboards.rendering import templates
from stancehouse.errors import InputError
from stancehouse.flows.runtime.server import serving_url
from stancehouse.names import STANCES
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.reports import earlier_checks
from stancehouse.warehouse.sharing import Shared
from stancehouse.warehouse.store import Warehouse

_CONTEXT_CHARACTERS = 180
_OTHER_RESULTS = """
    SELECT document_id, drop_reason AS reason,
           [{code: code, arguments: []::VARCHAR[]} FOR code IN [drop_code] IF code IS NOT NULL]
               AS reason_codes
    FROM pairs
    UNION ALL BY NAME SELECT url, reason, reason_codes FROM skipped_results
    ORDER BY reason NULLS LAST, document_id, url
"""


def in_context(text: str, spans: list[RowDict]) -> list[tuple[str, bool]]:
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


def dossier(warehouse: Warehouse, claim_id: str) -> RowDict:
    only = [claim_id]
    if (claims := warehouse.query("FROM claim_states", claim_id=only)).is_empty():
        raise InputError("There is no such claim.")
    history = warehouse.query("FROM verdict_history ORDER BY row_id DESC", claim_id=only).to_dicts()
    claim = claims.row(0, named=True)
    evidence = claim["evidence"] or []
    others = warehouse.query(_OTHER_RESULTS, claim_id=only).to_dicts()
    shared = Shared(warehouse, only)
    attached = {document for (_, document), stands in shared.attachments.items() if stands}
    labels = {document: label["stance"] for (_, document), label in shared.labels.items()}
    ids = {*attached, *(row["document_id"] for row in (*evidence, *others))} - {None}
    documents = warehouse.query(
        "SELECT document_id, url, source, title, text FROM documents", document_id=ids
    ).rows_by_key("document_id", named=True, unique=True)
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
        row
        | {"source": None, "title": None, "label": labels.get(row["document_id"])}
        | documents.get(row["document_id"], {})
        for row in others
        if row["document_id"] not in cited
    ]
    return {
        "claim": claim,
        "ties": shared.rumours,
        "history": history,
        "run_url": _run_url(warehouse, claim["flow_run_id"]),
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
