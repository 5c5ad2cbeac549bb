"""Claims to earlier claims like them."""

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.claims.matching import SHOWN_MATCHES, SHOWN_SIMILARITY
from stancehouse.tasks.run import Run
from stancehouse.warehouse.tables.checking import MATCHES


@task(name="earlier fact-checks", cache_policy=NO_CACHE)
def match(run: Run, claims: pl.DataFrame) -> pl.DataFrame:
    known_ids, index = run.known_claims
    nearest = index.nearest(claims["text"].to_list(), SHOWN_MATCHES + 1)
    return MATCHES.frame(
        [
            {"claim_id": claim_id, "matched_claim_id": known_ids[at], "similarity": round(score, 4)}
            for claim_id, found in zip(claims["claim_id"], nearest, strict=True)
            for at, score in found
            if known_ids[at] != claim_id and score >= SHOWN_SIMILARITY
        ]
    )
