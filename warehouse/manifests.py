"""A commit's manifest: its files with their checksums, and the commits that it follows."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

MANIFEST = "manifest.json"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def table_files(folder: Path) -> list[Path]:
    """A folder's Parquet files, without the hidden companions that macOS leaves on some disks."""
    return sorted(folder.glob("[!.]*.parquet"))


def checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in table_files(folder)}


@dataclass(frozen=True)
class Manifest:
    """What a commit says of itself. `files` maps each name to its SHA-256.

    An ordinary commit follows the one before it. A merged commit names those that it `replaces`,
    and follows every other commit that was there.
    """

    files: dict[str, str]
    follows: list[str]
    replaces: list[str]

    @classmethod
    def of(cls, folder: Path, follows: Iterable[str] = ()) -> "Manifest":
        """The manifest for an ordinary commit that has this folder's files."""
        return cls(checksums(folder), sorted(follows), replaces=[])

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """The folder's manifest, or None if that is missing or damaged."""
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            return cls(dict(stored["files"]), list(stored["follows"]), list(stored["replaces"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()
