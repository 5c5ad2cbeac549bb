"""Reads the form on which annotators and editors label a pair."""

from typing import Annotated

import polars as pl
from fastapi import Form, HTTPException

from stancehouse.annotation.votes import checked_spans
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.warehouse import labelling
from stancehouse.warehouse.annotation_queue import with_texts
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.store import Warehouse

Ticked = Annotated[list[str] | None, Form()]


def find_pair(warehouse: Warehouse, claim_id: str, document_id: str) -> RowDict:
    """A pair's ids and texts."""
    ids = {"claim_id": claim_id, "document_id": document_id}
    pairs = with_texts(warehouse, pl.DataFrame([ids]))
    if pairs.is_empty():
        raise HTTPException(404, "There is no such pair.")
    return pairs.row(0, named=True) | {"pair_id": content_id(claim_id, document_id)}


def chosen_label(pair: RowDict, stance: str, marks: list[str] | None) -> RowDict:
    """The label that a form gives. Each mark is a sentence's `start:end`."""
    try:
        spans = [(int(start), int(end)) for start, end in (mark.split(":") for mark in marks or ())]
    except ValueError:
        raise InputError("The rationale is outside the document.") from None
    checked = checked_spans(stance, spans, pair["text"])
    return labelling.label_row(pair["claim_id"], pair["document_id"], stance, checked)
