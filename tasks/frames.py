"""Tasks for a user's own flow. Each takes frames, returns a Polars frame, and stores no result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from stancehouse.checking.checked import EVIDENCE, Checked
from stancehouse.checking.given import KEYS, GivenCase, Page, given_claim, given_page, given_pages
from stancehouse.checking.reading import with_findings
from stancehouse.checking.records import StoredClaim
from stancehouse.checking.results import fused_hits
from stancehouse.errors import InputError
from stancehouse.names import STANCES
from stancehouse.settings import Settings
from stancehouse.similarity.reading import in_chunks
from stancehouse.similarity.scores import SCORES, drop_reason, similarity_scores
from stancehouse.stance.assessing import JUDGEMENT
from stancehouse.stance.given_pairs import PAIR, beside, frame_with, judge_any, pair_texts
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.searching import queries_for
from stancehouse.warehouse.at_hand import AtHand
from stancehouse.warehouse.indexing import checking_turn, indexed_archive
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.unstored import check_cases

__all__ = ["candidates", "judge", "score", "search", "weigh"]

WorkspacePath = str | Path | None
_PAGE = pl.Schema(
    {
        "document": pl.String(),
        "url": pl.String(),
        "published": pl.Date(),
        "title": pl.String(),
        "source": pl.String(),
    }
)
_PAIRS = pl.Schema({"claim": pl.String(), **_PAGE})
_SCORES = pl.Schema({**dict.fromkeys(SCORES, pl.Float64()), "cross_language": pl.Boolean()})
_VERDICTS = pl.Schema(
    {
        "status": pl.String(),
        "verdict": pl.String(),
        "confidence": pl.Float64(),
        "reason": pl.String(),
        "flags": pl.List(pl.String()),
        "evidence": pl.List(pl.Struct(EVIDENCE)),
    }
)
_REPLACEMENTS = "SELECT document_id, replaced_by FROM replacements WHERE replaced_by IS NOT NULL"
_DOCUMENTS = "SELECT document_id, text, url, published, title, source FROM documents"


def _claims(claims: pl.DataFrame) -> list[StoredClaim]:
    found = []
    for position, row in enumerate(frame_with(claims, "claims", ["claim"]).iter_rows(named=True)):
        try:
            found.append(given_claim(row["claim"], row.get("claim_date")))
        except InputError as error:
            raise InputError(f"claims[{position}]: {error}.") from None
    return found


def _found_ids(warehouse: Warehouse, claims: Sequence[StoredClaim]) -> dict[str, list[str]]:
    """By each claim's text, the documents that the archive finds for it, the best first."""
    settings, found = warehouse.workspace.settings.search, {}
    with checking_turn(warehouse):
        archive = indexed_archive(warehouse)
        if not archive.sizes():
            raise InputError("The archive is empty. Add documents with `stancehouse archive add`.")
        for claim in claims:
            queries = queries_for([claim], archive, settings)[claim.claim_id]
            answers = [(query, archive.search(query, settings.results)) for query in queries]
            hits = fused_hits({archive.name: answers}, settings.results)
            found[claim.text] = [hit.document_id for hit in hits if hit.document_id]
    return found


@stage("search the archive")
def search(claims: pl.DataFrame, workspace: WorkspacePath = None) -> pl.DataFrame:
    """Pairs of each claim with the documents that the workspace's archive finds for it."""
    warehouse = Warehouse.whole(AtHand(workspace).workspace)
    found = _found_ids(warehouse, _claims(claims))
    found_ids = {one for ids in found.values() for one in ids}
    latest = dict(warehouse.query(_REPLACEMENTS, document_id=found_ids).rows())
    links = dict.fromkeys((claim, latest.get(one, one)) for claim in found for one in found[claim])
    stored = warehouse.query(_DOCUMENTS, document_id={one for _, one in links})
    pages = stored.rows_by_key("document_id", unique=True)
    rows = [(claim, *pages[one]) for claim, one in links if one in pages]
    return pl.DataFrame(rows, schema=_PAIRS, orient="row")


@stage("pair claims with documents")
def candidates(claims: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Pairs of each claim with each document, both cleaned as a check cleans them."""
    texts = pl.Series("claim", [claim.text for claim in _claims(claims)], dtype=pl.String)
    pages, _ = given_pages(documents)
    rows = [
        page.article._asdict() | {"document": page.article.text, "source": page.source}
        for page in pages
    ]
    distinct = texts.unique(maintain_order=True).to_frame()
    return distinct.join(pl.DataFrame(rows, _PAGE), how="cross", maintain_order="left_right")


@stage("score pairs")
def score(pairs: pl.DataFrame, workspace: WorkspacePath = None) -> pl.DataFrame:
    """The pairs with their similarity scores, and whether the filter has `kept` each."""
    pairs, settings = frame_with(pairs, "pairs", PAIR), AtHand.existing(workspace).settings
    scores = pl.DataFrame(schema=_SCORES)
    if not pairs.is_empty():
        scores = in_chunks(pair_texts(pairs), lambda _, reading: similarity_scores(reading))
    return beside(pairs, scores.with_columns(kept=drop_reason(settings.filter).is_null()))


@stage("judge pairs")
def judge(
    pairs: pl.DataFrame, model: str | None = None, workspace: WorkspacePath = None
) -> pl.DataFrame:
    """The pairs with their stances, probabilities and rationales, and the `model_version`."""
    pairs, loaded = frame_with(pairs, "pairs", PAIR), AtHand.existing(workspace).model(model)
    texts = pair_texts(pairs)
    if "title" in pairs.columns:
        texts = texts.with_columns(pairs["title"].cast(pl.String))
    return beside(
        pairs, judge_any(loaded, texts).with_columns(model_version=pl.lit(loaded.version))
    )


def _check_judgements(pairs: pl.DataFrame, model_version: str) -> None:
    if others := set(pairs["model_version"]) - {model_version}:
        raise InputError(
            f"The pairs were judged by {others.pop()}, and can't be weighed by the rule of"
            f" {model_version}. Give `judge` and `weigh` the same model and workspace."
        )
    if unknown := set(pairs["stance"]) - set(STANCES):
        raise InputError(f"{unknown.pop()!r} is no stance. Choose from {', '.join(STANCES)}.")


def _pages_by_claim(pairs: pl.DataFrame, wordings: Mapping[str, str]) -> dict[str, list[Page]]:
    """Each pair's page, under the clean wording that `wordings` has for its claim."""
    pages = defaultdict(list)
    for position, row in enumerate(pairs.iter_rows(named=True)):
        if row["claim"] not in wordings:
            raise InputError(f"pairs[{position}]: its claim is not among the `claims`.")
        values = {key: row.get(key) for key in KEYS} | {"text": row["document"]}
        try:
            pages[wordings[row["claim"]]].append(given_page(position, values))
        except InputError as error:
            raise InputError(f"pairs[{position}]: {error}.") from None
    return pages


def _with_judgements(given: GivenCase, pairs: pl.DataFrame, settings: Settings) -> GivenCase:
    """The case with the stances, and any scores, that its rows of `pairs` have."""
    positions = pl.Series([page.position for page in given.pages.values()], dtype=pl.Int64)
    findings = pairs[positions].with_columns(
        document_id=pl.Series(list(given.pages), dtype=pl.String),
        claim_id=pl.lit(given.case.claim.claim_id),
    )
    return replace(given, case=with_findings([given.case], findings, settings)[0])


def _verdict_row(checked: Checked) -> dict[str, Any]:
    return vars(checked) | {"evidence": checked.evidence.to_dicts()}


@stage("weigh claims")
def weigh(
    claims: pl.DataFrame,
    pairs: pl.DataFrame,
    model: str | None = None,
    workspace: WorkspacePath = None,
) -> pl.DataFrame:
    """The claims, each with its verdict on the pairs that `judge` gave for it."""
    claims = frame_with(claims, "claims", ["claim"])
    pairs = frame_with(pairs, "pairs", [*PAIR, *JUDGEMENT, "model_version"])
    at_hand = AtHand.existing(workspace)
    loaded = at_hand.model(model)
    _check_judgements(pairs, loaded.version)
    cleaned = _claims(claims)
    texts = [claim.text for claim in cleaned]
    wordings = dict(zip(claims["claim"], texts, strict=True)) | {text: text for text in texts}
    pages = _pages_by_claim(pairs, wordings)
    cases = [
        _with_judgements(GivenCase.of(claim, pages[claim.text]), pairs, at_hand.settings)
        for claim in cleaned
    ]
    rows = list(map(_verdict_row, check_cases(cases, loaded, at_hand)))
    return beside(claims, pl.DataFrame(rows, schema=_VERDICTS))
