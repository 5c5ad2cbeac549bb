"""The embedded engine: the local archive by words and by meaning, in a rebuildable index."""

import secrets
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from importlib.metadata import version as library_version
from pathlib import Path
from typing import Any, NamedTuple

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
        place INTEGER PRIMARY KEY, document_id TEXT UNIQUE, url TEXT, published TEXT, acquired TEXT
    );
    CREATE TABLE IF NOT EXISTS openings (place INTEGER PRIMARY KEY, language TEXT, vectors BLOB);
    CREATE TABLE IF NOT EXISTS about (name TEXT PRIMARY KEY, value);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(stems, content='', tokenize='ascii');
    CREATE VIRTUAL TABLE IF NOT EXISTS frequencies USING fts5vocab(terms, 'row');
"""
_INDEXING_CODE = ("text/normalise.py", "text/stems.py", "search/archive.py", "search/meaning.py")
# Among the results by words, one in the other language comes after every this many, and one that
# only its meaning found after every this many.
_OTHER_LANGUAGE_EVERY = 3
_MEANING_EVERY = 8


@cache
def _index_version() -> str:
    """Changes with whatever makes the index's contents."""
    stemmer = library_version("pystemmer")
    return content_id(code_id(*_INDEXING_CODE), stemmer, word_vectors().revision)


def _indexed_text(document: dict[str, Any]) -> str:
    return f"{document['title'] or ''}\n{document['text']}"


class _Loaded(NamedTuple):
    """The openings in memory: those up to `last_row`, of the index as it was at one `edition`."""

    edition: str | None = None
    last_row: int = 0
    openings: Openings | None = None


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
        self._loaded = _Loaded()

    def _index(self) -> AbstractContextManager[sqlite3.Connection]:
        return opened(self._path, _SCHEMA)

    def _about(self) -> dict[str, Any]:
        with self._index() as index:
            return dict(index.execute("SELECT name, value FROM about"))

    @staticmethod
    def _note(index: sqlite3.Connection, **values: object) -> None:
        index.executemany("REPLACE INTO about VALUES (?, ?)", values.items())

    def _counts(self) -> set[int]:
        """How many documents each part of the index has. In a sound one, all have as many."""
        tables = ("documents", "openings", "terms_docsize")
        with self._index() as index:
            return {index.execute(f"SELECT count(*) FROM {one}").fetchone()[0] for one in tables}

    def discard(self) -> None:
        """Starts an empty index in place of this one."""
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        with self._index() as index:
            self._note(index, version=_index_version(), edition=secrets.token_hex(8))

    def reflects(self, state: str) -> bool:
        """Whether the index has been vouched for at this state of the documents, and is unchanged.

        One that other code made, or whose parts disagree, is discarded.
        """
        about, counts = self._about(), self._counts()
        if about.get("version") != _index_version() or len(counts) > 1:
            self.discard()
            return False
        return about.get("state") == state and {about.get("size")} == counts

    def vouch_for(self, state: str) -> None:
        (size,) = self._counts()
        with self._index() as index:
            self._note(index, state=state, size=size)

    def document_ids(self) -> set[str]:
        with self._index() as index:
            return {one for (one,) in index.execute("SELECT document_id FROM documents")}

    def add(self, documents: pl.DataFrame) -> None:
        """Indexes documents that it does not have yet, all or none."""
        rows = documents.to_dicts()
        texts = list(map(_indexed_text, rows))
        with self._index() as index:
            for row, text, vectors in zip(rows, texts, opening_vectors(texts), strict=True):
                published = row["published"] and row["published"].isoformat()
                place = index.execute(
                    "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                    [row["document_id"], row["url"], published, row["acquired"]],
                ).lastrowid
                index.execute(
                    "INSERT INTO terms (rowid, stems) VALUES (?, ?)", [place, " ".join(stems(text))]
                )
                index.execute(
                    "INSERT INTO openings (rowid, language, vectors) VALUES (?, ?, ?)",
                    [place, row["language"], vectors],
                )

    def remove(self, documents: Iterable[pl.DataFrame]) -> None:
        """Takes documents out, and leaves none of their words in the file."""
        rows = [row for frame in documents for row in frame.to_dicts()]
        if not rows:
            return
        with self._index() as index:
            index.execute("PRAGMA secure_delete = ON")
            for row in rows:
                deleting = "DELETE FROM documents WHERE document_id = ? RETURNING place"
                places = index.execute(deleting, [row["document_id"]]).fetchall()
                if not places:
                    continue
                ((place,),) = places
                index.execute("DELETE FROM openings WHERE rowid = ?", [place])
                index.execute(
                    "INSERT INTO terms (terms, rowid, stems) VALUES ('delete', ?, ?)",
                    [place, " ".join(stems(_indexed_text(row)))],
                )
            index.execute("INSERT INTO terms (terms) VALUES ('optimize')")
            self._note(index, edition=secrets.token_hex(8))
            index.commit()
            index.execute("VACUUM")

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

    def _openings(self) -> Openings | None:
        """Every document's opening. Only those indexed since the last call are read."""
        edition = self._about().get("edition")
        loaded = self._loaded if self._loaded.edition == edition else _Loaded(edition)
        with self._index() as index:
            rows = index.execute(
                "SELECT place, url, document_id, published, language, vectors"
                " FROM documents JOIN openings USING (place) WHERE place > ? ORDER BY place",
                [loaded.last_row],
            ).fetchall()
        if rows:
            new = Openings.of([Opening(*row[1:]) for row in rows])
            loaded = _Loaded(
                edition, rows[-1][0], loaded.openings + new if loaded.openings else new
            )
        self._loaded = loaded
        return loaded.openings

    def search(self, query: Query, limit: int) -> Answer:
        by_words = self._by_words(query, limit)
        # A few keywords have too little meaning to search by.
        openings = None if query.is_subquery else self._openings()
        if openings is None:
            return Answer.of(by_words)
        same, other = openings.nearest(query, limit, self._keep_undated)
        unworded = [hit for hit in same if hit not in by_words]
        rankings = [(1, by_words), (_OTHER_LANGUAGE_EVERY, other), (_MEANING_EVERY, unworded)]
        return Answer.of(_interleaved(rankings)[:limit])
