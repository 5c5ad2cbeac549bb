"""The pretrained NLI model's files, read without torch: its tensors and its tokenizer."""

import hashlib
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors
from tokenizers import Tokenizer

from stancehouse.errors import ModelUnavailableError

_START, _SEPARATOR = 1, 2
# With the three marks, these fit the 512 tokens that the model can read.
_CLAIM_TOKENS = 200
_PASSAGE_TOKENS = 300
_WORD_TABLE = "deberta.embeddings.word_embeddings.weight"
# Any fine-tuning changes these.
_TELLING_TENSORS = ("classifier.weight", "encoder.layer.0.output.dense.bias", "pooler.dense.bias")


class Passage(NamedTuple):
    """A claim, and the sentences of a page that are read against it."""

    claim: str
    sentences: tuple[str, ...]


class Tokens(NamedTuple):
    """A passage's sentences and then its claim. Sentence `n` is `ids[bounds[n]:bounds[n + 1]]`."""

    ids: list[int]
    bounds: list[int]


class BaseModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._file = safetensors.safe_open(folder / "model.safetensors", "numpy")
        except (OSError, safetensors.SafetensorError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"Can't load the model in {self.folder}: {error}. Delete it and download it again."
        )

    def tensor(self, name: str) -> np.ndarray:
        prefix = "deberta." if name.startswith(("encoder.", "embeddings.")) else ""
        return self._file.get_tensor(prefix + name).astype(np.float32)

    def fingerprint(self) -> str | None:
        """Tells these weights from others, wherever they lie. None for another kind of model."""
        try:
            content = b"".join(self.tensor(name).tobytes() for name in _TELLING_TENSORS)
        except safetensors.SafetensorError:
            return None
        return hashlib.blake2b(content, digest_size=8).hexdigest()

    @cached_property
    def tokenizer(self) -> Tokenizer:
        try:
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        except Exception as error:
            raise self._unreadable(error) from None
        tokenizer.no_truncation()
        return tokenizer

    def _ids(self, text: str) -> list[int]:
        ids = self.tokenizer.encode(text, add_special_tokens=False).ids
        # A page that says "[SEP]" must not end its passage there.
        return [token for token in ids if token not in (_START, _SEPARATOR)]

    def tokens(self, passage: Passage) -> Tokens:
        claim, *sentences = map(self._ids, (passage.claim, *passage.sentences))
        # The longest sentences give way, so that none is lost.
        longest = min(max(map(len, sentences)), _PASSAGE_TOKENS)
        while sum(min(len(ids), longest) for ids in sentences) > _PASSAGE_TOKENS:
            longest -= 1
        sentences = [ids[:longest] for ids in sentences]
        page = [token for ids in sentences for token in ids]
        return Tokens(
            [_START, *page, _SEPARATOR, *claim[:_CLAIM_TOKENS], _SEPARATOR],
            list(accumulate(map(len, sentences), initial=1)),
        )

    def word_rows(self, ids: list[int]) -> np.ndarray:
        """The tokens' rows of the word table, which is most of the model and stays in its file."""
        table = self._file.get_slice(_WORD_TABLE)
        return np.vstack([table[at : at + 1] for at in ids], dtype=np.float32)
