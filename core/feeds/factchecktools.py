"""Google's search of published fact-checks."""

from collections.abc import Iterator

from stancehouse.claims.feed import NOT_JSON
from stancehouse.claims.reviews import review_rows
from stancehouse.feeds import Feed, PollError
from stancehouse.files.rows import Row

_MOST_PAGES = 10
_PAGE_SIZE = 50
# Each claim that is checked costs searches, which years of old claims would use up.
_CHECKED_AGE_DAYS = 30


class FactCheckTools(Feed):
    """Google's Fact Check Tools API, by `query` or `publishers`."""

    url = "https://factchecktools.googleapis.com"
    key_variable = "FACT_CHECK_TOOLS_API_KEY"

    def claims(self) -> Iterator[Row]:
        if not (self.options.query or self.options.publishers):
            raise PollError("it needs a query or publishers in stancehouse.toml")
        for site in self.options.publishers or [None]:
            yield from self._reviews(site)

    def _endpoint(self) -> str:
        if self.url.endswith(":search"):
            return self.url
        return f"{self.url.rstrip('/')}/v1alpha1/claims:search"

    def _reviews(self, site: str | None) -> Iterator[Row]:
        usual_age_days = _CHECKED_AGE_DAYS if self.options.check else None
        params = {
            "key": self.key,
            "query": self.options.query,
            "languageCode": self.options.language,
            "maxAgeDays": self.options.max_age_days or usual_age_days,
            "pageSize": _PAGE_SIZE,
            "reviewPublisherSiteFilter": site,
        }
        for _ in range(_MOST_PAGES):
            page = self.ask(self._endpoint(), params=params)
            if not isinstance(page, dict):
                raise PollError(NOT_JSON)
            yield from review_rows(page)
            params["pageToken"] = page.get("nextPageToken")
            if not params["pageToken"]:
                return
