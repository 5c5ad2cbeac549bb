"""Multilingual sentence embeddings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stancehouse.encoders.runtime import Encoder, masked_mean


class Embedder(Encoder):
    architecture = "AutoModel"
    max_tokens = 128

    def _forward(self, model: Any, batch: Any) -> Any:
        mean = masked_mean(model(**batch).last_hidden_state, batch["attention_mask"])
        return mean / mean.norm(dim=-1, keepdim=True)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each of one or more texts."""
        return self._encode(texts)
