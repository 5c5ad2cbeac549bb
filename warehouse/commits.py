"""Atomic writes: a file, or a folder of files, published by one rename."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from stancehouse.errors import WarehouseError
from stancehouse.ids import ORDERED_ID_LENGTH, age_seconds, ordered_id

_ABANDONED_SECONDS = 24 * 3600
_ROW_GROUP = 20_000


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    """Writes a file so that readers see the old one or the new one, whole."""
    draft = path.with_name(f".{ordered_id()}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def drafted(staging: Path) -> Iterator[Path]:
    """Yields a folder to write in, which is deleted unless `land` has taken it."""
    draft = staging / ordered_id()
    try:
        draft.mkdir(parents=True)
        yield draft
    except (OSError, pl.exceptions.ComputeError) as error:
        raise WarehouseError(
            f"Can't write to {staging.parent}: {error}. Nothing stored was harmed: check the"
            " disk's space and permissions, and run the command again."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def land(draft: Path, target: Path) -> None:
    """Makes a draft appear as `target`, whole or not at all."""
    for path in draft.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    _sync_folder(draft)
    draft.rename(target)
    _sync_folder(target.parent)


def write_tables(frames: Mapping[str, pl.DataFrame], folder: Path) -> None:
    for name, frame in frames.items():
        frame.write_parquet(folder / f"{name}.parquet", row_group_size=_ROW_GROUP)


def retire(commit: Path, staging: Path) -> None:
    """Takes a commit out of the views in one step, then deletes it."""
    staging.mkdir(exist_ok=True)
    shutil.rmtree(commit.rename(staging / ordered_id()))


def clear_abandoned(workspace: Path, staging: Path, seconds: float = _ABANDONED_SECONDS) -> None:
    """Removes the folders and files that killed writers left, once they are `seconds` old."""
    any_id = "[0-9a-f]" * ORDERED_ID_LENGTH
    for folder in list(staging.glob(any_id)):
        if age_seconds(folder.name) >= seconds:
            shutil.rmtree(folder, ignore_errors=True)
    for file in [*workspace.glob(f".{any_id}.tmp"), *workspace.glob(f"*/.{any_id}.tmp")]:
        if age_seconds(file.name.removeprefix(".")) >= seconds:
            file.unlink(missing_ok=True)
