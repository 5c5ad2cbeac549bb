"""Stances to verdicts and statuses."""

from datetime import timedelta
from typing import Any

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.claims.flags import facts
from stancehouse.tasks.fetching import Gathered
from stancehouse.tasks.run import Run
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.reliability import Reliability
from stancehouse.verdict.rule import FACT_PROBABILITY
from stancehouse.verdict.weighing import Verdict, weigh
from stancehouse.warehouse.tables.checking import CHECKS, VERDICT_TABLE

Row = dict[str, Any]
_PAGE_RETRIES = 3
_BACKERS_AT_ONCE = 2
_LABELLED = "labelled by the desk"


def _stances(claim: Row, judged: list[Row], gathered: Gathered) -> dict[str, Row]:
    """By document id, the related stances. A label that people gave replaces the model's."""
    stances = {
        row["document_id"]: row | {"probability": row[f"p_{row['stance']}"], "labelled": False}
        for row in judged
    }
    for label in claim["labels"]:
        if (row := stances.get(label["document_id"])) is not None:
            text = gathered.documents[label["document_id"]]["text"]
            spans = [
                span | {"text": text[span["start"] : span["end"]]} for span in label["rationale"]
            ]
            row |= {"stance": label["stance"], "probability": 1.0, "labelled": True}
            row["rationale"] = spans or row["rationale"]
    return {key: row for key, row in stances.items() if row["stance"] != "unrelated"}


def _is_backed(run: Run, fact: str, backers: list[str]) -> bool:
    """The strongest pages come first, and usually spare the reading of the others."""
    for pairs in pl.DataFrame({"claim": fact, "document": backers}).iter_slices(_BACKERS_AT_ONCE):
        if (run.judge(pairs)["p_agree"] >= FACT_PROBABILITY).any():
            return True
    return False


def _unbacked_fact(run: Run, claim: str, backers: list[str]) -> str | None:
    """The first of a claim's several facts that none of the agreeing documents backs."""
    if len(parts := facts(claim)) == 1:
        return None
    return next((part for part in parts if not _is_backed(run, part, backers)), None)


def _claim(claim: Row, stale_days: int) -> Claim:
    made_on = min(claim["made_on"], claim["as_of"] or claim["made_on"])
    oldest = made_on - timedelta(days=stale_days) if "recent" in claim["flags"] else None
    return Claim(claim["text"], claim["flags"], made_on, oldest)


def _evidence(claim_id: str, stance: Row, document: Row, reliability: Reliability) -> Evidence:
    source, url = document["source"], document["url"]
    return Evidence(
        document_id=document["document_id"],
        source=source,
        stance=stance["stance"],
        probability=stance["probability"],
        text=document["text"],
        quotes=[span["text"] for span in stance["rationale"]],
        title=document["title"],
        url=url,
        published=document["published"],
        weight=reliability.weight(source, url, claim_id),
        labelled=stance["labelled"],
        rated_high=reliability.is_rated_high(source, url),
        rated_satire=reliability.is_rated_satire(source, url),
    )


def _evidence_item(page: Evidence, rationale: list[Row], verdict: Verdict) -> Row:
    return {
        "document_id": page.document_id,
        "url": page.url,
        "source": page.source,
        "published": page.published,
        "stance": page.stance,
        "probability": page.probability,
        "weight": page.weight,
        "share": round(verdict.shares.get(page.document_id, 0.0), 4),
        "counted_with": verdict.counted_with.get(page.document_id),
        "note": verdict.notes.get(page.document_id, _LABELLED if page.labelled else None),
        "rationale": rationale,
    }


def _verdict(run: Run, claim: Row, judged: list[Row], gathered: Gathered) -> Row:
    stances = _stances(claim, judged, gathered)
    evidence = [
        _evidence(claim["claim_id"], stance, gathered.documents[document_id], run.reliability)
        for document_id, stance in stances.items()
    ]
    verdict = weigh(
        _claim(claim, run.settings.verdict.stale_days),
        evidence,
        run.model.verdict_rule,
        lambda backers: _unbacked_fact(run, claim["text"], backers),
    )
    items = [
        _evidence_item(page, stances[page.document_id]["rationale"], verdict) for page in evidence
    ]
    items.sort(
        key=lambda i: (-i["share"], i["stance"] == "discuss", -i["probability"], i["document_id"])
    )
    as_of = f" Evidence is as of {claim['as_of']}." if claim["as_of"] else ""
    return {
        "claim_id": claim["claim_id"],
        "verdict": verdict.verdict,
        "confidence": verdict.confidence,
        "reason": verdict.reason + as_of,
        "model_version": run.model.version,
        "evidence": items,
    }


def _is_news(verdict: Row, standing: Row | None) -> bool:
    """Whether a verdict from an incomplete search may replace the one that stands.

    Such a search can bring news, but can't show that there is no evidence.
    """
    earlier = standing["verdict"] if standing else None
    if verdict["verdict"] is None:
        return earlier == "supported"
    return verdict["verdict"] not in ("unverified", earlier)


def check_row(claim: Row, verdict: Row | None, problem: str | None, retry: bool) -> Row:
    """`verdict` is the one that stands after this attempt."""
    status = "pending" if verdict is None else "checked" if verdict["verdict"] else "needs_editor"
    return {
        "claim_id": claim["claim_id"],
        "status": status,
        "problem": problem,
        "retry": retry,
        "attempts": claim["attempts"] + 1 if retry else 0,
        "as_of": claim["as_of"],
        "basis": claim["basis"],
    }


def standing_verdicts(run: Run, claims: pl.DataFrame) -> dict[str, Row]:
    claim_ids = claims.filter("verdict_stands")["claim_id"]
    stored = VERDICT_TABLE.frame(run.warehouse.query("FROM verdicts", claim_id=claim_ids))
    return {row["claim_id"]: row for row in stored.iter_rows(named=True)}


@task(name="verdict", cache_policy=NO_CACHE)
def decide(
    run: Run, claims: pl.DataFrame, gathered: Gathered, judged: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `verdicts`, for the claims whose verdict or evidence changed, and of `checks`."""
    earlier_of = standing_verdicts(run, claims)
    judged_of = judged.rows_by_key("claim_id", named=True)
    verdicts, checks = [], []
    for claim in claims.iter_rows(named=True):
        claim_id = claim["claim_id"]
        standing, failure = earlier_of.get(claim_id), gathered.failures.get(claim_id)
        gaps = gathered.gaps[claim_id]
        if claim_id in judged_of or not failure:
            verdict = _verdict(run, claim, judged_of.get(claim_id, []), gathered)
            verdict["partial"] = bool(failure or gaps)
            trusted = not failure or _is_news(verdict, standing)
            if trusted and verdict != standing:
                standing = verdict
                verdicts.append(verdict)
        problem = failure or (f"{gaps} of its pages did not load" if gaps else None)
        retry = bool(failure or (gaps and claim["attempts"] < _PAGE_RETRIES))
        checks.append(check_row(claim, standing, problem, retry))
    return VERDICT_TABLE.frame(verdicts), CHECKS.frame(checks)
