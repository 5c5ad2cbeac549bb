"""Seconds to take in real claims, articles and saved pages, by the command, with its start.

    python benchmarks/intake.py [FOLDER]

The folder may hold another build, from `pip install --no-deps --target FOLDER`, to time beside it.
"""

import gzip
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import polars as pl
from commands import run, standing_server
from data import data_folder, matching_table, write_archive

from stancehouse.corpora.formats import read_corpus

TRIALS = 2


def jobs(folder: Path) -> dict[str, list[object]]:
    baly = read_corpus(data_folder("baly"), "baly")
    english = [row[1] for row in matching_table("verified_claims.docs.tsv")[1:]]
    claims = pl.DataFrame({"claim": [*english, *baly["claim"].unique()]})
    claims.with_columns(date=pl.lit("14 March 2024")).write_csv(folder / "claims.csv")
    (folder / "pages").mkdir()
    pages = sorted(data_folder("pages").rglob("*.html.gz"))
    for path in pages:
        (folder / "pages" / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return {
        f"{claims.height:,} claims": ["ingest", folder / "claims.csv"],
        f"{baly['document'].n_unique():,} articles": [
            "archive",
            "add",
            write_archive(baly, folder),
        ],
        f"{len(pages)} pages": ["archive", "add", folder / "pages"],
    }


def best(folder: Path, arguments: list[object]) -> float:
    fresh = (Path(tempfile.mkdtemp(dir=folder), "desk") for _ in range(TRIALS))
    return min(run(workspace, *arguments).seconds for workspace in fresh)


def main(other_build: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch, standing_server(folder := Path(scratch)):
        for name, arguments in jobs(folder).items():
            line = f"{name}: {best(folder, arguments):.1f} s"
            if other_build:
                with patch.dict(os.environ, PYTHONPATH=other_build):
                    line += f", and the other build {best(folder, arguments):.1f} s"
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
