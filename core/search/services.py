"""The web engines: Wikipedia, SearXNG, Tavily and Serper."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import EngineError, WebEngine, addresses, shortened
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.extraction import Article
from stancehouse.web.http import Reply
from stancehouse.workspace import Workspace

# Engines read these as operators: quotes, site:, a leading minus, and SearXNG's !, : and <.
_OPERATORS = re.compile(r"""(?<!\S)[!:<+~-]+|["“”«»*|]|:(?!\d)""")


def _plain(text: str, limit: int) -> str:
    """A claim as words only, so that it can't steer the engine."""
    while (plainer := _OPERATORS.sub(" ", text)) != text:
        text = plainer
    return shortened(" ".join(text.split()), limit)


class Wikipedia(WebEngine):
    name = "wikipedia"
    base_url = "https://{language}.wikipedia.org"
    daily_budget = 5_000
    # Each article's text costs a request of its own.
    _ARTICLES = 3

    def __init__(self, settings: Settings, state: State, fresh: bool = False) -> None:
        # Wikimedia allows 200 requests a minute to clients that give a contact, and 10 to others.
        self.requests_per_minute = 100 if settings.contact else 10
        super().__init__(settings, state, fresh)

    @staticmethod
    def _payload(reply: Any) -> Any:
        if "error" in reply:
            code = str(reply["error"].get("code"))
            if code == "ratelimited":
                raise EngineError("rate_limited", "it asked us to wait")
            raise EngineError("bad_query" if "too-long" in code else "failed", "an API error")
        return reply["query"]

    def _search(self, query: Query, limit: int) -> list[Hit]:
        site = self.base_url.replace("{language}", query.language).removesuffix("/w/api.php")
        api, common = f"{site}/w/api.php", {"action": "query", "format": "json", "formatversion": 2}
        pages = self._call(
            api,
            lambda reply: [
                [int(page["pageid"]), page.get("title"), page.get("timestamp")]
                for page in self._payload(reply)["search"]
            ],
            params=common
            | {
                "list": "search",
                "srlimit": self._ARTICLES,
                "srsearch": _plain(query.keywords, 300),
            },
        )
        hits = []
        for page_id, title, edited in pages[: min(limit, self._ARTICLES)]:
            text = self._call(
                api,
                lambda reply: str(self._payload(reply)["pages"][0].get("extract", "")),
                params=common | {"prop": "extracts", "explaintext": 1, "pageids": page_id},
            )
            url = f"{site}/?curid={page_id}"
            hits.append(Hit(url, article=Article(text, str(title or ""), parse_date(edited), url)))
        return hits


class Searxng(WebEngine):
    name = "searxng"
    requests_per_minute = 30
    daily_budget = 2_000
    statuses: ClassVar[Mapping[int, str]] = {302: "rate_limited", 401: "bad_key", 403: "bad_key"}

    def __init__(self, settings: Settings, state: State, fresh: bool = False) -> None:
        super().__init__(settings, state, fresh)
        if not self.base_url:
            raise InputError(
                "SearXNG needs a base_url under [engines.searxng] in stancehouse.toml."
            )

    def _advice(self, outcome: str) -> str:
        return ": add json to search.formats in its settings.yml" if outcome == "bad_key" else ""

    @staticmethod
    def _addresses(reply: Any) -> list[str]:
        found = addresses(reply["results"], "url")
        # An instance nearly always has one engine down, so a full page still counts as an answer.
        if reply.get("unresponsive_engines") and len(found) < 10:
            raise EngineError("degraded", "its own engines failed", tuple(map(Hit, found)))
        return found

    def _search(self, query: Query, limit: int) -> list[Hit]:
        params = {"format": "json", "q": _plain(query.text, 400), "language": query.language}
        url = f"{self.base_url.removesuffix('/search')}/search"
        return [Hit(found) for found in self._call(url, self._addresses, params=params)]


class Tavily(WebEngine):
    name = "tavily"
    base_url = "https://api.tavily.com"
    # The free plan's 1,000 a month.
    daily_budget = 33
    key_variable = "TAVILY_API_KEY"
    statuses: ClassVar[Mapping[int, str]] = {401: "bad_key", 432: "quota_spent", 433: "quota_spent"}

    def _search(self, query: Query, limit: int) -> list[Hit]:
        keyless = {"X-Tavily-Access-Mode": "keyless"}
        found = self._call(
            f"{self.base_url.removesuffix('/search')}/search",
            lambda reply: addresses(reply["results"], "url"),
            headers={"Authorization": f"Bearer {self._key}"} if self._key else keyless,
            json={"query": _plain(query.text, 399), "max_results": min(limit, 20)}
            | {"search_depth": "basic", "language": query.language}
            | ({"end_date": query.until.isoformat()} if query.until else {}),
        )
        return [Hit(url) for url in found]


class Serper(WebEngine):
    name = "serper"
    base_url = "https://google.serper.dev"
    daily_budget = 100
    key_variable = "SERPER_API_KEY"
    statuses: ClassVar[Mapping[int, str]] = {401: "bad_key", 403: "bad_key"}

    def _outcome(self, reply: Reply) -> str:
        spent = reply.status == 400 and b"not enough credits" in reply.body.lower()
        return "quota_spent" if spent else super()._outcome(reply)

    def _take_turn(self) -> None:
        if not self._key:
            raise EngineError("bad_key", f"{self.key_variable} is not set")
        super()._take_turn()

    @staticmethod
    def _addresses(reply: Any) -> list[str]:
        if "statusCode" in reply:
            raise EngineError("failed", "an error in place of results")
        return addresses(reply.get("organic", []), "link")

    def _search(self, query: Query, limit: int) -> list[Hit]:
        found = self._call(
            f"{self.base_url.removesuffix('/search')}/search",
            self._addresses,
            headers={"X-API-KEY": self._key},
            # Free accounts are refused more than ten results.
            json={
                "q": _plain(query.text, 400),
                "hl": query.language,
                "num": 10,
                "autocorrect": False,
            },
        )
        return [Hit(url) for url in found]


WEB_ENGINES: dict[str, type[WebEngine]] = {e.name: e for e in (Wikipedia, Searxng, Tavily, Serper)}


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
