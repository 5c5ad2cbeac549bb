"""From an engine's or a feed's table in the settings, to its class and the options for it."""

from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.plugins import Registry, code_version, user_class
from stancehouse.settings import ClassTable, Section, first_mistake
from stancehouse.watchdog import Watchdog
from stancehouse.workspace import Workspace

Base = TypeVar("Base")
_IMPORT_SECONDS = 60


@dataclass(frozen=True)
class Plugin(Generic[Base]):
    """A class and its checked options. `code` changes when a user edits theirs."""

    loaded: type[Base]
    options: Any
    code: str

    def digest(self, leaving_out: Set[str]) -> str:
        """Changes with the code, and with any option but those left out."""
        return content_id(self.code, self.options.model_dump(exclude=leaving_out))


def _options(loaded: Any, table: ClassTable, place: str, workspace: Workspace) -> Section:
    """The table's keys over the class's defaults. Relative paths start at the workspace."""
    defaults = loaded.defaults(workspace.settings)
    stated = {key: value for key, value in defaults.items() if value != ""} | table.stated()
    try:
        options = loaded.Options.model_validate(stated)
    except ValidationError as error:
        keys = ", ".join(loaded.Options.model_fields)
        raise InputError(f"{place}.{first_mistake(error)}. The table takes {keys}") from None
    paths = {key: value for key, value in options if isinstance(value, Path)}
    rooted = {key: workspace.root / path.expanduser() for key, path in paths.items()}
    return options.model_copy(update=rooted)


def configured(
    registry: Registry, ours: str, table: ClassTable, place: str, workspace: Workspace
) -> Plugin[Any]:
    """The class that the table names, or else the registry's that is called `ours`.

    `place` is the table's name, for messages. Whatever is wrong is an `InputError`.
    """

    def configure() -> Plugin[Any]:
        base = registry.base()
        if table.class_name:
            code = f"{table.class_name} {code_version(workspace.plugins)}"
            loaded = user_class(table.class_name, base, workspace.plugins)
        else:
            code, loaded = ours, registry.shipped(ours)
        if not issubclass(loaded.Options, base.Options):
            raise InputError(f"its class's Options must be a subclass of {base.__name__}.Options")
        if not isinstance(loaded.key_variable, str | None):
            raise InputError("its class's key_variable must be the name of a variable")
        return Plugin(loaded, _options(loaded, table, place, workspace), code)

    return Watchdog(_IMPORT_SECONDS).run(configure)
