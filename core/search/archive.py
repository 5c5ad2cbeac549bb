"""The embedded engine: the local archive by words and by meaning, in a rebuildable index."""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

import polars as pl

from stancehouse.databases import opened
from stancehouse.ids import code_id, content_id
from stancehouse.search.engine import Answer, Hit, Query
from stancehouse.search.meaning import Opening, Openings, opening_vectors
from stancehouse.similarity.word_vectors import word_vectors
from stancehouse.text.stems import stems

# Text is stemmed in Python, since FTS5's tokenizer breaks vowelled Arabic into fragments.
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS documents (
        document_id TEXT UNIQUE, url TEXT, published TEXT, acquired TEXT
    );
    CREATE TABLE IF NOT EXISTS openings (language TEXT, vectors BLOB);
    CREATE TABLE IF NOT EXISTS indexed_commits (name TEXT PRIMARY KEY);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(stems, content='', tokenize='ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS frequencies USING fts5vocab(terms, 'row');
"""
_EMPTYING = (
    "DELETE FROM documents",
    "DELETE FROM openings",
    "DELETE FROM indexed_commits",
    "INSERT INTO terms (terms) VALUES ('delete-all')",
)
_INDEXING_CODE = ("text/normalise.py", "text/stems.py", "search/archive.py", "search/meaning.py")
# Among the results by words, one in the other language comes after every this many, and one that
# only its meaning found after every this many.
_OTHER_LANGUAGE_EVERY = 3
_MEANING_EVERY = 8


def _index_version() -> int:
    """Changes with whatever makes the index's contents. It fits SQLite's `user_version`."""
    return int(content_id(code_id(*_INDEXING_CODE), word_vectors().revision)[:7], 16)


def _interleaved(rankings: Iterable[tuple[int, list[Hit]]]) -> list[Hit]:
    """Merges rankings, each with the spacing of its hits. A hit keeps its earliest place."""
    placed = [
        (spacing * rank, hit) for spacing, hits in rankings for rank, hit in enumerate(hits, 1)
    ]
    return list(dict.fromkeys(hit for _, hit in sorted(placed, key=lambda entry: entry[0])))


class Archive:
    name = "archive"
    has_given_up = False

    def __init__(self, path: Path, keep_undated: bool = False) -> None:
        self._path = path
        self._keep_undated = keep_undated

    def _index(self) -> AbstractContextManager[sqlite3.Connection]:
        return opened(self._path, _SCHEMA)

    def indexed_commits(self) -> set[str]:
        """The commits that are indexed. An index that other code made is emptied first."""
        with self._index() as index:
            if index.execute("PRAGMA user_version").fetchone() != (_index_version(),):
                self._empty(index)
            return {name for (name,) in index.execute("SELECT name FROM indexed_commits")}

    @staticmethod
    def _empty(index: sqlite3.Connection) -> None:
        index.execute("BEGIN IMMEDIATE")
        # Another process may have done it, and begun indexing, while this one waited.
        if index.execute("PRAGMA user_version").fetchone() != (_index_version(),):
            for statement in _EMPTYING:
                index.execute(statement)
            index.execute(f"PRAGMA user_version = {_index_version()}")

    def add(self, commit: str, documents: Iterable[pl.DataFrame]) -> None:
        """Indexes a commit's documents, all or none."""
        with self._index() as index:
            for frame in documents:
                self._add(index, frame)
            index.execute("INSERT OR IGNORE INTO indexed_commits VALUES (?)", [commit])

    @staticmethod
    def _add(index: sqlite3.Connection, documents: pl.DataFrame) -> None:
        rows = documents.to_dicts()
        texts = [f"{row['title'] or ''}\n{row['text']}" for row in rows]
        for row, text, vectors in zip(rows, texts, opening_vectors(texts), strict=True):
            published = row["published"] and row["published"].isoformat()
            added = index.execute(
                "INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?)",
                [row["document_id"], row["url"], published, row["acquired"]],
            )
            if added.rowcount:
                index.execute(
                    "INSERT INTO terms (rowid, stems) VALUES (?, ?)",
                    [added.lastrowid, " ".join(stems(text))],
                )
                index.execute(
                    "INSERT INTO openings (rowid, language, vectors) VALUES (?, ?, ?)",
                    [added.lastrowid, row["language"], vectors],
                )

    def sizes(self) -> dict[str, int]:
        """The number of documents, by how they were acquired."""
        with self._index() as index:
            return dict(index.execute("SELECT acquired, count(*) FROM documents GROUP BY 1"))

    def tf_df(self, terms: Iterable[str]) -> dict[str, int]:
        """Each stem's occurrences times the number of documents that have it."""
        query = "SELECT term, cnt * doc FROM frequencies WHERE term = ?"
        with self._index() as index:
            return dict(row for term in set(terms) for row in index.execute(query, [term]))

    def _by_words(self, query: Query, limit: int) -> list[Hit]:
        # Quoted, so that no word is read as an operator. A stem has only letters and digits.
        match = " OR ".join(f'"{term}"' for term in dict.fromkeys(stems(query.text)))
        if not match:
            return []
        until = query.until and query.until.isoformat()
        with self._index() as index:
            rows = index.execute(
                "SELECT url, document_id FROM terms JOIN documents ON documents.rowid = terms.rowid"
                " WHERE terms MATCH :match"
                " AND (:until IS NULL OR coalesce(published <= :until, :undated))"
                " ORDER BY rank, document_id LIMIT :limit",
                {"match": match, "until": until, "undated": self._keep_undated, "limit": limit},
            )
            return [Hit(url, document_id) for url, document_id in rows]

    @cached_property
    def _openings(self) -> Openings | None:
        with self._index() as index:
            rows = index.execute(
                "SELECT url, document_id, published, language, vectors FROM documents"
                " JOIN openings ON documents.rowid = openings.rowid ORDER BY document_id"
            )
            openings = list(map(Opening._make, rows))
        return Openings.of(openings) if openings else None

    def search(self, query: Query, limit: int) -> Answer:
        by_words = self._by_words(query, limit)
        # A few keywords have too little meaning to search by.
        if query.is_subquery or self._openings is None:
            return Answer.of(by_words)
        same, other = self._openings.nearest(query, limit, self._keep_undated)
        unworded = [hit for hit in same if hit not in by_words]
        rankings = [(1, by_words), (_OTHER_LANGUAGE_EVERY, other), (_MEANING_EVERY, unworded)]
        return Answer.of(_interleaved(rankings)[:limit])
