"""What a verdict is derived from, and how far each claim has been gathered, read and weighed."""

import polars as pl

from stancehouse.names import COVERAGES
from stancehouse.warehouse.declaration import (
    CLAIM_ID,
    DOCUMENT_ID,
    MODEL_VERSION,
    REASONS,
    Column,
    Table,
    View,
    count,
    share,
)

CANDIDATES = Table(
    "candidates",
    "Every document that a search has found for a claim. It stays when a later search misses it.",
    "fact",
    ("claim_id", "document_id", "role"),
    (
        CLAIM_ID,
        DOCUMENT_ID,
        Column("role", "An origin is kept to recognise its copies.", allowed=("result", "origin")),
        count("rank", "A result's place when it was first found, from 1.", optional=True),
    ),
)

GATHERINGS = Table(
    "gatherings",
    "How far the search for each claim's evidence has come.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("coverage", "`unverified` takes at least `partial`.", allowed=COVERAGES),
        Column("problems", "What went wrong in the last attempt.", REASONS),
        Column("retry", "Whether the next run searches again.", pl.Boolean),
        count("attempts", "Attempts in a row that have asked for a retry."),
        count("page_attempts", "Those of them in which pages could not be read."),
        Column("as_of", "The last day of evidence allowed.", pl.Date, optional=True),
        Column("model", "The model that was named; null for the settings'.", optional=True),
        Column("searched_at", "When the engines were last asked.", pl.Datetime("us")),
        Column("through", "The latest commit when they were."),
        Column("basis", "A digest of the engines, the archive's size and the search's settings."),
    ),
    history="gathering_history",
)

ARCHIVE_SWEEPS = Table(
    "archive_sweeps",
    "Each time that new documents were compared with all claims.",
    "event",
    ("row_id",),
    (Column("through", "The latest commit whose documents were compared."),),
)

READINGS = Table(
    "readings",
    "The model whose stances count for each claim.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        MODEL_VERSION,
        Column("verdict_rule", "That model's rule, as JSON; `{}` for the shipped one."),
    ),
    history="reading_history",
)

FACT_STANCES = Table(
    "fact_stances",
    "For a claim of several facts, whether an agreeing document backs each.",
    "fact",
    ("claim_id", "document_id", "model_version", "fact"),
    (
        CLAIM_ID,
        DOCUMENT_ID,
        MODEL_VERSION,
        Column("fact", "One clause of the claim."),
        share("p_agree", "The probability that the document agrees with it."),
    ),
)

WEIGHED_PAGE = pl.Struct(
    {
        "document_id": pl.String,
        "source": pl.String,
        "host": pl.String,
        "weight": pl.Float64,
        "rated": pl.String,
        "was_right": pl.Boolean,
    }
)

WEIGHINGS = Table(
    "weighings",
    "What each claim's verdict was weighed from. When any of it changes, it is weighed again.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("through", "The latest commit that it took in."),
        Column("basis", "A digest of the settings and code of weighing."),
        Column("unread", "Whether a document was still waiting for the model.", pl.Boolean),
        Column("on_record", "Whether any source has an entry for this claim.", pl.Boolean),
        Column(
            "pages",
            "Each related page, with its source's weight and rating. On a claim of confirmed truth,"
            " `was_right` is the entry in that source's record.",
            pl.List(WEIGHED_PAGE),
        ),
    ),
)

TABLES = (CANDIDATES, GATHERINGS, ARCHIVE_SWEEPS, READINGS, FACT_STANCES, WEIGHINGS)
VIEWS: tuple[View, ...] = ()
