"""Reads claims, and their cases, from the warehouse."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from stancehouse.checking.progress import Coverage, Progress
from stancehouse.checking.records import (
    Candidate,
    Case,
    Document,
    Judgement,
    LastSearch,
    Reader,
    Replacement,
    Scores,
    StoredClaim,
)
from stancehouse.reasons import from_rows
from stancehouse.similarity.scores import SCORES, drop_reason
from stancehouse.sources import source_of
from stancehouse.text.sentences import Sentence
from stancehouse.verdict.rule import VerdictRule
from stancehouse.warehouse.origins import standing_pages
from stancehouse.warehouse.sharing import Link, Pair, Shared
from stancehouse.warehouse.store import Warehouse

_CLAIMS = """
    SELECT claim_id, c.text, c.language, c.flags, c.claim_date, s.made_on, s.origins, s.reviews,
           w.rumour_id,
           t.truth, g.as_of, g.model, g.coverage, g.problems, g.retry, g.attempts, g.page_attempts,
           g.searched_at, g.through, g.basis, r.model_version, r.verdict_rule
    FROM claims c
    JOIN (
        SELECT claim_id, list_sort(list_distinct(list(origin_url))) AS origins,
               list_sort(list_distinct(list(review_url))) AS reviews,
               max(coalesce(claim_date, recorded_at::DATE)) AS made_on
        FROM standing_sightings GROUP BY 1
    ) s USING (claim_id)
    LEFT JOIN truths t USING (claim_id) LEFT JOIN gatherings g USING (claim_id)
    LEFT JOIN readings r USING (claim_id) LEFT JOIN wordings w USING (claim_id)
"""
_LINKS = """
    SELECT claim_id, document_id, bool_or(role = 'origin') AS is_origin, min(rank) AS rank,
           bool_or(attached) AS attached
    FROM (
        SELECT claim_id, document_id, role, rank FROM candidates
        UNION ALL BY NAME SELECT claim_id, document_id, attached FROM attachments
    ) GROUP BY ALL ORDER BY claim_id, rank, document_id
"""
# A page that an editor attached may since have been fetched, just as it was, for a search.
_DOCUMENTS = """
    SELECT document_id, url, source, title, published, captured,
           CASE WHEN acquired = 'attached'
                AND document_id IN (SELECT document_id FROM fetch_history)
                THEN 'fetched' ELSE acquired END AS acquired,
           r.replaced_by, r.recorded_at::DATE AS replaced_on
    FROM documents LEFT JOIN replacements r USING (document_id)
"""
_SCORES = f"SELECT claim_id, document_id, {', '.join(SCORES)}, filter_version FROM pairs"
_JUDGEMENTS = """
    SELECT claim_id, document_id, model_version, stance,
           greatest(p_agree, p_disagree, p_discuss, p_unrelated) AS probability, quotes, facts
    FROM stances LEFT JOIN (
        SELECT pair_id, model_version,
               list({start: start, "end": "end", text: text} ORDER BY rank) AS quotes
        FROM rationales GROUP BY ALL
    ) USING (pair_id, model_version)
    LEFT JOIN (
        SELECT claim_id, document_id, model_version, list({fact: fact, p_agree: p_agree}) AS facts
        FROM fact_stances GROUP BY ALL
    ) USING (claim_id, document_id, model_version)
"""
_LABELS = (
    "SELECT claim_id, document_id, stance, rationale FROM desk_labels WHERE stance IS NOT NULL"
)
_CLAIM_FIELDS = {field.name for field in fields(StoredClaim)}


def _claim(row: Mapping[str, Any]) -> StoredClaim:
    claim = StoredClaim(**{name: value for name, value in row.items() if name in _CLAIM_FIELDS})
    if row["coverage"] is None:
        return claim
    coverage, problems = Coverage(row["coverage"]), from_rows(row["problems"])
    progress = Progress(coverage, problems, row["retry"], row["attempts"], row["page_attempts"])
    reader = None
    if row["model_version"]:
        reader = Reader(row["model_version"], VerdictRule(**json.loads(row["verdict_rule"])))
    search = LastSearch(row["searched_at"], row["through"], row["basis"])
    return replace(claim, progress=progress, last_search=search, reader=reader)


def _claims(warehouse: Warehouse, claim_ids: Sequence[str]) -> tuple[list[StoredClaim], Shared]:
    rows = warehouse.query(_CLAIMS, claim_id=claim_ids).to_dicts()
    shared = Shared(warehouse, [row["claim_id"] for row in rows if row["rumour_id"]])
    claims = {row["claim_id"]: _claim(row | shared.origins(row["claim_id"])) for row in rows}
    return [claims[one] for one in dict.fromkeys(claim_ids) if one in claims], shared


def stored_claims(warehouse: Warehouse, claim_ids: Sequence[str]) -> list[StoredClaim]:
    """The claims, in the order asked. One that has been purged is left out."""
    return _claims(warehouse, claim_ids)[0]


def _documents(warehouse: Warehouse, document_ids: Collection[str]) -> dict[str, Document]:
    """The documents, and the latest version of each."""
    rows = warehouse.query(_DOCUMENTS, document_id=document_ids)
    texts, documents = warehouse.texts(rows["document_id"]), {}
    for row in rows.iter_rows(named=True):
        if row["document_id"] not in texts:
            continue
        row["text"] = texts[row["document_id"]]
        successor, day = row.pop("replaced_by"), row.pop("replaced_on")
        # A stored source may be the archive or cache that an earlier release took for it.
        row["source"] = source_of(row["url"], row["source"])
        replacement = Replacement(successor, day) if successor else None
        documents[row["document_id"]] = Document(**row, replacement=replacement)
    successors = {one.replacement.document_id for one in documents.values() if one.replacement}
    unread = successors - documents.keys()
    return documents | _documents(warehouse, unread) if unread else documents


def _with_latest_versions(
    found: dict[str, Candidate], documents: Mapping[str, Document]
) -> list[Candidate]:
    """A page's latest version is a candidate wherever an earlier one is, in its place."""
    for earlier in list(found.values()):
        replacement = earlier.document.replacement
        if replacement is None or replacement.document_id not in documents:
            continue
        latest = replace(earlier, document=documents[replacement.document_id])
        known = found.setdefault(replacement.document_id, latest)
        if earlier.attached and not known.detached:
            found[replacement.document_id] = replace(known, attached=True)
    return list(found.values())


class _Findings:
    """What the model and people have said of some claims' pairs."""

    def __init__(self, warehouse: Warehouse, claim_ids: Sequence[str], shared: Shared) -> None:
        scores = warehouse.query(_SCORES, claim_id=claim_ids)
        scores = scores.with_columns(filtered=drop_reason(warehouse.workspace.settings.filter))
        self._scores = {(claim, page): Scores(*rest) for claim, page, *rest in scores.rows()}
        self._judgements = warehouse.query(_JUDGEMENTS, claim_id=claim_ids).rows_by_key(
            ["claim_id", "document_id", "model_version"], named=True, unique=True
        )
        own = warehouse.query(_LABELS, claim_id=claim_ids)
        self._labels = own.rows_by_key(["claim_id", "document_id"], named=True, unique=True)
        self._labels |= shared.labels

    def _label(self, pair: Pair, text: str) -> Judgement | None:
        if pair not in self._labels:
            return None
        spans = [(span["start"], span["end"]) for span in self._labels[pair]["rationale"]]
        quotes = [Sentence(start, end, text[start:end]) for start, end in spans]
        return Judgement(self._labels[pair]["stance"], 1.0, quotes)

    def added_to(self, candidate: Candidate, claim: StoredClaim) -> Candidate:
        pair = (claim.claim_id, candidate.document.document_id)
        judgement, facts = None, {}
        row = self._judgements.get((*pair, claim.reader.model_version)) if claim.reader else None
        if row:
            quotes = [Sentence(**quote) for quote in row["quotes"] or ()]
            judgement = Judgement(row["stance"], row["probability"], quotes)
            facts = {one["fact"]: one["p_agree"] for one in row["facts"] or ()}
        label, scores = self._label(pair, candidate.document.text), self._scores.get(pair)
        return replace(candidate, label=label, scores=scores, judgement=judgement, facts=facts)


def _cases(warehouse: Warehouse, claims: Sequence[StoredClaim], shared: Shared) -> list[Case]:
    claim_ids = [claim.claim_id for claim in claims]
    own = [Link(*row) for row in warehouse.query(_LINKS, claim_id=claim_ids).rows()]
    links = shared.added_to(own)
    documents = _documents(warehouse, {link.document_id for link in links})
    found: dict[str, dict[str, Candidate]] = defaultdict(dict)
    origins = defaultdict(list)
    for claim_id, document_id, is_origin, rank, attached in links:
        if document_id not in documents:
            continue
        if is_origin:
            origins[claim_id].append(documents[document_id])
        if rank is not None or attached is not None:
            candidate = Candidate(documents[document_id], rank, attached is True, attached is False)
            found[claim_id][document_id] = candidate
    findings, cases = _Findings(warehouse, claim_ids, shared), []
    pages = standing_pages(warehouse, claims, origins)
    for claim in claims:
        bare = _with_latest_versions(found[claim.claim_id], documents)
        candidates = [findings.added_to(candidate, claim) for candidate in bare]
        cases.append(Case(claim, candidates, pages.get(claim.claim_id, [])))
    return cases


def load_cases(warehouse: Warehouse, claims: Sequence[StoredClaim]) -> list[Case]:
    """Each claim's case, with the stances of the claim's `reader`."""
    shared = Shared(warehouse, [claim.claim_id for claim in claims if claim.rumour_id])
    return _cases(warehouse, claims, shared)


def searched_cases(warehouse: Warehouse, claim_ids: Sequence[str]) -> list[Case]:
    """The cases of those of the claims that have been searched for."""
    claims, shared = _claims(warehouse, claim_ids)
    return _cases(warehouse, [claim for claim in claims if claim.last_search], shared)
