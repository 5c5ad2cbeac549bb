"""Fine-tunes the reader: python -m recipe.reader FOLDER [ROUNDS]

Each round is saved in the folder, and a second run goes on from the last that is there.
"""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import safetensors.numpy
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from recipe.example import ALLOWED, Example, as_pairs
from recipe.kinds import Kinds
from recipe.mixes import ROUNDS
from recipe.network import FROZEN_LAYERS, Upper, channel_ranges, pretrained
from recipe.pools import Pools
from stancehouse.encoders.base_model import BaseModel, Tokens
from stancehouse.encoders.download import locate
from stancehouse.encoders.graph import Graph, distance_inputs
from stancehouse.encoders.reader import ADAPTER_PATH
from stancehouse.names import STANCES
from stancehouse.settings import NLI_MODEL
from stancehouse.similarity.reading import read
from stancehouse.stance.passages import skim
from stancehouse.stance.seen import text_hashes

LEARNING_RATE = 5e-4
WARM_UP_STEPS = 20
# A step takes this many batches, each of texts of one length. They run side by side.
BATCHES_A_STEP = 4
BATCH_TOKENS = 600
MERIT_WEIGHT = 0.3
LABEL_SMOOTHING = 0.02
CALIBRATION_TEXTS = 60


class Lesson(NamedTuple):
    """An example as the reader sees it. `shows` says which sentences show the stance, if known."""

    tokens: Tokens
    allowed: list[bool]
    shows: list[bool]


def lessons(examples: list[Example], base: BaseModel) -> list[Lesson]:
    """Each page is skimmed as the product would skim it."""
    reading = read(as_pairs(examples)).with_meaning()
    starts = reading.every_sentence.select("pair", "position", "start")
    start_of = starts.rows_by_key(["pair", "position"], unique=True)
    result = []
    for pair, (passage, positions) in enumerate(skim(reading, np.arange(len(examples)))):
        spans = examples[pair].rationale
        shows = [
            any(span["start"] <= start_of[pair, at][0] < span["end"] for span in spans)
            for at in positions
        ]
        # A page whose telling sentence was skimmed past would teach the reader to guess.
        if any(shows) or not spans:
            allowed = [stance in ALLOWED[examples[pair].label] for stance in STANCES]
            result.append(Lesson(base.tokens(passage), allowed, shows if spans else []))
    return result


def steps(taught: list[Lesson], rng: random.Random) -> list[list[list[Lesson]]]:
    batches: list[list[Lesson]] = [[]]
    for lesson in sorted(taught, key=lambda lesson: (len(lesson.tokens.ids), rng.random())):
        if batches[-1] and (len(batches[-1]) + 1) * len(lesson.tokens.ids) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(lesson)
    rng.shuffle(batches)
    return [batches[at : at + BATCHES_A_STEP] for at in range(0, len(batches), BATCHES_A_STEP)]


class Trainer:
    """The frozen layers run in 8 bits, as they will in use, so the rest learns their rounding."""

    def __init__(self, base: BaseModel, calibration: list[Lesson]) -> None:
        torch.manual_seed(0)
        model = pretrained(base.folder)
        self._base = base
        self._ranges = channel_ranges(model, [lesson.tokens.ids for lesson in calibration])
        graph = Graph(base.tensor, self._ranges, in_8_bits=True)
        states = graph.normalised("words", "embeddings.LayerNorm")
        for number in range(FROZEN_LAYERS):
            states = graph.layer(states, number)
        self._frozen = graph.session([states])
        self.upper = Upper(model)
        self._weights = [weight for weight in self.upper.parameters() if weight.requires_grad]
        self.optimiser = torch.optim.AdamW(self._weights, betas=(0.9, 0.98), fused=True)

    def _frozen_states(self, ids: list[int]) -> torch.Tensor:
        inputs = {"words": self._base.word_rows(ids), **distance_inputs(len(ids))}
        return torch.from_numpy(self._frozen.run(None, inputs)[0])

    def _gradients(self, batch: list[Lesson]) -> tuple[float, tuple[torch.Tensor, ...]]:
        """The batch's summed loss on stances, and the gradients of its whole loss."""
        states = [self._frozen_states(lesson.tokens.ids) for lesson in batch]
        real = pad_sequence([torch.ones(len(rows), dtype=torch.bool) for rows in states], True)
        logits, merits = self.upper(pad_sequence(states, True), real)
        chances, allowed = logits.log_softmax(1), torch.tensor([item.allowed for item in batch])
        stance_loss = -chances.masked_fill(~allowed, -torch.inf).logsumexp(1).sum()
        loss = stance_loss - LABEL_SMOOTHING * chances.mean(1).sum()
        for lesson, row in zip(batch, merits, strict=True):
            if len(lesson.shows) > 1:
                spans = pairwise(lesson.tokens.bounds)
                means = torch.stack([row[start:end].mean() for start, end in spans])
                shows = torch.tensor(lesson.shows, dtype=torch.float32)
                loss += MERIT_WEIGHT * functional.binary_cross_entropy_with_logits(means, shows)
        return stance_loss.item(), torch.autograd.grad(loss, self._weights, materialize_grads=True)

    def step(self, batches: list[list[Lesson]], rate: float, pool: ThreadPoolExecutor) -> float:
        """Takes one step, and returns the mean loss on stances before it."""
        losses, gradients = zip(*pool.map(self._gradients, batches), strict=True)
        for weight, parts in zip(self._weights, zip(*gradients, strict=True), strict=True):
            weight.grad = sum(parts) / (BATCHES_A_STEP * len(batches))
        torch.nn.utils.clip_grad_norm_(self._weights, 2.0)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()
        return sum(losses) / sum(map(len, batches))

    def adapter(self, seen: np.ndarray) -> bytes:
        fingerprint = np.frombuffer(bytes.fromhex(self._base.fingerprint()), np.uint8)
        extras = {"seen": seen, "base": fingerprint}
        return safetensors.numpy.save(self.upper.arrays() | self._ranges | extras)


def _train_round(trainer: Trainer, number: int, taught: list[Lesson]) -> None:
    plan, losses, start = steps(taught, random.Random(number)), [], time.monotonic()
    tokens = sum(len(lesson.tokens.ids) for lesson in taught)
    print(f"round {number}: {len(taught):,} examples, {tokens:,} tokens, {len(plan)} steps")
    _, first_rate, last_rate = ROUNDS[number]
    with ThreadPoolExecutor(2) as pool:
        for at, batches in enumerate(plan):
            warm = 1 if number else min(1, (at + 1) / WARM_UP_STEPS)
            share = np.interp(at, (0, len(plan)), (first_rate, last_rate))
            losses.append(trainer.step(batches, float(LEARNING_RATE * warm * share), pool))
            if at % 25 == 24:
                seconds = time.monotonic() - start
                print(
                    f"step {at + 1}: loss {np.mean(losses[-25:]):.3f}, {seconds:.0f} s", flush=True
                )


def _seen(pools: Pools) -> np.ndarray:
    """Everything that examples are drawn from counts as seen, whether or not it was drawn."""
    kinds = {kind for one in ROUNDS for kind in one.mix}
    names = {kind.split()[1] for kind in kinds if kind.startswith("public ")}
    return np.unique(text_hashes(pl.Series(pools.texts(names))))


def main(folder: Path, rounds: int) -> None:
    # Two batches on a core each are faster than one batch on two.
    torch.set_num_threads(1)
    folder.mkdir(exist_ok=True)
    base, pools = BaseModel(locate(NLI_MODEL)[0]), Pools(for_heads=False)
    kinds = Kinds(pools, seed=0)
    drawn = [kinds.draw(one.mix) for one in ROUNDS[:rounds]]
    trainer = Trainer(base, lessons(random.Random(0).sample(drawn[0], CALIBRATION_TEXTS), base))
    for number, examples in enumerate(drawn):
        saved = folder / f"round-{number}.pt"
        if saved.exists():
            weights, moments = torch.load(saved)
            trainer.upper.load_state_dict(weights, strict=False)
            trainer.optimiser.load_state_dict(moments)
            continue
        _train_round(trainer, number, lessons(examples, base))
        trained = {name: w for name, w in trainer.upper.named_parameters() if w.requires_grad}
        torch.save((trained, trainer.optimiser.state_dict()), saved)
    ADAPTER_PATH.write_bytes(trainer.adapter(_seen(pools)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else len(ROUNDS))
