"""What editors and annotators say."""

import polars as pl

from stancehouse.names import STANCES
from stancehouse.warehouse.declaration import (
    CLAIM_ID,
    DOCUMENT_ID,
    PAIR_ID,
    SPANS,
    Column,
    Table,
    View,
)

RATINGS = Table(
    "ratings",
    "An editor's rating of a claim. It outranks the model's verdict, and both are kept.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("rating", "On the desk's own scale; null once withdrawn.", optional=True),
        Column("truth", "What the rating says of the claim's truth.", pl.Boolean, optional=True),
        Column("note", "The editor's note.", optional=True),
        Column("editor", "Who rated it."),
    ),
    history="rating_history",
)

TRIAGE = Table(
    "triage",
    "Who owns a claim, and whether it was dismissed or merged into another.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("owner", "Who it is assigned to.", optional=True),
        Column("dismissed", "A dismissed claim is not checked on schedule.", pl.Boolean),
        Column("merged_into", "Nor is one merged into this other claim.", optional=True),
        Column("editor", "Who made the change."),
    ),
    history="triage_history",
)

ATTACHMENTS = Table(
    "attachments",
    "Documents that an editor attached to a claim. No exclusion or filter applies to them.",
    "event",
    ("claim_id", "document_id"),
    (
        CLAIM_ID,
        DOCUMENT_ID,
        Column("attached", "False once removed.", pl.Boolean),
        Column("editor", "Who made the change."),
    ),
    history="attachment_history",
)

DESK_LABELS = Table(
    "desk_labels",
    "The stance that people settled on for a pair. It replaces the model's in the next verdict.",
    "event",
    ("pair_id",),
    (
        PAIR_ID,
        CLAIM_ID,
        DOCUMENT_ID,
        Column("stance", "Null if it is no longer settled.", optional=True, allowed=STANCES),
        Column("rationale", "Offsets in `documents.text`.", SPANS),
        Column("method", "How it was settled."),
    ),
    history="desk_label_history",
)

TABLES = (RATINGS, TRIAGE, ATTACHMENTS, DESK_LABELS)
VIEWS: tuple[View, ...] = ()
