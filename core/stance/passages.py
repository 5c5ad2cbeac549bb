"""The sentences of a page that a transformer reads: as a fact-checker skims it."""

from typing import NamedTuple

import numpy as np
import polars as pl

from stancehouse.encoders.base_model import Passage
from stancehouse.encoders.reader import MOST_SENTENCES
from stancehouse.similarity.pair_runs import PairRuns
from stancehouse.similarity.reading import Reading
from stancehouse.text.cues import first_denial
from stancehouse.text.stems import stems

TITLE_POSITION = -1
_TITLE_WORDS = 18
# A verdict line is short. A long last sentence is seldom one.
_CLOSING_WORDS = 20
_SHORTEST_CLIP = 12
_LEAD_IN_WORDS = 8
_DENIAL_BONUS = 0.25
# A denial this many sentences before or after the best one is likely to be about it.
_NEAR_BEFORE = 1
_NEAR_AFTER = 2
_LEADERS = 4
_RUNNER_UP_SHARE = 0.75


class Room(NamedTuple):
    """The most words of a page that is read whole, of a passage, and of each sentence in one."""

    whole_page: int
    passage: int
    best: int
    denial: int
    other: int


ROOM = Room(whole_page=110, passage=90, best=42, denial=30, other=26)


class _Part(NamedTuple):
    """A sentence that may be read, and the most words that it may take."""

    position: int
    text: str
    limit: int
    is_denial: bool = False
    page_is_short: bool = False


class Skimmed(NamedTuple):
    """What is read of a page, and the position in the page of each of those sentences."""

    passage: Passage
    positions: list[int]


class Denials(NamedTuple):
    """The `rows` of some sentences, at most one for each pair, and their `merits` as denials."""

    rows: np.ndarray
    merits: np.ndarray


def denials(sentences: pl.DataFrame) -> Denials:
    """For each pair that has one, the ranked sentence most likely to deny the claim.

    "The ministry said that this is false" shares no word with the claim, so similarity alone
    would show the model the rumour and hide its denial.
    """
    runs, position = PairRuns(sentences), sentences["position"].to_numpy()
    debunks, denies = sentences["debunks"].to_numpy() > 0, sentences["denies"].to_numpy() > 0
    after_best = position - runs.first(position)[runs.pair]
    near = (after_best >= -_NEAR_BEFORE) & (after_best <= _NEAR_AFTER)
    merits = sentences["relevance"].to_numpy() + _DENIAL_BONUS * np.add(near, debunks, dtype=int)
    rows = np.flatnonzero((debunks | denies) & (merits >= _DENIAL_BONUS))
    rows = rows[np.lexsort((position[rows], -merits[rows], runs.pair[rows]))]
    _, firsts = np.unique(runs.pair[rows], return_index=True)
    return Denials(rows[firsts], merits[rows[firsts]])


def _clipped(sentence: str, claim: str, limit: int) -> str:
    """The stretch of a long sentence that has most of the claim's words, and its denial if any."""
    tokens = sentence.split()
    if len(tokens) <= limit:
        return sentence
    wanted = set(stems(claim))
    hits = [wanted.intersection(stems(token)) for token in tokens]
    denial = first_denial(sentence)

    def merit(start: int) -> tuple[bool, int]:
        # What comes just before the match may negate it, so a window's first words don't score.
        first = start + (_LEAD_IN_WORDS if start else 0)
        keeps_denial = denial is not None and start <= denial < start + limit - 2
        return keeps_denial, len(set().union(*hits[first : start + limit]))

    start = max(range(len(tokens) - limit + 1), key=merit)
    return " ".join(tokens[start : start + limit])


def _parts(sentences: pl.DataFrame, room: Room) -> pl.DataFrame:
    """Each pair's `_Part`s as rows, in the order of their claim on the room."""
    position, rank = pl.col("position"), pl.col("rank")
    is_denial = np.zeros(sentences.height, dtype=bool)
    is_denial[denials(sentences).rows] = True
    close = pl.col("score") >= _RUNNER_UP_SHARE * pl.col("score").max().over("pair")
    closing = (position == position.max().over("pair")) & (pl.col("words") <= _CLOSING_WORDS)
    whole = pl.col("words").sum().over("pair") <= room.whole_page
    turn = (
        pl.when(rank == 0)
        .then(0)
        .when("is_denial")
        .then(1)
        .when(position == 0)
        .then(3)
        .when(closing)
        .then(4)
        .when((rank == 1) & close)
        .then(5)
        .when(position == position.first().over("pair") + 1)
        .then(6)
        .when((rank < _LEADERS) | whole)
        .then(7)
    )
    limit = (
        pl.when(whole)
        .then(room.whole_page)
        .when(rank == 0)
        .then(room.best)
        .when("is_denial")
        .then(room.denial)
        .otherwise(room.other)
    )
    return (
        sentences.with_columns(is_denial=is_denial)
        .with_columns(turn=turn, limit=limit, page_is_short=whole)
        .drop_nulls("turn")
        .sort("pair", "turn", "rank")
        .select("pair", *_Part._fields)
    )


def _skim(claim: str, title: str | None, parts: list[_Part], room: Room) -> Skimmed:
    left = room.whole_page + _TITLE_WORDS if parts[0].page_is_short else room.passage
    if title:
        # The title comes after the best sentence and the denial, and before the opening.
        turn = 1 + sum(part.is_denial for part in parts[1:])
        parts = [*parts[:turn], _Part(TITLE_POSITION, title, _TITLE_WORDS), *parts[turn:]]
    chosen: dict[int, str] = {}
    met = set()
    for part in parts:
        fits = len(part.text.split()) <= left or left >= _SHORTEST_CLIP
        if fits and part.text not in met and len(chosen) < MOST_SENTENCES:
            met.add(part.text)
            chosen[part.position] = _clipped(part.text, claim, min(part.limit, left))
            left -= len(chosen[part.position].split())
    positions = sorted(chosen)
    return Skimmed(Passage(claim, tuple(chosen[at] for at in positions)), positions)


def skim(reading: Reading, wanted: np.ndarray, room: Room = ROOM) -> list[Skimmed]:
    """For each wanted pair, a short page whole, and of a long one what tells its stance.

    That is the sentence closest to the claim, any denial, the title, the opening, the closing,
    and then the runners-up, as far as there is room.
    """
    sentences = reading.ranked.filter(pl.col("pair").is_in(wanted.tolist()))
    parts_of = _parts(sentences, room).rows_by_key("pair")
    return [
        _skim(claim, title, [_Part(*part) for part in parts_of[pair]], room)
        for pair, claim, title in reading.pairs[wanted].select("pair", "claim", "title").rows()
    ]
