"""Copies a workspace to a folder while it is in use.

A backup is laid out as a workspace, and `backup.json` names the commits of its last whole copy.
"""

import filecmp
import json
import shutil
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from stancehouse.clock import now
from stancehouse.errors import InputError, WarehouseError
from stancehouse.warehouse import commits, damage
from stancehouse.warehouse.compaction import compaction_lock
from stancehouse.warehouse.formats import read_marker, write_marker
from stancehouse.warehouse.ledger import Ledger
from stancehouse.warehouse.manifests import MANIFEST, table_files
from stancehouse.warehouse.purging import finish_purge
from stancehouse.warehouse.store import Warehouse
from stancehouse.workspace import Workspace

_RECORD = "backup.json"
# What can't be made again, besides the warehouse.
_OTHER_FILES = (
    "stancehouse.toml",
    "users.json",
    "tokens.json",
    "session.key",
    "models/*.safetensors",
)
# The user's own suites and code, and what in those folders is made from other things.
_OWN_FOLDERS = ("gx", "plugins")
_MADE_AGAIN = ("gx/uncommitted/*", "*/__pycache__/*", "*/.*")


class Backup(NamedTuple):
    """What a backup's folder says of itself. `commits` is None until the first copy is whole."""

    identity: str | None
    commits: list[str] | None = None
    made_at: str | None = None

    @classmethod
    def read(cls, folder: Path) -> "Backup | None":
        try:
            return cls(**json.loads((folder / _RECORD).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError):
            raise WarehouseError(f"{folder / _RECORD} is damaged.") from None

    def write(self, folder: Path) -> None:
        commits.write_atomically(folder / _RECORD, json.dumps(self._asdict()).encode())


class Copied(NamedTuple):
    """How many commits were copied, of how many there are."""

    copied: int
    total: int


def copy_commit(name: str, source: Ledger, target: Ledger) -> None:
    """The copy is compared with its checksums before it lands."""
    folder, landed = source.folder / name, target.folder / name
    with commits.drafted(target.staging) as draft:
        for path in (*table_files(folder), *folder.glob(MANIFEST)):
            shutil.copyfile(path, draft / path.name)
        if not damage.is_intact(draft):
            raise WarehouseError(f"{folder} is damaged or missing, so it can't be copied.")
        if landed.exists():
            commits.retire(landed, target.staging)
        commits.land(draft, landed)


def _own_files(root: Path) -> list[Path]:
    paths = [path for name in _OWN_FOLDERS for path in (root / name).rglob("*") if path.is_file()]
    names = [path.relative_to(root) for path in paths]
    return [one for one in names if not any(fnmatch(one.as_posix(), made) for made in _MADE_AGAIN)]


def other_files(root: Path) -> list[Path]:
    """What a backup holds besides the warehouse, as paths within the workspace."""
    named = [path.relative_to(root) for pattern in _OTHER_FILES for path in root.glob(pattern)]
    return named + _own_files(root)


def copy_files(names: Iterable[Path], source: Path, target: Path) -> None:
    for name in names:
        if (target / name).exists() and filecmp.cmp(source / name, target / name, shallow=False):
            continue
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        private = not (source / name).stat().st_mode & 0o077
        commits.write_atomically(target / name, (source / name).read_bytes(), private)


def _claim_folder(warehouse: Warehouse, folder: Path) -> Backup:
    """The folder's last backup, after making sure that this one may take its place."""
    identity, earlier = read_marker(warehouse.root).identity, Backup.read(folder)
    if earlier is None:
        if folder.is_file() or any(folder.glob("[!.]*")):
            raise InputError(f"{folder} holds something else. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        earlier = Backup(identity)
        earlier.write(folder)
    if earlier.identity != identity:
        raise InputError(f"{folder} is the backup of another workspace. Name another folder.")
    return earlier


def back_up(warehouse: Warehouse, folder: Path) -> Copied:
    """Brings the backup in `folder` up to date. If it is interrupted, the last one still stands."""
    root = warehouse.workspace.root
    if folder.is_relative_to(root):
        raise InputError(f"{folder} is inside the workspace. Name a folder elsewhere.")
    finish_purge(warehouse)
    with compaction_lock(warehouse):
        warehouse.require_whole()
        earlier, copy = _claim_folder(warehouse, folder), Ledger(Workspace(folder).warehouse)
        with warehouse.ledger.locked():
            names = sorted(warehouse.ledger.expected())
        if max(earlier.commits or [""]) > max(names, default=""):
            raise InputError(
                f"{folder} is newer than this workspace, and would lose data. Name another folder."
            )
        copy.folder.mkdir(parents=True, exist_ok=True)
        write_marker(copy.root, earlier.identity)
        sound = set(copy.present()) - {loss.commit for loss in damage.find_losses(copy)}
        to_copy = [name for name in names if name not in sound]
        for name in to_copy:
            copy_commit(name, warehouse.ledger, copy)
        # After the commits, so that every model which they name is there.
        copy_files(other_files(root), root, folder)
        copy.write(names)
        Backup(earlier.identity, names, f"{now():%Y-%m-%d %H:%M} UTC").write(folder)
        for name in set(copy.present()).difference(names):
            commits.retire(copy.folder / name, copy.staging)
        # Otherwise a restore would bring back a suite that was deleted for refusing good rows.
        for deleted in set(_own_files(folder)).difference(_own_files(root)):
            (folder / deleted).unlink()
        commits.clear_abandoned(folder, copy.staging, seconds=0)
    return Copied(len(to_copy), len(names))
