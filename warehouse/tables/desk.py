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
        Column("unassigned", "True once its owner is taken off.", pl.Boolean, optional=True),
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

_LABELLED = (PAIR_ID, CLAIM_ID, DOCUMENT_ID)
_RATIONALE = Column("rationale", "Offsets in `documents.text`.", SPANS)
_PERSON = Column("person", "The annotator's name, in lower case and without vowel marks.")

ANNOTATIONS = Table(
    "annotations",
    "Each annotator's latest vote on a pair.",
    "event",
    ("pair_id", "annotator"),
    (
        *_LABELLED,
        Column("annotator", "Who voted."),
        Column("stance", "Their vote. The views show null if it is withdrawn.", allowed=STANCES),
        _RATIONALE,
        Column("withdrawn", "True if they undid the vote.", pl.Boolean, optional=True),
    ),
    history="annotation_history",
    shown={"stance": "CASE WHEN withdrawn IS NOT TRUE THEN stance END"},
)

SKIPS = Table(
    "skips",
    "The pairs that an annotator passed over. They stay in everyone else's queue.",
    "event",
    ("pair_id", "person"),
    (
        *_LABELLED,
        _PERSON,
        Column("skipped", "False once they have asked for it again.", pl.Boolean),
    ),
    history="skip_history",
)

ANNOTATOR_LANGUAGES = Table(
    "annotator_languages",
    "The languages that an annotator reads. One who has not chosen is given all.",
    "event",
    ("person",),
    (_PERSON, Column("languages", "Of `ar`, `en` and `other`.", pl.List(pl.String))),
    history="annotator_language_history",
)

RULINGS = Table(
    "rulings",
    "An editor's word on a pair: a correction, an adjudication or a gold pair. It outranks votes.",
    "event",
    ("pair_id",),
    (
        *_LABELLED,
        Column("stance", "Null once withdrawn.", optional=True, allowed=STANCES),
        _RATIONALE,
        Column("gold", "Whether it is hidden in the queue, to score annotators.", pl.Boolean),
        Column("editor", "Who ruled."),
    ),
    history="ruling_history",
)

DESK_LABELS = Table(
    "desk_labels",
    "Where the votes and rulings on a pair stand. Its stance replaces the model's in verdicts.",
    "event",
    ("pair_id",),
    (
        *_LABELLED,
        Column("stance", "Null while it is open or disputed.", optional=True, allowed=STANCES),
        _RATIONALE,
        Column("state", "How it stands.", allowed=("open", "disputed", "voted", "ruled")),
        Column("random_sample", "Whether it is in the queue's random share.", pl.Boolean),
    ),
    history="desk_label_history",
)

PICTURES = Table(
    "pictures",
    "The address of the picture that a claim is about. It is never downloaded.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("url", "Null once removed.", optional=True),
        Column("editor", "Who gave it."),
    ),
)

PUBLICATIONS = Table(
    "publications",
    "What an editor wrote for the public on a rated rumour.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("rating", "The rating that it was written for."),
        Column("summary", "For readers; null once withdrawn.", optional=True),
        Column(
            "quotes",
            "The chosen sentences, as offsets in `documents.text`.",
            pl.List(pl.Struct({"document_id": pl.String, "start": pl.Int64, "end": pl.Int64})),
        ),
        Column("editor", "Who wrote it."),
    ),
    history="publication_history",
)

PURGES = Table(
    "purges",
    "What was purged, so that no feed or search brings it back.",
    "fact",
    ("purged_id",),
    (Column("purged_id", "A claim's or document's id, or a hash of a page's address."),),
)

TABLES = (
    RATINGS,
    TRIAGE,
    ATTACHMENTS,
    ANNOTATIONS,
    SKIPS,
    ANNOTATOR_LANGUAGES,
    RULINGS,
    DESK_LABELS,
    PICTURES,
    PUBLICATIONS,
    PURGES,
)
VIEWS: tuple[View, ...] = ()
