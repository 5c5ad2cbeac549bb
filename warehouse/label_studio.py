"""Gives pairs out to Label Studio as tasks, and takes its annotations in as votes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from stancehouse.annotation import label_studio
from stancehouse.annotation.highlights import whole_sentences
from stancehouse.errors import InputError
from stancehouse.files.rows import Rejection, Row, sift
from stancehouse.text.sentences import split_sentences
from stancehouse.warehouse import labelling
from stancehouse.warehouse.annotation_queue import gold_pairs, waiting_pairs, with_texts
from stancehouse.warehouse.store import Warehouse

_TASKS_PER_GOLD_PAIR = 5
# The queue as it is for someone who has labelled nothing.
_NEWCOMER = ""
_PAIRS = "SELECT DISTINCT pair_id, claim_id, document_id FROM pairs"


class Imported(NamedTuple):
    """What an import did. `states` counts the file's pairs by how their labels now stand."""

    votes: int
    new_votes: int
    rejections: list[Rejection]
    states: Counter[str]


def next_tasks(warehouse: Warehouse, limit: int) -> list[dict[str, Any]]:
    """The head of the annotation queue, with gold pairs among it."""
    random_limit = round(limit * warehouse.workspace.settings.annotation.random_share)
    at_random = waiting_pairs(warehouse, _NEWCOMER, drawn_first=True, limit=random_limit)
    by_priority = waiting_pairs(warehouse, _NEWCOMER, drawn_first=False, limit=limit)
    gold = gold_pairs(warehouse, _NEWCOMER).head(limit // _TASKS_PER_GOLD_PAIR)
    chosen = pl.concat(part.select(gold.columns) for part in (gold, at_random, by_priority))
    # An id is a hash, so in its order nothing marks a gold pair.
    pairs = chosen.unique("pair_id", maintain_order=True).head(limit).sort("pair_id")
    return [label_studio.task(pair) for pair in with_texts(warehouse, pairs).to_dicts()]


def _new_votes(
    warehouse: Warehouse, votes: Sequence[dict[str, Any]], pair_ids: set[str]
) -> list[dict[str, Any]]:
    """Each person's last vote on each pair, unless it is the one that stands already."""
    latest = {(vote["pair_id"], vote["annotator"]): vote for vote in votes}.values()
    stored = labelling.standing_votes(warehouse, pair_id=pair_ids)
    standing = {(vote["pair_id"], labelling.as_vote(vote)) for vote in stored}
    return [vote for vote in latest if (vote["pair_id"], labelling.as_vote(vote)) not in standing]


def import_votes(
    warehouse: Warehouse, annotations: Sequence[Row], file_name: str, instance: str | None
) -> Imported:
    """Stores annotations as votes, and settles the labels. A second import changes no vote."""
    pair_ids = {annotation.values["pair_id"] for annotation in annotations}
    stored = with_texts(warehouse, warehouse.query(_PAIRS, pair_id=pair_ids))
    pairs = stored.rows_by_key("pair_id", named=True, unique=True)
    voters = set(warehouse.query("SELECT DISTINCT annotator FROM annotations")["annotator"])

    def as_vote_row(annotation: Row) -> dict[str, Any]:
        pair = pairs.get(annotation.values["pair_id"])
        if pair is None:
            raise InputError("its pair_id is not in this workspace")
        vote = label_studio.vote(annotation, pair["text"], instance, voters)
        spans = whole_sentences(vote.spans, split_sentences(pair["text"]))
        label = labelling.label_row(pair["claim_id"], pair["document_id"], vote.stance, spans)
        return label | {"annotator": vote.annotator}

    votes, rejections = sift(annotations, file_name, as_vote_row)
    new_votes = _new_votes(warehouse, votes, pair_ids)
    labelling.record(warehouse, votes=new_votes)
    labelling.settle_all(warehouse)
    warehouse.append(rejections=[vars(rejection) for rejection in rejections])
    states = warehouse.query("SELECT state FROM desk_labels", pair_id=pair_ids)["state"]
    return Imported(len(votes), len(new_votes), rejections, Counter(states))
