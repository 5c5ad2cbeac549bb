"""Learns the verdict rule from claims of known truth."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize

from stancehouse.ids import content_id
from stancehouse.names import SIDES
from stancehouse.sources import publisher
from stancehouse.verdict.decision import credible, decide, forces, refutation, support
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.hearing import hear
from stancehouse.verdict.pictures import is_about_a_picture
from stancehouse.verdict.record import settle_record
from stancehouse.verdict.reliability import Reliability
from stancehouse.verdict.rule import (
    FEWEST_OF_EACH_TRUTH,
    LEAST_LEARNED_COEFFICIENT,
    LEAST_LEARNED_THRESHOLD,
    WRONGLY_REFUTED,
    WRONGLY_SUPPORTED,
    VerdictRule,
    side_features,
)
from stancehouse.verdict.voices import Voice


class Case(NamedTuple):
    """A claim's truth, and the voices for and against it."""

    claim_key: str
    truth: bool
    agree: list[Voice]
    disagree: list[Voice]
    about_a_picture: bool

    def outcome(self, rule: VerdictRule) -> str:
        """The verdict that the evidence gets under a rule, or `needs_editor`."""
        verdict = decide(rule, self.agree, self.disagree).verdict
        if self.about_a_picture and verdict != "refuted":
            return "needs_editor"
        return verdict


def _source(url: str | None, document: str) -> str:
    return publisher(url) if url else content_id(document)


def source_record(labels: pl.DataFrame) -> Reliability:
    """Weighs each source by how often its labelled stances matched the truth."""
    rows = labels.filter(pl.col("stance").is_in(SIDES), pl.col("truth").is_not_null())
    sources = [_source(url, text) for url, text in rows.select("url", "document").rows()]
    statements = rows.select("truth", "stance", claim="claim_key").with_columns(
        source=pl.Series(sources, dtype=pl.String), probability=1.0, labelled=True, text=pl.lit("")
    )
    return Reliability({}, settle_record(statements))


def _evidence(at: int, row: dict[str, Any], reliability: Reliability) -> Evidence:
    source = _source(row["url"], row["document"])
    return Evidence(
        document_id=str(at),
        source=source,
        stance=row["stance"],
        probability=row[f"p_{row['stance']}"],
        text=row["document"],
        quotes=[span["text"] for span in row["rationale"]],
        url=row["url"],
        weight=reliability.weight(source, row["url"], row["claim_key"]),
        rated_high=reliability.is_rated_high(source, row["url"]),
        rated_satire=reliability.is_rated_satire(source, row["url"]),
    )


def cases(labels: pl.DataFrame, judged: pl.DataFrame, reliability: Reliability) -> list[Case]:
    """A case for each claim of known truth, from the predicted stances of its documents."""
    rows = labels.select("claim_key", "claim", "truth", "url", "document").with_columns(judged)
    found = []
    for (key, truth), pairs in rows.drop_nulls("truth").group_by(
        "claim_key", "truth", maintain_order=True
    ):
        related = pairs.filter(pl.col("stance") != "unrelated").to_dicts()
        evidence = [_evidence(at, row, reliability) for at, row in enumerate(related)]
        claim = pairs["claim"][0]
        agree, disagree, _ = hear(Claim(claim), evidence)
        pictured = is_about_a_picture(claim, evidence, agree + disagree)
        found.append(Case(key, truth, agree, disagree, pictured))
    return found


def _threshold(wrong: list[float], total: int, allowed: float) -> float:
    """The least probability that lets through no more than the allowed share of wrong verdicts."""
    too_many = sorted(wrong, reverse=True)[int(allowed * total) :]
    if not too_many:
        return LEAST_LEARNED_THRESHOLD
    return max(LEAST_LEARNED_THRESHOLD, too_many[0] + 1e-6)


def _features(case: Case) -> tuple[float, ...]:
    agree, disagree = forces(credible(case.agree)), forces(credible(case.disagree))
    return (*side_features(agree), *side_features(disagree))


def _fit_coefficients(heard: list[Case]) -> VerdictRule:
    """A rule with fitted coefficients, and thresholds that withhold nothing."""
    features = np.array([_features(case) for case in heard])
    truths = np.array([1 if case.truth else -1 for case in heard])
    signed = features * [1, 1, -1, -1] * truths[:, None]
    # No bias, so no evidence means even odds; no negative weight, so agreement never hurts.
    fitted = minimize(
        lambda w: np.logaddexp(0, -signed @ w).sum() + 0.5 * ((w - 1) ** 2).sum(),
        np.ones(4),
        bounds=[(LEAST_LEARNED_COEFFICIENT, None)] * 4,
    )
    weights = tuple(round(float(weight), 4) for weight in fitted.x)
    return VerdictRule(
        weights[:2], weights[2:], supported_from=0.0, refuted_from=0.0, backing_from=0.0
    )


def fit_rule(
    labels: pl.DataFrame, reliability: Reliability, out_of_fold: Callable[[], pl.DataFrame]
) -> VerdictRule:
    """Learns a rule, or gives the default one if too few claims of either truth are labelled."""
    truths = labels.drop_nulls("truth").unique("claim_key")["truth"]
    true, false = int(truths.sum()), int((~truths).sum())
    if min(true, false) < FEWEST_OF_EACH_TRUTH:
        return VerdictRule()
    # Claims with no voice are left out: the rule must not learn what silence means in one corpus.
    known = cases(labels, out_of_fold(), reliability)
    heard = [case for case in known if credible(case.agree + case.disagree)]
    if not heard:
        return VerdictRule()
    rule = _fit_coefficients(heard)
    wrongly_supported, wrongly_refuted = [], []
    for case in heard:
        outcome = case.outcome(rule)
        if outcome == "supported" and not case.truth:
            wrongly_supported.append(support(rule, case.agree, case.disagree))
        if outcome == "refuted" and case.truth:
            wrongly_refuted.append(refutation(rule, case.disagree))
    return replace(
        rule,
        supported_from=_threshold(wrongly_supported, false, WRONGLY_SUPPORTED),
        refuted_from=_threshold(wrongly_refuted, true, WRONGLY_REFUTED),
    )
