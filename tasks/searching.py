"""Claims to each engine's answers."""

from collections.abc import Mapping, Sequence

from prefect import unmapped
from prefect.utilities.annotations import quote

from stancehouse.checking.records import StoredClaim
from stancehouse.checking.results import Answers, engine_failure
from stancehouse.errors import StancehouseError
from stancehouse.search.archive import Archive
from stancehouse.search.engine import Query, Searcher
from stancehouse.search.queries import make_queries
from stancehouse.settings import SearchSettings
from stancehouse.tasks.announcing import announce
from stancehouse.tasks.declaring import stage
from stancehouse.tasks.tally import Tally
from stancehouse.text.dialect import standard_wording
from stancehouse.text.stems import stems

# By claim id.
Queries = Mapping[str, Sequence[Query]]


class EngineFailedError(StancehouseError):
    """An engine left a claim unanswered. `answers` has all that it did say, by claim id."""

    def __init__(self, message: str, answers: dict[str, Answers], transient: bool) -> None:
        super().__init__(message)
        self.answers = answers
        self.transient = transient


def queries_for(
    claims: Sequence[StoredClaim], archive: Archive, settings: SearchSettings
) -> Queries:
    queries = {}
    for claim in claims:
        tf_df = archive.tf_df(stems(standard_wording(claim.text)))
        queries[claim.claim_id] = make_queries(claim.text, tf_df, settings.subqueries, claim.as_of)
    return queries


@stage("search", each="search {engine.name}", retried=True)
def search(engine: Searcher, queries: Queries, limit: int) -> dict[str, Answers]:
    """Sends each claim's queries to one engine. Replies are kept, so a retry asks only the rest."""
    answers: dict[str, Answers] = {
        claim_id: [(query, engine.search(query, limit)) for query in own]
        for claim_id, own in queries.items()
    }
    reasons = [engine_failure(engine.name, own) for own in answers.values()]
    failures = [reason for reason in reasons if reason]
    if failures:
        outcomes = {answer.outcome for own in answers.values() for _, answer in own}
        transient = "failed" in outcomes and not engine.has_given_up
        raise EngineFailedError(failures[0].text(), answers, transient)
    return answers


def search_all(
    engines: Sequence[Searcher], queries: Queries, limit: int, tally: Tally
) -> dict[str, dict[str, Answers]]:
    """Asks all the engines at once. Returns the answers by claim id, and then by engine."""
    by_claim: dict[str, dict[str, Answers]] = {claim_id: {} for claim_id in queries}
    if not (engines and queries):
        return by_claim
    futures = search.map(engines, unmapped(quote(queries)), unmapped(limit))
    futures.wait()
    for engine, future in zip(engines, futures, strict=True):
        try:
            answers = future.result()
        except EngineFailedError as error:
            answers = error.answers
            tally.warn_once(f"Search failed. {error}.")
            if engine.name not in tally.failing_engines:
                announce("engine", engine.name, "engine.failed", problem=str(error))
            tally.failing_engines[engine.name] = str(error)
        for claim_id, own in answers.items():
            by_claim[claim_id][engine.name] = own
            if engine_failure(engine.name, own) is None:
                tally.answering_engines.add(engine.name)
    return by_claim
