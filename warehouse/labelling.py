"""Stores votes and rulings, together with the labels that follow from them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from filelock import FileLock

from stancehouse.annotation.votes import Score, Settlement, Span, Vote, settle
from stancehouse.ids import content_id
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.desk import DESK_LABELS

Row = dict[str, Any]
_IDS = ("pair_id", "claim_id", "document_id")


def in_random_share(pair_id: str, share: float) -> bool:
    """By the id alone, which is a hash, so the model has no say in it."""
    return int(pair_id[:4], 16) < share * 16**4


def label_row(claim_id: str, document_id: str, stance: str | None, spans: Sequence[Span]) -> Row:
    ids = (content_id(claim_id, document_id), claim_id, document_id)
    rationale = [{"start": start, "end": end} for start, end in spans]
    return dict(zip(_IDS, ids, strict=True)) | {"stance": stance, "rationale": rationale}


def _spans(row: Row) -> tuple[Span, ...]:
    return tuple((span["start"], span["end"]) for span in row["rationale"])


def as_vote(row: Row) -> Vote:
    return Vote(row["annotator"], row["stance"], _spans(row))


def _scores(votes: Sequence[Row], gold: dict[str, str]) -> dict[str, Score]:
    marks = defaultdict(list)
    for vote in votes:
        if vote["pair_id"] in gold:
            marks[vote["annotator"]].append(vote["stance"] == gold[vote["pair_id"]])
    return {annotator: Score(sum(right), len(right)) for annotator, right in marks.items()}


def _gold(rulings: Sequence[Row]) -> dict[str, str]:
    return {row["pair_id"]: row["stance"] for row in rulings if row["gold"] and row["stance"]}


def annotator_scores(warehouse: Warehouse) -> dict[str, Score]:
    gold = _gold(warehouse.query("FROM rulings WHERE gold").to_dicts())
    return _scores(warehouse.query("FROM annotations", pair_id=gold).to_dicts(), gold)


def _labels(warehouse: Warehouse, votes: Sequence[Row], rulings: Sequence[Row]) -> list[Row]:
    """The labels that change once these rows are added. With none, every pair is looked at."""
    settings = warehouse.workspace.settings.annotation
    ruled = {row["pair_id"]: row for row in [*warehouse.query("FROM rulings").to_dicts(), *rulings]}
    gold = _gold(list(ruled.values()))
    touched = {row["pair_id"] for row in (*votes, *rulings)}
    # A gold pair moves an annotator's score, and with it every pair that they voted on.
    local = touched and not rulings and not touched & gold.keys()
    only: dict[str, Any] = {"pair_id": touched | gold.keys()} if local else {}
    stored = warehouse.query("FROM annotations", **only).to_dicts()
    latest = list({(row["pair_id"], row["annotator"]): row for row in [*stored, *votes]}.values())
    scores, by_pair = _scores(latest, gold), defaultdict(list)
    for row in latest:
        by_pair[row["pair_id"]].append(row)
    current = DESK_LABELS.frame(warehouse.query("FROM desk_labels", **only)).to_dicts()
    standing, changed = {row["pair_id"]: row for row in current}, []
    for pair_id in sorted(touched if local else by_pair.keys() | ruled.keys()):
        known = ruled.get(pair_id) or by_pair[pair_id][0]
        if pair_id in ruled and known["stance"]:
            outcome = Settlement("ruled", known["stance"], _spans(known))
        else:
            outcome = settle(list(map(as_vote, by_pair[pair_id])), scores, settings.annotators)
        row = label_row(known["claim_id"], known["document_id"], outcome.stance, outcome.spans)
        # An editor picks what to correct, so a ruling on a pair with no votes is no random draw.
        drawn = bool(by_pair[pair_id]) and in_random_share(pair_id, settings.random_share)
        if (row := row | {"state": outcome.state, "random_sample": drawn}) != standing.get(pair_id):
            changed.append(row)
    return changed


def record(
    warehouse: Warehouse, votes: Sequence[Row] = (), rulings: Sequence[Row] = ()
) -> list[str]:
    """Stores votes and rulings, and returns the ids of the claims whose settled labels changed.

    It is one commit, so no kill can part a vote from its label. Voters take turns at the lock.
    """
    with FileLock(warehouse.workspace.lock("labels")):
        labels = _labels(warehouse, votes, rulings)
        sql = "SELECT pair_id FROM desk_labels WHERE stance IS NOT NULL"
        settled = set(warehouse.query(sql, pair_id=[one["pair_id"] for one in labels])["pair_id"])
        warehouse.append(annotations=list(votes), rulings=list(rulings), desk_labels=labels)
    return sorted({one["claim_id"] for one in labels if one["stance"] or one["pair_id"] in settled})


def settle_all(warehouse: Warehouse) -> None:
    """Brings the labels in line with the settings, which may have changed since the last vote."""
    record(warehouse)
