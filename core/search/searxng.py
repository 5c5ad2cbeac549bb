"""SearXNG: the desk's own instance, which asks other engines."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.errors import InputError
from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import EngineError, WebEngine, addresses, plain
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.http import Reply

_LIMITER = "its limiter refuses API clients. Set server.limiter to false in its settings.yml"
_ADVICE = {
    302: _LIMITER,
    401: "it is behind a sign-in",
    403: "add json to search.formats in its settings.yml",
    429: _LIMITER,
}


def _addresses(reply: Any) -> list[str]:
    found = addresses(reply["results"], "url")
    # An instance lists a suspended engine for days, so any result counts as an answer.
    if reply.get("unresponsive_engines") and not found:
        raise EngineError("degraded", "its own engines failed")
    return found


class Searxng(WebEngine):
    name = "searxng"
    requests_per_minute = 30
    daily_budget = 2_000
    statuses: ClassVar[Mapping[int, str]] = {302: "rate_limited", 401: "forbidden"}

    def __init__(self, settings: Settings, state: State, fresh: bool = False) -> None:
        super().__init__(settings, state, fresh)
        if not self.base_url:
            raise InputError(
                "SearXNG needs a base_url under [engines.searxng] in stancehouse.toml."
            )

    def _advice(self, reply: Reply) -> str | None:
        return _ADVICE.get(reply.status)

    def _search(self, query: Query, limit: int) -> list[Hit]:
        params = {"format": "json", "q": plain(query.text, 400), "language": query.language}
        return [Hit(url) for url in self._call(self._at("/search"), _addresses, params=params)]
