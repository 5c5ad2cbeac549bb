"""Keeps the indexes of documents and of claims in step with their tables."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow.parquet as pq
from pyarrow import ArrowException
from safetensors import SafetensorError

from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex
from stancehouse.errors import DamagedDatabaseError
from stancehouse.ids import content_id
from stancehouse.locks import turn
from stancehouse.search.archive import Archive
from stancehouse.similarity.scores import scorer_version
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.damage import damaged
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

BLOCK_CLAIMS = 1_000
# An attachment, or a capture for an as-of date, is evidence only for the claims it was got for.
SEARCHABLE = "acquired IS DISTINCT FROM 'attached' AND captured IS NULL"
_DOCUMENTS_AT_ONCE = 500
# In the order of their arrival, so that a new claim changes no full block.
_KNOWN_CLAIMS = """
    SELECT claim_id, concat_ws(' ', arg_min(text, row_id), arg_min(review_title, row_id)) AS text
    FROM sightings GROUP BY claim_id ORDER BY min(row_id)
"""


class KnownClaims(NamedTuple):
    """Every claim's id, in the order of the index's rows."""

    ids: list[str]
    described: ClaimIndex


def checking_turn(warehouse: Warehouse) -> AbstractContextManager[None]:
    """Held by whoever changes or searches the archive's index, and so for each batch of a check."""
    return turn(warehouse.workspace.lock("check"))


def _documents_in(path: Path, missing: set[str]) -> Iterator[pl.DataFrame]:
    """Yields the file's documents that are `missing`, which the caller may shrink as it goes."""
    try:
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                ids = file.read_row_group(group, ["document_id"])["document_id"].to_pylist()
                if missing.isdisjoint(ids):
                    continue
                for part in file.iter_batches(_DOCUMENTS_AT_ONCE, [group]):
                    rows = pl.DataFrame(part).unique("document_id", maintain_order=True)
                    yield rows.filter([one in missing for one in rows["document_id"]])
    except FileNotFoundError:
        # Compaction retired the commit, so its rows are in one that came after the listing.
        return
    except (OSError, ArrowException):
        raise damaged(path) from None


def stored_documents(warehouse: Warehouse, document_ids: Collection[str]) -> Iterator[pl.DataFrame]:
    """These documents, a few hundred at a time, in one pass over the files."""
    missing = set(document_ids)
    read: set[str] = set()
    # A compaction may move rows to a new commit meanwhile, so the commits are listed again.
    while missing:
        unread = [commit for commit in warehouse.holders("documents") if commit not in read]
        if not unread:
            return
        read.update(unread)
        for commit in unread:
            for part in _documents_in(warehouse.commits / commit / "documents.parquet", missing):
                missing.difference_update(part["document_id"])
                if part.height:
                    yield part


@lru_cache(maxsize=1)
def _archive(path: Path, keep_undated: bool) -> Archive:
    """One process keeps one archive, and with it the vectors that it has loaded."""
    return Archive(path, keep_undated)


def _bring_in_step(archive: Archive, warehouse: Warehouse) -> None:
    state = content_id(warehouse.holders("documents"))
    if archive.reflects(state):
        return
    documents = warehouse.stored_rows("documents")
    rows = warehouse.query(f"SELECT document_id FROM {documents} WHERE {SEARCHABLE}")
    stored, indexed = set(rows["document_id"]), archive.document_ids()
    if not indexed <= stored:
        archive.discard()
        indexed = set()
    for part in stored_documents(warehouse, stored - indexed):
        archive.add(part)
    archive.vouch_for(state)


def indexed_archive(warehouse: Warehouse) -> Archive:
    """The archive, with exactly the warehouse's documents. The caller holds the `checking_turn`.

    An index that is lost or damaged, or has a document that the warehouse lacks, is made again.
    """
    workspace = warehouse.workspace
    archive = _archive(workspace.archive_index, workspace.settings.search.keep_undated)
    try:
        _bring_in_step(archive, warehouse)
    except DamagedDatabaseError:
        archive.discard()
        _bring_in_step(archive, warehouse)
    return archive


def _block(path: Path, texts: list[str]) -> Described:
    try:
        return Described.from_bytes(path.read_bytes())
    except (OSError, KeyError, ValueError, SafetensorError):
        described = Described.of(texts)
    if len(texts) == BLOCK_CLAIMS:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, described.to_bytes())
    return described


def read_claim_index(warehouse: Warehouse) -> KnownClaims:
    """Indexes every claim. Full blocks are kept in files, named by their content."""
    known, folder = warehouse.query(_KNOWN_CLAIMS), warehouse.workspace.claim_index
    blocks = {}
    for part in known.iter_slices(BLOCK_CLAIMS):
        texts = part["text"].to_list()
        name = content_id(scorer_version(), part["claim_id"][0], texts)
        path = folder / f"{name}.safetensors"
        blocks[path] = _block(path, texts)
    for outdated in set(folder.glob("*.safetensors")) - blocks.keys():
        outdated.unlink(missing_ok=True)
    return KnownClaims(known["claim_id"].to_list(), ClaimIndex(list(blocks.values())))


@lru_cache(maxsize=1)
def _claim_index(workspace: Workspace, _holders: tuple[str, ...]) -> KnownClaims:
    return read_claim_index(Warehouse(workspace))


def indexed_claims(warehouse: Warehouse) -> KnownClaims:
    """The index of claims, which a process reads again only when they have changed."""
    return _claim_index(warehouse.workspace, warehouse.holders("sightings"))
