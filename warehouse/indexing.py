"""Keeps the indexes of documents and of claims in step with their tables."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
from pyarrow import ArrowException
from safetensors import SafetensorError

from stancehouse.claims.described import Described
from stancehouse.claims.matching import ClaimIndex
from stancehouse.ids import content_id
from stancehouse.search.archive import Archive
from stancehouse.similarity.scores import scorer_version
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.damage import damaged
from stancehouse.warehouse.store import Warehouse

BLOCK_CLAIMS = 1_000
# In the order of their arrival, so that a new claim changes no full block.
_KNOWN_CLAIMS = """
    SELECT claim_id, concat_ws(' ', arg_min(text, row_id), arg_min(review_title, row_id)) AS text
    FROM sightings GROUP BY claim_id ORDER BY min(row_id)
"""


def _documents(path: Path) -> Iterator[pl.DataFrame]:
    try:
        with pq.ParquetFile(path) as file:
            yield from (pl.DataFrame(rows) for rows in file.iter_batches(batch_size=500))
    except (OSError, ArrowException) as error:
        raise (damaged(path) if path.exists() else error) from None


def indexed_archive(warehouse: Warehouse) -> Archive:
    """The archive, after indexing any commit that it has not seen. A lost index is rebuilt."""
    workspace = warehouse.workspace
    archive = Archive(workspace.archive_index, workspace.settings.search.keep_undated)
    while True:
        unseen = sorted(
            {path.name for path in warehouse.commits.iterdir()} - archive.indexed_commits()
        )
        try:
            for commit in unseen:
                if (path := warehouse.commits / commit / "documents.parquet").exists():
                    archive.add(commit, _documents(path))
        except FileNotFoundError:
            # Compaction retired the commit, so its rows are in one that came after the listing.
            continue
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


def indexed_claims(warehouse: Warehouse) -> tuple[list[str], ClaimIndex]:
    """Every claim's id, and their index. Full blocks are kept in files, named by their content."""
    known, folder = warehouse.query(_KNOWN_CLAIMS), warehouse.workspace.claim_index
    blocks = {}
    for part in known.iter_slices(BLOCK_CLAIMS):
        texts = part["text"].to_list()
        name = content_id(scorer_version(), part["claim_id"][0], texts)
        path = folder / f"{name}.safetensors"
        blocks[path] = _block(path, texts)
    for outdated in set(folder.glob("*.safetensors")) - blocks.keys():
        outdated.unlink(missing_ok=True)
    return known["claim_id"].to_list(), ClaimIndex(list(blocks.values()))
