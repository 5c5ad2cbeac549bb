"""Stores votes and rulings, together with the labels that follow from them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from filelock import FileLock

from stancehouse.annotation.people import person_key
from stancehouse.annotation.votes import Score, Settlement, Span, Vote, settle
from stancehouse.ids import content_id
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.desk import DESK_LABELS

_IDS = ("pair_id", "claim_id", "document_id")


def in_random_share(pair_id: str, share: float) -> bool:
    """By the id alone, which is a hash, so the model has no say in it."""
    return int(pair_id[:4], 16) < share * 16**4


def label_row(
    claim_id: str, document_id: str, stance: str | None, spans: Sequence[Span]
) -> RowDict:
    ids = (content_id(claim_id, document_id), claim_id, document_id)
    rationale = [{"start": start, "end": end} for start, end in spans]
    return dict(zip(_IDS, ids, strict=True)) | {"stance": stance, "rationale": rationale}


def spans_of(row: RowDict) -> tuple[Span, ...]:
    return tuple((span["start"], span["end"]) for span in row["rationale"])


def as_vote(row: RowDict) -> Vote:
    return Vote(person_key(row["annotator"]), row["stance"], spans_of(row))


def spellings(warehouse: Warehouse) -> dict[str, list[str]]:
    """By `person_key`, the names that each person's votes are stored under, earliest first."""
    rows = warehouse.stored_rows("annotations")
    names = warehouse.query(f"SELECT annotator FROM {rows} GROUP BY 1 ORDER BY min(row_id)")
    by_person = defaultdict(list)
    for name in names["annotator"]:
        by_person[person_key(name)].append(name)
    return dict(by_person)


def _stored_votes(warehouse: Warehouse, **only: Collection[str]) -> list[RowDict]:
    return warehouse.query("FROM annotations ORDER BY row_id", None, **only).to_dicts()


def _standing(votes: Sequence[RowDict]) -> list[RowDict]:
    latest = {(row["pair_id"], person_key(row["annotator"])): row for row in votes}
    return [row for row in latest.values() if not row.get("withdrawn")]


def standing_votes(warehouse: Warehouse, **only: Collection[str]) -> list[RowDict]:
    """Each person's latest vote on each pair, however they spelled their name, unless undone."""
    return _standing(_stored_votes(warehouse, **only))


def votes_by(warehouse: Warehouse, annotator: str) -> list[RowDict]:
    """A person's standing votes, oldest first."""
    names = spellings(warehouse).get(person_key(annotator), [])
    return sorted(standing_votes(warehouse, annotator=names), key=lambda vote: vote["row_id"])


def _scores(votes: Sequence[RowDict], gold: dict[str, str]) -> dict[str, Score]:
    marks = defaultdict(list)
    for vote in votes:
        if vote["pair_id"] in gold:
            marks[person_key(vote["annotator"])].append(vote["stance"] == gold[vote["pair_id"]])
    return {person: Score(sum(right), len(right)) for person, right in marks.items()}


def _gold(rulings: Sequence[RowDict]) -> dict[str, str]:
    return {row["pair_id"]: row["stance"] for row in rulings if row["gold"] and row["stance"]}


def annotator_scores(warehouse: Warehouse) -> dict[str, Score]:
    """By `person_key`."""
    gold = _gold(warehouse.query("FROM rulings WHERE gold").to_dicts())
    return _scores(standing_votes(warehouse, pair_id=gold), gold)


def _labels(
    warehouse: Warehouse, votes: Sequence[RowDict], rulings: Sequence[RowDict]
) -> list[RowDict]:
    """The labels that change once these rows are added. With none, every pair is looked at."""
    settings = warehouse.workspace.settings.annotation
    earlier = warehouse.query("FROM rulings").to_dicts()
    ruled = {row["pair_id"]: row for row in [*earlier, *rulings]}
    gold = _gold(list(ruled.values()))
    newly_ruled = {row["pair_id"] for row in rulings if row["stance"]}
    touched = {row["pair_id"] for row in (*votes, *rulings)}
    # A gold pair moves an annotator's score, and with it every pair that they voted on.
    local = touched and touched.isdisjoint(gold | _gold(earlier))
    only: dict[str, Any] = {"pair_id": touched | gold.keys()} if local else {}
    cast = [*_stored_votes(warehouse, **only), *votes]
    latest, pairs = _standing(cast), {row["pair_id"]: row for row in cast} | ruled
    scores, by_pair = _scores(latest, gold), defaultdict(list)
    for row in latest:
        by_pair[row["pair_id"]].append(row)
    current = DESK_LABELS.frame(warehouse.query("FROM desk_labels", **only)).to_dicts()
    standing, changed = {row["pair_id"]: row for row in current}, []
    for pair_id in sorted(touched if local else pairs):
        known = pairs[pair_id]
        if pair_id in ruled and known["stance"]:
            outcome = Settlement("ruled", known["stance"], spans_of(known))
        else:
            outcome = settle(list(map(as_vote, by_pair[pair_id])), scores, settings.annotators)
        row = label_row(known["claim_id"], known["document_id"], outcome.stance, outcome.spans)
        # An editor picks what to correct, so a ruling on a pair with no votes is no random draw.
        drawn = bool(by_pair[pair_id]) and in_random_share(pair_id, settings.random_share)
        row |= {"state": outcome.state, "random_sample": drawn}
        # In a rumour the latest label stands, so a ruling that is made again is stored again.
        if row != standing.get(pair_id) or pair_id in newly_ruled:
            changed.append(row)
    return changed


def _under_known_names(warehouse: Warehouse, votes: Sequence[RowDict]) -> list[RowDict]:
    """The votes, each under the name by which its person first voted."""
    known, named = spellings(warehouse), []
    for vote in votes:
        names = known.setdefault(person_key(vote["annotator"]), [vote["annotator"]])
        named.append(vote | {"annotator": names[0]})
    return named


def record(
    warehouse: Warehouse, votes: Sequence[RowDict] = (), rulings: Sequence[RowDict] = ()
) -> list[str]:
    """Stores votes and rulings, and returns the ids of the claims whose settled labels changed.

    It is one commit, so no kill can part a vote from its label. Voters take turns at the lock.
    """
    with FileLock(warehouse.workspace.lock("labels")):
        votes = _under_known_names(warehouse, votes)
        labels = _labels(warehouse, votes, rulings)
        sql = "SELECT pair_id FROM desk_labels WHERE stance IS NOT NULL"
        settled = set(warehouse.query(sql, pair_id=[one["pair_id"] for one in labels])["pair_id"])
        warehouse.append(annotations=votes, rulings=list(rulings), desk_labels=labels)
    return sorted({one["claim_id"] for one in labels if one["stance"] or one["pair_id"] in settled})


def settle_all(warehouse: Warehouse) -> None:
    """Brings the labels in line with the settings, which may have changed since the last vote."""
    record(warehouse)
