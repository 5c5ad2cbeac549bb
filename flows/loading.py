"""Loads what users hand in: claims, documents and source ratings."""

from pathlib import Path

from prefect import flow

from stancehouse.caller import stop_if_asked
from stancehouse.errors import InputError
from stancehouse.files.rows import Rejection
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.search.documents import DocumentFile, read_documents
from stancehouse.tasks.reporting import publish, say, warn
from stancehouse.tasks.storing import publish_validations, reported, store
from stancehouse.warehouse.indexing import checking_turn, indexed_archive
from stancehouse.warehouse.pages import corrected_by, replacement_rows
from stancehouse.warehouse.store import Batch, Warehouse
from stancehouse.warehouse.tables.intake import DOCUMENTS
from stancehouse.workspace import Workspace

_BATCH_DOCUMENTS = 2_000


@flow(name="ingest")
def ingest(workspace: str, tables: Parcel[Batch]) -> dict[str, int]:
    """Commits the tables that a command has read. Returns how many rows of each were new."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    try:
        stored = store(warehouse, tables.contents)
    finally:
        publish_validations(warehouse)
    return {name: rows.height for name, rows in stored.items()}


def _commit(
    warehouse: Warehouse, waiting: DocumentFile, imported: set[str], counts: dict[str, int]
) -> None:
    """Commits the waiting documents, and adds them to the counts and to those `imported`."""
    documents = DOCUMENTS.frame(waiting.documents).unique("document_id", maintain_order=True)
    imported.update(documents["document_id"])
    for part in documents.iter_slices(_BATCH_DOCUMENTS):
        new = warehouse.unseen("documents", part)
        replacements = replacement_rows(warehouse, corrected_by(warehouse, new, imported))
        stored = store(warehouse, {"documents": new, "replacements": replacements})
        counts["added"] += len(stored.get("documents", ()))
    if waiting.rejections:
        store(warehouse, {"rejections": reported(waiting.rejections)})
    counts["read"] += len(waiting.documents)
    counts["rejected"] += len(waiting.rejections)


@flow(name="archive-add")
def archive_add(
    workspace: str, files: Parcel[list[Path]], date_order: str | None = None
) -> dict[str, int]:
    """Adds files of documents to the archive. One that can't be read stops no other."""
    warehouse = Warehouse.whole(Workspace.find(workspace))
    counts = dict.fromkeys(("read", "added", "rejected", "unreadable"), 0)
    waiting, imported = DocumentFile(), set[str]()
    for path in files.contents:
        try:
            file = read_documents(path, date_order)
        except InputError as error:
            file = DocumentFile(rejections=[Rejection(path.name, None, "", str(error))])
            counts["unreadable"] += 1
        for note in file.notes:
            warn(note)
        waiting.documents += file.documents
        waiting.rejections += file.rejections
        if len(waiting.documents) >= _BATCH_DOCUMENTS:
            _commit(warehouse, waiting, imported, counts)
            stop_if_asked()
            say(f"{counts['read']:,} documents read.")
            waiting = DocumentFile()
    _commit(warehouse, waiting, imported, counts)
    with checking_turn(warehouse):
        counts["archive"] = sum(indexed_archive(warehouse).sizes().values())
    publish_validations(warehouse)
    publish("archive-summary", {"Documents": ", ".join(f"{k}: {n:,}" for k, n in counts.items())})
    return counts
