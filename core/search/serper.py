"""Serper, which gives Google's results."""

from collections.abc import Mapping
from typing import Any, ClassVar

from stancehouse.search.engine import Hit, Query
from stancehouse.search.web_engine import EngineError, WebEngine, addresses, plain
from stancehouse.web.http import Reply


def _addresses(reply: Any) -> list[str]:
    if "statusCode" in reply:
        raise EngineError("failed", "an error in place of results")
    return addresses(reply.get("organic", []), "link")


class Serper(WebEngine):
    name = "serper"
    base_url = "https://google.serper.dev"
    daily_budget = 100
    key_variable = "SERPER_API_KEY"
    needs_key = True
    statuses: ClassVar[Mapping[int, str]] = {401: "bad_key", 403: "bad_key"}

    def _outcome(self, reply: Reply) -> str:
        spent = reply.status == 400 and b"not enough credits" in reply.body.lower()
        return "quota_spent" if spent else super()._outcome(reply)

    def _search(self, query: Query, limit: int) -> list[Hit]:
        found = self._call(
            self._at("/search"),
            _addresses,
            headers={"X-API-KEY": self._key},
            # Free accounts are refused more than ten results.
            json={
                "q": plain(query.text, 400),
                "hl": query.language,
                "num": 10,
                "autocorrect": False,
            },
        )
        return [Hit(url) for url in found]
