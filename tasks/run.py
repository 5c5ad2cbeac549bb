"""What the stages of one checking run share."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import polars as pl

from stancehouse import remote
from stancehouse.claims.matching import ClaimIndex
from stancehouse.clock import now
from stancehouse.ids import content_id
from stancehouse.search.engine import Engine
from stancehouse.search.services import engine_names, web_engines
from stancehouse.similarity.scores import scorer_version
from stancehouse.stance.model import ReadingModel
from stancehouse.state import State
from stancehouse.tasks.reporting import warn
from stancehouse.tasks.workers import Workers
from stancehouse.verdict.reliability import Reliability
from stancehouse.verdict.rule import WEIGHING_VERSION
from stancehouse.warehouse.indexing import indexed_archive, indexed_claims
from stancehouse.warehouse.registry import load_model, outdated_notice
from stancehouse.warehouse.source_records import read_reliability, source_ratings
from stancehouse.warehouse.store import Warehouse
from stancehouse.web.fetcher import Fetcher


class Run:
    """Not a dataclass, which Prefect would walk through at every task call."""

    def __init__(self, warehouse: Warehouse, engines: list[str] | None, model: str | None) -> None:
        self.workers = Workers()
        self.warehouse = warehouse
        self.settings = warehouse.workspace.settings
        self.archive = indexed_archive(warehouse)
        self.seconds: dict[str, float] = defaultdict(float)
        names = engine_names(self.settings, engines)
        self.web = web_engines(warehouse.workspace, engines)
        local = [self.archive] if "archive" in names and self.archive.sizes() else []
        self.engines: list[Engine] = [*local, *self.web]
        self.fetcher = Fetcher(self.settings, State(warehouse.workspace.state_file))
        self._model_name = model
        self._warned: set[str] = set()

    @cached_property
    def model(self) -> ReadingModel:
        if notice := outdated_notice(self.warehouse.workspace, self._model_name):
            self.warn_once(notice)
        return load_model(self.warehouse.workspace, self._model_name)

    @cached_property
    def _shared_model(self) -> Any:
        return self.workers.share(self.model)

    def judge(self, pairs: pl.DataFrame) -> pl.DataFrame:
        model, version = self._shared_model, self.model.version
        return self.workers.over_pairs(remote.stances, pairs, model, version)

    def assess(self, pairs: pl.DataFrame) -> pl.DataFrame:
        given = (self._shared_model, self.model.version, scorer_version(), self.settings.filter)
        return self.workers.over_pairs(remote.assessments, pairs, *given)

    @cached_property
    def _truths(self) -> pl.DataFrame:
        return self.warehouse.query("FROM truths ORDER BY claim_id")

    @cached_property
    def reliability(self) -> Reliability:
        """Read once, so that a claim's verdict does not depend on its place in the run."""
        return read_reliability(self.warehouse, self.model.version)

    @cached_property
    def purged(self) -> set[str]:
        return set(self.warehouse.query("SELECT purged_id FROM purges").to_series())

    @cached_property
    def fact_check_count(self) -> int:
        return int(self.warehouse.query("SELECT count(*) FROM fact_checks").item())

    @cached_property
    def known_claims(self) -> tuple[list[str], ClaimIndex]:
        return indexed_claims(self.warehouse)

    @cached_property
    def basis(self) -> str:
        """Changes when checking a claim again could give another result. The web changes daily."""
        return content_id(
            self.model.version if self.engines else None,
            self.settings.model_dump(include={"search", "filter", "verdict"}),
            [(engine.name, engine.base_url, now().date()) for engine in self.web],
            self.archive.sizes().get("added", 0) if self.archive in self.engines else 0,
            WEIGHING_VERSION,
            source_ratings(self.warehouse).rows(),
            self._truths.rows(),
            self.fact_check_count,
        )

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start
