"""The engines that a workspace uses."""

from stancehouse.configuring import configured
from stancehouse.errors import InputError
from stancehouse.files.rows import storable
from stancehouse.plugins import ARCHIVE, ENGINES, our_engines
from stancehouse.search.asking import MeteredEngine, UnusableEngine
from stancehouse.settings import EngineSettings, Settings
from stancehouse.state import State
from stancehouse.workspace import Workspace

# Any engine but the archive.
OutsideEngine = MeteredEngine | UnusableEngine


def engine_names(settings: Settings, chosen: list[str] | None = None) -> list[str]:
    """The engines chosen, else the archive and every engine that has a table in the settings.

    A chosen name may come from a flow's parameter, so it is only ever looked up among the known.
    """
    known = list(dict.fromkeys([*our_engines(), *settings.engines]))
    for name in chosen or ():
        if name not in known:
            raise InputError(f"There is no engine {name!r}. Choose from {', '.join(known)}.")
    if chosen:
        return [name for name in known if name in chosen]
    enabled = {ARCHIVE: True} | {name: table.enabled for name, table in settings.engines.items()}
    return [name for name in known if enabled.get(name)]


def _engine(workspace: Workspace, name: str, fresh: bool) -> OutsideEngine:
    settings = workspace.settings
    table = settings.engines.get(name, EngineSettings())
    try:
        plugin = configured(ENGINES, name, table, f"engines.{name}", workspace)
    except InputError as error:
        return UnusableEngine(name, storable(str(error)).rstrip("."))
    return MeteredEngine(name, plugin, settings, State(workspace.state_file), fresh)


def outside_engines(
    workspace: Workspace, chosen: list[str] | None = None, fresh: bool = False
) -> list[OutsideEngine]:
    """The engines for one run, less the archive. With `fresh`, stored replies are not used."""
    names = engine_names(workspace.settings, chosen)
    return [_engine(workspace, name, fresh) for name in names if name != ARCHIVE]
