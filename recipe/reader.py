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
from recipe.network import Network, Outputs, State
from stancehouse.encoders.base_model import BaseModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP = 0.04
LABEL_SMOOTHING = 0.03
MERIT_WEIGHT = 0.3


class Stage(NamedTuple):
    """`tokens` are those of a batch. Half of its lessons are of any `stressed` kinds.

    `say` is its weight in the mean of the finishing stages.
    """

    file: str
    steps: int
    tokens: int
    rate: float
    frozen_layers: int = 0
    stressed: tuple[str, ...] = ()
    say: int = 1


FIRST = Stage("first.safetensors", steps=3_200, tokens=21_000, rate=6e-4)
_DENIALS = Stage(
    "denials.safetensors",
    steps=600,
    tokens=1_500,
    rate=2e-4,
    frozen_layers=5,
    stressed=("reported", "denied_inference"),
)
# Each starts from the first stage. Their mean forgets less than one does (Wortsman et al. 2022).
FINISHING = (
    _DENIALS,
    _DENIALS._replace(file="coverage.safetensors", steps=2_000, stressed=tuple(FINISH), say=2),
)
TRAINED_FILE = "trained.safetensors"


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


def _lessons(by_kind: dict[str, list[Lesson]], stressed_kinds: Sequence[str]) -> list[Lesson]:
    """Each lesson as often as it is to be drawn."""
    usual = [one for kind in READER for one in by_kind.get(kind, []) * READER[kind].repeats]
    stressed = [one for kind in stressed_kinds for one in by_kind[kind]]
    return usual + stressed * round(len(usual) / max(len(stressed), 1))


def _train(network: Network, stage: Stage, stream: Stream) -> None:
    network.train().layers[: stage.frozen_layers].requires_grad_(False).eval()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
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


def _result(folder: Path, stage: Stage, start: State) -> State:
    """The weights that a stage comes to from those of `start`. They are saved, and made once."""
    if not (folder / stage.file).exists():
        torch.manual_seed(0)
        base, lessons = BaseModel(folder / "base"), load_lessons(folder / "taught")
        network = Network(base.folder).to(DEVICE)
        network.load_state_dict(start, strict=False)
        weights = network.trained()
        _train(network, stage, Stream(_lessons(lessons, stage.stressed), base, stage.tokens))
        save_file({name: weight.half() for name, weight in weights.items()}, folder / stage.file)
        _report(network.eval(), base, folder / "held-out", stage.tokens)
    return load_file(folder / stage.file)


def main(folder: Path, first: Stage = FIRST, finishing: Sequence[Stage] = FINISHING) -> None:
    # cuDNN would plan afresh for every shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    start = _result(folder, first, {})
    results = [_result(folder, stage, start) for stage in finishing for _ in range(stage.say)]
    mean = {name: torch.stack([one[name] for one in results]).mean(0) for name in start}
    save_file(mean, folder / TRAINED_FILE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
