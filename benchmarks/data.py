"""Finds the public corpora that the benchmarks read."""

import csv
import os
import sys
from pathlib import Path

import polars as pl

from stancehouse.claims.statement import claim_id, statement


def data_folder(name: str) -> Path:
    root = os.environ.get("STANCEHOUSE_TEST_DATA")
    if not root or not (folder := Path(root, name)).exists():
        sys.exit(
            f"Set STANCEHOUSE_TEST_DATA to a folder that holds {name}/. See docs/benchmarks.md."
        )
    return folder


def matching_table(name: str) -> list[list[str]]:
    with (data_folder("claim-matching") / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def with_claim_ids(corpus: pl.DataFrame) -> pl.DataFrame:
    """A corpus, with the ids that `check` gives its claims."""
    ids = {claim: claim_id(statement(claim)) for claim in corpus["claim"].unique()}
    return corpus.with_columns(claim_id=pl.col("claim").replace(ids))


def write_archive(corpus: pl.DataFrame, folder: Path) -> Path:
    """A corpus's documents, as a file for `archive add`."""
    articles = corpus.unique("document", maintain_order=True).select("url", text="document")
    articles.write_ndjson(path := folder / "articles.jsonl")
    return path
