"""The embedded engine: BM25 over the local archive, in a rebuildable SQLite index."""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import polars as pl

from stancehouse.databases import opened
from stancehouse.search.engine import Answer, Hit, Query
from stancehouse.text.stems import stems

# Text is stemmed in Python, since FTS5's tokenizer breaks vowelled Arabic into fragments.
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS documents (
        document_id TEXT UNIQUE, url TEXT, published TEXT, acquired TEXT
    );
    CREATE TABLE IF NOT EXISTS indexed_commits (name TEXT PRIMARY KEY);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(stems, content='', tokenize='ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS frequencies USING fts5vocab(terms, 'row');
"""


class Archive:
    name = "archive"

    def __init__(self, path: Path, keep_undated: bool = False) -> None:
        self._path = path
        self._keep_undated = keep_undated

    def _index(self) -> AbstractContextManager[sqlite3.Connection]:
        return opened(self._path, _SCHEMA)

    def indexed_commits(self) -> set[str]:
        with self._index() as index:
            return {name for (name,) in index.execute("SELECT name FROM indexed_commits")}

    def add(self, commit: str, documents: Iterable[pl.DataFrame]) -> None:
        """Indexes a commit's documents, all or none."""
        with self._index() as index:
            for row in (row for frame in documents for row in frame.iter_rows(named=True)):
                published = row["published"] and row["published"].isoformat()
                added = index.execute(
                    "INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?)",
                    [row["document_id"], row["url"], published, row["acquired"]],
                )
                if added.rowcount:
                    text = " ".join(stems(f"{row['title'] or ''}\n{row['text']}"))
                    index.execute(
                        "INSERT INTO terms (rowid, stems) VALUES (?, ?)", [added.lastrowid, text]
                    )
            index.execute("INSERT OR IGNORE INTO indexed_commits VALUES (?)", [commit])

    def sizes(self) -> dict[str, int]:
        """The number of documents, by how they were acquired."""
        with self._index() as index:
            return dict(index.execute("SELECT acquired, count(*) FROM documents GROUP BY 1"))

    def tf_df(self, terms: Iterable[str]) -> dict[str, int]:
        """Each stem's occurrences times the number of documents that have it."""
        query = "SELECT term, cnt * doc FROM frequencies WHERE term = ?"
        with self._index() as index:
            return dict(row for term in set(terms) for row in index.execute(query, [term]))

    def search(self, query: Query, limit: int) -> Answer:
        # Quoted, so that no word is read as an operator. A stem has only letters and digits.
        match = " OR ".join(f'"{term}"' for term in dict.fromkeys(stems(query.text)))
        if not match:
            return Answer.of([])
        until = query.until and query.until.isoformat()
        with self._index() as index:
            rows = index.execute(
                "SELECT url, document_id FROM terms JOIN documents ON documents.rowid = terms.rowid"
                " WHERE terms MATCH :match"
                " AND (:until IS NULL OR coalesce(published <= :until, :undated))"
                " ORDER BY rank, document_id LIMIT :limit",
                {"match": match, "until": until, "undated": self._keep_undated, "limit": limit},
            )
            return Answer.of([Hit(url, document_id) for url, document_id in rows])
