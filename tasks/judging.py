"""Pairs to stances and rationales."""

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.names import PROBABILITIES
from stancehouse.stance.model import RATIONALE
from stancehouse.tasks.run import Run
from stancehouse.warehouse.tables.checking import RATIONALES, STANCE_TABLE

_STORED = f"""
    SELECT pair_id, stance, {", ".join(PROBABILITIES)}, coalesce(rationale, []) AS rationale
    FROM stances LEFT JOIN (
        SELECT pair_id, list({{start: start, "end": "end", text: text}} ORDER BY rank) AS rationale
        FROM rationales GROUP BY 1
    ) USING (pair_id)
"""


@task(name="stance", cache_policy=NO_CACHE)
def judge(run: Run, pairs: pl.DataFrame) -> pl.DataFrame:
    """The kept pairs with their judgements. One that this model has judged is read back."""
    kept = pairs.filter("kept").select(
        "pair_id", "claim_id", "document_id", "claim", "language", "document"
    )
    if kept.is_empty():
        return pl.DataFrame(schema={**kept.schema, **STANCE_TABLE.schema, "rationale": RATIONALE})
    version = run.model.version
    stored = run.warehouse.query(_STORED, pair_id=kept["pair_id"], model_version=[version])
    judged = kept.join(stored, on="pair_id")
    if not (fresh := kept.join(stored, on="pair_id", how="anti")).is_empty():
        judged = pl.concat([judged, fresh.with_columns(run.judge(fresh))])
    return judged.with_columns(model_version=pl.lit(version)).sort("claim_id", "pair_id")


def rationale_rows(judged: pl.DataFrame) -> pl.DataFrame:
    sentences = judged.explode("rationale").drop_nulls("rationale").unnest("rationale")
    return RATIONALES.frame(
        sentences.with_columns(rank=pl.int_range(1, pl.len() + 1).over("pair_id"))
    )
