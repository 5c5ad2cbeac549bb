"""The outside resources of the papers' systems, each loaded when it is first needed."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl

from stancehouse.encoders import shared
from stancehouse.errors import MissingExtraError
from stancehouse.papers.lexicons import Lexicons
from stancehouse.papers.parsing import Parser
from stancehouse.papers.vectors import EncoderVectors, FileVectors, WordVectors
from stancehouse.papers.wordnet import WordNet
from stancehouse.settings import EncoderSettings, PaperSettings


def _extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtraError(module.partition(".")[0], "papers") from None


class Toolkit:
    def __init__(self, settings: PaperSettings, encoders: EncoderSettings) -> None:
        self.settings = settings
        self.encoders = encoders
        self._rows: dict[tuple[str, int], np.ndarray] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker, it becomes that worker's own."""
        return toolkit, (self.settings, self.encoders)

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet(self.settings.wordnet)

    @cached_property
    def lexicons(self) -> Lexicons:
        return Lexicons.read(self.settings.lexicons)

    @cached_property
    def parser(self) -> Parser:
        return Parser(_extra("spacy"), self.settings.parser)

    @cached_property
    def sentiment(self) -> Callable[[str], dict[str, float]]:
        """A sentence's `neg`, `neu`, `pos` and `compound` scores."""
        analyser = _extra("vaderSentiment.vaderSentiment").SentimentIntensityAnalyzer()
        return lru_cache(maxsize=100_000)(analyser.polarity_scores)

    @cached_property
    def xgboost(self) -> Any:
        return _extra("xgboost")

    @cached_property
    def vectors(self) -> WordVectors:
        if self.settings.vectors:
            return FileVectors(_extra("gensim.models"), self.settings.vectors)
        return EncoderVectors(shared.embedder(self.encoders))

    def per_pair(
        self, name: str, pairs: pl.DataFrame, compute: Callable[[pl.DataFrame], np.ndarray]
    ) -> np.ndarray:
        """Features that depend on one pair alone, computed once for all folds and variants."""
        texts = pairs.select("claim", "document")
        keys = [(name, key) for key in texts.hash_rows()]
        if new := {key: at for at, key in enumerate(keys) if key not in self._rows}:
            rows = compute(texts[list(new.values())]).astype(np.float32)
            self._rows.update(zip(new, rows, strict=True))
        return np.array([self._rows[key] for key in keys])


@lru_cache(maxsize=1)
def toolkit(settings: PaperSettings, encoders: EncoderSettings) -> Toolkit:
    return Toolkit(settings, encoders)
