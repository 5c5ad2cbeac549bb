"""Checks claims against documents that were handed in, by the rules of a stored check."""

from collections.abc import Mapping, Sequence

import polars as pl

from stancehouse.checking.checked import EVIDENCE, LEFT_OUT, Checked
from stancehouse.checking.concluding import Conclusion, conclude
from stancehouse.checking.given import GivenCase, LeftOut, Page, given_claim, given_pages
from stancehouse.checking.reading import read_unstored
from stancehouse.errors import InputError
from stancehouse.reasons import WORDING
from stancehouse.stance.model import ReadingModel
from stancehouse.verdict.rule import CONFIDENCE_CEILINGS
from stancehouse.warehouse.at_hand import AtHand
from stancehouse.warehouse.case_rows import verdict_row

_SIDE_OF = {"supported": "agree", "refuted": "disagree"}
_ASSUMED = "Each text with no url or source was taken for another publisher's."


def _evidence(given: GivenCase, conclusion: Conclusion, model_version: str) -> pl.DataFrame:
    position_of = {document_id: page.position for document_id, page in given.pages.items()}
    rows = [
        item
        | {
            "position": position_of[item["document_id"]],
            "counted_with": position_of.get(item["counted_with"]),
            "quotes": [quote["text"] for quote in item["rationale"]],
        }
        for item in verdict_row(given.case.claim.claim_id, model_version, conclusion)["evidence"]
    ]
    return pl.DataFrame(rows, schema=EVIDENCE)


def _left_out(given: GivenCase, conclusion: Conclusion) -> pl.DataFrame:
    heard = {one.page.document_id for one in conclusion.heard}
    rows = list(given.left_out)
    for admission in conclusion.admissions:
        document = admission.candidate.document
        if document.document_id not in heard:
            why = WORDING[admission.dropped] if admission.dropped else "unrelated"
            rows.append(LeftOut(given.pages[document.document_id].position, document.url, why))
    return pl.DataFrame(sorted(rows), schema=LEFT_OUT, orient="row")


def _assumed_ceiling(conclusion: Conclusion, pages: Mapping[str, Page]) -> float | None:
    """The most confidence in a verdict that counts a nameless text as a voice beside others.

    Such a text may be from any of the other publishers, so it lifts no ceiling.
    """
    verdict = conclusion.verdict
    voices = [
        pages[one.page.document_id]
        for one in conclusion.heard
        if one.page.document_id in verdict.shares and one.page.credible
        if one.page.stance == _SIDE_OF.get(verdict.verdict or "")
    ]
    named = sum(page.names_publisher for page in voices)
    if len(voices) <= max(named, 1):
        return None
    return CONFIDENCE_CEILINGS[: max(named, 1)][-1]


def _checked(given: GivenCase, conclusion: Conclusion, model_version: str) -> Checked:
    claim, verdict = given.case.claim, conclusion.verdict
    confidence, reason = verdict.confidence, verdict.reason
    ceiling = _assumed_ceiling(conclusion, given.pages)
    if ceiling and confidence:
        confidence, reason = min(confidence, ceiling), f"{reason} {_ASSUMED}"
    return Checked(
        claim=claim.text,
        status=conclusion.status,
        verdict=verdict.verdict,
        confidence=confidence,
        reason=reason,
        flags=list(claim.flags),
        evidence=_evidence(given, conclusion, model_version),
        left_out=_left_out(given, conclusion),
        model_version=model_version,
    )


def check_cases(cases: Sequence[GivenCase], model: ReadingModel, at_hand: AtHand) -> list[Checked]:
    """Has the model read what the cases lack, and weighs them with the workspace's ratings."""
    settings, reliability = at_hand.settings, at_hand.reliability()
    read = read_unstored([given.case for given in cases], model, settings)
    return [
        _checked(given, conclude(case, settings, reliability), model.version)
        for given, case in zip(cases, read, strict=True)
    ]


def check_claim(
    text: object, claim_date: object, documents: object, model: str | None, at_hand: AtHand
) -> Checked:
    try:
        claim = given_claim(text, claim_date)
    except InputError as error:
        raise InputError(f"The claim can't be checked: {error}.") from None
    case = GivenCase.of(claim, *given_pages(documents))
    return check_cases([case], at_hand.model(model), at_hand)[0]
