"""Loads a batch of claims, less those that nothing has changed for."""

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.files.dates import as_of_date
from stancehouse.ids import content_id
from stancehouse.tasks.run import Run

_CLAIMS = """
    SELECT claim_id, c.text, c.language, c.flags, c.claim_date, s.origins, s.reviews,
           s.made_on,
           coalesce(a.attached, []) AS attached, coalesce(l.labels, []) AS labels,
           k.status, k.retry, coalesce(k.attempts, 0) AS attempts, k.as_of, k.basis
    FROM claims c
    JOIN (
        SELECT claim_id, list_sort(list_distinct(list(origin_url))) AS origins,
               list_sort(list_distinct(list(review_url))) AS reviews,
               max(coalesce(claim_date, recorded_at::DATE)) AS made_on
        FROM sightings GROUP BY 1
    ) s USING (claim_id)
    LEFT JOIN (
        SELECT claim_id, list(document_id ORDER BY document_id) AS attached
        FROM attachments WHERE attached GROUP BY 1
    ) a USING (claim_id)
    LEFT JOIN (
        SELECT claim_id, list({document_id: document_id, stance: stance, rationale: rationale}
                              ORDER BY document_id) AS labels
        FROM desk_labels WHERE stance IS NOT NULL GROUP BY 1
    ) l USING (claim_id)
    LEFT JOIN checks k USING (claim_id)
"""
_OWN_BASIS = ("flags", "origins", "reviews", "made_on", "attached", "labels", "as_of")


@task(name="load claims", cache_policy=NO_CACHE)
def load_claims(run: Run, claim_ids: list[str], as_of: str | None, force: bool) -> pl.DataFrame:
    """Without `as_of`, a claim keeps the date of its last check, so a retry leaks nothing.

    `blocker` says why a claim can't be searched for. `verdict_stands` says whether its last verdict
    holds if this check fails: one reached under another date does not.
    """
    order = pl.DataFrame({"claim_id": claim_ids})
    stored = run.warehouse.query(_CLAIMS, claim_id=claim_ids)
    claims = order.join(stored, on="claim_id", maintain_order="left")
    earlier_as_of = claims["as_of"]
    if as_of == "claim":
        claims = claims.with_columns(as_of=pl.col("claim_date"))
    elif as_of:
        claims = claims.with_columns(
            as_of=pl.lit(None if as_of == "now" else as_of_date(as_of), dtype=pl.Date)
        )
    basis = pl.Series([content_id(run.basis, row) for row in claims.select(_OWN_BASIS).rows()])
    undated = pl.col("as_of").is_null() & (as_of == "claim")
    current = ((pl.col("basis") == basis.cast(pl.String)) & ~pl.col("retry")).fill_null(False)
    return claims.with_columns(
        basis=basis,
        verdict_stands=pl.col("status").is_in(["checked", "needs_editor"]).fill_null(False)
        & pl.col("as_of").eq_missing(earlier_as_of)
        & ~undated,
        wanted=~current | force | undated,
        blocker=pl.when(undated).then(pl.lit("it has no date, which --as-of claim needs")),
    ).filter("wanted")
