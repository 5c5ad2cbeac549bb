"""Stances to verdicts and statuses."""

from datetime import timedelta
from typing import Any

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.claims.flags import facts
from stancehouse.tasks.fetching import Gathered
from stancehouse.tasks.run import Run
from stancehouse.verdict.voices import Evidence
from stancehouse.verdict.weighing import weigh
from stancehouse.warehouse.tables.checking import CHECKS, VERDICT_TABLE

Row = dict[str, Any]
_PAGE_RETRIES = 3


def _stances(claim: Row, judged: list[Row], gathered: Gathered) -> dict[str, Row]:
    """By document id, the related stances. A label that people gave replaces the model's."""
    stances = {
        row["document_id"]: row | {"probability": row[f"p_{row['stance']}"]} for row in judged
    }
    for label in claim["labels"]:
        if (row := stances.get(label["document_id"])) is not None:
            text = gathered.documents[label["document_id"]]["text"]
            spans = [
                span | {"text": text[span["start"] : span["end"]]} for span in label["rationale"]
            ]
            row |= {"stance": label["stance"], "probability": 1.0, "note": "labelled by the desk"}
            row["rationale"] = spans or row["rationale"]
    return {key: row for key, row in stances.items() if row["stance"] != "unrelated"}


def _unbacked_fact(run: Run, claim: str, backers: list[str]) -> str | None:
    """The first of a claim's several facts that none of the agreeing documents backs."""
    if len(parts := facts(claim)) == 1:
        return None
    for part in parts:
        judged = run.judge(pl.DataFrame({"claim": part, "document": backers}))
        if not (judged["p_agree"] >= 0.5).any():
            return part
    return None


def _verdict(run: Run, claim: Row, judged: list[Row], gathered: Gathered) -> Row:
    stances, evidence = _stances(claim, judged, gathered), []
    for document_id, row in stances.items():
        document = gathered.documents[document_id]
        quote = row["rationale"][0]["text"] if row["rationale"] else ""
        weight = run.reliability.weight(document["source"], document["url"], claim["claim_id"])
        about = (document_id, document["source"], row["stance"], row["probability"])
        evidence.append(Evidence(*about, document["text"], quote, document["published"], weight))
    stale = timedelta(days=run.settings.verdict.stale_days)
    made_on = min(claim["made_on"], claim["as_of"] or claim["made_on"])
    verdict = weigh(
        evidence,
        run.model.verdict_rule,
        claim["flags"],
        made_on - stale if "recent" in claim["flags"] else None,
        lambda backers: _unbacked_fact(run, claim["text"], backers),
    )
    items = [
        {
            "document_id": item.document_id,
            "url": gathered.documents[item.document_id]["url"],
            "source": item.source,
            "published": item.published,
            "stance": item.stance,
            "probability": item.probability,
            "weight": item.weight,
            "share": round(verdict.shares.get(item.document_id, 0.0), 4),
            "counted_with": verdict.counted_with.get(item.document_id),
            "note": verdict.notes.get(item.document_id) or stances[item.document_id].get("note"),
            "rationale": stances[item.document_id]["rationale"],
        }
        for item in evidence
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
            # An incomplete search can bring news, but can't show that there is no evidence.
            news = verdict["verdict"] not in (None, "unverified", standing and standing["verdict"])
            if verdict != standing and (news or not failure):
                verdicts.append(standing := verdict)
        problem = failure or (f"{gaps} of its pages did not load" if gaps else None)
        retry = bool(failure or (gaps and claim["attempts"] < _PAGE_RETRIES))
        checks.append(check_row(claim, standing, problem, retry))
    return VERDICT_TABLE.frame(verdicts), CHECKS.frame(checks)
