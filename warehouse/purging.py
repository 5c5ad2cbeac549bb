"""Removes claims and documents for good."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import polars as pl
from filelock import FileLock

from stancehouse.claims.statement import claim_id, statement, verbatim_id
from stancehouse.errors import InputError
from stancehouse.page_keys import page_id, page_key
from stancehouse.reasons import reason
from stancehouse.search.asking import forget_replies
from stancehouse.sources import publisher
from stancehouse.state import State
from stancehouse.warehouse import commits, compaction
from stancehouse.warehouse.case_rows import withdrawal_row
from stancehouse.warehouse.indexing import checking_turn, indexed_archive, stored_documents
from stancehouse.warehouse.manifests import table_files
from stancehouse.warehouse.rumours import editing_turn, read_rumours, settle_wordings
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables import TABLES
from stancehouse.warehouse.views import literal
from stancehouse.warehouse.weighing import weighing_turn

# Stands for the model and the basis in the rows that withdraw a verdict.
_WITHDRAWN = "purge"
# Names the target from before the first change until after the last.
_UNFINISHED = "purging.json"
# No compaction runs during a purge, and any other writer's draft lands within minutes.
_ABANDONED_SECONDS = 600


@dataclass(frozen=True)
class Target:
    """What a purge removes.

    `urls` are the documents' addresses, and those that redirected to them.
    """

    claim_ids: list[str]
    document_ids: list[str]
    urls: list[str]


def target_of(warehouse: Warehouse, ids: Sequence[str]) -> Target:
    """The claims and documents that have these ids."""
    claims = warehouse.query("SELECT claim_id FROM claims ORDER BY 1", claim_id=ids)
    documents = warehouse.query(
        "SELECT document_id, url FROM documents ORDER BY 1", document_id=ids
    )
    asked = warehouse.query("SELECT url FROM fetch_history", document_id=ids)
    urls = sorted({*documents["url"].drop_nulls(), *asked["url"]})
    return Target(claims["claim_id"].to_list(), documents["document_id"].to_list(), urls)


def _documents_at(warehouse: Warehouse, url: str) -> list[str]:
    """Every version of the page. Keys are made afresh, since a stored one may be an older kind."""
    sql = "SELECT document_id, url FROM documents WHERE page_key = ? OR contains(lower(url), ?)"
    key = page_key(url)
    near = warehouse.query(sql, [key, publisher(url) or key]).rows()
    return [document_id for document_id, stored in near if page_key(stored) == key]


def find_target(warehouse: Warehouse, name: str) -> Target:
    """What to purge. `name` is a claim's id or text, or a document's id or address."""
    ids = [name, claim_id(statement(name)), verbatim_id(name), *_documents_at(warehouse, name)]
    target = target_of(warehouse, ids)
    if not (target.claim_ids or target.document_ids):
        raise InputError(
            f"No claim has the id or text {name!r}, and no document that id or address."
        )
    return target


def purged_ids(warehouse: Warehouse) -> set[str]:
    return set(warehouse.query("SELECT purged_id FROM purges")["purged_id"])


def _without(target: Target) -> compaction.Rewrite:
    claims, documents, urls = (
        f"[{', '.join(map(literal, values))}]::VARCHAR[]"
        for values in (target.claim_ids, target.document_ids, target.urls)
    )
    named = dict.fromkeys(("claim_id", "matched_claim_id", "joined_claim_id"), claims)
    named["document_id"] = documents
    by_address = ("fetches", "skipped_results")
    nested = {
        "verdicts": ("evidence", f"list_contains({documents}, x.document_id)"),
        "weighings": ("pages", f"list_contains({documents}, x.document_id)"),
        "publications": ("quotes", f"list_contains({documents}, x.document_id)"),
        "searches": ("results", f"list_contains({documents} || {urls}, x)"),
    }

    def rewrite(table: str, rows: str) -> str:
        columns = TABLES[table].schema if table in TABLES else ()
        naming = named | {"url": urls} if table in by_address else named
        tests = [
            f"list_contains({ids}, {name}) IS NOT true"
            for name, ids in naming.items()
            if name in columns
        ]
        pattern = "REPLACE ([x FOR x IN {0} IF NOT {1}] AS {0})"
        replaced = pattern.format(*nested[table]) if table in nested else ""
        if table == "wordings" and target.claim_ids:
            # A rumour's note may hold a purged wording's. `settle_wordings` puts back the rest.
            replaced = "REPLACE (NULL::VARCHAR AS note)"
        return f"(SELECT * {replaced} FROM {rows} WHERE {' AND '.join(tests) or 'true'})"

    return rewrite


def _withdraw_verdicts(warehouse: Warehouse, target: Target) -> int:
    """A verdict must not outlive its quote, so those that cite a document go back to pending.

    Every claim that had it as a candidate is then weighed again by the next run.
    """
    cited = warehouse.query(
        "SELECT DISTINCT claim_id, as_of FROM evidence LEFT JOIN checks USING (claim_id)"
        " WHERE list_contains(?::VARCHAR[], document_id)",
        [target.document_ids],
    ).to_dicts()
    touched = warehouse.query(
        "SELECT claim_id FROM pairs UNION SELECT claim_id FROM candidates",
        document_id=target.document_ids,
    )["claim_id"]
    weighings = warehouse.query("FROM weighings", claim_id=touched).to_dicts()
    check = {"status": "pending", "retry": True, "attempts": 0, "basis": _WITHDRAWN}
    gone = [*target.claim_ids, *target.document_ids, *map(page_id, target.urls)]
    warehouse.append(
        verdicts=[withdrawal_row(row["claim_id"], _WITHDRAWN, reason("purged")) for row in cited],
        checks=[row | check for row in cited],
        weighings=[row | {"through": ""} for row in weighings],
        purges=[{"purged_id": one} for one in gone],
    )
    return len(cited)


def _reweigh_kin(warehouse: Warehouse, target: Target) -> None:
    """The other wordings of a purged claim's rumour lose its origins, labels and attachments."""
    kin = read_rumours(warehouse, target.claim_ids).claim_ids
    weighings = warehouse.query("FROM weighings", claim_id=kin).to_dicts()
    warehouse.append(weighings=[row | {"through": ""} for row in weighings])


def _clear_copies(warehouse: Warehouse, target: Target) -> None:
    """The indexes, stored replies, quarantined batches and validation results hold text too."""
    workspace, ids = warehouse.workspace, [*target.claim_ids, *target.document_ids]
    for folder in (warehouse.root / "quarantine").glob("*"):
        contents = (pl.read_parquet(path, glob=False).write_json() for path in table_files(folder))
        if any(one in content for content in contents for one in ids):
            shutil.rmtree(folder)
    # A result samples values without their ids, so none can be told to be free of the target.
    for folder in (workspace.validation_results, workspace.built_data_docs):
        if folder.exists():
            shutil.rmtree(folder)
    if target.claim_ids:
        shutil.rmtree(workspace.claim_index, ignore_errors=True)
    commits.clear_abandoned(workspace.root, warehouse.staging, _ABANDONED_SECONDS)
    if target.document_ids:
        forget_replies(State(workspace.state_file))


def _remove(warehouse: Warehouse, target: Target) -> int:
    """Each step can be done again, so an interrupted purge is finished by starting it anew."""
    commits.write_atomically(warehouse.root / _UNFINISHED, json.dumps(asdict(target)).encode())
    compaction.sound_commits(warehouse)
    withdrawn = _withdraw_verdicts(warehouse, target)
    _reweigh_kin(warehouse, target)
    archive = indexed_archive(warehouse)
    doomed = list(stored_documents(warehouse, target.document_ids))
    compaction.merge_whole(warehouse, compaction.data_commits(warehouse), _without(target))
    archive.remove(doomed)
    settle_wordings(warehouse)
    _clear_copies(warehouse, target)
    (warehouse.root / _UNFINISHED).unlink()
    return withdrawn


def _unfinished(warehouse: Warehouse) -> Target | None:
    try:
        return Target(**json.loads((warehouse.root / _UNFINISHED).read_bytes()))
    except FileNotFoundError:
        return None


def purge(warehouse: Warehouse, target: Target | None = None) -> int:
    """Removes the target, after that of any purge that was interrupted.

    It waits for the batch that a run is on, and the run's next batch finds the target gone. Returns
    how many verdicts were withdrawn.
    """
    if target is None and _unfinished(warehouse) is None:
        return 0
    with (
        compaction.compaction_lock(warehouse),
        FileLock(warehouse.workspace.lock("collect")),
        checking_turn(warehouse),
        weighing_turn(warehouse),
        editing_turn(warehouse),
    ):
        warehouse.require_whole()
        return sum(_remove(warehouse, one) for one in (_unfinished(warehouse), target) if one)


def finish_purge(warehouse: Warehouse) -> None:
    """Finishes a purge that was interrupted, if there is one."""
    purge(warehouse)
