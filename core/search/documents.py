"""Documents, and the files that users add to the archive."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from stancehouse import limits
from stancehouse.addresses import host, is_address
from stancehouse.clock import now
from stancehouse.errors import InputError
from stancehouse.files.dates import date_order, parse_date
from stancehouse.files.decoding import read_bytes, read_text
from stancehouse.files.rows import Columns, Rejection, Row, sift, storable
from stancehouse.files.tables import TABLE_SUFFIXES, load_table
from stancehouse.ids import content_id
from stancehouse.page_keys import page_key
from stancehouse.sources import source_of
from stancehouse.text.language import script_language
from stancehouse.web.extraction import Article, extract, own_text

_DATE_HEADINGS = (
    "published|date|datePublished|published at|التاريخ|تاريخ النشر|publish date|published date"
    "|publication date|publishing date|pub date|date publish|date of publication|published on"
    "|published time|publish time|publication time|article date|release date|post date|posted"
    "|posted at|posted on|date posted|datetime|وقت النشر|تاريخ المقال|تاريخ الخبر|نشر في"
)
COLUMNS = Columns(
    {
        "text": (
            "text",
            "body",
            "content",
            "article",
            "articleBody",
            "document",
            "النص",
            "المحتوى",
        ),
        "url": ("url", "link", "address", "الرابط"),
        "title": ("title", "headline", "العنوان"),
        "published": tuple(_DATE_HEADINGS.split("|")),
        "source": ("source", "publisher", "site", "المصدر", "الناشر"),
    },
    required=("text",),
    advice="Call the documents' column `text`.",
)
_ARTICLE_SUFFIXES = (".html", ".htm", ".pdf")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
SUFFIXES = (*TABLE_SUFFIXES, *_ARTICLE_SUFFIXES, *_TEXT_SUFFIXES)


def checked_text(text: str) -> str:
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"the document is over {limits.DOCUMENT_CHARACTERS:,} characters")
    if not any(map(str.isalnum, text)):
        raise InputError("the document has no text")
    return text


def possible(published: date | None) -> date | None:
    """A date in the future, or the zero of a computer's clock, is unknown."""
    latest = now().date() + timedelta(days=1)
    if published is None or published == date(1970, 1, 1) or published > latest:
        return None
    return published


def make_document(article: Article, acquired: str, source: str) -> dict[str, Any]:
    """A row of `documents`. `source` names the publisher of an article that has no address."""
    text = storable(checked_text(article.text)).replace("\r\n", "\n").strip()
    url = storable(article.url) if article.url and host(article.url) else None
    title = storable(article.title) if article.title else None
    published = possible(article.published)
    # Ids are stored, so they don't follow the folding of names.
    is_site = is_address(source) and not source.lower().endswith(SUFFIXES)
    identity = url or (source_of(None, source) if is_site else source)
    return {
        "document_id": content_id(identity, title, published, text),
        "url": url,
        "page_key": page_key(url) if url else None,
        "source": source_of(url, source),
        "title": title,
        "published": published,
        "language": script_language(text),
        "text": text,
        "acquired": acquired,
    }


@dataclass
class DocumentFile:
    """What one file gave. `notes` are for the user's eyes."""

    documents: list[dict[str, Any]] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _table(path: Path, given_order: str | None) -> DocumentFile:
    table = load_table(path, COLUMNS)
    rows = table.rows
    order = date_order(rows, "published", path.name, given_order)
    undated = []

    def convert(row: Row) -> dict[str, Any]:
        written = row.optional("published")
        published = possible(parse_date(written, order))
        if written and not published:
            undated.append(f"line {row.line}, {written[:40]!r}")
        text = checked_text(row.text("text"))
        article = own_text(Article(text, row.optional("title"), published, row.optional("url")))
        return make_document(article, "added", row.optional("source") or path.name)

    reading = DocumentFile(*sift(rows, path.name, convert))
    if table.unused or table.unused_sheets:
        reading.notes.append(f"{path.name}: {table.columns_note()}")
    if reading.documents and not any("published" in row.values for row in rows):
        reading.notes.append(
            f"{path.name}: no column was read as the day of publication, so its documents are"
            " undated. If it has one, call it `published`."
        )
    if undated:
        reading.notes.append(
            f"{path.name}: {len(undated)} dates are impossible or not whole, and are stored as"
            f" unknown (the first: {undated[0]})."
        )
    return reading


def read_documents(path: Path, given_order: str | None = None) -> DocumentFile:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        return _table(path, given_order)
    content = read_text(path) if suffix in _TEXT_SUFFIXES else read_bytes(path)
    try:
        if isinstance(content, str):
            article = own_text(Article(checked_text(content)))
        else:
            article = extract(content, "text/html")
        return DocumentFile([make_document(article, "added", path.name)])
    except InputError as error:
        raise InputError(f"{path.name}: {error}.") from None


def document_files(paths: Iterable[Path]) -> Iterator[Path]:
    """The files named, and the readable ones under the folders named, hidden ones aside."""
    for path in paths:
        if path.is_dir():
            for found in sorted(path.rglob("*")):
                hidden = any(part[0] in ".~" for part in found.relative_to(path).parts)
                if found.suffix.lower() in SUFFIXES and found.is_file() and not hidden:
                    yield found
        elif not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        elif path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path.name}: documents must be in one of {', '.join(SUFFIXES)}.")
        else:
            yield path
