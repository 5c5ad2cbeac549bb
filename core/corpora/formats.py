"""The corpus readers by format name."""

from pathlib import Path

import polars as pl

from stancehouse.corpora.plain import read_labelled_pairs
from stancehouse.corpora.published import read_ans, read_baly, read_check_covid, read_fnc1
from stancehouse.errors import InputError

READERS = {
    "baly": read_baly,
    "fnc1": read_fnc1,
    "ans": read_ans,
    "check-covid": read_check_covid,
    "pairs": read_labelled_pairs,
}


def read_corpus(path: Path, format_name: str) -> pl.DataFrame:
    if format_name not in READERS:
        raise InputError(f"There is no format {format_name!r}. Choose from {', '.join(READERS)}.")
    if (corpus := READERS[format_name](path)).is_empty():
        raise InputError(f"{path} has no labelled pairs.")
    return corpus
