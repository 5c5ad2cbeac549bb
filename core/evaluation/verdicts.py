"""Scores verdicts as a desk meets them, and as Baly et al. did."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from stancehouse.verdict.decision import forces
from stancehouse.verdict.learning import cases, source_record
from stancehouse.verdict.rule import VerdictRule


def guesses(train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """Two baselines that read no evidence. They show how much of a corpus's truth is artefact."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    known, held = (
        part.drop_nulls("truth")
        .group_by("claim_key", maintain_order=True)
        .agg(pl.col("claim", "truth").first(), documents=pl.len())
        for part in (train, test)
    )
    wording = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 4)), LogisticRegression()
    )
    wording.fit(known["claim"], known["truth"])
    counting = LogisticRegression().fit(known.select("documents"), known["truth"])
    return held.select(
        "claim_key",
        by_wording=pl.Series(wording.predict(held["claim"]), dtype=pl.Boolean),
        by_count=pl.Series(counting.predict(held.select("documents")), dtype=pl.Boolean),
        by_majority=2 * known["truth"].sum() > known.height,
    )


def fold_verdicts(
    train: pl.DataFrame, test: pl.DataFrame, judged: pl.DataFrame, rule: VerdictRule
) -> pl.DataFrame | None:
    """A row per test claim of known truth. Sources' records come from the training claims."""
    if train["truth"].drop_nulls().n_unique() < 2 or test["truth"].is_null().all():
        return None
    rows = [
        {
            "claim_key": case.claim_key,
            "truth": case.truth,
            "verdict": case.outcome(rule),
            "leaning": rule.truth(forces(case.agree), forces(case.disagree)) - 0.5,
        }
        for case in cases(test, judged, source_record(train))
    ]
    return pl.DataFrame(rows).join(guesses(train, test), on="claim_key")


def proportion(hits: Sequence[bool] | pl.Series) -> dict[str, Any]:
    """A count and its percentage, with Wilson's 95% interval."""
    from scipy.stats import binomtest

    count, total = int(sum(hits)), len(hits)
    if not total:
        return {"count": 0, "of": 0, "percent": None, "interval": None}
    bounds = binomtest(count, total).proportion_ci(method="wilson")
    percents = [round(100 * float(value), 1) for value in (count / total, *bounds)]
    return {"count": count, "of": total, "percent": percents[0], "interval": percents[1:]}


def verdict_scores(claims: pl.DataFrame) -> dict[str, dict[str, Any]]:
    truth, leaning = claims["truth"], claims["leaning"]
    supported, refuted = claims["verdict"] == "supported", claims["verdict"] == "refuted"
    # The paper's measure forces an answer, so a claim with no evidence gets the commoner one.
    forced = (leaning > 0).zip_with(leaning != 0, claims["by_majority"])
    measures = {
        "false_claims_supported": supported.filter(~truth),
        "true_claims_supported": supported.filter(truth),
        "supported_precision": truth.filter(supported),
        "true_claims_refuted": refuted.filter(truth),
        "false_claims_refuted": refuted.filter(~truth),
        "refuted_precision": ~truth.filter(refuted),
        "decided": supported | refuted,
        "forced_accuracy": forced == truth,
        "document_count_baseline": claims["by_count"] == truth,
        "claim_only_baseline": claims["by_wording"] == truth,
    }
    return {name: proportion(hits) for name, hits in measures.items()}
