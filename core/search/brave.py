"""Brave Search, which has an index of its own."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import EngineError, WebEngine, addresses, error_field, plain
from stancehouse.web.http import Reply, seconds_to_wait

_QUERY_CHARACTERS = 400
_QUERY_WORDS = 50
_MOST_RESULTS = 20
# Its date filter needs both ends.
_EARLIEST_DAY = "1970-01-01"
# A bad key has the status of a bad query, and a spent quota that of a rate limit.
_OUTCOME_BY_CODE = {"SUBSCRIPTION_TOKEN_INVALID": "bad_key", "QUOTA_LIMITED": "quota_spent"}


def _addresses(reply: Any) -> list[str]:
    if "error" in reply:
        raise EngineError("failed", "an error in place of results")
    web = reply.get("web") or {}
    return addresses(web.get("results", []), "url")


class Brave(WebEngine):
    name = "brave"
    base_url = "https://api.search.brave.com"
    # Its slowest plan allows one request a second.
    requests_per_minute = 50
    # The monthly credit pays for 1,000.
    daily_budget = 33
    key_variable = "BRAVE_API_KEY"
    needs_key = True
    statuses: ClassVar[Mapping[int, str]] = {401: "bad_key", 402: "quota_spent"}

    def _outcome(self, reply: Reply) -> str:
        return _OUTCOME_BY_CODE.get(error_field(reply, "code")) or super()._outcome(reply)

    def _wait(self, reply: Reply) -> float | None:
        if reply.status != 429 or reply.retry_after is not None:
            return super()._wait(reply)
        per_second, _, _monthly = reply.headers.get("X-RateLimit-Reset", "").partition(",")
        return seconds_to_wait(per_second)

    def _search(self, query: Query, limit: int) -> list[Hit]:
        words = plain(query.text, _QUERY_CHARACTERS).split()
        params = {
            "q": " ".join(words[:_QUERY_WORDS]),
            "count": min(limit, _MOST_RESULTS),
            "search_lang": query.language,
            # The default is the United States, and most Arab countries can't be named.
            "country": "ALL",
            "spellcheck": "false",
        }
        if query.until:
            params["freshness"] = f"{_EARLIEST_DAY}to{query.until}"
        found = self._call(
            self._at("/res/v1/web/search"),
            _addresses,
            headers={"X-Subscription-Token": self._key},
            params=params,
        )
        return [Hit(url) for url in found]
