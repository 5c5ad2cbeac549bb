"""Brave Search, which has an index of its own."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.engines import Engine, EngineError, Query, Result
from stancehouse.search.web_apis import error_field, linked_results, plain
from stancehouse.web.http import Reply, seconds_to_wait

_QUERY_CHARACTERS = 400
_QUERY_WORDS = 50
_MOST_RESULTS = 20
# Its date filter needs both ends.
_EARLIEST_DAY = "1970-01-01"
# A bad key has the status of a bad query, and a spent quota that of a rate limit.
_OUTCOME_BY_CODE = {"SUBSCRIPTION_TOKEN_INVALID": "bad_key", "QUOTA_LIMITED": "quota_spent"}


def _results(reply: Any) -> list[Result]:
    if "error" in reply:
        raise EngineError("failed", "an error in place of results")
    web = reply.get("web") or {}
    return linked_results(web.get("results", []), "url")


class Brave(Engine):
    """Brave's own index."""

    base_url = "https://api.search.brave.com"
    # Its slowest plan allows one request a second.
    requests_per_minute = 50
    # The monthly credit pays for 1,000.
    daily_budget = 33
    key_variable = "BRAVE_API_KEY"
    statuses: ClassVar[Mapping[int, str]] = {402: "quota_spent"}

    def outcome_of(self, refusal: Reply) -> str:
        return _OUTCOME_BY_CODE.get(error_field(refusal, "code")) or super().outcome_of(refusal)

    def wait_after(self, refusal: Reply) -> float | None:
        if refusal.status != 429 or refusal.retry_after is not None:
            return super().wait_after(refusal)
        per_second, _, _monthly = refusal.headers.get("X-RateLimit-Reset", "").partition(",")
        return seconds_to_wait(per_second)

    def find(self, query: Query, limit: int) -> list[Result]:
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
        return self.ask(
            self.endpoint("/res/v1/web/search"),
            read=_results,
            headers={"X-Subscription-Token": self.key},
            params=params,
        )
