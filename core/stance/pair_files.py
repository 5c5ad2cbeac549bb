"""Files of claim and document pairs."""

from pathlib import Path

import polars as pl

from stancehouse.errors import InputError
from stancehouse.files.rows import Columns, Row, all_or_nothing
from stancehouse.files.tables import read_table
from stancehouse.stance.model import checked_pair

PAIR_HEADINGS = {
    "claim": ("claim", "headline", "statement", "الادعاء"),
    "document": (
        "document",
        "text",
        "body",
        "articleBody",
        "article",
        "evidence",
        "النص",
        "الوثيقة",
    ),
}


def row_pair(row: Row) -> dict[str, str]:
    return checked_pair(row.text("claim"), row.text("document"))


def read_pairs(path: Path) -> pl.DataFrame:
    """All the rows or none, since results are matched to rows by their order."""
    rows = read_table(path, Columns(PAIR_HEADINGS, ("claim", "document")))
    if not rows:
        raise InputError(f"{path.name} has no pairs.")
    return pl.DataFrame(all_or_nothing(rows, path.name, row_pair))
