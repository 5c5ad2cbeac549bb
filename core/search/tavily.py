"""Tavily, with a key or in its keyless trial mode."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import WebEngine, addresses, error_field, plain
from stancehouse.web.http import Reply, seconds_to_wait


class Tavily(WebEngine):
    name = "tavily"
    base_url = "https://api.tavily.com"
    # The free plan's 1,000 a month.
    daily_budget = 33
    key_variable = "TAVILY_API_KEY"
    statuses: ClassVar[Mapping[int, str]] = {401: "bad_key", 432: "quota_spent", 433: "quota_spent"}

    def _wait(self, reply: Reply) -> float | None:
        in_body = seconds_to_wait(error_field(reply, "retry_after_seconds"))
        return super()._wait(reply) if in_body is None else in_body

    def _search(self, query: Query, limit: int) -> list[Hit]:
        keyless = {"X-Tavily-Access-Mode": "keyless"}
        body: dict[str, Any] = {
            "query": plain(query.text, 399),
            "max_results": min(limit, 20),
            "search_depth": "basic",
            "language": query.language,
        }
        if query.until:
            body["end_date"] = query.until.isoformat()
        found = self._call(
            self._at("/search"),
            lambda reply: addresses(reply["results"], "url"),
            headers={"Authorization": f"Bearer {self._key}"} if self._key else keyless,
            json=body,
        )
        return [Hit(url) for url in found]
