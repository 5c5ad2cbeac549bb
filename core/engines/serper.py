"""Serper, which gives Google's results."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.engines import Engine, EngineError, Query, Result
from stancehouse.search.web_apis import linked_results, plain
from stancehouse.web.http import Reply

_QUERY_CHARACTERS = 400
# Free accounts are refused more.
_MOST_RESULTS = 10


def _results(reply: Any) -> list[Result]:
    if "statusCode" in reply:
        raise EngineError("failed", "an error in place of results")
    return linked_results(reply.get("organic", []), "link")


class Serper(Engine):
    """Google's results, through Serper."""

    base_url = "https://google.serper.dev"
    daily_budget = 100
    key_variable = "SERPER_API_KEY"
    statuses: ClassVar[Mapping[int, str]] = {403: "bad_key"}

    def outcome_of(self, refusal: Reply) -> str:
        spent = refusal.status == 400 and b"not enough credits" in refusal.body.lower()
        return "quota_spent" if spent else super().outcome_of(refusal)

    def find(self, query: Query, limit: int) -> list[Result]:
        return self.ask(
            self.endpoint("/search"),
            read=_results,
            headers={"X-API-KEY": self.key},
            json={
                "q": plain(query.text, _QUERY_CHARACTERS),
                "hl": query.language,
                "num": _MOST_RESULTS,
                "autocorrect": False,
            },
        )
