"""Removes a claim or a document for good."""

import shutil
from dataclasses import dataclass

import polars as pl
from filelock import FileLock

from stancehouse.claims.statement import claim_id, statement, verbatim_id
from stancehouse.errors import InputError
from stancehouse.sources import page_id, page_key
from stancehouse.state import State
from stancehouse.warehouse import commits, compaction
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import literal

# The `model_version` of the row that withdraws a verdict whose evidence was purged.
_WITHDRAWN = "purge"


@dataclass(frozen=True)
class Target:
    claim_ids: list[str]
    document_ids: list[str]
    urls: list[str]


def find_target(warehouse: Warehouse, name: str) -> Target:
    """`name` is a claim's id or text, or a document's id or address."""
    ids = [name, claim_id(statement(name)), verbatim_id(name)]
    claims = warehouse.query("SELECT claim_id FROM claims", claim_id=ids)["claim_id"].to_list()
    documents = warehouse.query(
        "SELECT document_id, url FROM documents WHERE document_id = ? OR page_key = ?",
        [name, page_key(name)],
    )
    if not claims and documents.is_empty():
        raise InputError(
            f"No claim has the id or text {name!r}, and no document that id or address."
        )
    return Target(
        claims, documents["document_id"].to_list(), documents["url"].drop_nulls().to_list()
    )


def _without(target: Target) -> compaction.Rewrite:
    claims, documents, urls = (
        f"[{', '.join(map(literal, values))}]::VARCHAR[]"
        for values in (target.claim_ids, target.document_ids, target.urls)
    )
    named = {"claim_id": claims, "matched_claim_id": claims, "document_id": documents}
    nested = {
        "verdicts": ("evidence", f"list_contains({documents}, x.document_id)"),
        "searches": ("results", f"list_contains({documents} || {urls}, x)"),
    }

    def rewrite(table: str, rows: str) -> str:
        columns = TABLES[table].schema if table in TABLES else ()
        tests = [
            f"list_contains({ids}, {name}) IS NOT true"
            for name, ids in named.items()
            if name in columns
        ]
        pattern = "REPLACE ([x FOR x IN {0} IF NOT {1}] AS {0})"
        replaced = pattern.format(*nested[table]) if table in nested else ""
        return f"(SELECT * {replaced} FROM {rows} WHERE {' AND '.join(tests) or 'true'})"

    return rewrite


def _withdraw_verdicts(warehouse: Warehouse, target: Target) -> int:
    """A verdict must not outlive its quote, so those that cite the document go back to pending."""
    cited = warehouse.query(
        "SELECT DISTINCT claim_id, as_of FROM evidence LEFT JOIN checks USING (claim_id)"
        " WHERE list_contains(?::VARCHAR[], document_id)",
        [target.document_ids],
    ).to_dicts()
    verdict = {"partial": False, "reason": "Some of its evidence was purged.", "evidence": []}
    check = {"status": "pending", "retry": True, "attempts": 0, "basis": _WITHDRAWN}
    gone = [*target.claim_ids, *target.document_ids, *map(page_id, target.urls)]
    warehouse.append(
        verdicts=[row | verdict | {"model_version": _WITHDRAWN} for row in cited],
        checks=[row | check for row in cited],
        purges=[{"purged_id": one} for one in gone],
    )
    return len(cited)


def _clear_copies(warehouse: Warehouse, target: Target) -> None:
    """The index, stored replies and quarantined batches hold text too. All can be made again."""
    workspace, ids = warehouse.workspace, [*target.claim_ids, *target.document_ids]
    for path in (warehouse.root / "quarantine").glob("*/*.parquet"):
        rows = pl.read_parquet(path, glob=False) if path.exists() else pl.DataFrame()
        if any(one in rows.write_json() for one in ids):
            shutil.rmtree(path.parent)
    shutil.rmtree(workspace.claim_index, ignore_errors=True)
    # No compaction is running, and any other writer's folder is read within minutes.
    commits.clear_abandoned(warehouse.workspace.root, warehouse.staging, seconds=600)
    if target.document_ids:
        State(workspace.state_file).forget("reply ")
        for path in workspace.root.glob(f"{workspace.archive_index.name}*"):
            path.unlink()


def purge(warehouse: Warehouse, target: Target) -> int:
    """Returns how many verdicts were withdrawn. If it is interrupted, run it again."""
    root = warehouse.workspace.root
    with compaction.compaction_lock(warehouse), FileLock(root / "check.lock"):
        withdrawn = _withdraw_verdicts(warehouse, target)
        # The commits that name the target go last, so a second attempt can still find it.
        sources = sorted(
            compaction.data_commits(warehouse),
            key=lambda commit: any(
                (commit / f"{t}.parquet").exists() for t in ("sightings", "documents")
            ),
        )
        compaction.merge(warehouse, sources, _without(target))
        _clear_copies(warehouse, target)
    return withdrawn
