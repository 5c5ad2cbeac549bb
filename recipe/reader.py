"""Fine-tunes the reader on the lessons in a folder: python -m recipe.reader FOLDER

It reads nothing outside that folder, so it can run on another machine, one with a GPU. Each
stage is saved there, and a second run goes on from the last.
"""

import os
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader
from tqdm import tqdm

from recipe.batches import Batch, Stream, batches, encoded
from recipe.lesson import Lesson, load_lessons
from recipe.mixes import FINISH, READER
from recipe.network import Network, Outputs
from stancehouse.encoders.base_model import BaseModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP = 0.04
LABEL_SMOOTHING = 0.03
MERIT_WEIGHT = 0.3


class Stage(NamedTuple):
    """`tokens` are those of a batch. `finish_share` of its lessons are of the kinds in `FINISH`.

    At its end, the share `undone` of its change is taken back, so that less of the stage before it
    is forgotten (Wortsman et al. 2022).
    """

    file: str
    steps: int
    tokens: int
    rate: float
    frozen_layers: int = 0
    finish_share: float = 0.0
    undone: float = 0.0


STAGES = (
    Stage("first.safetensors", steps=3_200, tokens=21_000, rate=6e-4),
    Stage(
        "last.safetensors",
        2_000,
        tokens=1_500,
        rate=2e-4,
        frozen_layers=5,
        finish_share=0.5,
        undone=0.2,
    ),
)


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


def _report(network: Network, base: BaseModel, held_out: Path, tokens: int) -> None:
    for kind, lessons in load_lessons(held_out).items():
        made = [batch.to(DEVICE) for batch in batches(encoded(lessons, base), tokens)]
        print(f"{kind}: {accuracy(network, made):.0f}% right", flush=True)


def _lessons(by_kind: dict[str, list[Lesson]], finish_share: float) -> list[Lesson]:
    """Each lesson as often as it is to be drawn."""
    first = [one for kind in READER for one in by_kind.get(kind, []) * READER[kind].repeats]
    finishing = [one for kind in FINISH for one in by_kind[kind]]
    repeats = round(finish_share / (1 - finish_share) * len(first) / len(finishing))
    return first + finishing * repeats


def _train(network: Network, stage: Stage, stream: Stream) -> None:
    network.train().layers[: stage.frozen_layers].requires_grad_(False).eval()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    before = [weight.detach().clone() for weight in weights]
    optimiser = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0.005, fused=True)
    loader = DataLoader(stream, None, num_workers=os.cpu_count() // 2)
    for step, drawn in enumerate(tqdm(islice(loader, stage.steps), total=stage.steps), 1):
        done = step / (stage.steps + 1)
        optimiser.param_groups[0]["lr"] = stage.rate * min(done / WARM_UP, 1 - done)
        batch = drawn.to(DEVICE)
        loss_of(_outputs(network, batch), batch).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
    for weight, was in zip(weights, before, strict=True):
        weight.detach().lerp_(was, stage.undone)


def main(folder: Path, stages: Sequence[Stage] = STAGES) -> None:
    torch.manual_seed(0)
    # cuDNN would plan afresh for every shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    base, by_kind = BaseModel(folder / "base"), load_lessons(folder / "taught")
    network = Network(base.folder).to(DEVICE)
    weights = network.trained()
    for stage in stages:
        if (folder / stage.file).exists():
            network.load_state_dict(load_file(folder / stage.file), strict=False)
            continue
        _train(network, stage, Stream(_lessons(by_kind, stage.finish_share), base, stage.tokens))
        save_file({name: weight.half() for name, weight in weights.items()}, folder / stage.file)
        _report(network.eval(), base, folder / "held-out", stage.tokens)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
