"""Addresses to documents: stored ones where they are current, and else from the web."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import NamedTuple

import polars as pl

from stancehouse.checking.progress import UnreadPage
from stancehouse.errors import InputError
from stancehouse.page_keys import page_id, page_key
from stancehouse.search.documents import make_document
from stancehouse.tasks.declaring import stage
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.pages import KnownPage, known_pages, replacement_rows, stored_versions
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import DOCUMENTS, FETCHES
from stancehouse.web.extraction import Article
from stancehouse.web.fetcher import Fetched, Fetcher
from stancehouse.web.wayback import Wayback
from stancehouse.wrappers import is_copy_address

_DEAD = (404, 410)


@dataclass(frozen=True)
class Wanted:
    """The pages at `urls`, and the articles that an engine `supplied`.

    A stored page is asked for again if it was last seen by `stale_before`. `days` has, by address,
    the day of publication of pages that may not state one.
    """

    urls: Sequence[str]
    stale_before: datetime
    supplied: Sequence[Article] = ()
    days: Mapping[str, date] = field(default_factory=dict)
    acquired: str = "fetched"


class Pages(NamedTuple):
    """By address, each page's document, or why it is `unread`. A purged one is in neither.

    `tables` has the new rows of `documents`, `fetches` and `replacements`.
    """

    document_ids: dict[str, str]
    unread: dict[str, UnreadPage]
    tables: dict[str, pl.DataFrame]

    def joined(self, other: "Pages") -> "Pages":
        shared = {name: pl.concat([self.tables[name], rows]) for name, rows in other.tables.items()}
        return Pages(
            self.document_ids | other.document_ids, self.unread | other.unread, self.tables | shared
        )


class _Download(NamedTuple):
    """What came of asking for a page, and the document that it gave."""

    page: Fetched
    document: RowDict | None


def _download(page: Fetched, acquired: str, day: date | None = None) -> _Download:
    if page.article is None:
        return _Download(page, None)
    article = page.article._replace(published=page.article.published or day)
    try:
        return _Download(page, make_document(article, acquired, ""))
    except InputError as error:
        return _Download(Fetched(page.url, reason=str(error)), None)


def _revived(page: Fetched, known: KnownPage, wayback: Wayback | None) -> Fetched:
    """A dead page's last capture, if no version of it is stored."""
    if wayback is None or page.status not in _DEAD or known.document_id:
        return page
    capture = wayback.fetch(page.url).fetched
    return capture if capture.article else replace(page, transient=capture.transient)


def _is_purged(download: _Download, purged: Collection[str]) -> bool:
    """A purged page may come under another address, by a redirect."""
    document = download.document
    if document is None:
        return False
    return document["document_id"] in purged or page_id(document["url"]) in purged


def _fetch_row(download: _Download, known: KnownPage) -> RowDict:
    page, document = download
    if not (document or page.unchanged):
        outcome = "retry" if page.transient else "refused"
        return {"url": page.url, "outcome": outcome, "reason": page.reason, "barred": page.barred}
    document_id = document["document_id"] if document else known.document_id
    row = {"url": page.url, "outcome": "fetched", "document_id": document_id}
    if page.validators is None:
        return row
    final_url, etag, last_modified = page.validators
    return row | {"final_url": final_url, "etag": etag, "last_modified": last_modified}


def _latest_versions(
    warehouse: Warehouse, downloads: Sequence[_Download], known: dict[str, KnownPage]
) -> dict[str, str]:
    """For each fetched version of these pages, the id of the one that has just come.

    An archive's copy may be of any age, so it replaces nothing.
    """
    arrived = [
        (page.url, document)
        for page, document in downloads
        if document and not is_copy_address(document["url"])
    ]
    versions = stored_versions(warehouse, (document["url"] for _, document in arrived))
    latest: dict[str, str] = {}
    for asked, document in arrived:
        stored = versions[page_key(document["url"])]
        earlier = [version.document_id for version in stored if version.acquired != "added"]
        if asked in known and known[asked].document_id:
            earlier.append(str(known[asked].document_id))
        latest |= dict.fromkeys(earlier, str(document["document_id"]))
    return latest


@stage("fetch")
def fetch(
    warehouse: Warehouse, fetcher: Fetcher, wanted: Wanted, wayback: Wayback | None = None
) -> Pages:
    """Asks for a stored page conditionally. If that fails, the stored version stands."""
    known, purged = known_pages(warehouse, wanted.urls), purged_ids(warehouse)
    due = [url for url, page in known.items() if page.is_due(wanted.stale_before)]
    validators = {url: page.validators for url, page in known.items() if page.validators}
    asked = []
    for page in fetcher.fetch_all(due, validators):
        day = known[page.url].published or wanted.days.get(page.url)
        asked.append(_download(_revived(page, known[page.url], wayback), wanted.acquired, day))
    given = [_download(Fetched(str(one.url), one), wanted.acquired) for one in wanted.supplied]
    downloads = [one for one in (*asked, *given) if not _is_purged(one, purged)]

    document_ids = {url: page.document_id for url, page in known.items() if page.document_id}
    document_ids |= {page.url: document["document_id"] for page, document in downloads if document}
    unread = {url: UnreadPage(page.refusal, False) for url, page in known.items() if page.refusal}
    unread |= {
        page.url: UnreadPage(page.reason, page.transient) for page, _ in downloads if page.reason
    }
    fetches = [_fetch_row(one, known[one.page.url]) for one in asked if not _is_purged(one, purged)]
    documents = [document for _, document in downloads if document]
    tables = {
        "documents": DOCUMENTS.frame(documents).unique("document_id", maintain_order=True),
        "fetches": FETCHES.frame(fetches),
        "replacements": replacement_rows(warehouse, _latest_versions(warehouse, downloads, known)),
    }
    unread = {url: why for url, why in unread.items() if url not in document_ids}
    return Pages(document_ids, unread, tables)
