"""Gets pages as they were on a claim's as-of date, from the Wayback Machine."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from stancehouse.checking.progress import UnreadPage
from stancehouse.errors import InputError
from stancehouse.ids import content_id
from stancehouse.search.documents import make_document
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.fetching import Pages
from stancehouse.warehouse.declaration import RowDict
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import DOCUMENTS, FETCHES
from stancehouse.web.wayback import Capture, Wayback


class PageOn(NamedTuple):
    """A page as it was on a day."""

    url: str
    day: date

    @property
    def address(self) -> str:
        """The name under which `fetches` records it, which also shows it in a browser."""
        return f"https://web.archive.org/web/{self.day:%Y%m%d}235959/{self.url}"


def _document(capture: Capture) -> RowDict:
    """A capture is never the same document as the live page, since it counts only as of its day."""
    if capture.fetched.article is None:
        raise InputError(capture.fetched.reason)
    document = make_document(capture.fetched.article, "fetched", "")
    document_id = content_id(document["document_id"], capture.captured)
    return document | {"document_id": document_id, "captured": capture.captured}


@stage("fetch captures")
def fetch_captures(warehouse: Warehouse, wayback: Wayback, wanted: Collection[PageOn]) -> Pages:
    """The pages, by the `address` of each. One that was got before is not asked for again."""
    stored = warehouse.query(
        "SELECT url, document_id FROM fetches WHERE outcome = 'fetched'",
        url=[page.address for page in wanted],
    )
    document_ids, unread, documents, fetches = dict(stored.rows()), {}, [], []
    for page in wanted:
        if page.address in document_ids:
            continue
        capture, row = wayback.fetch(page.url, page.day), {"url": page.address}
        try:
            document = _document(capture)
        except InputError as error:
            transient = capture.fetched.transient
            unread[page.address] = UnreadPage(str(error), transient)
            fetches.append(
                row | {"outcome": "retry" if transient else "refused", "reason": str(error)}
            )
            continue
        document_ids[page.address] = document["document_id"]
        documents.append(document)
        fetches.append(row | {"outcome": "fetched", "document_id": document["document_id"]})
    tables = {"documents": DOCUMENTS.frame(documents), "fetches": FETCHES.frame(fetches)}
    return Pages(document_ids, unread, tables)
