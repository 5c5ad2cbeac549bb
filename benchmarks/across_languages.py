"""How often the archive finds a story's pages from a claim in the other language, or in dialect.

The held-out stories' pages are hidden among Baly's Arabic articles and FNC-1's English test ones.
"""

import tempfile
from pathlib import Path

import polars as pl
from data import data_folder
from held_out import ACROSS, SAME, story_pairs

from stancehouse.claims.statement import statement
from stancehouse.corpora.formats import read_corpus
from stancehouse.names import SIDES
from stancehouse.search.archive import Archive
from stancehouse.search.documents import make_document
from stancehouse.search.engine import fuse
from stancehouse.search.queries import make_queries
from stancehouse.settings import SearchSettings
from stancehouse.text.stems import stems
from stancehouse.web.extraction import Article


def found(archive: Archive, claim: str) -> set[str | None]:
    settings = SearchSettings()
    queries = make_queries(claim, archive.tf_df(stems(claim)), settings.subqueries)
    rankings = [(query.weight, archive.search(query, settings.results).hits) for query in queries]
    return {hit.document_id for hit in fuse(rankings, settings.results)}


def main() -> None:
    tests = {
        "the same language": story_pairs("claim", SAME),
        "the same language, forwarded": story_pairs("forward", SAME),
        "the other language": story_pairs("claim", ACROSS),
        "the other language, forwarded": story_pairs("forward", ACROSS),
    }
    english = read_corpus(data_folder("fnc1"), "fnc1").filter(split="test")
    corpora = (read_corpus(data_folder("baly"), "baly"), english, tests["the same language"])
    texts = pl.concat(corpus["document"] for corpus in corpora).unique(maintain_order=True)
    documents = {text: make_document(Article(text), "added", "benchmark") for text in texts}
    with tempfile.TemporaryDirectory() as scratch:
        archive = Archive(Path(scratch, "archive.sqlite"))
        archive.add("all", [pl.DataFrame(list(documents.values()), infer_schema_length=None)])
        for title, pairs in tests.items():
            sided = pairs.filter(pl.col("stance").is_in(SIDES)).select("claim", "document").rows()
            results = {claim: found(archive, statement(claim)) for claim, _ in sided}
            hits = sum(documents[text]["document_id"] in results[claim] for claim, text in sided)
            print(f"{title}: {hits} of {len(sided)} among {len(documents):,} documents")


if __name__ == "__main__":
    main()
