"""What comes in: claims and documents."""

import polars as pl

from stancehouse.names import LANGUAGES
from stancehouse.warehouse.declaration import CLAIM_ID, Column, Table, View, count

SIGHTINGS = Table(
    "sightings",
    "Each place where a claim was seen, in the spelling that it had there.",
    "fact",
    ("sighting_id",),
    (
        Column("sighting_id", "Made from the row's content."),
        CLAIM_ID,
        Column("text", "The statement that is checked, without framing."),
        Column("original", "The claim as it came."),
        Column("language", "Detected from the text.", allowed=LANGUAGES),
        Column("flags", "Why the claim needs care.", pl.List(pl.String)),
        Column("channel", "The file, feed or command that brought it."),
        count("line", "Its line or position there.", optional=True),
        Column("claim_date", "When the claim was made.", pl.Date, optional=True),
        Column("claimant", "Who made it.", optional=True),
        Column("origin_url", "Where it was made.", optional=True),
        Column("truth", "Its truth, where the user vouches for it.", pl.Boolean, optional=True),
        Column("review_url", "The fact-check that it came from.", optional=True),
        Column("review_title", "That fact-check's headline.", optional=True),
        Column("reviewer", "Who published that fact-check.", optional=True),
        Column("review_date", "When they did.", pl.Date, optional=True),
        Column("rating", "Their rating, in their words.", optional=True),
        Column("mapped_rating", "That rating on a common scale, if known.", optional=True),
        Column("wanted", "False if it was taken in only to be matched against.", pl.Boolean),
    ),
)

ORIGIN_EDITS = Table(
    "origin_edits",
    "The origins that an editor took off a claim, or put back.",
    "event",
    ("claim_id", "origin_url"),
    (
        CLAIM_ID,
        Column("origin_url", "As in `sightings`."),
        Column("removed", "False once put back.", pl.Boolean),
        Column("editor", "Who made the change."),
    ),
    history="origin_edit_history",
)

REJECTIONS = Table(
    "rejections",
    "Input rows and files that could not be used.",
    "fact",
    ("channel", "line", "content", "reason"),
    (
        Column("channel", "The file, feed or command."),
        count("line", "The row's line or position; null for a whole file.", optional=True),
        Column("content", "The row, up to 10,000 characters."),
        Column("reason", "What was wrong."),
    ),
)

DOCUMENTS = Table(
    "documents",
    "The local archive: documents added, fetched, taken from a watched publisher, or attached.",
    "fact",
    ("document_id",),
    (
        Column("document_id", "Made from the address, title, date and text."),
        Column("url", "Its address.", optional=True),
        Column("page_key", "The address without scheme, www or tracking.", optional=True),
        Column(
            "source", "Its publisher's domain or blog, else the source or file named on import."
        ),
        Column("title", "Its headline.", optional=True),
        Column("published", "Its date of publication.", pl.Date, optional=True),
        Column("language", "By script.", allowed=LANGUAGES),
        Column("text", "The text that every offset indexes."),
        Column("acquired", "How it came.", allowed=("added", "fetched", "watched", "attached")),
        Column("captured", "For an as-of date, the day of its capture.", pl.Date, optional=True),
    ),
)

FETCHES = Table(
    "fetches",
    "The latest attempt to download each page.",
    "event",
    ("url",),
    (
        Column("url", "The address asked for."),
        Column("outcome", "`retry` may pass later.", allowed=("fetched", "retry", "refused")),
        Column("reason", "Why it failed.", optional=True),
        Column("document_id", "The document that it gave, or found unchanged.", optional=True),
        Column("barred", "Whether the settings forbade the address.", pl.Boolean, optional=True),
        Column("final_url", "Where its redirects ended.", optional=True),
        Column("etag", "The page's ETag, for the next request.", optional=True),
        Column("last_modified", "Its Last-Modified, likewise.", optional=True),
    ),
    history="fetch_history",
)

REPLACEMENTS = Table(
    "replacements",
    "Documents whose page has changed. Each stays in `documents`, and leaves the verdicts.",
    "event",
    ("document_id",),
    (
        Column("document_id", "The earlier version."),
        Column("replaced_by", "The latest; null if the page has changed back.", optional=True),
    ),
    history="replacement_history",
)

STANDING_SIGHTINGS = View(
    "standing_sightings",
    "`sightings`, with no `origin_url` where an editor has removed it.",
    """
    SELECT s.* REPLACE (if(e.removed, NULL, s.origin_url) AS origin_url)
    FROM sightings s LEFT JOIN origin_edits e USING (claim_id, origin_url)
    """,
)

CLAIMS = View(
    "claims",
    "One row per claim, however it was spelled. Text and origin are those first seen, unless an"
    " editor has respelled it or removed that origin."
    " `truth` is null where sightings contradict each other.",
    """
    SELECT claim_id,
           coalesce(arg_max(text, row_id) FILTER (channel = 'editor'), arg_min(text, row_id))
               AS text,
           arg_min(original, row_id) AS original,
           arg_min(language, row_id) AS language,
           list_sort(list_distinct(flatten(list(flags)))) AS flags,
           arg_min(channel, row_id) AS channel,
           arg_min(claimant, row_id) AS claimant,
           arg_min(origin_url, row_id) AS origin_url,
           min(claim_date) AS claim_date,
           CASE WHEN bool_and(truth) = bool_or(truth) THEN bool_and(truth) END AS truth,
           bool_or(wanted) AS wanted,
           count(*) AS sighting_count,
           min(recorded_at) AS first_seen_at,
           max(recorded_at) AS last_seen_at,
           arg_min(flow_run_id, row_id) AS flow_run_id
    FROM standing_sightings GROUP BY claim_id
    """,
)

FACT_CHECKS = View(
    "fact_checks",
    "Other desks' fact-checks that were taken in.",
    """
    SELECT DISTINCT claim_id, original AS claim, review_url, review_title, reviewer, review_date,
           rating, mapped_rating
    FROM sightings WHERE review_url IS NOT NULL OR rating IS NOT NULL
    """,
)

TABLES = (SIGHTINGS, ORIGIN_EDITS, REJECTIONS, DOCUMENTS, FETCHES, REPLACEMENTS)
VIEWS = (STANDING_SIGHTINGS, CLAIMS, FACT_CHECKS)
