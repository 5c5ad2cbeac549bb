"""Loads what users hand in: claims, documents and source ratings."""

from pathlib import Path

from prefect import flow

from stancehouse.errors import InputError
from stancehouse.files.rows import Rejection
from stancehouse.flows.handover import received
from stancehouse.search.documents import DocumentFile, read_documents
from stancehouse.tasks.reporting import publish, say, warn
from stancehouse.tasks.storing import publish_validations, reported, store
from stancehouse.warehouse.indexing import indexed_archive
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import DOCUMENTS
from stancehouse.workspace import Workspace

_BATCH_DOCUMENTS = 2_000


@flow(name="ingest")
def ingest(workspace: str, handover: str) -> dict[str, int]:
    """Commits the handed-over tables. Returns how many rows of each were new."""
    warehouse = Warehouse(Workspace.find(workspace))
    try:
        stored = store(warehouse, received(handover))
    finally:
        publish_validations(warehouse)
    return {name: rows.height for name, rows in stored.items()}


def _commit(warehouse: Warehouse, waiting: DocumentFile, counts: dict[str, int]) -> None:
    documents = DOCUMENTS.frame(waiting.documents).unique("document_id", maintain_order=True)
    batches = [{"documents": part} for part in documents.iter_slices(_BATCH_DOCUMENTS)]
    for batch in [*batches, {"rejections": reported(waiting.rejections)}]:
        counts["added"] += len(store(warehouse, batch).get("documents", ()))
    counts["read"] += len(waiting.documents)
    counts["rejected"] += len(waiting.rejections)


@flow(name="archive-add")
def archive_add(workspace: str, handover: str, date_order: str | None = None) -> dict[str, int]:
    """Adds the handed-over `files` to the archive. One that can't be read stops no other."""
    warehouse = Warehouse(Workspace.find(workspace))
    counts = dict.fromkeys(("read", "added", "rejected", "unreadable"), 0)
    waiting = DocumentFile()
    for path in map(Path, received(handover)["files"]["path"]):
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
            _commit(warehouse, waiting, counts)
            say(f"{counts['read']:,} documents read.")
            waiting = DocumentFile()
    _commit(warehouse, waiting, counts)
    counts["archive"] = sum(indexed_archive(warehouse).sizes().values())
    publish_validations(warehouse)
    publish("archive-summary", {"Documents": ", ".join(f"{k}: {n:,}" for k, n in counts.items())})
    return counts
