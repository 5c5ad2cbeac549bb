"""Tavily, with a key or in its keyless trial mode."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.engines import Engine, Query, Result
from stancehouse.search.web_apis import error_field, linked_results, plain
from stancehouse.web.http import Reply, seconds_to_wait

_QUERY_CHARACTERS = 399
_MOST_RESULTS = 20


class Tavily(Engine):
    """Tavily. Without a key, its trial mode is used."""

    base_url = "https://api.tavily.com"
    # The free plan's 1,000 a month.
    daily_budget = 33
    key_variable = "TAVILY_API_KEY"
    key_is_optional = True
    statuses: ClassVar[Mapping[int, str]] = {432: "quota_spent", 433: "quota_spent"}

    def wait_after(self, refusal: Reply) -> float | None:
        in_body = seconds_to_wait(error_field(refusal, "retry_after_seconds"))
        return super().wait_after(refusal) if in_body is None else in_body

    def find(self, query: Query, limit: int) -> list[Result]:
        keyless = {"X-Tavily-Access-Mode": "keyless"}
        body: dict[str, Any] = {
            "query": plain(query.text, _QUERY_CHARACTERS),
            "max_results": min(limit, _MOST_RESULTS),
            "search_depth": "basic",
            "language": query.language,
        }
        if query.until:
            body["end_date"] = query.until.isoformat()
        return self.ask(
            self.endpoint("/search"),
            read=lambda reply: linked_results(reply["results"], "url"),
            headers={"Authorization": f"Bearer {self.key}"} if self.key else keyless,
            json=body,
        )
