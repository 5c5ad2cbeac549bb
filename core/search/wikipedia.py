"""Wikipedia, in the query's language. It needs no key, and supplies each article's text."""

import re
from typing import Any
from urllib.parse import quote

from stancehouse.files.dates import parse_date
from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import EngineError, WebEngine, plain
from stancehouse.settings import Settings
from stancehouse.state import State
from stancehouse.web.extraction import Article
from stancehouse.web.http import Reply

# Each article's text costs a request of its own.
_ARTICLES = 3
_BUSY_SECONDS = 5
_EMAIL_OR_ADDRESS = re.compile(r"\S@\S+\.\S|https?://\S")
_COMMON = {"action": "query", "format": "json", "formatversion": 2}


def _payload(reply: Any) -> Any:
    if "error" not in reply:
        return reply["query"]
    code = str(reply["error"].get("code"))
    if code == "ratelimited":
        raise EngineError("rate_limited", "it asked us to wait")
    if "too-busy" in code:
        raise EngineError("failed", "its search is too busy", wait=_BUSY_SECONDS)
    raise EngineError("bad_query" if "too-long" in code else "failed", "an API error")


def _found_pages(reply: Any) -> list[list[Any]]:
    return [
        [int(page["pageid"]), str(page.get("title") or ""), page.get("timestamp")]
        for page in _payload(reply)["search"]
    ]


def _extract(reply: Any) -> str:
    return str(_payload(reply)["pages"][0].get("extract", ""))


class Wikipedia(WebEngine):
    name = "wikipedia"
    base_url = "https://{language}.wikipedia.org"
    daily_budget = 5_000

    def __init__(self, settings: Settings, state: State, fresh: bool = False) -> None:
        # Wikimedia allows 200 requests a minute to clients that give an email or a web address,
        # and 10 to others.
        self._is_identified = bool(_EMAIL_OR_ADDRESS.search(settings.contact))
        self.requests_per_minute = 100 if self._is_identified else 9
        super().__init__(settings, state, fresh)

    def _advice(self, reply: Reply) -> str | None:
        if reply.status in (403, 429) and not self._is_identified:
            return "set contact to your email or site in stancehouse.toml"
        return None

    def _search(self, query: Query, limit: int) -> list[Hit]:
        site = self.base_url.replace("{language}", query.language).removesuffix("/w/api.php")
        api = f"{site}/w/api.php"
        search = {"list": "search", "srlimit": _ARTICLES, "srsearch": plain(query.keywords, 300)}
        pages = self._call(api, _found_pages, params=_COMMON | search)
        hits = []
        for page_id, title, timestamp in pages[: min(limit, _ARTICLES)]:
            edited = parse_date(timestamp)
            if query.until and edited and edited > query.until:
                continue
            wanted = {"prop": "extracts", "explaintext": 1, "exsectionformat": "plain"}
            text = self._call(api, _extract, params=_COMMON | wanted | {"pageids": page_id})
            # The id outlasts a change of title, so every revision is stored under one address.
            url = f"{site}/?curid={page_id}"
            by_title = f"{site}/wiki/{quote(title.replace(' ', '_'), errors='replace')}"
            hits.append(Hit(url, article=Article(text, title, edited, url), alias=by_title))
        return hits
