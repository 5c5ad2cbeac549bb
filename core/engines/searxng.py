"""SearXNG: the desk's own instance, which asks other engines."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.engines import Engine, EngineError, Query, Result
from stancehouse.search.web_apis import linked_results, plain
from stancehouse.settings import WebAddress
from stancehouse.web.http import Reply

_QUERY_CHARACTERS = 400
_LIMITER = "its limiter refuses API clients. Set server.limiter to false in its settings.yml"
_ADVICE = {
    302: _LIMITER,
    401: "it is behind a sign-in",
    403: "add json to search.formats in its settings.yml",
    429: _LIMITER,
}


def _results(reply: Any) -> list[Result]:
    found = linked_results(reply["results"], "url")
    # An instance lists a suspended engine for days, so any result counts as an answer.
    if reply.get("unresponsive_engines") and not found:
        raise EngineError("degraded", "its own engines failed")
    return found


class Searxng(Engine):
    """Your own instance of SearXNG, whose `base_url` you must set."""

    requests_per_minute = 30
    daily_budget = 2_000
    statuses: ClassVar[Mapping[int, str]] = {302: "rate_limited", 401: "forbidden"}

    class Options(Engine.Options):
        base_url: WebAddress

    def advice_on(self, refusal: Reply) -> str | None:
        return _ADVICE.get(refusal.status)

    def find(self, query: Query, limit: int) -> list[Result]:
        words = plain(query.text, _QUERY_CHARACTERS)
        params = {"format": "json", "q": words, "language": query.language}
        return self.ask(self.endpoint("/search"), params=params, read=_results)
