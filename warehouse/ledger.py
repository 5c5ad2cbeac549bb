"""Which commits a warehouse has, in what order, and which it ought to have."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from stancehouse.ids import ORDERED_ID_LENGTH, ordered_id_after
from stancehouse.locks import turn
from stancehouse.warehouse import commits
from stancehouse.warehouse.manifests import MANIFEST, Manifest, checksums

COMMIT_ID_LENGTH = ORDERED_ID_LENGTH
_COMMIT_ID = re.compile(f"[0-9a-f]{{{COMMIT_ID_LENGTH}}}")


class Ledger:
    """Lands commits one at a time, in the order of their ids, and lists them in `ledger.json`.

    So whoever has seen a commit has seen all before it, and a commit that is gone is missed.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / "commits"
        self.staging = root / "staging"
        self.file = root / "ledger.json"

    def locked(self) -> AbstractContextManager[None]:
        """The lock under which commits land, so that none does while another holds it."""
        return turn(self.root / "commit.lock")

    def present(self) -> list[str]:
        """The commits that are in the folder, the oldest first."""
        names = (entry.name for entry in os.scandir(self.folder))
        return sorted(filter(_COMMIT_ID.fullmatch, names))

    def latest(self) -> str:
        """The newest commit's id, or "" if there is none."""
        return max(self.present(), default="")

    def listed(self) -> set[str]:
        """The commits that `ledger.json` names, or none if it is missing or damaged."""
        try:
            return set(filter(_COMMIT_ID.fullmatch, json.loads(self.file.read_bytes())))
        except (FileNotFoundError, ValueError, TypeError):
            return set()

    def expected(self) -> set[str]:
        """The commits that make up the warehouse, whether or not they are there.

        A writer may be killed after its commit has landed and before the file lists it, and the
        file may be lost. So the manifests of any later commits are read too.
        """
        expected = self.listed()
        newest = max(expected, default="")
        for name in self.present():
            if name <= newest:
                continue
            manifest = Manifest.read(self.folder / name)
            if manifest is None:
                expected.add(name)
            elif manifest.replaces:
                # A merged commit follows all that it does not replace.
                expected = {name, *manifest.follows}
            else:
                expected |= {name, *manifest.follows}
        return expected

    def write(self, names: Collection[str]) -> None:
        commits.write_atomically(self.file, json.dumps(sorted(names)).encode())

    @contextmanager
    def new_commit(self) -> Iterator[tuple[str, Path]]:
        """Yields the next commit's id, and the folder for its files."""
        with commits.drafted(self.staging) as draft, self.locked():
            expected = self.expected()
            previous = sorted(expected)[-1:]
            name = ordered_id_after(max(previous, default=""))
            yield name, draft
            self._land(draft, name, Manifest.of(draft, previous))
            self.write({*expected, name})

    @contextmanager
    def merged_commit(self, replaces: Collection[str]) -> Iterator[Path]:
        """Yields the folder for a commit that replaces others. Writers go on meanwhile."""
        with commits.drafted(self.staging) as draft:
            yield draft
            files = checksums(draft)
            with self.locked():
                expected = self.expected()
                name = ordered_id_after(max(expected, default=""))
                others = sorted(expected.difference(replaces))
                self._land(draft, name, Manifest(files, others, sorted(replaces)))
                self.write({*others, name})

    def _land(self, draft: Path, name: str, manifest: Manifest) -> None:
        (draft / MANIFEST).write_bytes(manifest.to_bytes())
        commits.land(draft, self.folder / name)

    def retire_replaced(self) -> None:
        """Deletes the commits that a merged one has replaced."""
        present = self.present()
        manifests = filter(None, (Manifest.read(self.folder / name) for name in present))
        replaced = {name for manifest in manifests for name in manifest.replaces}
        for name in sorted(replaced.intersection(present)):
            commits.retire(self.folder / name, self.staging)
