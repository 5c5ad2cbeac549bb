"""What Prefect, validation and the warehouse add to a check of 100 of Baly et al.'s claims.

    python benchmarks/overhead.py [MODEL]

The default is `fast`: the less work a model does, the larger the share of the rest.
"""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from commands import fresh_cache, run, standing_server
from data import data_folder, write_archive

from stancehouse.checking.orders import Order, Request
from stancehouse.claims.described import Described
from stancehouse.claims.intake import typed_claims
from stancehouse.claims.matching import SHOWN_MATCHES, ClaimIndex
from stancehouse.corpora.formats import read_corpus
from stancehouse.expectations.runner import great_expectations
from stancehouse.flows.runtime.commands import flow_runner
from stancehouse.flows.runtime.jobs import Parcel
from stancehouse.search.archive import Archive
from stancehouse.search.engine import fuse
from stancehouse.search.exclusions import Exclusions
from stancehouse.search.queries import make_queries
from stancehouse.settings import Settings
from stancehouse.stance.assessing import assess
from stancehouse.stance.model import ReadingModel
from stancehouse.text.stems import stems
from stancehouse.verdict.evidence import Claim, Evidence
from stancehouse.verdict.weighing import weigh
from stancehouse.warehouse.registry import load_model
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.tables.intake import SIGHTINGS
from stancehouse.workspace import Workspace

CLAIMS = 100


def found(claim: str, archive: Archive, documents: dict, settings: Settings) -> list[dict]:
    queries = make_queries(claim, archive.tf_df(stems(claim)), settings.search.subqueries, None)
    rankings = [(one.weight, archive.search(one, settings.search.results).hits) for one in queries]
    rules = Exclusions(settings.search, claim, (), (), (), None)
    return [
        row
        | {"claim": claim, "document": row["text"]}
        | {"excluded": rules.of_document(row["url"] or row["source"], row["text"], None)}
        for hit in fuse(rankings, settings.search.results)
        for row in [documents[hit.document_id]]
    ]


def core_calls(
    claims: list[str], workspace: Workspace, documents: dict, model: ReadingModel
) -> int:
    """The stages of a check, with nothing validated or stored. Returns the pairs judged."""
    settings, archive, count = workspace.settings, Archive(workspace.archive_index), 0
    index = ClaimIndex([Described.of(claims)])
    for start in range(0, len(claims), settings.batch_size):
        batch = claims[start : start + settings.batch_size]
        rows = [row for claim in batch for row in found(claim, archive, documents, settings)]
        pairs = pl.DataFrame(rows, schema_overrides={"excluded": pl.String}).with_columns(
            unjudged=pl.col("excluded").is_null(), exempt=False
        )
        kept = pairs.with_columns(assess(pairs, model, settings.filter)).drop_nulls("stance")
        related = kept.filter(pl.col("stance") != "unrelated")
        for own in related.partition_by("claim"):
            evidence = [
                Evidence(
                    *(row[name] for name in ("document_id", "source", "stance")),
                    row[f"p_{row['stance']}"],
                    row["text"],
                    [span["text"] for span in row["rationale"]],
                )
                for row in own.to_dicts()
            ]
            weigh(Claim(own["claim"][0]), evidence, model.verdict_rule)
        index.nearest(batch, SHOWN_MATCHES + 1)
        count += kept.height
    return count


def main(name: str = "fast") -> None:
    corpus = read_corpus(data_folder("baly"), "baly")
    typed = corpus["claim"].unique(maintain_order=True).gather_every(4).head(CLAIMS).to_list()
    sightings = SIGHTINGS.frame(typed_claims(typed, "benchmark").sightings)
    with tempfile.TemporaryDirectory() as scratch, standing_server(folder := Path(scratch)):
        workspace = Workspace(folder / "workspace")
        run(workspace.root, "archive", "add", write_archive(corpus, folder))
        warehouse, model = Warehouse(workspace), load_model(workspace, name)
        stored = warehouse.query("SELECT document_id, url, source, text FROM documents")
        documents = stored.rows_by_key("document_id", named=True, include_key=True, unique=True)
        fresh_cache(folder)
        # Start-up: the imports, and the models' loading.
        great_expectations()
        model.judge(corpus.head(5))
        with flow_runner(workspace) as run_flow:
            run_flow("checking:check", request=Parcel(Request(Order(model=name))))
            fresh_cache(folder)
            start = time.perf_counter()
            order, claim_ids = Order(model=name, named=True), sightings["claim_id"].to_list()
            request = Request(order, claim_ids, tables={"sightings": sightings})
            stages = run_flow("checking:check", request=Parcel(request)).seconds
            whole = time.perf_counter() - start
        fresh_cache(folder)
        start = time.perf_counter()
        judged = core_calls(sightings["text"].to_list(), workspace, documents, model)
        plain = time.perf_counter() - start
        assert judged == warehouse.query("SELECT count(*) FROM stances").item()
    print(", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in stages.items()))
    print(f"{name}: {whole:.1f} s against {plain:.1f} s, {whole / plain - 1:+.1%}; {judged} pairs")


if __name__ == "__main__":
    main(*sys.argv[1:])
