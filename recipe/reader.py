"""Fine-tunes the reader on the lessons in a folder: python -m recipe.reader FOLDER

It reads nothing outside that folder, so it can run on another machine, one with a GPU.
"""

import argparse
import math
import os
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from recipe.batches import Batch, Stream, batches, encoded
from recipe.lesson import load_lessons
from recipe.mixes import READER
from recipe.network import Network, Outputs
from stancehouse.encoders.base_model import BaseModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TRAINED_FILE = "trained.safetensors"
STEPS = 3_200
BATCH_TOKENS = 21_000
LEARNING_RATE = 6e-4
WARM_UP = 0.04
LABEL_SMOOTHING = 0.03
MERIT_WEIGHT = 0.3
_REPORTS = 4


def _outputs(network: Network, batch: Batch) -> Outputs:
    with torch.autocast(DEVICE, torch.bfloat16):
        logits, merits = network(batch.ids, batch.real)
    return Outputs(logits.float(), merits.float())


def _merit_loss(token_merits: Tensor, batch: Batch) -> Tensor:
    """Of the lessons whose telling sentences are known. A sentence has its tokens' mean merit."""
    sizes = batch.members.sum(2)
    merits = (batch.members.float() @ token_merits)[..., 0] / sizes.clamp_min(1)
    counted = (sizes > 0) & batch.shows.any(1, keepdim=True)
    shows = batch.shows.float()
    losses = functional.binary_cross_entropy_with_logits(merits, shows, reduction="none")
    return ((losses * counted).sum(1) / counted.sum(1).clamp_min(1)).mean()


def loss_of(outputs: Outputs, batch: Batch) -> Tensor:
    """A label may allow several stances, and only their joint likelihood counts."""
    chances = outputs.logits.log_softmax(1)
    likelihood = chances.masked_fill(~batch.allowed, -torch.inf).logsumexp(1).mean()
    merit_loss = _merit_loss(outputs.merits, batch)
    return MERIT_WEIGHT * merit_loss - likelihood - LABEL_SMOOTHING * chances.mean()


@torch.no_grad()
def accuracy(network: Network, made: list[Batch]) -> float:
    """The percentage of lessons whose stance is one that their label allows."""
    said = torch.cat([_outputs(network, batch).logits.argmax(1, True) for batch in made])
    allowed = torch.cat([batch.allowed for batch in made])
    return 100 * allowed.gather(1, said).float().mean().item()


def _report(network: Network, held_out: dict[str, list[Batch]], step: int) -> None:
    scores = {kind: accuracy(network.eval(), made) for kind, made in held_out.items()}
    listed = ", ".join(f"{kind} {score:.0f}" for kind, score in scores.items())
    print(f"step {step}: mean {np.mean([*scores.values()]):.1f}; {listed}", flush=True)
    network.train()


def main(folder: Path, steps: int, tokens: int) -> None:
    torch.manual_seed(0)
    # cuDNN would plan afresh for every shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    base, by_kind = BaseModel(folder / "base"), load_lessons(folder / "taught")
    lessons = [one for kind, some in by_kind.items() for one in some * READER[kind].repeats]
    loader = DataLoader(Stream(lessons, base, tokens), None, num_workers=os.cpu_count() // 2)
    held_out = {
        kind: [batch.to(DEVICE) for batch in batches(encoded(some, base), tokens)]
        for kind, some in load_lessons(folder / "held-out").items()
    }
    network = Network(base.folder).to(DEVICE)
    weights = network.trained()
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0.005)
    for step, drawn in enumerate(islice(loader, steps), 1):
        done = step / (steps + 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP, 1 - done)
        batch = drawn.to(DEVICE)
        loss_of(_outputs(network, batch), batch).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % math.ceil(steps / _REPORTS) == 0:
            _report(network, held_out, step)
    save_file({name: weight.half() for name, weight in weights.items()}, folder / TRAINED_FILE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--tokens", type=int, default=BATCH_TOKENS, help="in a batch")
    given = parser.parse_args()
    main(given.folder, given.steps, given.tokens)
