"""A watched publisher's new articles to the archive."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from stancehouse.clock import now
from stancehouse.errors import InputError, PollError
from stancehouse.ids import content_id
from stancehouse.page_keys import page_id
from stancehouse.search.publishers import LISTING_BYTES, Listed, Listing, listed_articles
from stancehouse.state import State
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.fetching import Wanted, fetch
from stancehouse.tasks.storing import store
from stancehouse.warehouse.pages import KnownPage, known_pages
from stancehouse.warehouse.purging import purged_ids
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.fetcher import Fetcher
from stancehouse.web.polling import Poller

# Of an index of sitemaps, only this many of the newest are read.
_SITEMAPS = 3


def _listing(poller: Poller) -> Listing:
    with poller.download() as download:
        if download is None:
            return Listing()
        return listed_articles(download.body.read(), download.url, download.headers)


def _is_news(article: Listed, known: KnownPage) -> bool:
    """Whether it was never asked for, or is listed under a later day than when it last was."""
    if known.was_added or known.asked_at is None:
        return not known.was_added
    return article.day is not None and known.asked_at.date() < article.day <= now().date()


def _new_articles(
    warehouse: Warehouse, listed: Sequence[Listed], max_age_days: int
) -> list[Listed]:
    oldest, purged = now().date() - timedelta(days=max_age_days), purged_ids(warehouse)
    recent = {
        article.url: article
        for article in listed
        if (article.day or oldest) >= oldest and page_id(article.url) not in purged
    }
    known = known_pages(warehouse, list(recent))
    return [article for url, article in recent.items() if _is_news(article, known[url])]


@stage("publisher", each="watch {name}", retried=True)
def watch_publisher(warehouse: Warehouse, name: str) -> str:
    """Polls one publisher's listing, and stores its new articles. A failure is a `PollError`."""
    settings, state = warehouse.workspace.settings, State(warehouse.workspace.state_file)
    own = settings.publishers[name]

    def poller(url: str) -> Poller:
        key = f"publisher {content_id(url, own.max_age_days)}"
        return Poller(url, key, settings, state, chosen_url=own.url, max_bytes=LISTING_BYTES)

    try:
        top = poller(own.url)
        listing = _listing(top)
        children = [poller(sitemap.url) for sitemap in listing.sitemaps[:_SITEMAPS]]
        listed = [
            *listing.articles,
            *(one for child in children for one in _listing(child).articles),
        ]
    except InputError as error:
        transient = isinstance(error, PollError) and error.transient
        raise PollError(f"The publisher {name} failed: {error}.", transient) from None
    new = _new_articles(warehouse, listed, own.max_age_days)
    taken = new[: own.articles_per_poll]
    days = {article.url: article.day for article in taken if article.day and not article.edited}
    wanted = Wanted([article.url for article in taken], datetime.max, days=days, acquired="watched")
    pages = fetch.fn(warehouse, Fetcher(settings, state), wanted)
    stored = store(warehouse, pages.tables)
    if taken and len(pages.unread) == len(taken):
        cause = next(iter(pages.unread.values())).cause
        raise PollError(f"The publisher {name} failed: no new article could be read ({cause}).")
    # A listing that is not marked done is read again. An index may stay the same while its
    # sitemaps change, so it never is.
    if len(taken) == len(new) and not any(page.transient for page in pages.unread.values()):
        for done in children or [top]:
            done.done()
    outcome = f"new articles: {len(stored.get('documents', ())):,}"
    return f"{outcome}, unreadable: {len(pages.unread):,}" if pages.unread else outcome
