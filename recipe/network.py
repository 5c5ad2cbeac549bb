"""The part of the NLI model that is fine-tuned: its upper layers, by low-rank changes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import nn

from stancehouse.encoders.deberta import cache_positions
from stancehouse.encoders.runtime import cpu_precision

FROZEN_LAYERS = 6
RANK = 16
_CHANGE_SCALE = 2.0
_PRODUCTS = getattr(torch, cpu_precision())
_SMALLEST_REACH = 0.01
_QUANTISED = (
    "attention.self.query_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class LowRank(nn.Module):
    """A frozen linear layer plus a trained change of low rank (Hu et al. 2022)."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen.to(_PRODUCTS)
        self.right = nn.Linear(frozen.in_features, RANK, bias=False)
        self.left = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.left.weight)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.frozen(states) + self.left(_CHANGE_SCALE * self.right(states))


def pretrained(folder: Path) -> nn.Module:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")
    return model.eval().requires_grad_(False)


def channel_ranges(model: nn.Module, texts: Sequence[list[int]]) -> dict[str, np.ndarray]:
    """The mean and reach of each channel that enters a product which will run in 8 bits."""
    inputs: dict[str, list[torch.Tensor]] = {}
    hooks = []
    for number, layer in enumerate(model.deberta.encoder.layer):
        for part in _QUANTISED:
            kept = inputs[f"encoder.layer.{number}.{part}"] = []

            def keep(_: nn.Module, given: tuple[torch.Tensor], kept: list = kept) -> None:
                kept.append(given[0][0])

            hooks.append(layer.get_submodule(part).register_forward_pre_hook(keep))
    cache_positions(model)
    for kept in inputs.values():
        kept.clear()
    for ids in texts:
        model(torch.tensor([ids]))
    for hook in hooks:
        hook.remove()
    ranges = {}
    for name, kept in inputs.items():
        states = torch.cat(kept)
        # The wide states are mostly near zero already, and are spared a subtraction.
        narrow = states.shape[1] == model.config.hidden_size
        mean = states.mean(0) if narrow else torch.zeros(states.shape[1])
        ranges[f"{name}.mean"] = mean.numpy()
        ranges[f"{name}.reach"] = (states - mean).abs().amax(0).clamp_min(_SMALLEST_REACH).numpy()
    return ranges


class Upper(nn.Module):
    """From the frozen layers' states to the stances' logits and each token's merit.

    `model` has had its positions cached. It is changed in place.
    """

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self._relative = model.deberta.encoder.get_rel_pos
        self.layers = model.deberta.encoder.layer[FROZEN_LAYERS:]
        self._changes: dict[str, LowRank] = {}
        for number, layer in enumerate(self.layers, FROZEN_LAYERS):
            name = f"encoder.layer.{number}"
            for part in ("query", "key", "value"):
                self._adapt(layer.attention.self, part, f"{name}.attention.self.{part}_proj")
            for part in ("attention.output", "intermediate", "output"):
                self._adapt(layer.get_submodule(part), "dense", f"{name}.{part}.dense")
        self.pooler = model.pooler
        self._adapt(self.pooler, "dense", "pooler.dense")
        # The four stances start as the three labels of NLI, with neutral shared between two.
        labels = ("entailment", "contradiction", "neutral", "neutral")
        rows = [model.config.label2id[label] for label in labels]
        self.stance = nn.Linear(model.config.hidden_size, len(rows))
        self.stance.weight.data = model.classifier.weight[rows].clone()
        self.stance.bias.data = model.classifier.bias[rows].clone()
        self.merit = nn.Linear(model.config.hidden_size, 1)
        nn.init.zeros_(self.merit.weight)

    def _adapt(self, owner: nn.Module, attribute: str, name: str) -> None:
        self._changes[name] = LowRank(getattr(owner, attribute))
        setattr(owner, attribute, self._changes[name])

    @torch.autocast("cpu", enabled=_PRODUCTS is torch.bfloat16)
    def forward(
        self, states: torch.Tensor, real: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """`real` is false where `states` is padding."""
        mask, relative = real[:, None, None, :], self._relative(states)
        *earlier, last = self.layers
        for layer in earlier:
            states = layer(states, mask, relative_pos=relative)[0]
        mixed = last.attention.self(states, mask, relative_pos=relative)[0]
        first = last.attention.output(mixed[:, :1], states[:, :1])
        first = last.output(last.intermediate(first), first)
        return self.stance(self.pooler(first)).float(), self.merit(states)[..., 0].float()

    def arrays(self) -> dict[str, np.ndarray]:
        """What was trained, under the names that the product's graph reads."""
        tensors = {}
        for name, change in self._changes.items():
            tensors[f"{name}.left"] = _CHANGE_SCALE * change.left.weight
            tensors[f"{name}.right"] = change.right.weight
        for head in ("stance", "merit"):
            tensors |= dict(getattr(self, head).named_parameters(head))
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}
