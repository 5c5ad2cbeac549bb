"""An article's text, title and date, from HTML or PDF."""

import re
from datetime import date
from typing import NamedTuple

from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.decoding import decode
from stancehouse.text.normalise import normalise

_WALL_WORDS = 150
_WALLS = re.compile(
    normalise(
        "we use cookies|(?:site|website) uses cookies|accept (?:all )?cookies|cookie settings"
        "|we value your privacy|enable javascript|enable cookies"
        "|javascript is (?:disabled|required)"
        "|access denied|you have been blocked|checking your browser|are you a (?:robot|human)"
        "|verify(?:ing)? (?:that )?you are (?:a )?human|complete the captcha|unusual traffic"
        "|just a moment[.]|subscribe to (?:continue|read)|(?:sign|log) in to (?:continue|read)"
        "|page not found|not available in your (?:country|region)"
        "|ملفات تعريف الارتباط|ملفات الكوكيز|تم رفض الوصول|تفعيل جافا|لست روبوت|الصفحة غير موجودة"
        "|اشترك لمتابعة|الموقع محجوب"
    )
)


class Article(NamedTuple):
    text: str
    title: str | None = None
    published: date | None = None
    url: str | None = None


def pdf_article(content: bytes) -> Article:
    from stancehouse.web.pdf import pdf_details, pdf_text

    try:
        about = pdf_details(content)
        created = about.get("CreationDate", "").removeprefix("D:")[:8]
        return Article(pdf_text(content), about.get("Title") or None, parse_date(created))
    except Exception as error:
        raise InputError(f"it is not a readable PDF ({type(error).__name__})") from None


def html_article(markup: str) -> Article:
    import trafilatura

    # The extensive search would take any year on the page, such as a copyright's, for its date.
    dates = {"extensive_search": False, "original_date": True, "max_date": "9999-12-31"}
    found = trafilatura.bare_extraction(
        markup,
        with_metadata=True,
        prune_xpath=["//nav"],
        include_comments=False,
        date_extraction_params=dates,
    )
    if not isinstance(found, trafilatura.settings.Document) or not found.text:
        raise InputError("it has no article text")
    return Article(found.text, found.title, parse_date(found.date), found.url)


def extract(content: bytes, content_type: str) -> Article:
    """Raises `InputError` with the reason if the content is not an article."""
    kind = content_type.partition(";")[0].strip().lower()
    if content.startswith(b"%PDF-"):
        return pdf_article(content)
    if kind == "text/plain":
        return Article(decode(content, "it"))
    if kind not in ("", "text/html", "application/xhtml+xml"):
        raise InputError(f"it is {kind[:40]}, not an article")
    return html_article(decode(content, "it"))


def is_wall(article: Article) -> bool:
    """A cookie notice, block page or paywall: short, and says so near its top."""
    tokens = article.text.split()
    opening = normalise(f"{article.title or ''} {' '.join(tokens[:40])}")
    return len(tokens) < _WALL_WORDS and bool(_WALLS.search(opening))
