"""Which pair an annotator should see next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from stancehouse.annotation.people import person_key
from stancehouse.annotation.votes import GOLD_BEFORE_JUDGING, Score
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.names import LANGUAGES
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.labelling import annotator_scores, votes_by
from stancehouse.warehouse.store import Warehouse

_GOLD_SHARE = 0.1
_GOLD_SHARE_AT_FIRST = 0.33
# These are large, and their views would sort them whole.
_READ_AS_STORED = ("stances", "pairs", "sightings", "documents")

_SERVED = """
    pair_id NOT IN (SELECT unnest($passed::VARCHAR[]))
    AND claim_id NOT IN (SELECT claim_id FROM triage WHERE dismissed OR merged_into IS NOT NULL)
    AND pair_id NOT IN (
        SELECT pair_id FROM {pairs} SEMI JOIN (FROM {pairs} WHERE NOT kept) USING (pair_id)
        GROUP BY 1 HAVING NOT arg_max(kept, row_id)
    )
"""
_READABLE = """
    AND claim_id NOT IN (
        SELECT claim_id FROM {sightings} WHERE NOT list_contains($languages, language)
    )
    AND document_id NOT IN (
        SELECT document_id FROM {documents} WHERE NOT list_contains($languages, language)
    )
"""
# `doubt` is the chance, by the model's own account, that it is wrong.
_WAITING = """
    SELECT pair_id, claim_id, document_id, l.state IS NOT NULL AS started,
           ('0x' || pair_id[:4])::INT < $random_share * 65536 AS drawn, doubt
    FROM (
        SELECT pair_id, claim_id, document_id,
               1 - arg_max(greatest(p_agree, p_disagree, p_discuss, p_unrelated), row_id) AS doubt
        FROM {stances} GROUP BY ALL
    )
    LEFT JOIN (SELECT pair_id, state FROM desk_labels) l USING (pair_id)
    WHERE coalesce(l.state, 'open') = 'open' AND {served}
    ORDER BY started DESC, drawn = $drawn_first DESC, CASE WHEN NOT drawn THEN doubt END DESC,
             pair_id
    LIMIT $limit
"""
_GOLD = """
    SELECT pair_id, claim_id, document_id FROM rulings
    WHERE gold AND stance IS NOT NULL AND {served} ORDER BY pair_id
"""


@dataclass(frozen=True)
class Progress:
    """An annotator's standing votes, oldest first, their skips, and the languages they read."""

    person: str
    votes: list[RowDict]
    skips: list[RowDict]
    languages: list[str]

    @property
    def passed(self) -> list[str]:
        """The ids of the pairs that they have voted on or skipped."""
        return [row["pair_id"] for row in (*self.votes, *self.skips)]


def progress_of(warehouse: Warehouse, annotator: str) -> Progress:
    person, votes = person_key(annotator), votes_by(warehouse, annotator)
    voted = {vote["pair_id"] for vote in votes}
    skips = warehouse.query("FROM skips WHERE skipped", person=[person]).to_dicts()
    chosen = warehouse.query("SELECT languages FROM annotator_languages", person=[person])
    languages = list(chosen.item() if chosen.height else LANGUAGES)
    return Progress(person, votes, [row for row in skips if row["pair_id"] not in voted], languages)


def skip(warehouse: Warehouse, annotator: str, claim_id: str, document_id: str) -> None:
    """Takes a pair out of one annotator's queue."""
    ids = {"claim_id": claim_id, "document_id": document_id}
    row = {"pair_id": content_id(claim_id, document_id), "person": person_key(annotator)}
    warehouse.append(skips=[ids | row | {"skipped": True}])


def restore_skipped(warehouse: Warehouse, annotator: str) -> None:
    skips = progress_of(warehouse, annotator).skips
    warehouse.append(skips=[row | {"skipped": False} for row in skips])


def choose_languages(warehouse: Warehouse, annotator: str, languages: Sequence[str]) -> None:
    """From now on, the annotator gets pairs whose claim and document are both in these."""
    chosen = [language for language in LANGUAGES if language in languages]
    if not chosen:
        raise InputError("Choose at least one language.")
    warehouse.append(annotator_languages=[{"person": person_key(annotator), "languages": chosen}])


def _served(warehouse: Warehouse, sql: str, progress: Progress, **values: Any) -> pl.DataFrame:
    """Runs a query, with the test of what an annotator may be given in place of `{served}`."""
    tables = {name: warehouse.stored_rows(name) for name in _READ_AS_STORED}
    served = _SERVED.format(**tables)
    if set(progress.languages) != set(LANGUAGES):
        served += _READABLE.format(**tables)
        values["languages"] = progress.languages
    values["passed"] = progress.passed
    return warehouse.query(sql.format(served=served, **tables), values)


def _waiting(
    warehouse: Warehouse, progress: Progress, drawn_first: bool, limit: int
) -> pl.DataFrame:
    random_share = warehouse.workspace.settings.annotation.random_share
    return _served(
        warehouse,
        _WAITING,
        progress,
        random_share=random_share,
        drawn_first=drawn_first,
        limit=limit,
    )


def waiting_pairs(
    warehouse: Warehouse, annotator: str, drawn_first: bool, limit: int
) -> pl.DataFrame:
    """Pairs that others have started, then the random share or the model's most doubtful."""
    return _waiting(warehouse, progress_of(warehouse, annotator), drawn_first, limit)


def gold_pairs(warehouse: Warehouse, annotator: str) -> pl.DataFrame:
    """The gold pairs that an annotator has not done."""
    return _served(warehouse, _GOLD, progress_of(warehouse, annotator))


def _chance(*parts: object) -> float:
    """A draw that is the same on every reload of the page."""
    return int(content_id(*parts)[:4], 16) / 16**4


def next_pair(warehouse: Warehouse, annotator: str) -> tuple[RowDict | None, Progress]:
    """The pair's ids, if any is left, and how far the annotator has come."""
    progress = progress_of(warehouse, annotator)
    turn = (progress.person, len(progress.passed))
    drawn = _chance(*turn, "random") < warehouse.workspace.settings.annotation.random_share
    waiting, gold = _waiting(warehouse, progress, drawn, 1), _served(warehouse, _GOLD, progress)
    judged = annotator_scores(warehouse).get(progress.person, Score()).seen >= GOLD_BEFORE_JUDGING
    gold_share = _GOLD_SHARE if judged else _GOLD_SHARE_AT_FIRST
    if gold.height and (waiting.is_empty() or _chance(*turn) < gold_share):
        waiting = gold
    return (waiting.row(0, named=True) if waiting.height else None), progress


def with_texts(warehouse: Warehouse, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds each pair's `claim`, and its document's `text`, `title`, `url` and `source`."""
    claims = warehouse.query(
        "SELECT claim_id, text AS claim FROM claims", claim_id=pairs["claim_id"]
    )
    documents = warehouse.query(
        "SELECT document_id, text, title, url, source FROM documents",
        document_id=pairs["document_id"],
    )
    joined = pairs.join(claims, on="claim_id", maintain_order="left")
    return joined.join(documents, on="document_id", maintain_order="left")
