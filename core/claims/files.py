"""Reads claims from a file of any supported kind."""

import io
from pathlib import Path

from stancehouse.claims.feeds import feed_rows
from stancehouse.claims.intake import Intake, IntakeOptions, take_in
from stancehouse.claims.reviews import data_feed_rows, page_rows, review_rows
from stancehouse.errors import InputError
from stancehouse.files.decoding import decode, read_bytes
from stancehouse.files.grids import delimited_rows
from stancehouse.files.objects import json_values, object_rows
from stancehouse.files.rows import Columns, Row
from stancehouse.files.tables import JSON, TABLE_SUFFIXES, table_rows

_FEEDS = (".rss", ".atom", ".xml")
_PAGES = (".html", ".htm")
_PLAIN = ("", ".txt", ".text", ".md")
_HEADINGS = {
    "claim": "claim|claims|claim text|claimReviewed|claimReview_claimReviewed|statement|الادعاء"
    "|نص الادعاء|الادعاءات|الزعم|text|النص|الخبر|الشائعة|headline|title|العنوان",
    "claim_date": "claim date|date|date claimed|creativeWork_datePublished|published|datePublished"
    "|تاريخ الادعاء|التاريخ|تاريخ النشر",
    "claimant": "claimant|speaker|claimed by|author|القائل|المدعي|صاحب الادعاء|الناشر",
    "origin_url": "origin url|origin|source url|claim url|url|link|source|الرابط|رابط المصدر"
    "|المصدر",
    "language": "language|lang|language code|اللغة",
    "truth": "truth|known truth|is true|fact|veracity|factuality|الحقيقة|الصحة",
    "rating": "rating|rating_alternateName|textualRating|verdict|label|التقييم|التصنيف|الحكم",
    "review_url": "review url|claimReview_url|fact check url|رابط التحقق",
    "review_title": "review title|extra_title",
    "reviewer": "reviewer|claimReview_author_name|fact checker",
    "review_date": "review date|claimReview_datePublished|تاريخ التحقق",
}


def _columns(column: str | None) -> Columns:
    names = {field: tuple(headings.split("|")) for field, headings in _HEADINGS.items()}
    chosen = {"claim": (column,)} if column else {}
    return Columns(names | chosen, ("claim",), "Name the claims' column with --column.")


def _json_rows(text: str, name: str, columns: Columns) -> list[Row]:
    values = json_values(text, name)
    reviews = [row for _, value in values for row in review_rows(value)]
    return reviews or object_rows(values, name, columns)


def _plain_rows(text: str, name: str, columns: Columns, named: bool) -> list[Row]:
    """A claim per line, unless the text is a table or JSON under another name."""
    lines = [
        (at, line) for at, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()
    ]
    if text.lstrip().startswith(("{", '["', "[{", "[\n", "[\r")):
        return _json_rows(text, name, columns)
    for at, (_, line) in enumerate(lines[:5]):
        for separator in ",;\t":
            found = columns.locate(line.split(separator))
            if named or ("claim" in found and (at == 0 or len(found) > 1)):
                return delimited_rows(text, name, columns)
    return [Row(at, {"claim": line}) for at, line in lines]


def _rows(content: bytes, name: str, column: str | None) -> list[Row]:
    suffix, columns = Path(name).suffix.lower(), _columns(column)
    if suffix in _FEEDS:
        return feed_rows(content, name)
    if suffix in _PAGES:
        if rows := page_rows(content):
            return rows
        raise InputError(f"{name} has no ClaimReview JSON-LD, so it names no claim.")
    if suffix in JSON:
        if b'"dataFeedElement"' in content[:2_000]:
            return list(data_feed_rows(io.BytesIO(content.removeprefix(b"\xef\xbb\xbf")), name))
        return _json_rows(decode(content, name), name, columns)
    if suffix in TABLE_SUFFIXES:
        return table_rows(content, name, columns)
    if suffix in _PLAIN:
        return _plain_rows(decode(content, name), name, columns, named=bool(column))
    raise InputError(
        f"{name}: claims can't be read from {suffix} files. Save it as CSV, Excel, JSON or text."
    )


def claims_in(content: bytes, name: str, options: IntakeOptions) -> Intake:
    return take_in(_rows(content, name, options.column), name, options)


def read_claims(path: Path, options: IntakeOptions) -> Intake:
    return claims_in(read_bytes(path), path.name, options)
