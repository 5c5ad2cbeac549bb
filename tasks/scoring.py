"""Documents to scored and filtered pairs."""

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse import remote
from stancehouse.encoders import shared
from stancehouse.ids import content_id
from stancehouse.similarity.scores import drop_reason, scorer_version
from stancehouse.tasks.fetching import Gathered, exclusions
from stancehouse.tasks.run import Run
from stancehouse.warehouse.tables.checking import PAIRS

_SCORES = ("trigram_containment", "embedding_similarity", "word_coverage", "cross_language")
_TEXTS = dict.fromkeys(("claim", "language", "document", "excluded"), pl.String)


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
                "document": document["text"],
                "excluded": rules.of_document(address, document["text"], document["published"]),
            }
        )
    ids = dict.fromkeys(("pair_id", "claim_id", "document_id"), pl.String)
    return pl.DataFrame(rows, schema={**ids, "rank": pl.Int64, "labelled": pl.Boolean, **_TEXTS})


@task(name="similarity", cache_policy=NO_CACHE)
def score(run: Run, claims: pl.DataFrame, gathered: Gathered) -> pl.DataFrame:
    """Rows of `pairs`, with the `claim`, its `language` and the `document` beside them."""
    candidates = _candidates(run, claims, gathered)
    if candidates.is_empty():
        return pl.DataFrame(schema={**PAIRS.schema, **_TEXTS})
    scorer = scorer_version(shared.embedder(encoders := run.settings.encoders))
    stored = run.warehouse.query(
        f"SELECT DISTINCT ON (pair_id) pair_id, {', '.join(_SCORES)} FROM pairs"
        " WHERE starts_with(filter_version, ?)",
        [scorer],
        pair_id=candidates["pair_id"],
    )
    scored = candidates.join(stored, on="pair_id")
    if not (fresh := candidates.join(stored, on="pair_id", how="anti")).is_empty():
        scores = run.workers.over_pairs(remote.similarities, fresh, encoders, scorer)
        scored = pl.concat([scored, fresh.with_columns(scores)])
    reason = pl.coalesce(
        "excluded", pl.when(~pl.col("labelled")).then(drop_reason(run.settings.filter))
    )
    scored = scored.with_columns(drop_reason=pl.when(pl.col("rank") > 0).then(reason))
    versions = [f"{scorer}-{content_id(reason)[:8]}" for reason in scored["drop_reason"]]
    return scored.with_columns(
        filter_version=pl.Series(versions), kept=pl.col("drop_reason").is_null()
    ).sort("claim_id", "rank", "document_id")
