"""A fact-checker's page."""

from collections.abc import Iterator

from stancehouse.claims.reviews import page_rows
from stancehouse.feeds import Feed
from stancehouse.files.rows import Row


class ClaimReviews(Feed):
    """The ClaimReviews of one page."""

    def claims(self) -> Iterator[Row]:
        with self.download() as reply:
            if reply:
                yield from page_rows(reply.body.read(), reply.url, self.name)
