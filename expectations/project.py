"""The workspace's Great Expectations project: its suites, ours and the user's.

A suite belongs to the table that its name begins with, as `stances` and `stances.mine` do. Our
expectations are saved there to be read. They are run from the declarations, never from the files.
"""

import json
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from stancehouse.expectations.runner import Expectation, great_expectations, make_suite
from stancehouse.expectations.structure import declared_expectations
from stancehouse.ids import content_id
from stancehouse.warehouse.commits import write_atomically
from stancehouse.warehouse.tables import TABLES
from stancehouse.workspace import Workspace

# The results of validation are not themselves validated.
VALIDATED_TABLES = tuple(name for name in TABLES if name != "validations")
# Each of our expectations has its own id under this key of its `meta`. A copy gets another id.
_OUR_MARK = "stancehouse_id"
_NOTES = (
    "The expectations that came with this suite are kept current, and an edit of them is undone."
    " Those that you add are kept."
)


class UnreadableSuiteError(Exception):
    """A suite's file can't be understood. The message says why."""


def _stable_id(*parts: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, content_id(*parts)))


@cache
def _our_expectations(table: str) -> list[Expectation]:
    saved = []
    for expectation in declared_expectations(TABLES[table]):
        own_id = _stable_id(table, expectation)
        marks = {"id": own_id, "meta": {_OUR_MARK: own_id}, "severity": "critical"}
        saved.append(expectation | marks)
    return saved


@cache
def _our_version() -> str:
    return content_id([_our_expectations(table) for table in VALIDATED_TABLES])


def _is_ours(expectation: Expectation) -> bool:
    mark = (expectation.get("meta") or {}).get(_OUR_MARK)
    return mark is not None and mark == expectation.get("id")


class SuiteFile(NamedTuple):
    """Where a suite is saved, or will be."""

    workspace: Workspace
    path: Path

    @classmethod
    def of_table(cls, workspace: Workspace, table: str) -> "SuiteFile":
        """The suite that holds our expectations."""
        return cls(workspace, workspace.suites / f"{table}.json")

    @property
    def name(self) -> str:
        return ".".join(self.path.relative_to(self.workspace.suites).with_suffix("").parts)

    @property
    def short_path(self) -> str:
        return self.path.relative_to(self.workspace.root).as_posix()

    @property
    def table(self) -> str | None:
        first = self.name.split(".")[0]
        return first if first in VALIDATED_TABLES else None

    def read(self) -> tuple[dict[str, Any], list[Expectation]]:
        """All that the file holds, and those of its expectations that are the user's."""
        try:
            saved = json.loads(self.path.read_bytes())
            if self.name != self.table:
                return saved, list(saved["expectations"])
            return saved, [one for one in saved["expectations"] if not _is_ours(one)]
        except FileNotFoundError:
            return {}, []
        except (OSError, ValueError) as error:
            raise UnreadableSuiteError(str(error)) from None
        except (AttributeError, KeyError, TypeError):
            raise UnreadableSuiteError("it has no list of expectations") from None

    def suite(self, with_ours: bool = False) -> Any:
        """The user's expectations as an `ExpectationSuite`, or None if there are none."""
        saved, expectations = self.read()
        if with_ours and self.name == self.table:
            expectations = _our_expectations(self.name) + expectations
        if not expectations:
            return None
        details = {name: saved.get(name) for name in ("notes", "suite_parameters")}
        try:
            return make_suite(self.name, expectations, **details)
        # The library raises errors of many kinds for an expectation that it can't make.
        except Exception as error:
            raise UnreadableSuiteError(" ".join(str(error).split())) from None


def _saved(workspace: Workspace, *patterns: str) -> list[SuiteFile]:
    """The suites whose paths match, without what an editor leaves in hidden files and folders."""
    paths = sorted(path for pattern in patterns for path in workspace.suites.glob(pattern))
    found = [SuiteFile(workspace, path) for path in paths]
    return [file for file in found if "/." not in file.short_path]


def suites_of(workspace: Workspace, table: str) -> list[SuiteFile]:
    """The suite that has the table's name, and the user's other suites for that table."""
    # The library saves `stances.mine` in a folder, and a person may save it as `stances.mine.json`.
    others = _saved(workspace, f"{table}/**/*.json", f"{table}.*.json")
    return [SuiteFile.of_table(workspace, table), *others]


def all_suites(workspace: Workspace) -> dict[str, SuiteFile]:
    """Every suite, by its name."""
    ours = [SuiteFile.of_table(workspace, table) for table in VALIDATED_TABLES]
    found = {file.name: file for file in (*ours, *_saved(workspace, "**/*.json"))}
    return dict(sorted(found.items()))


def has_own_expectations(workspace: Workspace, table: str) -> bool:
    """Whether the user has asked anything of a table. It does not import the library."""
    try:
        return any(file.read()[1] for file in suites_of(workspace, table))
    except UnreadableSuiteError:
        return True


def _renew(file: SuiteFile) -> None:
    """Puts our expectations in a table's suite as they now are, and keeps all else in it."""
    saved, users = file.read()
    new = {"name": file.name, "id": _stable_id(file.name), "meta": {}, "notes": _NOTES}
    current = new | saved | {"expectations": _our_expectations(file.name) + users}
    if current != saved:
        write_atomically(file.path, json.dumps(current, indent=2, sort_keys=True).encode())


def _create(workspace: Workspace) -> None:
    gx, _ = great_expectations()
    # Unlike `get_context`, this leaves a caller's own context the current one.
    context = gx.data_context.FileDataContext(project_root_dir=workspace.root)
    context.enable_analytics(False)


def keep_current(workspace: Workspace, tables: Iterable[str]) -> None:
    """Makes the project if need be, and renews these tables' suites, or after an upgrade all."""
    stamp = workspace.gx_project / "uncommitted" / "stancehouse-suites.txt"
    # No check rests on these files, so a project that can't be written to stops no commit.
    with suppress(OSError):
        if not (workspace.gx_project / "great_expectations.yml").exists():
            _create(workspace)
        is_current = stamp.exists() and stamp.read_bytes() == _our_version().encode()
        is_whole = is_current and workspace.suites.exists()
        workspace.suites.mkdir(exist_ok=True)
        for table in tables if is_whole else VALIDATED_TABLES:
            # It may hold the user's work, and the gate reports it.
            with suppress(UnreadableSuiteError):
                _renew(SuiteFile.of_table(workspace, table))
        if not is_current:
            stamp.parent.mkdir(exist_ok=True)
            stamp.write_text(_our_version())
