import sqlite3
from contextlib import closing
from datetime import date

import polars as pl
import pytest

from stancehouse.search.archive import Archive
from stancehouse.search.documents import make_document
from stancehouse.search.engine import Query
from stancehouse.text.language import script_language
from stancehouse.warehouse.indexing import indexed_archive
from stancehouse.web.extraction import Article

PAGES = {
    "airport": "أغلقت السلطات المطار وألغت جميع الرحلات الجوية بسبب العاصفة.",
    "football": "فاز المنتخب بالمباراة النهائية وأحرز كأس البطولة.",
    "rates": "The central bank raised interest rates to fight inflation.",
    "vaccine": "Doctors began to give children the new vaccine against the virus.",
}


def documents(pages, published=None):
    return [
        make_document(Article(text, None, published, f"https://news.example/{name}"), "added", "")
        for name, text in pages.items()
    ]


def found(archive, claim, until=None, limit=20):
    hits = archive.search(Query(claim, claim, script_language(claim), until=until), limit).hits
    return [hit.url.rpartition("/")[2] for hit in hits]


def archive_of(tmp_path, rows, keep_undated=False):
    archive = Archive(tmp_path / "archive.sqlite", keep_undated)
    archive.add(pl.DataFrame(rows))
    return archive


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        ("The airport was closed and flights were cancelled", "airport"),
        ("رفع البنك المركزي سعر الفائدة", "rates"),
        ("بدء تطعيم الأطفال ضد الفيروس", "vaccine"),
        ("Kids are being immunised, a physician says", "vaccine"),
    ],
)
def test_a_claim_finds_a_page_that_shares_none_of_its_words(tmp_path, claim, page):
    assert found(archive_of(tmp_path, documents(PAGES)), claim)[:1] == [page]


def test_many_matches_by_words_do_not_crowd_out_the_other_language(tmp_path):
    crowd = {f"shop-{n}": f"Shop {n} at the airport closed for lunch." for n in range(40)}
    archive = archive_of(tmp_path, documents(PAGES | crowd))
    assert "airport" in found(archive, "The airport was closed and flights were cancelled")


@pytest.mark.parametrize(
    ("published", "keep_undated", "expected"),
    [
        (date(2024, 3, 1), False, ["rates"]),
        (date(2024, 3, 2), True, []),
        (None, False, []),
        (None, True, ["rates"]),
    ],
)
def test_meaning_finds_nothing_from_after_the_date(tmp_path, published, keep_undated, expected):
    archive = archive_of(tmp_path, documents({"rates": PAGES["rates"]}, published), keep_undated)
    assert found(archive, "رفع البنك المركزي سعر الفائدة", date(2024, 3, 1)) == expected


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE about SET value = 'another stemmer' WHERE name = 'version';"
        " UPDATE openings SET vectors = zeroblob(length(vectors))",
        "DELETE FROM documents WHERE url LIKE '%rates'",
        "DROP TABLE about",
        "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = 'x' WHERE name = 'documents'",
    ],
)
def test_an_index_that_is_outdated_altered_or_damaged_is_made_again(warehouse, tampering):
    warehouse.append(documents=documents(PAGES))
    indexed_archive(warehouse)
    with closing(sqlite3.connect(warehouse.workspace.archive_index)) as index:
        index.executescript(tampering)
    archive = indexed_archive(warehouse)
    assert archive.sizes() == {"added": len(PAGES)}
    assert found(archive, "رفع البنك المركزي سعر الفائدة")[:1] == ["rates"]
    assert found(archive, "inflation").count("rates") == 1
