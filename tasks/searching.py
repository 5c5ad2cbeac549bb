"""Claims to ranked results."""

from typing import Any

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from stancehouse.ids import content_id
from stancehouse.search.engine import Hit, failure, fuse
from stancehouse.search.queries import make_queries
from stancehouse.tasks.run import Run
from stancehouse.text.dialect import standard_wording
from stancehouse.text.stems import stems

NO_ENGINE = (
    "there is nothing to search. Add documents with `stancehouse archive add PATH`, or turn on a"
    " web engine: `--engine wikipedia` needs no key"
)


class Searched:
    """By claim id: its ranked `hits`, and in `failures` why its search is not complete."""

    def __init__(self) -> None:
        self.log: list[dict[str, Any]] = []
        self.hits: dict[str, list[Hit]] = {}
        self.failures: dict[str, str] = {}


def _search(run: Run, claim: dict[str, Any], log: list[dict[str, Any]]) -> tuple[list[Hit], str]:
    settings = run.settings.search
    tf_df = run.archive.tf_df(stems(standard_wording(claim["text"])))
    queries = make_queries(claim["text"], tf_df, settings.subqueries, claim["as_of"])
    rankings, problems = [], []
    for engine in run.engines:
        answers = [engine.search(query, settings.results) for query in queries]
        for query, answer in zip(queries, answers, strict=True):
            rankings.append((query.weight, answer.hits))
            row = {
                "claim_id": claim["claim_id"],
                "engine": engine.name,
                "query": query.text,
                "outcome": answer.outcome,
                "detail": answer.detail,
                "results": [hit.url or hit.document_id for hit in answer.hits],
            }
            log.append({"search_id": content_id(row), **row})
        if failed := failure(answers):
            problems.append(f"{engine.name}: {failed.outcome.replace('_', ' ')} ({failed.detail})")
            run.warn_once(f"Search failed. {problems[-1]}.")
    return fuse(rankings, settings.results), "; ".join(problems)


@task(name="search", cache_policy=NO_CACHE)
def search(run: Run, claims: pl.DataFrame) -> Searched:
    searched = Searched()
    for claim in claims.iter_rows(named=True):
        claim_id, problem = claim["claim_id"], claim["blocker"] or (not run.engines and NO_ENGINE)
        if problem:
            run.warn_once(f"Left pending: {problem}.")
            searched.hits[claim_id] = []
        else:
            searched.hits[claim_id], problem = _search(run, claim, searched.log)
        if problem:
            searched.failures[claim_id] = problem
    return searched
