"""Natural language inference: does a passage entail or contradict a claim?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stancehouse.encoders.runtime import Encoder
from stancehouse.errors import ModelUnavailableError

NLI_LABELS = ("entailment", "contradiction", "neutral")


class NliEncoder(Encoder):
    """Any NLI model as it was published. `zero-shot` reads with it."""

    architecture = "AutoModelForSequenceClassification"
    max_tokens = 512

    def _forward(self, model: Any, batch: Any) -> Any:
        order = {label.lower(): at for at, label in model.config.id2label.items()}
        if not set(NLI_LABELS) <= set(order):
            raise ModelUnavailableError(
                f"{self.name} is not an NLI model: it must have the labels {', '.join(NLI_LABELS)}."
            )
        return model(**batch).logits[:, [order[label] for label in NLI_LABELS]]

    def logits(self, passages: Sequence[str], claims: Sequence[str]) -> np.ndarray:
        """A row per pair, in the order of `NLI_LABELS`."""
        return self._encode(passages, claims)
