"""Hands rows to a flow by path, since Prefect stores a flow's parameters and caps their size."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from stancehouse.ids import ordered_id
from stancehouse.warehouse import commits
from stancehouse.warehouse.store import Warehouse


@contextmanager
def handed_over(frames: Mapping[str, pl.DataFrame], warehouse: Warehouse) -> Iterator[str]:
    """The folder is in staging, so that it is cleared if a kill leaves it behind."""
    commits.publish(frames, warehouse.staging, folder := warehouse.staging / ordered_id())
    try:
        yield str(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def received(folder: str) -> dict[str, pl.DataFrame]:
    paths = Path(folder).glob("*.parquet")
    return {path.stem: pl.read_parquet(path, glob=False) for path in paths}
