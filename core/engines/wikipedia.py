"""Wikipedia, in the query's language. It needs no key, and supplies each article's text."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from stancehouse.engines import Engine, EngineError, Query, Result
from stancehouse.files.dates import parse_date
from stancehouse.search.web_apis import plain
from stancehouse.settings import Settings
from stancehouse.web.http import Reply

# Each article's text costs a request of its own.
_ARTICLES = 3
_BUSY_SECONDS = 5
_QUERY_CHARACTERS = 300
# Wikimedia allows 200 requests a minute to clients that give an email or a web address, and 10 to
# others.
_IDENTIFIED_PER_MINUTE = 100
_EMAIL_OR_ADDRESS = re.compile(r"\S@\S+\.\S|https?://\S")
_WHOLE_TEXT = {"prop": "extracts", "explaintext": 1, "exsectionformat": "plain"}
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


def _identifies_us(contact: str) -> bool:
    return bool(_EMAIL_OR_ADDRESS.search(contact))


class Wikipedia(Engine):
    """Wikipedia, in the query's language. It is asked faster if `contact` is set."""

    base_url = "https://{language}.wikipedia.org"
    requests_per_minute = 9
    daily_budget = 5_000

    @classmethod
    def defaults(cls, settings: Settings) -> dict[str, Any]:
        defaults = super().defaults(settings)
        if _identifies_us(settings.contact):
            defaults["requests_per_minute"] = _IDENTIFIED_PER_MINUTE
        return defaults

    def advice_on(self, refusal: Reply) -> str | None:
        if refusal.status in (403, 429) and not _identifies_us(self.contact):
            return "set contact to your email or site in stancehouse.toml"
        return None

    def find(self, query: Query, limit: int) -> Iterator[Result]:
        site = self.base_url.replace("{language}", query.language).removesuffix("/w/api.php")
        api = f"{site}/w/api.php"
        words = plain(query.keywords, _QUERY_CHARACTERS)
        search = _COMMON | {"list": "search", "srlimit": _ARTICLES, "srsearch": words}
        pages = self.ask(api, params=search, read=_found_pages, keep=True)
        for page_id, title, timestamp in pages[: min(limit, _ARTICLES)]:
            edited = parse_date(timestamp)
            if query.until and edited and edited > query.until:
                continue
            whole_text = _COMMON | _WHOLE_TEXT | {"pageids": page_id}
            text = self.ask(api, params=whole_text, read=_extract, keep=True)
            if not text.strip():
                continue
            by_title = f"{site}/wiki/{quote(title.replace(' ', '_'), errors='replace')}"
            # The id outlasts a change of title, so every revision is stored under one address.
            yield Result(f"{site}/?curid={page_id}", text, title, edited, alias=by_title)
