"""The inbox: a folder where people and programs drop files of claims."""

import time
from pathlib import Path

from stancehouse.ids import ordered_id

_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".download")


def fingerprint(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def ready_files(inbox: Path, settle_seconds: float) -> list[Path]:
    """The files that have stopped changing. An empty one may be about to be written."""
    inbox.mkdir(parents=True, exist_ok=True)
    return [
        path
        for path in sorted(inbox.iterdir())
        if path.is_file()
        and path.name[0] not in ".~"
        and path.suffix.lower() not in _UNFINISHED
        and path.stat().st_size
        and abs(time.time() - path.stat().st_mtime) >= settle_seconds
    ]


def put_away(path: Path, reason: str | None = None) -> None:
    """Moves a file to `done`, or to `rejected` beside its reason. Nothing is overwritten."""
    folder = path.parent / ("rejected" if reason else "done")
    folder.mkdir(exist_ok=True)
    target = folder / path.name
    if target.exists():
        target = target.with_stem(f"{path.stem}-{ordered_id()}")
    if reason:
        target.with_name(f"{target.name}.reason.txt").write_text(f"{reason}\n", encoding="utf-8")
    path.rename(target)
