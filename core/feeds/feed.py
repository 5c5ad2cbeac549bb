"""The kind that a claim source has unless it names another."""

from collections.abc import Iterator

from stancehouse.claims.headlines import feed_rows
from stancehouse.feeds import Feed
from stancehouse.files.rows import Row


class Headlines(Feed):
    """The headlines of an RSS or Atom feed."""

    def claims(self) -> Iterator[Row]:
        with self.download() as reply:
            if reply:
                yield from feed_rows(reply.body.read(), "its reply", reply.headers, reply.url)
