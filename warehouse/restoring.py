"""Brings a workspace, or what it has lost, back from a backup."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from stancehouse.errors import InputError
from stancehouse.ids import ordered_id
from stancehouse.locks import is_held
from stancehouse.warehouse import damage
from stancehouse.warehouse.backups import Backup, copy_commit, copy_files, other_files
from stancehouse.warehouse.compaction import compaction_lock
from stancehouse.warehouse.formats import read_marker, write_marker
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_GOING_BACK = "`--replace` goes back to the backup as it is."


class Restored(NamedTuple):
    """What a restore did. `set_aside` is where the warehouse that was there has gone, if any."""

    copied: int
    made_at: str | None
    set_aside: Path | None = None


@contextmanager
def _at_rest(workspace: Workspace) -> Iterator[None]:
    """Keeps runs from collecting or checking. A workspace that `serve` runs on is refused."""
    if is_held(workspace.lock("serve")):
        raise InputError("`serve` is running on this workspace. Stop it first.")
    workspace.root.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.lock("collect")), FileLock(workspace.lock("check")):
        yield


def _absent_files(folder: Path, root: Path) -> list[Path]:
    return [name for name in other_files(folder) if not (root / name).exists()]


def _set_aside(workspace: Workspace) -> Path:
    """Moves the warehouse to a new workspace inside this one, with copies of the other files."""
    aside = workspace.root / f"replaced-{ordered_id()}"
    copy_files(other_files(workspace.root), workspace.root, aside)
    aside.mkdir(exist_ok=True)
    workspace.warehouse.rename(Workspace(aside).warehouse)
    return aside


def _replace(workspace: Workspace, folder: Path, backup: Backup, names: list[str]) -> Restored:
    """Builds the whole warehouse beside the old one, and only then takes its place."""
    backed_up = Ledger(Workspace(folder).warehouse)
    built = Ledger(workspace.root / "restoring")
    with _at_rest(workspace):
        shutil.rmtree(built.root, ignore_errors=True)
        built.folder.mkdir(parents=True)
        for name in names:
            copy_commit(name, backed_up, built)
        built.write(names)
        write_marker(built.root, backup.identity)
        if _has_data(workspace):
            others = other_files(folder)
            set_aside = _set_aside(workspace)
        else:
            others = _absent_files(folder, workspace.root)
            set_aside = None
        shutil.rmtree(workspace.warehouse, ignore_errors=True)
        copy_files(others, folder, workspace.root)
        built.root.rename(workspace.warehouse)
        # It says what the feeds have sent, which the restored warehouse may not have.
        workspace.state_file.unlink(missing_ok=True)
    # Opening it seeds the tables that the backup lacks, and brings an older format up to date.
    Warehouse(workspace)
    return Restored(len(names), backup.made_at, set_aside)


def _has_data(workspace: Workspace) -> bool:
    ledger = Ledger(workspace.warehouse)
    return ledger.folder.is_dir() and bool(ledger.expected())


def _mend(warehouse: Warehouse, folder: Path, backup: Backup, names: list[str]) -> Restored:
    """Copies back what is lost, and keeps all that is newer than the backup."""
    root = warehouse.workspace.root
    if read_marker(warehouse.root).identity != backup.identity:
        raise InputError(f"{folder} is the backup of another workspace than {root}. {_GOING_BACK}")
    with compaction_lock(warehouse):
        losses = damage.find_losses(warehouse.ledger, thorough=True)
        lost = sorted({loss.commit for loss in losses})
        not_there = [name for name in lost if name not in names]
        if not_there:
            raise InputError(
                f"The commit {not_there[0]} is lost, and is newer than the backup. {_GOING_BACK}"
            )
        absent = _absent_files(folder, root)
        is_whole = not lost and not absent
        if is_whole and warehouse.ledger.expected() != set(names):
            raise InputError(
                f"{root} has lost nothing, and has changed since the backup. {_GOING_BACK}"
            )
        for name in lost:
            copy_commit(name, Ledger(Workspace(folder).warehouse), warehouse.ledger)
        copy_files(absent, folder, root)
    return Restored(len(lost), backup.made_at)


def restore(workspace: Workspace, folder: Path, replace: bool) -> Restored:
    """Fills an empty workspace from a backup, mends one that has data, or else `replace`s it."""
    backup = Backup.read(folder)
    if backup is None:
        raise InputError(f"{folder} is no backup. `stancehouse backup FOLDER` makes one.")
    if backup.commits is None:
        raise InputError(f"The backup in {folder} was never finished, so it can't be restored.")
    if folder.is_relative_to(workspace.root):
        raise InputError(f"{folder} is inside the workspace. Name another with --workspace.")
    # A format that this release can't read is refused here, before anything is changed.
    read_marker(Workspace(folder).warehouse)
    if replace or not _has_data(workspace):
        return _replace(workspace, folder, backup, backup.commits)
    return _mend(Warehouse(workspace), folder, backup, backup.commits)
