"""The reader: the NLI model, fine-tuned to tell a page's stance and the sentences that show it."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from joblib import cpu_count

from stancehouse.encoders.base_model import BaseModel, Passage
from stancehouse.encoders.cache import VectorCache
from stancehouse.encoders.download import locate
from stancehouse.errors import ModelUnavailableError
from stancehouse.ids import code_id, content_id
from stancehouse.names import STANCES
from stancehouse.settings import NLI_MODEL, EncoderSettings
from stancehouse.text.normalise import tidy

ADAPTER_PATH = Path(__file__).with_name("reader.safetensors")
MOST_SENTENCES = 12
_SAVED_AT_ONCE = 64
_CODE = ("encoders/reader.py", "encoders/graph.py", "encoders/base_model.py")


class Opinions(NamedTuple):
    """A row per passage.

    `logits` are in the order of `STANCES`. `merits` has each sentence's log-odds of showing the
    stance, and then padding. `states` are the hidden states that the logits were read from.
    """

    logits: np.ndarray
    merits: np.ndarray
    states: np.ndarray


class Reader:
    """Reads each passage alone on one core, so its result never depends on the others."""

    def __init__(self, settings: EncoderSettings, adapter_path: Path = ADAPTER_PATH) -> None:
        content = adapter_path.read_bytes()
        self._adapter = safetensors.numpy.load(content)
        self._settings = settings
        self._in_8_bits = settings.precision != "float32"
        self.weights_id = hashlib.blake2b(content, digest_size=8).hexdigest()
        self.revision = content_id(self.weights_id, self._in_8_bits, code_id(*_CODE))
        self.computed = 0
        self._lock = threading.Lock()
        self._cache = VectorCache(f"reader {self.revision}", settings.cache_mb)

    @property
    def seen(self) -> np.ndarray:
        """Hashes of the claims and documents that it was trained on."""
        return self._adapter["seen"]

    @cached_property
    def _base(self) -> BaseModel:
        name = self._settings.nli
        if name == NLI_MODEL or Path(name).is_dir():
            base = BaseModel(locate(name)[0])
            if base.fingerprint() == self._adapter["base"].tobytes().hex():
                return base
        raise ModelUnavailableError(
            f"`accurate` is built on {NLI_MODEL}, and {name} has other weights. Remove `nli` under"
            " [encoders] in stancehouse.toml, or use --model zero-shot."
        )

    @cached_property
    def _session(self) -> Any:
        from stancehouse.encoders.graph import LAYERS, Graph, Linear

        graph = Graph(self._base.tensor, self._adapter, self._in_8_bits)
        states = graph.normalised("words", "embeddings.LayerNorm")
        for number in range(LAYERS - 1):
            states = graph.layer(states, number)
        first = graph.layer(states, LAYERS - 1)
        pooled = graph.gelu(graph.exact(first, graph.adapted("pooler.dense")))
        stance, merit = (
            Linear(self._adapter[f"{head}.weight"], self._adapter[f"{head}.bias"])
            for head in ("stance", "merit")
        )
        mean = graph.add("ReduceMean", states, np.array([0]))
        return graph.session([graph.exact(pooled, stance), graph.exact(states, merit), first, mean])

    def _load(self) -> None:
        base = self._base
        # The tokenizer takes about as long to load as the graph does.
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(lambda: base.tokenizer)
            _ = self._session, tokenizer.result()

    def load(self) -> None:
        """Loads the weights now, and not when someone is waiting."""
        with self._lock:
            self._load()

    def _read_one(self, texts: tuple[str, ...]) -> np.ndarray:
        from stancehouse.encoders.graph import distance_inputs

        ids, bounds = self._base.tokens(Passage(texts[0], texts[1:]))
        inputs = {"words": self._base.word_rows(ids), **distance_inputs(len(ids))}
        logits, token_merits, *states = self._session.run(None, inputs)
        merits = np.zeros(MOST_SENTENCES)
        for at, (start, end) in enumerate(pairwise(bounds)):
            merits[at] = token_merits[start:end].sum() / max(1, end - start)
        return np.concatenate([logits, merits, *states], axis=None)

    def _compute(self, inputs: list[tuple[str, ...]]) -> Iterator[tuple[list[int], np.ndarray]]:
        self._load()
        # The longest go first, so that no core is left with one at the end.
        order = sorted(range(len(inputs)), key=lambda at: -sum(map(len, inputs[at])))
        with ThreadPoolExecutor(cpu_count()) as pool:
            for start in range(0, len(order), _SAVED_AT_ONCE):
                chosen = order[start : start + _SAVED_AT_ONCE]
                rows = list(pool.map(self._read_one, [inputs[at] for at in chosen]))
                self.computed += len(chosen)
                yield chosen, np.array(rows)

    def read(self, passages: Sequence[Passage]) -> Opinions:
        """Its opinion of each of one or more passages."""
        inputs = [(tidy(claim), *map(tidy, sentences)) for claim, sentences in passages]
        with self._lock:
            rows = self._cache.vectors(inputs, self._compute)
        return Opinions(*np.split(rows, [len(STANCES), len(STANCES) + MOST_SENTENCES], axis=1))
