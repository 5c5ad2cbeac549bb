"""Natural language inference: does a passage entail or contradict a claim?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stancehouse.encoders.runtime import Encoder, masked_mean
from stancehouse.errors import ModelUnavailableError

NLI_LABELS = ("entailment", "contradiction", "neutral")


class Inference(NamedTuple):
    """A row per pair: `logits` in the order of `NLI_LABELS`, and pooled hidden `states`."""

    logits: np.ndarray
    states: np.ndarray


class NliEncoder(Encoder):
    architecture = "AutoModelForSequenceClassification"
    max_tokens = 256

    def _forward(self, model: Any, batch: Any) -> Any:
        import torch

        order = {label.lower(): at for at, label in model.config.id2label.items()}
        if not set(NLI_LABELS) <= set(order):
            raise ModelUnavailableError(
                f"{self.name} is not an NLI model: it must have the labels {', '.join(NLI_LABELS)}."
            )
        output = model(**batch, output_hidden_states=True)
        layers = output.get("hidden_states") or output["encoder_hidden_states"]
        mask = batch["attention_mask"]
        # The last layer has narrowed to NLI's three answers; two thirds up, more is left.
        middle = layers[2 * (len(layers) - 1) // 3]
        logits = output.logits[:, [order[label] for label in NLI_LABELS]]
        parts = [logits, layers[-1][:, 0], masked_mean(layers[-1], mask), masked_mean(middle, mask)]
        return torch.cat([part.float() for part in parts], dim=1)

    def infer(self, passages: Sequence[str], claims: Sequence[str]) -> Inference:
        vectors = self._encode(passages, claims)
        return Inference(vectors[:, : len(NLI_LABELS)], vectors[:, len(NLI_LABELS) :])
