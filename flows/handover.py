"""Hands rows to a flow by path, since Prefect stores a flow's parameters and caps their size."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl


@contextmanager
def handed_over(frames: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="stancehouse-") as folder:
        for name, frame in frames.items():
            frame.write_parquet(Path(folder, f"{name}.parquet"))
        yield folder


def received(folder: str) -> dict[str, pl.DataFrame]:
    paths = Path(folder).glob("*.parquet")
    return {path.stem: pl.read_parquet(path, glob=False) for path in paths}
