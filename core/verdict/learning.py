"""Learns the verdict rule from claims of known truth."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize

from stancehouse.ids import content_id
from stancehouse.names import SIDES
from stancehouse.sources import publisher
from stancehouse.verdict.reliability import Reliability
from stancehouse.verdict.rule import VerdictRule, side_features
from stancehouse.verdict.voices import Evidence
from stancehouse.verdict.weighing import sides, strengths

# Of false claims, the share that may be called supported, and of true ones, refuted.
_WRONGLY_SUPPORTED = 0.03
_WRONGLY_REFUTED = 0.02
_LEAST_CONFIDENCE = 0.75
_FEWEST_OF_EACH_TRUTH = 50


class Case(NamedTuple):
    """A claim's truth, and the strengths of the voices for and against it."""

    claim_key: str
    truth: bool
    agree: list[float]
    disagree: list[float]


def _source(url: str | None, document: str) -> str:
    return publisher(url) if url else content_id(document)


def source_record(labels: pl.DataFrame) -> Reliability:
    """How often each source's labelled stances matched the truth."""
    rows = labels.filter(pl.col("stance").is_in(SIDES), pl.col("truth").is_not_null())
    columns = rows.select(
        "url", "document", "claim_key", (pl.col("stance") == "agree") == pl.col("truth")
    )
    return Reliability(
        {}, [(_source(url, text), key, right) for url, text, key, right in columns.rows()]
    )


def cases(labels: pl.DataFrame, judged: pl.DataFrame, reliability: Reliability) -> list[Case]:
    """A case for each claim of known truth, from the predicted stances of its documents."""
    rows = labels.select("claim_key", "truth", "url", "document").with_columns(judged)
    found = []
    for (key, truth), pairs in rows.drop_nulls("truth").group_by(
        "claim_key", "truth", maintain_order=True
    ):
        evidence = []
        for at, row in enumerate(pairs.filter(pl.col("stance").is_in(SIDES)).to_dicts()):
            source = _source(row["url"], row["document"])
            quote = row["rationale"][0]["text"] if row["rationale"] else ""
            about = (
                str(at),
                source,
                row["stance"],
                row[f"p_{row['stance']}"],
                row["document"],
                quote,
            )
            evidence.append(Evidence(*about, weight=reliability.weight(source, row["url"], key)))
        agree, disagree, _ = sides(evidence)
        found.append(Case(key, truth, strengths(agree), strengths(disagree)))
    return found


def _threshold(wrong: list[float], total: int, allowed: float) -> float:
    """The least confidence that lets through no more than the allowed share of wrong verdicts."""
    ranked = sorted(wrong, reverse=True)[int(allowed * total) :]
    return max(_LEAST_CONFIDENCE, ranked[0] + 1e-6 if ranked else 0)


def fit_rule(
    labels: pl.DataFrame, reliability: Reliability, out_of_fold: Callable[[], pl.DataFrame]
) -> VerdictRule:
    """The default rule, unless enough claims of each truth are labelled."""
    truths = labels.drop_nulls("truth").unique("claim_key")["truth"]
    true, false = int(truths.sum()), int((~truths).sum())
    if min(true, false) < _FEWEST_OF_EACH_TRUTH:
        return VerdictRule()
    # Claims with no voice are left out: the rule must not learn what silence means in one corpus.
    heard = [c for c in cases(labels, out_of_fold(), reliability) if c.agree or c.disagree]
    if not heard:
        return VerdictRule()
    features = np.array([(*side_features(c.agree), *side_features(c.disagree)) for c in heard])
    signed = features * [1, 1, -1, -1] * np.array([1 if c.truth else -1 for c in heard])[:, None]
    # No bias, so no evidence means even odds; no negative weight, so agreement never hurts.
    fitted = minimize(
        lambda w: np.logaddexp(0, -signed @ w).sum() + 0.5 * ((w - 1) ** 2).sum(),
        np.ones(4),
        bounds=[(0.25, None)] * 4,
    )
    a, b, c, d = (round(float(weight), 4) for weight in fitted.x)
    rule = VerdictRule((a, b), (c, d), 0.0, 0.0)
    decided = [(case.truth, *rule.decide(case.agree, case.disagree)) for case in heard]
    supported = [sure for truth, verdict, sure in decided if verdict == "supported" and not truth]
    refuted = [sure for truth, verdict, sure in decided if verdict == "refuted" and truth]
    return replace(
        rule,
        supported_from=_threshold(supported, false, _WRONGLY_SUPPORTED),
        refuted_from=_threshold(refuted, true, _WRONGLY_REFUTED),
    )
