"""What is stored of the page at an address, and which of its versions is the latest."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

import polars as pl

from stancehouse.page_keys import page_key
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import REPLACEMENTS
from stancehouse.web.fetcher import Validators
from stancehouse.wrappers import is_copy_address

# Neither a text that an editor pasted, nor a capture for an as-of date, is a version of a page.
_VERSIONS = """
    SELECT url, document_id, acquired, published, recorded_at FROM documents
    WHERE acquired != 'attached' AND captured IS NULL ORDER BY row_id
"""
_CITED = "SELECT DISTINCT page.document_id FROM (SELECT unnest(pages) AS page FROM weighings)"


class Version(NamedTuple):
    document_id: str
    acquired: str
    published: date | None
    stored_at: datetime


class KnownPage(NamedTuple):
    """What the warehouse knows of an address.

    `asked_at` is when its server last gave an answer that stands: a page, or a `refusal`.

    A page that the user added is theirs to correct, and is never fetched.
    """

    document_id: str | None = None
    asked_at: datetime | None = None
    refusal: str | None = None
    validators: Validators | None = None
    was_added: bool = False
    published: date | None = None

    def is_due(self, stale_before: datetime) -> bool:
        """Whether to ask its server."""
        if self.was_added:
            return False
        return self.asked_at is None or self.asked_at <= stale_before


def stored_versions(warehouse: Warehouse, urls: Iterable[str]) -> dict[str, list[Version]]:
    """By page key, the stored versions of these pages, the oldest first."""
    versions, keys = defaultdict(list), set(map(page_key, urls))
    rows = warehouse.query(_VERSIONS, page_key=keys).rows() if keys else []
    for url, *version in rows:
        # A stored key may be one that an earlier release gave to several pages.
        versions[page_key(url)].append(Version(*version))
    return versions


def _known_page(fetches: Sequence[Mapping[str, Any]], versions: Sequence[Version]) -> KnownPage:
    added = [version for version in versions if version.acquired == "added"]
    if added:
        return KnownPage(added[-1].document_id, was_added=True)
    page = KnownPage(versions[-1].document_id, versions[-1].stored_at) if versions else KnownPage()
    for fetch in fetches:
        if fetch["outcome"] == "fetched":
            validators = Validators(fetch["final_url"], fetch["etag"], fetch["last_modified"])
            page = KnownPage(fetch["document_id"], fetch["recorded_at"], None, validators)
        elif fetch["outcome"] == "refused" and not fetch["barred"]:
            page = page._replace(asked_at=fetch["recorded_at"], refusal=fetch["reason"])
    days = {version.document_id: version.published for version in versions}
    return page._replace(published=days.get(page.document_id or ""))


def known_pages(warehouse: Warehouse, urls: Collection[str]) -> dict[str, KnownPage]:
    if not urls:
        return {}
    history = warehouse.query("FROM fetch_history ORDER BY row_id", url=urls)
    fetches, versions = history.rows_by_key("url", named=True), stored_versions(warehouse, urls)
    return {url: _known_page(fetches.get(url, ()), versions[page_key(url)]) for url in urls}


def cited_addresses(warehouse: Warehouse, claim_ids: Collection[str]) -> list[str]:
    """The addresses from which these claims' evidence was fetched, and where it may change."""
    cited = warehouse.query(_CITED, claim_id=claim_ids)["document_id"]
    sql = "SELECT DISTINCT url FROM fetch_history ORDER BY url"
    return [
        url for url in warehouse.query(sql, document_id=cited)["url"] if not is_copy_address(url)
    ]


def replacement_rows(warehouse: Warehouse, latest: Mapping[str, str]) -> pl.DataFrame:
    """The new rows of `replacements`, given the `latest` version of each earlier document.

    Every earlier version is made to point at the latest, so no reader has a chain to follow.
    """
    if not latest:
        return REPLACEMENTS.frame([])
    stored = dict(warehouse.query("SELECT document_id, replaced_by FROM replacements").rows())
    wanted: dict[str, str | None] = {
        older: latest[successor] for older, successor in stored.items() if successor in latest
    }
    wanted |= latest
    wanted |= dict.fromkeys(latest.values())
    return REPLACEMENTS.frame(
        [
            {"document_id": document_id, "replaced_by": successor}
            for document_id, successor in sorted(wanted.items())
            if stored.get(document_id) != successor
        ]
    )


def _names_a_page(url: str) -> bool:
    return any(mark in page_key(url) for mark in "/?#")


def _corrects(added: Mapping[str, Any], earlier: Version) -> bool:
    dates = (added["published"], earlier.published)
    return None in dates or dates[0] >= dates[1]


def corrected_by(
    warehouse: Warehouse, added: pl.DataFrame, same_import: Collection[str]
) -> dict[str, str]:
    """For each stored document that one of the `added` corrects, the id of that one.

    Texts that come in one import under one address stand together, as parts of a page do. So do
    those under a site's bare address, which names a publisher and not a page. An archive's copy
    may be of any age, so it corrects nothing.
    """
    rows = added.select("document_id", "url", "page_key", "published").drop_nulls("url").to_dicts()
    pages = [row for row in rows if _names_a_page(row["url"]) and not is_copy_address(row["url"])]
    versions = stored_versions(warehouse, (row["url"] for row in pages))
    return {
        earlier.document_id: row["document_id"]
        for row in pages
        for earlier in versions[row["page_key"]]
        if earlier.document_id not in same_import and _corrects(row, earlier)
    }
