"""Documents to scored and filtered pairs, and the stances of those that are kept."""

from typing import NamedTuple

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.ids import content_id
from stancehouse.names import PROBABILITIES
from stancehouse.similarity.scores import SCORES, scorer_version
from stancehouse.stance.assessing import JUDGEMENT, why_dropped
from stancehouse.stance.model import RATIONALE
from stancehouse.tasks.fetching import Gathered, exclusions
from stancehouse.tasks.run import Run
from stancehouse.warehouse.tables.checking import PAIRS, RATIONALES, STANCE_TABLE

_STORED_SCORES = f"""
    SELECT DISTINCT ON (pair_id) pair_id, {", ".join(SCORES)} FROM pairs
    WHERE starts_with(filter_version, ?)
"""
_STORED_STANCES = f"""
    SELECT pair_id, stance, {", ".join(PROBABILITIES)}, coalesce(rationale, []) AS rationale
    FROM stances LEFT JOIN (
        SELECT pair_id, list({{start: start, "end": "end", text: text}} ORDER BY rank) AS rationale
        FROM rationales GROUP BY 1
    ) USING (pair_id)
"""
_ASSESSED_FROM = ("claim", "title", "document", "excluded", "labelled", "rank", "judged")
_TEXTS = dict.fromkeys(("claim", "language", "title", "document", "excluded"), pl.String)


class Assessed(NamedTuple):
    """Rows of `pairs`, and the kept pairs' judgements, with their claims and documents."""

    pairs: pl.DataFrame
    judged: pl.DataFrame


def _candidates(run: Run, claims: pl.DataFrame, gathered: Gathered) -> pl.DataFrame:
    by_id = claims.rows_by_key("claim_id", named=True, unique=True)
    rows = []
    for candidate in gathered.candidates:
        claim_id, document_id = candidate["claim_id"], candidate["document_id"]
        if (document := gathered.documents.get(document_id)) is None:
            continue
        claim = by_id[claim_id]
        origins = [gathered.documents.get(origin) for origin in gathered.origins[claim_id]]
        rules = exclusions(run, claim, tuple(origin["text"] for origin in origins if origin))
        address = document["url"] or document["source"]
        rows.append(
            candidate
            | {
                "pair_id": content_id(claim_id, document_id),
                "labelled": any(label["document_id"] == document_id for label in claim["labels"]),
                "claim": claim["text"],
                "language": claim["language"],
                "title": document["title"],
                "document": document["text"],
                "excluded": rules.of_document(address, document["text"], document["published"]),
            }
        )
    ids = dict.fromkeys(("pair_id", "claim_id", "document_id"), pl.String)
    return pl.DataFrame(rows, schema={**ids, "rank": pl.Int64, "labelled": pl.Boolean, **_TEXTS})


def _with_stored(run: Run, candidates: pl.DataFrame) -> pl.DataFrame:
    """The candidates with the scores and judgements that these versions have made before."""
    ids, query = candidates["pair_id"], run.warehouse.query
    scores = query(_STORED_SCORES, [scorer_version()], pair_id=ids)
    stances = query(_STORED_STANCES, pair_id=ids, model_version=[run.model.version])
    joined = candidates.join(scores, on="pair_id", how="left").join(
        stances.cast(JUDGEMENT), on="pair_id", how="left"
    )
    return joined.with_columns(judged=pl.col("stance").is_not_null())


@task(name="similarity and stance", cache_policy=NO_CACHE)
def assess(run: Run, claims: pl.DataFrame, gathered: Gathered) -> Assessed:
    """Reads each pair that lacks its scores, or is kept and lacks this model's judgement."""
    candidates = _candidates(run, claims, gathered)
    if candidates.is_empty():
        judged = pl.DataFrame(schema={**STANCE_TABLE.schema, "rationale": RATIONALE})
        return Assessed(pl.DataFrame(schema=PAIRS.schema), judged)
    pairs, reason = _with_stored(run, candidates), why_dropped(run.settings.filter)
    unscored = pl.col("embedding_similarity").is_null()
    unread = pairs.filter(unscored | (reason.is_null() & ~pl.col("judged")))
    if not unread.is_empty():
        results = run.assess(unread.select(_ASSESSED_FROM))
        pairs = pairs.update(results.with_columns(unread["pair_id"]), on="pair_id")
    pairs = pairs.with_columns(drop_reason=reason, kept=reason.is_null())
    versions = [f"{scorer_version()}-{content_id(why)[:8]}" for why in pairs["drop_reason"]]
    judged = pairs.filter("kept").with_columns(model_version=pl.lit(run.model.version))
    return Assessed(
        pairs.with_columns(filter_version=pl.Series(versions)).sort(
            "claim_id", "rank", "document_id"
        ),
        judged.drop("rank").sort("claim_id", "pair_id"),
    )


def rationale_rows(judged: pl.DataFrame) -> pl.DataFrame:
    sentences = judged.explode("rationale").drop_nulls("rationale").unnest("rationale")
    return RATIONALES.frame(
        sentences.with_columns(rank=pl.int_range(1, pl.len() + 1).over("pair_id"))
    )
