"""The public training data, none of which is part of the project."""

import gzip
import json
import os
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.corpora.formats import read_corpus

Record = dict[str, Any]
PARALLEL = ("parallel-ntrex", "parallel-pud", "parallel-tico19")
# One group in this many is kept from the reader, so that the heads can learn how far to trust it.
_HEADS_ONE_IN = 6


def _path(variable: str, name: str) -> Path:
    root = os.environ.get(variable)
    if not root or not Path(root, name).exists():
        sys.exit(f"Set {variable} to a folder that holds {name}. See docs/model-card.md.")
    return Path(root, name)


def corpus_path(name: str) -> Path:
    return _path("STANCEHOUSE_TEST_DATA", name)


@cache
def records(name: str) -> list[Record]:
    """The rows of one of the training sets that the model card lists."""
    with gzip.open(_path("STANCEHOUSE_TRAINING_DATA", f"{name}.jsonl.gz"), "rt") as file:
        return [json.loads(line) for line in file]


def is_for_heads(group: str) -> bool:
    return zlib.crc32(group.encode()) % _HEADS_ONE_IN == 0


@cache
def fnc_train() -> pl.DataFrame:
    return read_corpus(corpus_path("fnc1"), "fnc1").filter(split="train")


@cache
def ans_train() -> pl.DataFrame:
    return read_corpus(corpus_path("ans") / "train.csv", "ans")
