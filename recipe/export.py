"""Packs the fine-tuned changes as the reader that ships: python -m recipe.export FOLDER"""

import random
import sys
from itertools import chain
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from recipe.lesson import load_lessons
from recipe.network import LAYERS, LINEAR_PARTS, WIDTH, Network
from recipe.reader import TRAINED_FILE
from stancehouse.encoders.base_model import BaseModel
from stancehouse.encoders.reader import ADAPTER_PATH

CALIBRATION_TEXTS = 80
_SMALLEST_REACH = 0.01
_BASE_NAMES = {
    f"layers.{number}.{ours}": [f"encoder.layer.{number}.{name}" for name in theirs]
    for number in range(LAYERS)
    for ours, theirs in LINEAR_PARTS.items()
}


def changes(trained: dict[str, Tensor]) -> dict[str, Tensor]:
    """What was trained, under the names that the product's graph reads."""
    tensors = {
        name: tensor.float()
        for name, tensor in trained.items()
        if name.startswith(("stance.", "merit."))
    }
    for ours, theirs in (_BASE_NAMES | {"pooler": ["pooler.dense"]}).items():
        for name, rows in zip(theirs, trained[f"{ours}.left"].chunk(len(theirs)), strict=True):
            tensors |= {f"{name}.left": rows, f"{name}.right": trained[f"{ours}.right"]}
    return tensors


@torch.no_grad()
def channel_ranges(network: Network, texts: list[list[int]]) -> dict[str, Tensor]:
    """The mean and reach of each channel that enters a product which will run in 8 bits."""
    inputs: dict[nn.Module, list[Tensor]] = {network.get_submodule(n): [] for n in _BASE_NAMES}
    for linear in inputs:
        linear.register_forward_pre_hook(lambda module, given: inputs[module].append(given[0][0]))
    for text in texts:
        network(torch.tensor([text]), torch.ones(1, len(text), dtype=torch.bool))
    ranges = {}
    for (name, *_), kept in zip(_BASE_NAMES.values(), inputs.values(), strict=True):
        states = torch.cat(kept)
        # The wide states are mostly near zero already, and are spared a subtraction.
        mean = states.mean(0) if states.shape[1] == WIDTH else torch.zeros(states.shape[1])
        ranges[f"{name}.mean"] = mean
        ranges[f"{name}.reach"] = (states - mean).abs().amax(0).clamp_min(_SMALLEST_REACH)
    return ranges


def packed(folder: Path) -> bytes:
    base, trained = BaseModel(folder / "base"), load_file(folder / TRAINED_FILE)
    network = Network(base.folder).eval()
    network.load_state_dict(trained, strict=False)
    lessons = list(chain.from_iterable(load_lessons(folder / "taught").values()))
    sample = random.Random(0).sample(lessons, min(len(lessons), CALIBRATION_TEXTS))
    ranges = channel_ranges(network, [base.tokens(lesson.passage).ids for lesson in sample])
    arrays = {name: tensor.numpy() for name, tensor in (changes(trained) | ranges).items()}
    fingerprint = np.frombuffer(bytes.fromhex(base.fingerprint()), np.uint8)
    extras = {"seen": np.load(folder / "seen.npy"), "base": fingerprint}
    return safetensors.numpy.save(arrays | extras)


if __name__ == "__main__":
    print(f"{ADAPTER_PATH.write_bytes(packed(Path(sys.argv[1]))):,} bytes")
