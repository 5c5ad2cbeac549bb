"""What stancehouse.toml can say. The docstrings here become docs/settings.md and `init`'s file."""

import json
import tomllib
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any, Literal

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
from stancehouse.plugins import ARCHIVE, ENGINES, FEEDS, Registry, is_class_name, our_engines

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Port = Annotated[int, Field(ge=0, le=65535)]
WebAddress = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]

EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_UNKNOWN = "there is no such setting"
_DAY_SECONDS = 86_400
# Of the time between two searches for a claim, the share for which a reply is current.
_FRESH_SHARE = 0.9


def _such_as(example: object) -> Any:
    """Gives the reference an example, for a setting that has no default."""
    return Field(examples=[example])


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class ClassTable(Section):
    """A table that may name a user's class. That class checks any key that is not known here."""

    model_config = ConfigDict(extra="allow")

    class_name: str | None = Field(default=None, alias="class", examples=["my_module:MyClass"])
    """Your own class, as `module:Class`. It may take more keys than these."""

    def stated(self) -> dict[str, Any]:
        """The keys that the user set, less those that pick the class."""
        picking = {"class_name", "kind"}
        return self.model_dump(exclude=picking, exclude_unset=True, exclude_none=True)


class EncoderSettings(Section):
    embedding: str = EMBEDDING_MODEL
    """The sentence encoder that stands in for the word vectors of the papers' systems, by name or
    folder. It is pooled as its config says, but a dense layer after that is not run."""
    nli: str = NLI_MODEL
    """The NLI model, by name or folder. `zero-shot` takes any. `accurate` takes only the default,
    or a folder with a copy of it."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`float32` turns rounding off. Otherwise `accurate` runs in 8 bits, and the other models in
    bfloat16 where the hardware has it."""
    cache_mb: Count = 2048
    """The most megabytes of encoders' outputs that are kept on disk."""


class SearchSettings(Section):
    results: Count = 20
    """The results that are read for each claim, from all the engines together."""
    subqueries: Annotated[int, Field(ge=0, le=3)] = 2
    """How many shorter queries are sent beside the claim itself, from 0 to 3."""
    excluded_sources: tuple[str, ...] = ()
    """Sites that are never evidence, or sections such as `news.example/opinion`."""
    exclude_fact_checkers: bool = False
    """Whether to leave out the pages of known fact-checkers."""
    keep_undated: bool = False
    """Whether `--as-of` keeps the pages that have no date."""


class EngineOptions(Section):
    """The keys that every engine takes. What is left unset takes the engine's own default."""

    enabled: bool = True
    """Set it to false to turn the engine off and keep its table."""
    base_url: Annotated[WebAddress | None, _such_as("http://127.0.0.1:8080")] = None
    """Where the engine is, if not at its usual address."""
    requests_per_minute: Annotated[Positive | None, _such_as(30)] = None
    """The fastest pace at which it is asked. Each engine has its own default."""
    daily_budget: Annotated[int | None, Field(ge=0), _such_as(100)] = None
    """The most requests in a UTC day. Each engine has its own default."""
    timeout_seconds: Positive = 20
    """How long a request may take, and how long a class may work on a query by itself."""


class EngineSettings(EngineOptions, ClassTable):
    model_config = ConfigDict(extra="allow")


class FetchSettings(Section):
    workers: Count = 20
    """How many hosts are read at once."""
    host_delay_seconds: Annotated[float, Field(ge=0)] = 0.25
    """The least pause between one host's pages."""
    deadline_seconds: Positive = 30
    """How long a whole download may take."""
    max_mb: Positive = 10
    """The largest page, in megabytes after decompression."""
    allowed_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """Private networks that pages may be fetched from, such as `10.1.0.0/16`."""
    use_proxy: bool = False
    """Whether to fetch pages through `HTTPS_PROXY` and `HTTP_PROXY`, as engines always do."""


class WaybackSettings(Section):
    base_url: WebAddress = "https://web.archive.org"
    """Where the Wayback Machine is."""
    requests_per_minute: Positive = 24
    """The most pages that are looked up in a minute."""
    timeout_seconds: Positive = 60
    """How long a request may take."""


class FilterSettings(Section):
    preset: Literal["recall", "paper", "none"] = "recall"
    """`recall` keeps a pair that reaches either threshold below. `paper` keeps one whose two
    similarities are above zero. `none` keeps every pair."""
    min_embedding_similarity: Share = 0.2
    """The threshold for the similarity of the document's closest sentence."""
    min_word_coverage: Share = 0.4
    """The threshold for the largest share of the claim's stems in one sentence."""


class VerdictSettings(Section):
    stale_days: Count = 30
    """For a claim about today, evidence that is older than this is set aside."""
    recheck_days: tuple[Positive, ...] = (1, 3, 7, 14)
    """The days after its first verdict on which an unrated claim is searched for again."""
    rereads_per_run: Count = 1_000
    """The most claims that one scheduled run judges again with a new model."""

    @property
    def fresh_seconds(self) -> float:
        """How long a reply or a page is taken as current: through a retry, but not a re-check."""
        return _FRESH_SHARE * _DAY_SECONDS * min((1, *self.recheck_days))


class StanceShares(Section):
    agree: Annotated[Share, _such_as(0.16)]
    """The share of documents that agree."""
    disagree: Annotated[Share, _such_as(0.03)]
    """The share that disagree."""
    discuss: Annotated[Share, _such_as(0.13)]
    """The share that discuss the claim without taking a side."""
    unrelated: Annotated[Share, _such_as(0.68)]
    """The share that are unrelated."""


class DriftSettings(Section):
    window: Annotated[int, Field(ge=100)] = 300
    """How many of the latest stances are compared with the reference. It is at least 100."""
    threshold: Positive = 0.25
    """The KL divergence above which a run warns."""
    reference: Annotated[dict[Literal["ar", "en"], StanceShares], _such_as("ar")] = {}
    """The mix of stances to expect in `ar` or `en`, in place of the model's own first stances."""


class FeedOptions(Section):
    """The keys that every feed takes. What is left unset takes the feed's own default."""

    url: Annotated[WebAddress | None, _such_as("https://news.example/rss")] = None
    """Where the claims are. A kind that is one public service knows its own address."""
    include: tuple[str, ...] = ()
    """Keep only the claims that have one of these keywords. They match by stem."""
    exclude: tuple[str, ...] = ()
    """Leave out the claims that have one of these keywords."""
    publishers: tuple[str, ...] = ()
    """Keep only the items from these sites."""
    trust_ratings: bool = False
    """Whether to take ratings of true and false as known truth."""
    check: Annotated[bool | None, _such_as(True)] = None
    """With false, these claims are not checked, and new claims are only matched against them. It
    is true unless the kind says otherwise."""
    timeout_seconds: Annotated[Positive | None, _such_as(300)] = None
    """How long a whole poll may take. Each kind has its own default."""
    query: Annotated[str | None, _such_as("vaccine")] = None
    """What to search for, in a kind that searches."""
    language: Annotated[str | None, _such_as("ar")] = None
    """The language to ask for, in a kind that searches."""
    max_age_days: Annotated[Count | None, _such_as(30)] = None
    """The oldest claims to ask for, in a kind that searches."""


class FeedSettings(FeedOptions, ClassTable):
    model_config = ConfigDict(extra="allow")

    kind: str = "feed"
    """One of the kinds above. A table has either this or `class`."""


class PublisherSettings(Section):
    url: Annotated[WebAddress, _such_as("https://gazette.example/news-sitemap.xml")]
    """An RSS or Atom feed, a sitemap, or an index of sitemaps."""
    max_age_days: Count = 7
    """Older articles are not fetched."""
    articles_per_poll: Count = 100
    """The most articles that one poll fetches. The rest wait for the next."""


class InboxSettings(Section):
    settle_seconds: Annotated[float, Field(ge=0)] = 10
    """A file is read once it has been unchanged for this long."""
    column: Annotated[str | None, _such_as("claim")] = None
    """The column that holds the claims, if its heading does not show it."""
    date_order: Annotated[Literal["dmy", "mdy"] | None, _such_as("dmy")] = None
    """How to read 01/02/2024 where the file does not show it: `dmy` or `mdy`."""
    include: tuple[str, ...] = ()
    """Keep only the claims that have one of these keywords. They match by stem."""
    exclude: tuple[str, ...] = ()
    """Leave out the claims that have one of these keywords."""
    trust_ratings: bool = False
    """Whether to take ratings of true and false as known truth."""


class ScheduleSettings(Section):
    timezone: str = "UTC"
    """The zone of the lines below, such as `Africa/Cairo`."""
    check: str = "0 * * * *"
    """When to take in new claims and check them."""
    recheck: str = "30 4 * * *"
    """When to search for recent claims again."""
    train: str = "0 2 * * 0"
    """When to train on the desk's labels."""
    compact: str = "45 3 * * *"
    """When to merge the warehouse's small commits."""


class ServeSettings(Section):
    prefect_port: Port = 4200
    """The port of the built-in Prefect server and its UI."""
    keep_models: bool = True
    """Whether the models stay in memory, so that a check of a few claims starts at once."""
    keep_runs_days: Positive = 30
    """After this long, the built-in Prefect server deletes a finished run."""


class DashboardSettings(Section):
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback turns sign-in on."""
    port: Port = 8000
    """The port to listen on."""
    allowed_hosts: tuple[str, ...] = ()
    """The names that people type to reach it. Any name turns sign-in on."""
    https: bool = False
    """Set it to true behind a proxy that serves HTTPS."""


class DeskSettings(Section):
    name: str = ""
    """The author of exported ClaimReviews."""
    url: str = ""
    """The author's home page, if it is not the site of `review_url`."""
    review_url: str = ""
    """The address of a review, such as `https://desk.example/checks/{claim_id}`."""
    scale: tuple[str, ...] = ("true", "partly true", "misleading", "false", "satire", "unproven")
    """The ratings that an editor can give."""
    means_true: tuple[str, ...] = ("true",)
    """The ratings that confirm a claim, for the sources' records."""
    means_false: tuple[str, ...] = ("false",)
    """The ratings that show a claim to be false, for the sources' records."""


class AlertSettings(Section):
    addresses: Annotated[tuple[str, ...], NoDecode] = Field(default=(), repr=False)
    """Apprise's addresses, such as `tgram://BOT_TOKEN/CHAT_ID`. They hold secrets, so you may set
    `STANCEHOUSE_ALERTS__ADDRESSES` instead, with spaces between them."""

    @field_validator("addresses", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        """One text, as in the environment, is a JSON list or has spaces between its addresses."""
        if not isinstance(given, str):
            return given
        return json.loads(given) if given.lstrip().startswith("[") else given.split()


class AnnotationSettings(Section):
    annotators: Count = 3
    """The votes that each pair needs. A small desk may set it to 1."""
    random_share: Share = 0.2
    """The share of the queue that is drawn at random."""


class PaperSettings(Section):
    size: Literal["small", "published"] = "small"
    """`published` fits the networks at full size, which takes hours or days."""
    wordnet: Path = Path("/usr/share/wordnet")
    """WordNet's folder."""
    parser: str = "en_core_web_sm"
    """A spaCy model's name or folder."""
    lexicons: Annotated[Path | None, _such_as("lexicons")] = None
    """The folder of the lexicons that some systems need."""
    vectors: Annotated[Path | None, _such_as("GoogleNews-vectors-negative300.bin")] = None
    """A file of word vectors, in place of the sentence encoder."""

    def resolved(self, root: Path, given: dict[str, str]) -> "PaperSettings":
        """With what a command was `given`, and with relative paths taken from `root`."""
        chosen = PaperSettings.model_validate(self.model_dump() | given)
        paths = {name: root / v.expanduser() for name, v in chosen if isinstance(v, Path)}
        return chosen.model_copy(update=paths)


class ClusterSettings(Section):
    address: Annotated[str, StringConstraints(pattern=r"^((tcp|tls)://\S+:\d+)?$")] = ""
    """The scheduler's address, such as `tcp://10.0.0.5:8786`. Without one, work is done here."""
    wait_seconds: Positive = 60
    """How long to wait for the scheduler, or for a first worker."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True,
        extra="forbid",
        env_prefix="STANCEHOUSE_",
        env_nested_delimiter="__",
        use_attribute_docstrings=True,
    )

    model: str = "accurate"
    """The stance model: a name or a version that `stancehouse models` lists, or your own class as
    `module:Class`."""
    batch_size: Count = 20
    """How many claims are checked between two commits."""
    contact: Annotated[str, StringConstraints(pattern=r"^[ -~]*$")] = ""
    """Your email or site, which is sent in the User-Agent. Wikipedia asks for one."""
    engines: Annotated[dict[str, EngineSettings], _such_as("searxng")] = {}
    """A search engine is on when it has a table, even an empty one. The local `archive` is on
    unless you disable it."""
    sources: Annotated[dict[str, FeedSettings], _such_as("newswire")] = {}
    """Claim sources, each under a name of your choice."""
    publishers: Annotated[dict[str, PublisherSettings], _such_as("gazette")] = {}
    """Publishers whose new articles go into the archive, each under a name of your choice."""
    inbox: InboxSettings = InboxSettings()
    """How the files in the workspace's `inbox/` folder are read."""
    search: SearchSettings = SearchSettings()
    """What is asked of the engines, and which results are left out."""
    fetch: FetchSettings = FetchSettings()
    """How pages are downloaded."""
    wayback: WaybackSettings | None = None
    """The Wayback Machine, for dead pages and for `--as-of`. It is on when it has a table."""
    filter: FilterSettings = FilterSettings()
    """Which pairs of a claim and a document are close enough for the model to read."""
    verdict: VerdictSettings = VerdictSettings()
    """How verdicts are kept current."""
    drift: DriftSettings = DriftSettings()
    """When a change in the mix of stances gets a warning."""
    schedules: ScheduleSettings = ScheduleSettings()
    """Cron lines for `stancehouse serve`. An empty one turns its schedule off."""
    serve: ServeSettings = ServeSettings()
    """The processes of `stancehouse serve`."""
    dashboard: DashboardSettings = DashboardSettings()
    """Where the dashboard listens, and who may reach it."""
    desk: DeskSettings = DeskSettings()
    """Your desk's name and its rating scale."""
    alerts: AlertSettings = AlertSettings()
    """Where alerts go."""
    annotation: AnnotationSettings = AnnotationSettings()
    """How pairs are queued for people to label."""
    encoders: EncoderSettings = EncoderSettings()
    """The pretrained models. The defaults are pinned to one revision each. For a machine with no
    network, copy their folders to it and name them here. A folder is identified by its content, so
    every copy is the same model."""
    papers: PaperSettings = PaperSettings()
    """What the papers' systems need. Relative paths start at the workspace."""
    cluster: ClusterSettings = ClusterSettings()
    """Scoring and fitting on a Dask cluster."""


def first_mistake(error: ValidationError) -> str:
    """A key and what is wrong with it. Its value is left out, since it may be a secret."""
    mistakes = error.errors()
    # A misspelt key is also missing under its right name, which says less.
    unknown = [mistake for mistake in mistakes if mistake["type"] == "extra_forbidden"]
    first = (unknown or mistakes)[0]
    plainer = {"extra_forbidden": _UNKNOWN, "missing": "it must be set"}
    key = ".".join(map(str, first["loc"]))
    return f"{key}: {plainer.get(first['type'], first['msg'])}"


def _check_class_name(place: str, name: str) -> None:
    if not is_class_name(name):
        raise InputError(f"{place}.class: write it as module:Class")


def _check_more_keys(place: str, table: ClassTable, registry: Registry, ours: str) -> None:
    """Refuses a key that our class does not take. Only for such a key is the class imported."""
    for key in table.model_extra or ():
        if ours == ARCHIVE or key not in registry.shipped(ours).Options.model_fields:
            raise InputError(f"{place}.{key}: {_UNKNOWN}")


def _check_engine(name: str, table: EngineSettings) -> None:
    place = f"engines.{name}"
    if table.class_name is None and name not in our_engines():
        raise InputError(
            f"{place}: there is no such engine. Choose from {', '.join(our_engines())}, or name"
            ' your own with class = "module:Class"'
        )
    if table.class_name is None:
        _check_more_keys(place, table, ENGINES, name)
    elif name == ARCHIVE:
        raise InputError(f"{place}.class: the archive is built in. Give your engine another name")
    else:
        _check_class_name(place, table.class_name)


def _check_feed(name: str, table: FeedSettings) -> None:
    place = f"sources.{name}"
    if table.kind not in FEEDS.names():
        raise InputError(
            f"{place}.kind: there is no such kind. Choose from {', '.join(FEEDS.names())}, or name"
            ' your own with class = "module:Class"'
        )
    if table.class_name is None:
        _check_more_keys(place, table, FEEDS, table.kind)
    elif "kind" in table.model_fields_set:
        raise InputError(f"{place}: give either kind or class")
    else:
        _check_class_name(place, table.class_name)


def _validated(written: dict[str, Any]) -> Settings:
    """The settings, with every table checked as far as it can be without a user's class."""
    try:
        settings = Settings(**written)
    except ValidationError as error:
        raise InputError(first_mistake(error)) from None
    for name, engine in settings.engines.items():
        _check_engine(name, engine)
    for name, feed in settings.sources.items():
        _check_feed(name, feed)
    return settings


def load_settings(path: Path) -> Settings:
    """The file's settings, then the environment's, then the defaults. It runs no user's code."""
    try:
        written = tomllib.loads(read_text(path)) if path.exists() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    try:
        return _validated(written)
    except InputError as error:
        raise InputError(f"{path}: {error}. See docs/settings.md.") from None
