"""Data Commons, which gathers the world's ClaimReviews in one large file."""

from collections.abc import Iterator

from stancehouse import limits
from stancehouse.claims.reviews import data_feed_rows
from stancehouse.feeds import Feed
from stancehouse.files.rows import Row


class DataCommons(Feed):
    """The Data Commons feed of fact-checks."""

    url = "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json"
    check = False
    timeout_seconds = 3_600
    request_seconds = 1_800
    max_bytes = 4 * limits.FILE_BYTES

    def claims(self) -> Iterator[Row]:
        with self.download() as reply:
            if reply:
                yield from data_feed_rows(reply.body, "its reply")
