"""Multilingual sentence embeddings."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stancehouse.encoders.cache import VectorCache
from stancehouse.encoders.runtime import Encoder, masked_mean
from stancehouse.errors import ModelUnavailableError


def _first(states: Any, mask: Any) -> Any:
    return states[range(len(states)), mask.argmax(1)]


def _last(states: Any, mask: Any) -> Any:
    return _first(states.flip(1), mask.flip(1))


def _largest(states: Any, mask: Any) -> Any:
    return states.masked_fill(mask.unsqueeze(-1) == 0, float("-inf")).amax(1)


def _weighted_mean(states: Any, mask: Any) -> Any:
    return masked_mean(states, mask * mask.cumsum(1))


# By sentence-transformers' names. Its two means differ only in length, which we normalise away.
_POOLINGS = {
    "mean": masked_mean,
    "mean_sqrt_len": masked_mean,
    "weightedmean": _weighted_mean,
    "cls": _first,
    "lasttoken": _last,
    "max": _largest,
}


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    """Newer configs name the mode. Older ones have a flag for each."""
    named = config.get("pooling_mode") or [flag for flag, on in config.items() if on is True]
    names = [named] if isinstance(named, str) else named
    return [
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in names
        if name != "include_prompt"
    ]


def _pooling(folder: Path) -> str:
    """How a model makes one vector of its tokens' states. One that doesn't say takes the mean."""
    path = next(folder.glob("*Pooling/config.json"), None)
    if path is None:
        return "mean"
    try:
        (mode,) = _pooling_modes(json.loads(path.read_bytes()))
    except (ValueError, TypeError, AttributeError):
        mode = None
    if mode is None or mode not in _POOLINGS:
        raise ModelUnavailableError(
            f"{path} must name one pooling of {', '.join(_POOLINGS)}. Choose another `embedding`"
            " under [encoders] in stancehouse.toml."
        )
    return mode


class Embedder(Encoder):
    """A sentence encoder, pooled as its own config says. Layers after the pooling are not run."""

    architecture = "AutoModel"
    max_tokens = 128

    def __init__(self, name: str, precision: str, cache_mb: int) -> None:
        super().__init__(name, precision, cache_mb)
        self._pooling = _pooling(self.folder)
        if self._pooling != "mean":
            # The cache's usual name stands for the mean.
            namespace = f"{self._pooling} {self.revision} {self.precision} {self.max_tokens}"
            self._cache = VectorCache(namespace, cache_mb)

    def _forward(self, model: Any, batch: Any) -> Any:
        states = model(**batch).last_hidden_state.float()
        pooled = _POOLINGS[self._pooling](states, batch["attention_mask"])
        return pooled / pooled.norm(dim=-1, keepdim=True)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each of one or more texts."""
        return self._encode(texts)
