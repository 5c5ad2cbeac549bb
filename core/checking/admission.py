"""Which of a claim's candidates are heard, with what stance, and which still need the model."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from stancehouse.checking.records import Candidate, Case, Judgement
from stancehouse.claims.flags import facts
from stancehouse.page_keys import page_key
from stancehouse.search.exclusions import Exclusions
from stancehouse.settings import SearchSettings
from stancehouse.text.sentences import Sentence


class Admission(NamedTuple):
    """Whether a candidate may count as evidence, and what people said of it.

    `excluded` is the code of why a candidate is no evidence, whatever it says.

    `label` is its own, or that of the page's earlier version if the change was beside the point.
    """

    candidate: Candidate
    excluded: str | None
    label: Judgement | None

    @property
    def is_exempt(self) -> bool:
        """Whether people's attention takes it past the similarity filter."""
        return self.candidate.attached or self.label is not None

    @property
    def dropped(self) -> str | None:
        """The code of why it is not heard."""
        if self.excluded or self.is_exempt:
            return self.excluded
        scores = self.candidate.scores
        return scores.filtered if scores else None

    @property
    def judgement(self) -> Judgement | None:
        """The stance that counts. A label that marks no sentence keeps the model's quotes."""
        model = self.candidate.judgement
        if self.dropped:
            return None
        if self.label and model and not self.label.quotes:
            return self.label._replace(quotes=model.quotes)
        return self.label or model

    @property
    def needs_model(self) -> bool:
        if self.candidate.scores is None:
            return True
        return not self.dropped and self.candidate.judgement is None


def _version_objections(case: Case) -> dict[str, str]:
    """By document id, the versions of pages that give way to another version."""
    objections, as_of = {}, case.claim.as_of
    for candidate in case.candidates:
        document = candidate.document
        if document.replacement is None:
            continue
        if as_of and document.replacement.day > as_of:
            objections[document.replacement.document_id] = "changed_after_as_of"
        else:
            objections[document.document_id] = "replaced"
    return objections


def _capture_objections(case: Case) -> dict[str, str]:
    """By document id, the versions that give way to a page's last capture by the as-of date.

    A capture from after that date, or for a claim that no longer has one, is no evidence.
    """
    documents = [candidate.document for candidate in case.candidates]
    captures = sorted((one.captured, one.document_id, one.url) for one in documents if one.captured)
    as_of = case.claim.as_of or date.min
    chosen = {page_key(url or ""): capture for day, capture, url in captures if day <= as_of}
    return {
        one.document_id: "of_another_time"
        for one in documents
        if one.captured or page_key(one.url or "") in chosen
        if one.document_id not in chosen.values()
    }


def _excluded(candidate: Candidate, exclusions: Exclusions) -> str | None:
    document = candidate.document
    if candidate.attached:
        return None
    if candidate.rank is None or document.acquired == "attached":
        return "detached" if candidate.detached else "attached_elsewhere"
    return exclusions.of_document(
        document.url or document.source, document.text, document.published
    )


def _carried_label(earlier: Candidate, later: Candidate) -> Judgement | None:
    """An earlier version's label, if its sentences remain and the model reads both versions alike.

    Pages change in small ways all the time, and that must not undo an editor's correction.
    """
    if not (earlier.label and earlier.judgement and later.judgement):
        return None
    if earlier.judgement.stance != later.judgement.stance:
        return None
    quotes = []
    for quote in earlier.label.quotes:
        start = later.document.text.find(quote.text)
        if start < 0:
            return None
        quotes.append(Sentence(start, start + len(quote.text), quote.text))
    return earlier.label._replace(quotes=quotes)


def _label(candidate: Candidate, others: Sequence[Candidate]) -> Judgement | None:
    if candidate.label:
        return candidate.label
    for earlier in others:
        replacement = earlier.document.replacement
        is_version = replacement and replacement.document_id == candidate.document.document_id
        if not is_version:
            continue
        if carried := _carried_label(earlier, candidate):
            return carried
    return None


def admit(case: Case, settings: SearchSettings) -> list[Admission]:
    exclusions = case.claim.exclusions(settings, case.origin_pages)
    objections = _capture_objections(case) | _version_objections(case)
    labelled = [candidate for candidate in case.candidates if candidate.label]
    return [
        Admission(
            candidate,
            objections.get(candidate.document.document_id) or _excluded(candidate, exclusions),
            _label(candidate, labelled),
        )
        for candidate in case.candidates
    ]


def several_facts(claim: str) -> list[str]:
    """The facts that must each be backed. A claim of one fact has none to add."""
    parts = facts(claim)
    return list(dict.fromkeys(parts)) if len(parts) > 1 else []


def unjudged_facts(claim: str, admissions: Sequence[Admission]) -> list[tuple[Candidate, str]]:
    """Each agreeing document with each of the claim's facts that it has not been compared with."""
    agreeing = [one for one in admissions if one.judgement and one.judgement.stance == "agree"]
    parts = several_facts(claim) if agreeing else []
    return [
        (one.candidate, fact)
        for one in agreeing
        for fact in parts
        if fact not in one.candidate.facts
    ]


def is_unread(claim: str, admissions: Sequence[Admission]) -> bool:
    """Whether the model has work left on a claim."""
    return any(one.needs_model for one in admissions) or bool(unjudged_facts(claim, admissions))
