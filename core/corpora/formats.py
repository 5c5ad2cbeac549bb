"""The corpus readers by format name."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from stancehouse.corpora.corpus import label_meanings
from stancehouse.corpora.plain import read_labelled_pairs
from stancehouse.corpora.published import read_ans, read_baly, read_check_covid, read_fnc1
from stancehouse.errors import InputError

READERS: dict[str, Callable[[Path], pl.DataFrame]] = {
    "baly": read_baly,
    "fnc1": read_fnc1,
    "ans": read_ans,
    "check-covid": read_check_covid,
    "pairs": read_labelled_pairs,
}


def read_corpus(path: Path, format_name: str, labels: Sequence[str] = ()) -> pl.DataFrame:
    """Reads a corpus. `labels`, such as `for=agree`, say what a table's own labels stand for."""
    if format_name not in READERS:
        raise InputError(f"There is no format {format_name!r}. Choose from {', '.join(READERS)}.")
    reader = READERS[format_name]
    if labels and reader is not read_labelled_pairs:
        raise InputError(f"--label is for --format pairs. The labels of {format_name} are fixed.")
    corpus = read_labelled_pairs(path, label_meanings(labels)) if labels else reader(path)
    if corpus.is_empty():
        raise InputError(f"{path} has no labelled pairs.")
    return corpus
