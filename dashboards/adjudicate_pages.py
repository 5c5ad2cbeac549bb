"""How the labelling stands: disputes, agreement, gold pairs, and each annotator's record."""

from collections import Counter, defaultdict

from fastapi import APIRouter, HTTPException, Request, Response

from stancehouse.annotation.people import person_key
from stancehouse.annotation.votes import GOLD_BEFORE_JUDGING, PASS_MARK, Score, agreement, counted
from stancehouse.dashboards.access import EDITORS_ONLY
from stancehouse.dashboards.desk import CurrentDesk
from stancehouse.dashboards.rendering import page
from stancehouse.warehouse import labelling
from stancehouse.warehouse.annotation_queue import with_texts

router = APIRouter(prefix="/adjudicate", dependencies=EDITORS_ONLY)
_LISTED = 100
_GOLD = "FROM rulings WHERE gold AND stance IS NOT NULL ORDER BY row_id DESC"


@router.get("")
def adjudicate(request: Request, desk: CurrentDesk) -> Response:
    warehouse = desk.warehouse
    scores, labels = labelling.annotator_scores(warehouse), warehouse.query("FROM desk_labels")
    cast = defaultdict(list)
    for row in labelling.standing_votes(warehouse):
        cast[row["pair_id"]].append(labelling.as_vote(row))
    raw, alpha = agreement([[v.stance for v in counted(own, scores)] for own in cast.values()])
    tallies = Counter(vote.annotator for own in cast.values() for vote in own)
    names, gold = labelling.spellings(warehouse), warehouse.query(_GOLD)
    disputed = with_texts(warehouse, labels.filter(state="disputed").sort("row_id").head(_LISTED))
    return page(
        request,
        "adjudicate.html",
        disputed=[pair | {"votes": cast[pair["pair_id"]]} for pair in disputed.to_dicts()],
        states=Counter(labels["state"]),
        waiting=len(cast.keys() & set(labels.filter(state="open")["pair_id"])),
        gold=with_texts(warehouse, gold.head(_LISTED)).to_dicts(),
        gold_count=gold.height,
        annotators=[
            (names[person][0], count, scores.get(person, Score()))
            for person, count in tallies.most_common()
        ],
        raw=raw,
        alpha=alpha,
    )


@router.get("/annotator")
def annotator_record(request: Request, desk: CurrentDesk, name: str = "") -> Response:
    """The gold pairs that an annotator has done, misses first, and the rule that judges them."""
    warehouse, person = desk.warehouse, person_key(name)
    names = labelling.spellings(warehouse).get(person)
    if not names:
        raise HTTPException(404, "Nobody of that name has voted.")
    voted = {vote["pair_id"]: vote["stance"] for vote in labelling.votes_by(warehouse, name)}
    done = with_texts(warehouse, warehouse.query(_GOLD, pair_id=voted)).to_dicts()
    gold = [pair | {"vote": voted[pair["pair_id"]]} for pair in done]
    return page(
        request,
        "annotator.html",
        name=names[0],
        gold=sorted(gold, key=lambda pair: pair["vote"] == pair["stance"]),
        score=labelling.annotator_scores(warehouse).get(person, Score()),
        judged_from=GOLD_BEFORE_JUDGING,
        pass_mark=PASS_MARK,
    )
