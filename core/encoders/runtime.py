"""Runs a transformer on the best device and precision, in batches of like length."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from stancehouse.encoders.cache import VectorCache
from stancehouse.encoders.download import locate
from stancehouse.errors import MissingExtraError, ModelUnavailableError
from stancehouse.text.normalise import tidy

_BATCH_TOKENS = {"cpu": 1_536, "cuda": 16_384, "mps": 8_192}


def require_torch(extra: str) -> None:
    """Stops unless torch and transformers are there, and names the extra to install."""
    for library in ("torch", "transformers"):
        if find_spec(library) is None:
            raise MissingExtraError(library, extra)


def cpu_precision() -> str:
    """The processor's fastest precision. Emulated bfloat16 is slower than float32."""
    import torch

    has = torch.cpu.get_capabilities()
    return "bfloat16" if has.get("avx512_bf16") or has.get("amx_bf16") else "float32"


def best_hardware() -> tuple[str, str]:
    """The device and its fastest precision."""
    import torch

    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", "bfloat16" if native else "float32"
    if torch.backends.mps.is_available():
        return "mps", "float32"
    return "cpu", cpu_precision()


def masked_mean(states: Any, mask: Any) -> Any:
    """The mean over each text's own tokens."""
    weights = mask.unsqueeze(-1).float()
    return (states.float() * weights).sum(1) / weights.sum(1)


def _convert(model: Any, dtype: Any) -> None:
    """Converts all but the word table, which is most of a multilingual model. Left alone, it stays
    mapped from its file, and only the rows that are used take memory."""
    words = model.get_input_embeddings().weight
    for module in model.modules():
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            if tensor is words:
                module.register_forward_hook(lambda _, __, rows: rows.to(dtype))
            elif tensor.is_floating_point():
                tensor.data = tensor.data.to(dtype)


class Encoder:
    """A model that turns texts into vectors. Its weights load at the first cache miss."""

    architecture: str
    max_tokens: int

    def __init__(self, name: str, precision: str, cache_mb: int) -> None:
        self.name = name
        self.folder, self.revision = locate(name)
        self.device, fastest = best_hardware()
        self.precision = fastest if precision == "auto" else precision
        self.computed = 0
        self._lock = threading.Lock()
        self._cache = VectorCache(
            f"{self.architecture} {self.revision} {self.precision} {self.max_tokens}", cache_mb
        )

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from stancehouse.encoders.deberta import cache_positions

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.folder, trust_remote_code=False
            )
            model = getattr(transformers, self.architecture).from_pretrained(
                self.folder,
                dtype="auto",
                use_safetensors=True,
                trust_remote_code=False,
            )
        except Exception as error:
            raise ModelUnavailableError(
                f"Can't load the model in {self.folder}: {error}. Delete it and download it again."
            ) from None
        _convert(model, getattr(torch, self.precision))
        cache_positions(model.eval())
        return tokenizer, model.to(self.device)

    def load(self) -> None:
        """Loads the weights now, and not when someone is waiting."""
        with self._lock:
            _ = self._loaded

    def _forward(self, model: Any, batch: Any) -> Any:
        raise NotImplementedError

    def _compute(self, inputs: list[tuple[str, ...]]) -> Iterator[tuple[list[int], np.ndarray]]:
        import torch

        tokenizer, model = self._loaded
        columns = [list(column) for column in zip(*inputs, strict=True)]
        tokens = tokenizer(*columns, truncation=True, max_length=self.max_tokens)
        order = sorted(range(len(inputs)), key=lambda at: -len(tokens["input_ids"][at]))
        done = 0
        while done < len(order):
            longest = len(tokens["input_ids"][order[done]])
            chosen = order[done : done + max(1, _BATCH_TOKENS[self.device] // longest)]
            rows = {name: [values[at] for at in chosen] for name, values in tokens.items()}
            batch = tokenizer.pad(rows, return_tensors="pt").to(self.device)
            with torch.inference_mode():
                vectors = self._forward(model, batch).float().cpu().numpy()
            done += len(chosen)
            self.computed += len(chosen)
            yield chosen, vectors

    def _encode(self, *columns: Sequence[str]) -> np.ndarray:
        inputs = list(zip(*(map(tidy, column) for column in columns), strict=True))
        with self._lock:
            return self._cache.vectors(inputs, self._compute)
