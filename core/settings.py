"""What stancehouse.toml can say. settings.toml, beside this file, explains each line."""

import json
import tomllib
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from stancehouse.errors import InputError
from stancehouse.files.decoding import read_text

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Port = Annotated[int, Field(ge=0, le=65535)]
WebAddress = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]

EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class EncoderSettings(Section):
    embedding: str = EMBEDDING_MODEL
    nli: str = NLI_MODEL
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    cache_mb: Count = 2048


class SearchSettings(Section):
    results: Count = 20
    subqueries: Annotated[int, Field(ge=0, le=3)] = 2
    excluded_sources: tuple[str, ...] = ()
    exclude_fact_checkers: bool = False
    keep_undated: bool = False


class EngineSettings(Section):
    """What is left unset takes the engine's own default."""

    enabled: bool = True
    base_url: WebAddress | None = None
    requests_per_minute: Positive | None = None
    daily_budget: Annotated[int, Field(ge=0)] | None = None
    timeout_seconds: Positive = 20


class FetchSettings(Section):
    workers: Count = 20
    host_delay_seconds: Annotated[float, Field(ge=0)] = 0.25
    deadline_seconds: Positive = 30
    max_mb: Positive = 10
    allowed_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    use_proxy: bool = False


class WaybackSettings(Section):
    base_url: WebAddress = "https://web.archive.org"
    requests_per_minute: Positive = 24
    timeout_seconds: Positive = 60


class FilterSettings(Section):
    preset: Literal["recall", "paper", "none"] = "recall"
    min_embedding_similarity: Share = 0.2
    min_word_coverage: Share = 0.4


class VerdictSettings(Section):
    stale_days: Count = 30
    recheck_days: tuple[Positive, ...] = (1, 3, 7, 14)
    rereads_per_run: Count = 1_000

    @property
    def fresh_seconds(self) -> float:
        """How long a reply or a page is taken as current: through a retry, but not a re-check."""
        return 0.9 * 86_400 * min((1, *self.recheck_days))


class StanceShares(Section):
    agree: Share
    disagree: Share
    discuss: Share
    unrelated: Share


class DriftSettings(Section):
    window: Annotated[int, Field(ge=100)] = 300
    threshold: Positive = 0.25
    reference: dict[Literal["ar", "en"], StanceShares] = {}


class SourceSettings(Section):
    kind: Literal["feed", "claimreview", "datacommons", "factchecktools"] = "feed"
    url: WebAddress | None = None
    query: str | None = None
    language: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    publishers: tuple[str, ...] = ()
    trust_ratings: bool = False
    check: bool | None = None
    max_age_days: Count | None = None


class PublisherSettings(Section):
    url: WebAddress
    max_age_days: Count = 7
    articles_per_poll: Count = 100


class InboxSettings(Section):
    settle_seconds: Annotated[float, Field(ge=0)] = 10
    column: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    trust_ratings: bool = False


class ScheduleSettings(Section):
    """Cron lines. An empty one turns its schedule off."""

    timezone: str = "UTC"
    check: str = "0 * * * *"
    recheck: str = "30 4 * * *"
    train: str = "0 2 * * 0"
    compact: str = "45 3 * * *"


class ServeSettings(Section):
    prefect_port: Port = 4200
    keep_models: bool = True
    keep_runs_days: Positive = 30


class DashboardSettings(Section):
    host: str = "127.0.0.1"
    port: Port = 8000
    allowed_hosts: tuple[str, ...] = ()
    https: bool = False


class DeskSettings(Section):
    name: str = ""
    url: str = ""
    review_url: str = ""
    scale: tuple[str, ...] = ("true", "partly true", "misleading", "false", "satire", "unproven")
    means_true: tuple[str, ...] = ("true",)
    means_false: tuple[str, ...] = ("false",)


class AlertSettings(Section):
    addresses: Annotated[tuple[str, ...], NoDecode] = Field(default=(), repr=False)

    @field_validator("addresses", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        """One text, as in the environment, is a JSON list or has spaces between its addresses."""
        if not isinstance(given, str):
            return given
        return json.loads(given) if given.lstrip().startswith("[") else given.split()


class AnnotationSettings(Section):
    annotators: Count = 3
    random_share: Share = 0.2


class PaperSettings(Section):
    size: Literal["small", "published"] = "small"
    wordnet: Path = Path("/usr/share/wordnet")
    parser: str = "en_core_web_sm"
    lexicons: Path | None = None
    vectors: Path | None = None

    def resolved(self, root: Path, given: dict[str, str]) -> "PaperSettings":
        """With what a command was `given`, and with relative paths taken from `root`."""
        chosen = PaperSettings.model_validate(self.model_dump() | given)
        paths = {name: root / v.expanduser() for name, v in chosen if isinstance(v, Path)}
        return chosen.model_copy(update=paths)


class ClusterSettings(Section):
    address: Annotated[str, StringConstraints(pattern=r"^((tcp|tls)://\S+:\d+)?$")] = ""
    wait_seconds: Positive = 60


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True, extra="forbid", env_prefix="STANCEHOUSE_", env_nested_delimiter="__"
    )

    model: str = "accurate"
    batch_size: Count = 20
    contact: Annotated[str, StringConstraints(pattern=r"^[ -~]*$")] = ""
    encoders: EncoderSettings = EncoderSettings()
    search: SearchSettings = SearchSettings()
    engines: dict[
        Literal["archive", "wikipedia", "searxng", "tavily", "serper", "brave"], EngineSettings
    ] = {}
    fetch: FetchSettings = FetchSettings()
    wayback: WaybackSettings | None = None
    filter: FilterSettings = FilterSettings()
    verdict: VerdictSettings = VerdictSettings()
    drift: DriftSettings = DriftSettings()
    sources: dict[str, SourceSettings] = {}
    publishers: dict[str, PublisherSettings] = {}
    inbox: InboxSettings = InboxSettings()
    schedules: ScheduleSettings = ScheduleSettings()
    serve: ServeSettings = ServeSettings()
    dashboard: DashboardSettings = DashboardSettings()
    desk: DeskSettings = DeskSettings()
    alerts: AlertSettings = AlertSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    papers: PaperSettings = PaperSettings()
    cluster: ClusterSettings = ClusterSettings()


def load_settings(path: Path) -> Settings:
    """The file's settings, then the environment's, then the defaults."""
    try:
        return Settings(**(tomllib.loads(read_text(path)) if path.exists() else {}))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        # The value is left out, since it may be a key pasted into the wrong place.
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        unknown = first["type"] == "extra_forbidden"
        problem = "there is no such setting" if unknown else first["msg"]
        raise InputError(f"{path}: {name}: {problem}. See docs/settings.md.") from None
