"""An article's text, title, date and address, from HTML or PDF."""

import re
from datetime import date
from typing import NamedTuple

from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.text.language import script_language

_EMPTY = "it has no article text"
_WALL = "it is a cookie wall or block page"
# The note that a browser, or the SingleFile extension, puts at the top of a page that it saves.
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://[^\s>]+?)"
    r"(?:\s|-->)"
)
_SAVED_NOTE_CHARACTERS = 5_000


class Article(NamedTuple):
    text: str
    title: str | None = None
    published: date | None = None
    url: str | None = None


def own_text(article: Article, had_banner: bool = False) -> Article:
    """An article less its notices and "read also" lines. A wall or gibberish is refused."""
    from stancehouse.web.charsets import is_garbled
    from stancehouse.web.furniture import without_furniture
    from stancehouse.web.walls import only_notices

    if is_garbled(article.text):
        raise InputError("its text is garbled, by a wrong encoding or a font without letters")
    if only_notices(article.text, article.title, had_banner):
        raise InputError(_WALL)
    text = without_furniture(article.text)
    if not text.strip():
        raise InputError(_EMPTY)
    return article._replace(text=text)


def pdf_article(content: bytes) -> Article:
    from stancehouse.web.pdf import pdf_details, pdf_text

    try:
        details = pdf_details(content)
        created = details.get("CreationDate", "").removeprefix("D:")[: len("YYYYMMDD")]
        article = Article(pdf_text(content), details.get("Title") or None, parse_date(created))
    except Exception as error:
        raise InputError(f"it is not a readable PDF ({type(error).__name__})") from None
    return own_text(article)


def _saved_from(markup: str) -> str | None:
    note = _SAVED_FROM.search(markup[:_SAVED_NOTE_CHARACTERS])
    return note[1] if note else None


def html_article(markup: str) -> Article:
    import trafilatura

    from stancehouse.web.furniture import cut_banners, cut_code, cut_pointers
    from stancehouse.web.page_dates import DATE_SEARCH, cut_edit_dates, publication_date

    page = trafilatura.load_html(markup)
    if page is None:
        raise InputError(_EMPTY)
    cut_code(page)
    had_banner = cut_banners(page)
    cut_pointers(page)
    cut_edit_dates(page)
    # Asked for along with the text, the metadata would cost a guess at the language too.
    metadata = trafilatura.extract_metadata(page, date_config=DATE_SEARCH)
    body = trafilatura.bare_extraction(page, prune_xpath=["//nav"], include_comments=False)
    if not isinstance(body, trafilatura.settings.Document) or not body.text:
        raise InputError(_WALL if had_banner else _EMPTY)
    published = publication_date(page, parse_date(metadata.date), script_language(body.text))
    article = Article(body.text, metadata.title, published, metadata.url or _saved_from(markup))
    return own_text(article, had_banner)


def extract(content: bytes, content_type: str) -> Article:
    """Reads a page. Raises `InputError` with the reason if it is a wall, or no article at all."""
    from stancehouse.web.charsets import decode_page

    kind = content_type.partition(";")[0].strip().lower()
    if content.startswith(b"%PDF-"):
        return pdf_article(content)
    if kind == "text/plain":
        return own_text(Article(decode_page(content, content_type)))
    if kind not in ("", "text/html", "application/xhtml+xml"):
        raise InputError(f"it is {kind[:40]}, not an article")
    return html_article(decode_page(content, content_type))
