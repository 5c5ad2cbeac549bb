"""Lessons as padded batches of tokens."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from recipe.lesson import ALLOWED, Lesson
from stancehouse.encoders.base_model import BaseModel, Tokens
from stancehouse.names import STANCES

# Lengths are rounded up to a multiple of this, which a GPU's kernels need.
_STRIDE = 16
_MEAN_TOKENS = 100
_SORTED_AT_ONCE = 32


class Encoded(NamedTuple):
    lesson: Lesson
    tokens: Tokens


class Batch(NamedTuple):
    """A row a lesson.

    `real` marks the tokens that are not padding, and `members` those of each sentence. `allowed`
    has a column a stance, and `shows` one a sentence.
    """

    ids: Tensor
    real: Tensor
    members: Tensor
    allowed: Tensor
    shows: Tensor

    def to(self, device: str) -> "Batch":
        return Batch(*(tensor.to(device, non_blocking=True) for tensor in self))


def encoded(lessons: Sequence[Lesson], base: BaseModel) -> list[Encoded]:
    return [Encoded(lesson, base.tokens(lesson.passage)) for lesson in lessons]


def _padded_length(one: Encoded) -> int:
    length = len(one.tokens.ids)
    return length + -length % _STRIDE


def _batch(chosen: list[Encoded]) -> Batch:
    length = max(map(_padded_length, chosen))
    sentences = max(len(one.lesson.passage.sentences) for one in chosen)
    ids, real = np.zeros((len(chosen), length), np.int64), np.zeros((len(chosen), length), bool)
    members = np.zeros((len(chosen), sentences, length), bool)
    shows = np.zeros((len(chosen), sentences), bool)
    for row, (lesson, tokens) in enumerate(chosen):
        ids[row, : len(tokens.ids)] = tokens.ids
        real[row, : len(tokens.ids)] = True
        shows[row, list(lesson.shows)] = True
        for place, (start, end) in enumerate(pairwise(tokens.bounds)):
            members[row, place, start:end] = True
    allowed = np.array([np.isin(STANCES, list(ALLOWED[one.lesson.label])) for one in chosen])
    return Batch(*map(torch.from_numpy, (ids, real, members, allowed, shows)))


def batches(lessons: Sequence[Encoded], tokens: int) -> Iterator[Batch]:
    """Batches of like length, with about that many tokens each."""
    chosen: list[Encoded] = []
    for one in sorted(lessons, key=_padded_length):
        if chosen and (len(chosen) + 1) * _padded_length(one) > tokens:
            yield _batch(chosen)
            chosen = []
        chosen.append(one)
    yield _batch(chosen)


class Stream(IterableDataset):
    """Batches without end, of lessons drawn at random."""

    def __init__(self, lessons: Sequence[Lesson], base: BaseModel, tokens: int) -> None:
        self._lessons, self._base, self._tokens = lessons, base, tokens

    def __iter__(self) -> Iterator[Batch]:
        rng = random.Random(torch.initial_seed())
        while True:
            drawn = rng.choices(self._lessons, k=_SORTED_AT_ONCE * self._tokens // _MEAN_TOKENS)
            made = list(batches(encoded(drawn, self._base), self._tokens))
            yield from rng.sample(made, len(made))
