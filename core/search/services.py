"""The web engines that there are, and those that a workspace uses."""

from stancehouse.errors import InputError
from stancehouse.search.brave import Brave
from stancehouse.search.searxng import Searxng
from stancehouse.search.serper import Serper
from stancehouse.search.tavily import Tavily
from stancehouse.search.web_engine import WebEngine
from stancehouse.search.wikipedia import Wikipedia
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.workspace import Workspace

WEB_ENGINES: dict[str, type[WebEngine]] = {
    engine.name: engine for engine in (Wikipedia, Searxng, Tavily, Serper, Brave)
}


def engine_names(settings: Settings, chosen: list[str] | None = None) -> list[str]:
    """The engines chosen, else the archive and every engine that has a table in the settings."""
    known = ["archive", *WEB_ENGINES]
    if unknown := set(chosen or ()) - set(known):
        raise InputError(f"There is no engine {unknown.pop()!r}. Choose from {', '.join(known)}.")
    enabled = {"archive": True} | {str(name): own.enabled for name, own in settings.engines.items()}
    return [name for name in known if (name in chosen if chosen else enabled.get(name))]


def web_engines(
    workspace: Workspace, chosen: list[str] | None = None, fresh: bool = False
) -> list[WebEngine]:
    settings, state = workspace.settings, State(workspace.state_file)
    names = [name for name in engine_names(settings, chosen) if name in WEB_ENGINES]
    return [WEB_ENGINES[name](settings, state, fresh) for name in names]
