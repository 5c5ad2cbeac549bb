"""The rows that record a claim's progress, its pairs and its conclusion."""

from collections.abc import Iterable, Sequence

import polars as pl

from stancehouse.checking.admission import Admission
from stancehouse.checking.concluding import Conclusion, Heard
from stancehouse.checking.records import LastSearch, StoredClaim
from stancehouse.ids import content_id
from stancehouse.reasons import WORDING, Reason, clauses, sentences, to_rows
from stancehouse.verdict.weighing import Verdict
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.checking import PAIRS

_SHARE_DIGITS = 4


def gathering_row(claim: StoredClaim, search: LastSearch) -> RowDict:
    progress = claim.progress
    return {
        "claim_id": claim.claim_id,
        "coverage": progress.coverage.value,
        "problems": to_rows(progress.problems),
        "retry": progress.retry,
        "attempts": progress.attempts,
        "page_attempts": progress.page_attempts,
        "as_of": claim.as_of,
        "model": claim.model,
        "searched_at": search.at,
        "through": search.through,
        "basis": search.basis,
    }


def check_row(claim: StoredClaim, status: str, problems: Sequence[Reason], basis: str) -> RowDict:
    return {
        "claim_id": claim.claim_id,
        "status": status,
        "problem": clauses(problems) or None,
        "problem_codes": to_rows(problems),
        "retry": claim.progress.retry,
        "attempts": claim.progress.attempts,
        "as_of": claim.as_of,
        "basis": basis,
    }


def pair_rows(claim_id: str, admissions: Iterable[Admission]) -> list[RowDict]:
    """A row for each candidate that has been scored."""
    rows = []
    for admission in admissions:
        candidate, dropped = admission.candidate, admission.dropped
        if candidate.scores is None:
            continue
        document_id = candidate.document.document_id
        row = {
            "pair_id": content_id(claim_id, document_id),
            "claim_id": claim_id,
            "document_id": document_id,
            "rank": 0 if candidate.attached else candidate.rank or 0,
            "kept": dropped is None,
            "drop_reason": dropped and WORDING[dropped],
            "drop_code": dropped,
        }
        rows.append(row | candidate.scores._asdict())
    return rows


def changed_pairs(warehouse: Warehouse, rows: list[RowDict]) -> pl.DataFrame:
    """Those of these rows of `pairs` that differ from what is stored."""
    pairs = PAIRS.frame(rows)
    stored = PAIRS.frame(warehouse.query("FROM pairs", claim_id=pairs["claim_id"].unique()))
    return pairs.join(stored, pairs.columns, "anti", nulls_equal=True, maintain_order="left")


def _evidence_item(heard: Heard, verdict: Verdict) -> RowDict:
    page = heard.page
    note = verdict.notes.get(page.document_id, "labelled" if page.labelled else None)
    return {
        "document_id": page.document_id,
        "url": page.url,
        "source": page.source,
        "published": page.published,
        "stance": page.stance,
        "probability": page.probability,
        "weight": page.weight,
        "share": round(verdict.shares.get(page.document_id, 0.0), _SHARE_DIGITS),
        "counted_with": verdict.counted_with.get(page.document_id),
        "note": note and WORDING[note],
        "note_code": note,
        "rationale": [quote._asdict() for quote in heard.judgement.quotes],
    }


def _strongest_first(item: RowDict) -> tuple[float, bool, float, str]:
    return -item["share"], item["stance"] == "discuss", -item["probability"], item["document_id"]


def verdict_row(claim_id: str, model_version: str, conclusion: Conclusion) -> RowDict:
    verdict = conclusion.verdict
    items = [_evidence_item(heard, verdict) for heard in conclusion.heard]
    return {
        "claim_id": claim_id,
        "verdict": verdict.verdict,
        "confidence": verdict.confidence,
        "partial": conclusion.partial,
        "reason": verdict.reason,
        "reason_codes": to_rows(verdict.reasons),
        "model_version": model_version,
        "evidence": sorted(items, key=_strongest_first),
    }


def withdrawal_row(claim_id: str, model_version: str, why: Reason) -> RowDict:
    """The row of `verdicts` that takes the last one back."""
    return {
        "claim_id": claim_id,
        "verdict": None,
        "confidence": None,
        "partial": False,
        "reason": sentences([why]),
        "reason_codes": to_rows([why]),
        "model_version": model_version,
        "evidence": [],
    }
