"""Labelled pairs, into and out of the warehouse."""

from collections.abc import Sequence

import polars as pl

from stancehouse.corpora.corpus import SCHEMA
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.learning import CORPORA, CORPUS_PAIRS, CORPUS_TEXTS

DESK = "desk"
_REMOVED = "removed"


def _with_text_ids(labels: pl.DataFrame) -> pl.DataFrame:
    ids = {text: content_id(text) for text in labels["document"].unique()}
    return labels.with_columns(
        text_id=pl.col("document").replace_strict(ids, return_dtype=pl.String)
    )


def labels_version(labels: pl.DataFrame) -> str:
    return content_id(_with_text_ids(labels.select(SCHEMA.names())).drop("document").rows())


def corpus_tables(name: str, format_name: str, corpus: pl.DataFrame) -> dict[str, pl.DataFrame]:
    if name == DESK:
        raise InputError(f"The name {DESK!r} is taken by the desk's own labels. Choose another.")
    version = content_id(name, labels_version(corpus))
    rows = (
        _with_text_ids(corpus)
        .with_row_index("position")
        .with_columns(corpus_version=pl.lit(version))
    )
    about = {
        "corpus": name,
        "corpus_version": version,
        "format": format_name,
        "pair_count": len(rows),
    }
    return {
        "corpora": CORPORA.frame([about]),
        "corpus_texts": CORPUS_TEXTS.frame(rows.unique("text_id").rename({"document": "text"})),
        "corpus_pairs": CORPUS_PAIRS.frame(rows),
    }


def removal(name: str) -> dict[str, pl.DataFrame]:
    """The row that removes a corpus: a version of it with no pairs."""
    if name == DESK:
        raise InputError("The desk's own labels are no corpus, and can't be removed as one.")
    row = {"corpus": name, "corpus_version": _REMOVED, "format": _REMOVED, "pair_count": 0}
    return {"corpora": CORPORA.frame([row])}


def corpus_names(warehouse: Warehouse, chosen: Sequence[str]) -> list[str]:
    """The corpora chosen, if they all exist, or else all that there are."""
    known = warehouse.query("SELECT DISTINCT corpus FROM labels ORDER BY 1")["corpus"].to_list()
    if not known:
        raise InputError("There is no corpus or label yet. Add one with `stancehouse corpus add`.")
    unknown = [name for name in chosen if name not in known]
    if unknown:
        raise InputError(f"There is no corpus {unknown[0]!r}. There are: {', '.join(known)}.")
    return list(chosen) or known


def require_two_stances(labels: pl.DataFrame) -> None:
    if labels["stance"].n_unique() < 2:
        corpora = "+".join(labels["corpus"].unique().sort())
        raise InputError(f"Every label of {corpora} is {labels['stance'][0]}. Add other stances.")


def read_labels(warehouse: Warehouse, corpora: Sequence[str] = ()) -> pl.DataFrame:
    """The rows of the view `labels` for the named corpora, or for all."""
    columns = ", ".join(("corpus", "label_id", "random_sample", "rumour_id", *SCHEMA))
    sql = f"SELECT {columns} FROM labels WHERE corpus IN ?"
    return warehouse.query(sql, [corpus_names(warehouse, corpora)]).sort("corpus", "label_id")
