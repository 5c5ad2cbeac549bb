"""One copy of each encoder per process."""

from functools import cache

from stancehouse.encoders.embedder import Embedder
from stancehouse.encoders.nli import NliEncoder
from stancehouse.encoders.reader import Reader
from stancehouse.settings import EncoderSettings


@cache
def reader(settings: EncoderSettings) -> Reader:
    return Reader(settings)


@cache
def embedder(settings: EncoderSettings) -> Embedder:
    return Embedder(settings.embedding, settings.precision, settings.cache_mb)


@cache
def nli(settings: EncoderSettings) -> NliEncoder:
    return NliEncoder(settings.nli, settings.precision, settings.cache_mb)
