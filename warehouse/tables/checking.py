"""What checking a claim produces."""

import polars as pl

from stancehouse.names import LANGUAGES, SEARCH_OUTCOMES, STANCES, STATUSES, VERDICTS
from stancehouse.warehouse.declaration import (
    CLAIM_ID,
    DOCUMENT_ID,
    MODEL_VERSION,
    PAIR_ID,
    PROBABILITIES_SUM_TO_ONE,
    REASONS,
    Column,
    Invariant,
    Lookup,
    Table,
    View,
    count,
    share,
)

SEARCHES = Table(
    "searches",
    "Each query sent to an engine, and what came back.",
    "fact",
    ("search_id",),
    (
        Column("search_id", "Made from the row's content."),
        CLAIM_ID,
        Column("engine", "The engine."),
        Column("query", "The claim or a sub-query."),
        Column("outcome", "Only `results` and `empty` are answers.", allowed=SEARCH_OUTCOMES),
        Column("detail", "What went wrong.", optional=True),
        Column("results", "Addresses, or ids of documents without one.", pl.List(pl.String)),
    ),
)

SKIPPED_RESULTS = Table(
    "skipped_results",
    "Search results that never became a document.",
    "fact",
    ("claim_id", "url", "reason"),
    (
        CLAIM_ID,
        Column("url", "The result."),
        Column("reason", "Why it was not read."),
        Column("reason_codes", "The same, as codes with arguments.", REASONS, optional=True),
    ),
)

PAIRS = Table(
    "pairs",
    "A claim and a document found for it, as the claim's latest weighing kept or dropped it.",
    "event",
    ("pair_id",),
    (
        PAIR_ID,
        Column("filter_version", "The word vectors and the code that made its scores."),
        CLAIM_ID,
        DOCUMENT_ID,
        count("rank", "Its place in the fused results, from 1; 0 if an editor attached it."),
        share("trigram_containment", "The share of the claim's word trigrams in the document."),
        Column(
            "embedding_similarity",
            "The best cosine between the mean word vectors of the claim and of a sentence.",
            pl.Float64,
            between=(-1, 1),
        ),
        share("word_coverage", "The largest share of the claim's stems in one sentence."),
        Column("cross_language", "Whether its best sentence is in the other language.", pl.Boolean),
        Column("kept", "Whether it went on to the stance model.", pl.Boolean),
        Column("drop_reason", "Why it did not.", optional=True),
        Column("drop_code", "The same, as a code.", optional=True),
    ),
    history="pair_history",
    invariants=(
        Invariant(
            "dropped_with_a_reason",
            "A pair has a drop_reason if it was not kept, and only then.",
            pl.col("kept") == pl.col("drop_reason").is_null(),
        ),
    ),
)

STANCE_TABLE = Table(
    "stances",
    "A model's judgement of a pair.",
    "fact",
    ("pair_id", "model_version"),
    (
        PAIR_ID,
        MODEL_VERSION,
        CLAIM_ID,
        DOCUMENT_ID,
        Column("language", "The claim's language.", allowed=LANGUAGES),
        Column("stance", "The model's answer.", allowed=STANCES),
        *(share(f"p_{stance}", f"The probability of {stance}.") for stance in STANCES),
    ),
    invariants=(PROBABILITIES_SUM_TO_ONE,),
)


def _offsets_give_the_text() -> pl.Expr:
    document, start, end = pl.col("document"), pl.col("start"), pl.col("end")
    within = (start >= 0) & (start < end) & (end <= document.str.len_chars())
    return within & (document.str.slice(start, (end - start).clip(0)) == pl.col("text"))


RATIONALES = Table(
    "rationales",
    "The sentences that show a stance.",
    "fact",
    ("pair_id", "model_version", "rank"),
    (
        PAIR_ID,
        MODEL_VERSION,
        count("rank", "From 1, the strongest."),
        CLAIM_ID,
        DOCUMENT_ID,
        count("start", "Its offset in `documents.text`, in code points, from 0."),
        count("end", "The offset just past it."),
        Column("text", "The sentence."),
    ),
    invariants=(
        Invariant(
            "offsets_give_the_text",
            "The document has this very sentence between start and end.",
            _offsets_give_the_text(),
            Lookup("documents", key="document_id", column="text", alias="document"),
        ),
    ),
)

EVIDENCE_ITEM = pl.Struct(
    {
        "document_id": pl.String,
        "url": pl.String,
        "source": pl.String,
        "published": pl.Date,
        "stance": pl.String,
        "probability": pl.Float64,
        "weight": pl.Float64,
        "share": pl.Float64,
        "counted_with": pl.String,
        "note": pl.String,
        "note_code": pl.String,
        "rationale": pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String})),
    }
)


def _decided_with_a_quote() -> pl.Expr:
    item = pl.element().struct
    is_quoted = (item.field("share") > 0) & (item.field("rationale").list.len() > 0)
    is_decided = pl.col("verdict").is_in(["supported", "refuted"]).fill_null(False)
    return ~is_decided | pl.col("evidence").list.eval(is_quoted).list.any()


VERDICT_TABLE = Table(
    "verdicts",
    "The latest verdict on each claim. It describes the evidence found, not the truth.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column(
            "verdict",
            "Null if it needs an editor, or if the last verdict was withdrawn.",
            optional=True,
            allowed=VERDICTS,
        ),
        share(
            "confidence",
            "How firmly the evidence gives this verdict. Null for `unverified`.",
            optional=True,
        ),
        Column("partial", "Whether an engine or page failed to answer.", pl.Boolean),
        Column("reason", "The verdict in a sentence or two."),
        Column("reason_codes", "The same, as codes with arguments.", REASONS, optional=True),
        MODEL_VERSION,
        Column("evidence", "As in the view `evidence`.", pl.List(EVIDENCE_ITEM)),
    ),
    history="verdict_history",
    # A workspace from an earlier release holds a number for `unverified`.
    shown={"confidence": "CASE WHEN verdict != 'unverified' THEN confidence END"},
    invariants=(
        Invariant(
            "decided_with_a_quote",
            "A claim that is supported or refuted has a quote from a document that counted.",
            _decided_with_a_quote(),
        ),
        Invariant(
            "unverified_has_no_confidence",
            "A claim that is unverified has no confidence.",
            pl.col("verdict").ne_missing("unverified") | pl.col("confidence").is_null(),
        ),
    ),
)

CHECKS = Table(
    "checks",
    "The latest attempt to check each claim. A claim with none is pending.",
    "event",
    ("claim_id",),
    (
        CLAIM_ID,
        Column("status", "Where the claim stands.", allowed=STATUSES),
        Column("problem", "What went wrong in this attempt.", optional=True),
        Column("problem_codes", "The same, as codes with arguments.", REASONS, optional=True),
        Column("retry", "Whether the next run tries again.", pl.Boolean),
        count("attempts", "Attempts in a row that have asked for a retry."),
        Column("as_of", "The last day of evidence allowed.", pl.Date, optional=True),
        Column("basis", "A digest of the archive, engines, model and settings that were used."),
    ),
    history="check_history",
)

MATCHES = Table(
    "matches",
    "Earlier claims like this one. They are shown beside its verdict and never enter it.",
    "fact",
    ("claim_id", "matched_claim_id"),
    (
        CLAIM_ID,
        Column("matched_claim_id", "The similar claim; see `fact_checks` and `ratings`."),
        share("similarity", "By wording and meaning. A claim's negation is similar too."),
        Column(
            "opposed",
            "Whether the reader found that the two contradict. Null if it did not read them.",
            pl.Boolean,
            optional=True,
        ),
    ),
)

SOURCE_RATINGS = Table(
    "source_ratings",
    "The user's rating of each source.",
    "event",
    ("source",),
    (
        Column("source", "A domain, as in `documents.source`, or a host under one."),
        Column("rating", "The rating as it was written."),
        Column("weight", "1 is neutral.", pl.Float64, between=(0, 2)),
    ),
    history="source_rating_history",
)

FAILED_EXPECTATION = pl.Struct(
    {
        "expectation": pl.String,
        "columns": pl.String,
        "severity": pl.String,
        "failing_rows": pl.Int64,
        "could_run": pl.Boolean,
    }
)

VALIDATIONS = Table(
    "validations",
    "What Great Expectations found.",
    "event",
    ("row_id",),
    (
        Column("suite", "A table's name, a suite of your own, `stance_drift` or `corpus`."),
        Column(
            "subject",
            "The file of your own expectations, the language and model, or the corpus and fold.",
            optional=True,
        ),
        Column("outcome", "`failed` blocks.", allowed=("passed", "failed", "warning", "too few")),
        count("row_count", "The rows checked."),
        count("expectation_count", "The expectations run."),
        Column("observed", "For a distribution, its KL divergence.", pl.Float64, optional=True),
        Column("detail", "What failed, or the distribution and its reference.", optional=True),
        Column(
            "failed_expectations",
            "Each `expectation` that failed, with its `columns`, `severity` and `failing_rows`, and"
            " whether it `could_run`. Null in a row from an earlier release.",
            pl.List(FAILED_EXPECTATION),
            optional=True,
        ),
        Column(
            "result_file",
            "The whole result, in `gx/uncommitted/validations/`, for as long as it is kept.",
            optional=True,
        ),
    ),
)

EVIDENCE = View(
    "evidence",
    "The documents behind each latest verdict. `weight` is the source's, `share` is the document's"
    " part of all that was weighed, and `counted_with` names the document that speaks for it: the"
    " same publisher's, or another copy of its story.",
    """
    SELECT claim_id, model_version, flow_run_id, unnest(item)
    FROM (SELECT claim_id, model_version, flow_run_id, unnest(evidence) AS item FROM verdicts)
    """,
)

CLAIM_STATES = View(
    "claim_states",
    "Where each claim stands. Every page, export and command reads this view. A claim that was"
    " dismissed or merged into another is `dismissed`, and that is its status too unless it has"
    " been checked. Only a `checked` claim has a verdict.",
    """
    SELECT claim_id, c.text, c.original, c.language, c.flags, c.channel, c.claimant, c.origin_url,
           c.claim_date, c.first_seen_at, c.last_seen_at, c.sighting_count,
           c.wanted AND (r.role IS DISTINCT FROM 'undone' OR c.last_seen_at > r.settled_at)
               AS wanted,
           coalesce(r.rumour_id, claim_id) AS rumour_id,
           if(r.rumour_id IS NULL, t.owner, r.owner) AS owner, t.merged_into,
           coalesce(t.dismissed OR t.merged_into IS NOT NULL, false) AS dismissed,
           CASE WHEN k.status IN ('checked', 'needs_editor') THEN k.status
                WHEN t.dismissed OR t.merged_into IS NOT NULL THEN 'dismissed'
                ELSE coalesce(k.status, 'pending') END AS status,
           k.problem, k.problem_codes,
           coalesce(k.retry, true) AND t.dismissed IS NOT true AND t.merged_into IS NULL AS retry,
           k.recorded_at AS checked_at,
           v.verdict, v.confidence, v.partial, v.reason, v.reason_codes, v.model_version,
           v.evidence, v.flow_run_id,
           r.rating AS editor_rating, r.note AS editor_note, r.editor, r.rated_at
    FROM claims c LEFT JOIN checks k USING (claim_id) LEFT JOIN triage t USING (claim_id)
    LEFT JOIN holdings r USING (claim_id)
    LEFT JOIN (
        FROM verdicts SEMI JOIN (FROM checks WHERE status IN ('checked', 'needs_editor'))
        USING (claim_id)
    ) v USING (claim_id)
    """,
)

CLAIM_STATUSES = View(
    "claim_statuses",
    "Every claim that is to be checked, with the chief columns of `claim_states`. An editor's"
    " rating outranks the verdict.",
    """
    SELECT claim_id, text, language, flags, status, problem, retry, verdict, confidence, partial,
           reason, first_seen_at, checked_at, editor_rating, dismissed, rumour_id
    FROM claim_states WHERE wanted
    """,
)

TABLES = (
    SEARCHES,
    SKIPPED_RESULTS,
    PAIRS,
    STANCE_TABLE,
    RATIONALES,
    VERDICT_TABLE,
    CHECKS,
    MATCHES,
    SOURCE_RATINGS,
    VALIDATIONS,
)
VIEWS = (EVIDENCE, CLAIM_STATES, CLAIM_STATUSES)
