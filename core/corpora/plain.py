"""A user's own table of labelled pairs."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.claims.ratings import parse_truth
from stancehouse.corpora.corpus import make_corpus, mapped_stance
from stancehouse.errors import InputError
from stancehouse.files.rows import Columns, Row, all_or_nothing
from stancehouse.files.tables import read_table
from stancehouse.stance.pair_files import PAIR_HEADINGS, row_pair

_COLUMNS = Columns(
    PAIR_HEADINGS
    | {
        "stance": ("stance", "label", "الموقف", "التصنيف"),
        "rationale": ("rationale", "rationales", "الدليل"),
        "truth": ("truth", "fact", "veracity", "الحقيقة"),
        "url": ("url", "link", "الرابط"),
        "split": ("split", "fold"),
    },
    required=("claim", "document", "stance"),
)
_SPLITS = {
    "training": "train",
    "testing": "test",
    "validation": "dev",
    "val": "dev",
    "valid": "dev",
}


def _span(marked: Any, document: str) -> dict[str, int]:
    if isinstance(marked, str):
        quote = marked.strip()
        start = document.find(quote)
        if start < 0:
            raise InputError("its rationale is not a quote from its document")
        return {"start": start, "end": start + len(quote)}
    with suppress(LookupError, TypeError, ValueError):
        offsets = (marked["start"], marked["end"]) if isinstance(marked, dict) else marked
        start, end = map(int, offsets)
        if 0 <= start < end <= len(document):
            return {"start": start, "end": end}
    raise InputError("its rationale is neither a quote nor a start and end within its document")


def _spans(marked: Any, document: str) -> list[dict[str, int]]:
    if isinstance(marked, str) and marked.strip().startswith("["):
        with suppress(ValueError, RecursionError):
            marked = json.loads(marked)
    items = marked if isinstance(marked, list) else [marked]
    return [_span(item, document) for item in items if item and str(item).strip()]


def _label(meanings: Mapping[str, str], row: Row) -> dict[str, Any]:
    pair, split = row_pair(row), (row.optional("split") or "").lower()
    return pair | {
        "stance": mapped_stance(row.text("stance"), meanings),
        "rationale": _spans(row.values.get("rationale"), pair["document"]),
        "truth": parse_truth(row.optional("truth")),
        "url": row.optional("url"),
        "split": _SPLITS.get(split, split) or None,
    }


def read_labelled_pairs(path: Path, meanings: Mapping[str, str] | None = None) -> pl.DataFrame:
    """Reads a table of pairs. `meanings` comes from `label_meanings`."""
    convert = partial(_label, meanings or {})
    return make_corpus(all_or_nothing(read_table(path, _COLUMNS), path.name, convert))
