"""The reader in torch, for training. `stancehouse.encoders.graph` is the same network for use."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from stancehouse.names import STANCES

LAYERS, HEADS, WIDTH = 12, 12, 768
RANK = 64
_DROPOUT = 0.05
_EPSILON = 1e-7
# Distances up to the first have a position each. Those up to the second share as many more.
_EXACT_DISTANCE, _LONGEST_DISTANCE = 128, 511
_NO_DISTANCE = 2 * _EXACT_DISTANCE
# Each linear layer of ours, and those of the base model that it stands for.
LINEAR_PARTS = {
    "project": [f"attention.self.{part}_proj" for part in ("query", "key", "value")],
    "mixed": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}
# The stances start as the base model's entailment, contradiction, and neutral twice.
_FIRST_LABELS = [0, 2, 1, 1]
State = Mapping[str, Tensor]


class Outputs(NamedTuple):
    """The stances' logits, and each token's merit as a rationale."""

    logits: Tensor
    merits: Tensor


class Adapted(nn.Module):
    """Pretrained linear layers side by side, and a trained change of low rank (Hu et al. 2022)."""

    def __init__(self, state: State, *names: str) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.cat([state[f"{name}.weight"] for name in names]))
        self.bias = nn.Buffer(torch.cat([state[f"{name}.bias"] for name in names]))
        outputs, inputs = self.weight.shape
        self.right = nn.Linear(inputs, RANK, bias=False).weight
        self.left = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, states: Tensor) -> Tensor:
        change = functional.linear(functional.linear(states, self.right), self.left)
        return functional.linear(states, self.weight, self.bias) + change


def _norm(state: State, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, _EPSILON)
    norm.load_state_dict({part: state[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm.requires_grad_(False)


def _distances(length: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The positions that this many tokens need, and which of them each two tokens have."""
    places = torch.arange(length, device=device)
    distance = places[:, None] - places
    size = distance.abs().clamp_min(_EXACT_DISTANCE)
    far = (size / _EXACT_DISTANCE).log() / math.log(_LONGEST_DISTANCE / _EXACT_DISTANCE)
    bucket = distance.sign() * ((far * (_EXACT_DISTANCE - 1)).ceil().long() + _EXACT_DISTANCE)
    reach = min(length, _NO_DISTANCE)
    rows = torch.where(size > _EXACT_DISTANCE, bucket, distance).clamp(-reach, reach - 1) + reach
    return torch.arange(-reach, reach, device=device) + _NO_DISTANCE, rows


class Layer(nn.Module):
    """A layer of DeBERTa. Its tables of positions stay as they were pretrained."""

    def __init__(self, state: State, name: str, positions: Tensor) -> None:
        super().__init__()
        for ours, theirs in LINEAR_PARTS.items():
            self.add_module(ours, Adapted(state, *(f"{name}.{part}" for part in theirs)))
        self.mixed_norm = _norm(state, f"{name}.attention.output.LayerNorm")
        self.final_norm = _norm(state, f"{name}.output.LayerNorm")
        self.dropout = nn.Dropout(_DROPOUT)
        queries, keys, _ = self._by_head(positions[None]).detach()
        self.position_queries, self.position_keys = nn.Buffer(queries[0]), nn.Buffer(keys[0])

    def _by_head(self, states: Tensor) -> Tensor:
        return self.project(states).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)

    def _attention(self, states: Tensor, real: Tensor, used: Tensor, rows: Tensor) -> Tensor:
        query, key, value = self._by_head(states)
        # Three terms are summed: content to content, to position, and from position.
        scale = 1 / math.sqrt(3 * query.shape[-1])
        rows = rows.expand(*query.shape[:2], -1, -1)
        to_position = (query @ self.position_keys[:, used].mT).gather(-1, rows)
        from_position = (self.position_queries[:, used] @ key.mT).gather(-2, rows)
        bias = (scale * (to_position + from_position)).masked_fill(~real[:, None, None], -1e4)
        attended = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
        return self.mixed(attended.transpose(1, 2).flatten(2))

    def forward(self, states: Tensor, real: Tensor, used: Tensor, rows: Tensor) -> Tensor:
        states = self.mixed_norm(states + self.dropout(self._attention(states, real, used, rows)))
        change = self.narrow(functional.gelu(self.widen(states)))
        return self.final_norm(states + self.dropout(change))


class Network(nn.Module):
    """The NLI model in `folder`, frozen, with changes to its linear layers and two new outputs."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        saved = load_file(folder / "model.safetensors")
        state = {name.removeprefix("deberta."): tensor.float() for name, tensor in saved.items()}
        self.words = nn.Embedding.from_pretrained(state["embeddings.word_embeddings.weight"])
        self.norm = _norm(state, "embeddings.LayerNorm")
        positions = _norm(state, "encoder.LayerNorm")(state["encoder.rel_embeddings.weight"])
        self.layers = nn.ModuleList(
            Layer(state, f"encoder.layer.{number}", positions) for number in range(LAYERS)
        )
        self.pooler = Adapted(state, "pooler.dense")
        self.stance = nn.Linear(WIDTH, len(STANCES))
        self.stance.load_state_dict(
            {part: state[f"classifier.{part}"][_FIRST_LABELS] for part in ("weight", "bias")}
        )
        self.merit = nn.Linear(WIDTH, 1)
        nn.init.zeros_(self.merit.weight)

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def forward(self, ids: Tensor, real: Tensor) -> Outputs:
        distances = _distances(ids.shape[1], ids.device)
        states = self.norm(self.words(ids))
        for layer in self.layers[:-1]:
            states = layer(states, real, *distances)
        first = self.layers[-1](states, real, *distances)[:, 0]
        return Outputs(self.stance(functional.gelu(self.pooler(first))), self.merit(states))
