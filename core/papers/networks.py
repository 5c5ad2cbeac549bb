"""What the papers' neural networks share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import nn

_ROWS_AT_ONCE = 500


@contextmanager
def training(seed: int) -> Iterator[None]:
    """Repeatable, and without the denormal numbers that slow a decayed weight's arithmetic."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)


def descend(
    optimiser: torch.optim.Optimizer, loss: torch.Tensor, clip: float | None = None
) -> None:
    optimiser.zero_grad()
    loss.backward()
    if clip:
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], clip)
    optimiser.step()


def in_batches(count: int, forward: Callable[[np.ndarray], torch.Tensor]) -> np.ndarray:
    """`forward` over the rows from 0 to `count`, without gradients."""
    batches = np.split(np.arange(count), range(_ROWS_AT_ONCE, count, _ROWS_AT_ONCE))
    with torch.no_grad():
        return torch.cat([forward(rows) for rows in batches]).numpy()


class Mixed(NamedTuple):
    """Rows of many features that are mostly zero, and of a few that are not."""

    counts: sparse.csr_array
    dense: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Mixed":
        return Mixed(self.counts[chosen], self.dense[chosen])


class _SparseProduct(torch.autograd.Function):
    """SciPy's product is several times quicker here than any of torch's."""

    @staticmethod
    def forward(context: Any, counts: Any, weight: torch.Tensor) -> torch.Tensor:
        context.counts = counts
        return torch.from_numpy(counts @ weight.detach().numpy())

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[None, torch.Tensor]:
        return None, torch.from_numpy(context.counts.T @ gradient.contiguous().numpy())


class MixedLinear(nn.Module):
    """One linear layer over both kinds of feature."""

    def __init__(self, example: Mixed, width: int, gain: float) -> None:
        super().__init__()
        sizes = example.counts.shape[1], example.dense.shape[1]
        spread = (gain / sum(sizes)) ** 0.5
        self.count_weight = nn.Parameter(torch.randn(sizes[0], width) * spread)
        self.dense_weight = nn.Parameter(torch.randn(sizes[1], width) * spread)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, batch: Mixed) -> torch.Tensor:
        counted = _SparseProduct.apply(batch.counts.astype(np.float32), self.count_weight)
        return counted + torch.from_numpy(batch.dense) @ self.dense_weight + self.bias
