"""How much a source's word weighs."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stancehouse.addresses import host, is_address, is_under
from stancehouse.errors import InputError
from stancehouse.files.rows import Columns, Row, all_or_nothing
from stancehouse.files.tables import read_table
from stancehouse.sources import source_of
from stancehouse.text.normalise import normalise, words
from stancehouse.verdict.rule import HIGH_RATING, RECORD_MAX_WEIGHT, RECORD_PRIOR_CLAIMS
from stancehouse.wrappers import original

_SATIRE = "satire|satirical|parody|ساخر|ساخرة|سخرية"
_RATINGS = {
    HIGH_RATING: "very high|high|reliable|trusted|عالية|عالي|مرتفعة|موثوق",
    1.0: "mostly factual|neutral|unknown|محايد",
    0.6: "mixed|medium|متوسطة|متوسط|مختلط",
    0.25: "low|unreliable|منخفضة|منخفض|غير موثوق",
    0.0: f"very low|fake|{_SATIRE}",
}
_WEIGHTS = {tuple(words(n)): weight for weight, names in _RATINGS.items() for n in names.split("|")}
_COLUMNS = Columns(
    {
        "source": (
            "source",
            "source_url",
            "domain",
            "site",
            "url",
            "publisher",
            "المصدر",
            "الموقع",
        ),
        "rating": ("rating", "reliability", "fact", "factuality", "weight", "التقييم", "الموثوقية"),
    },
    required=("source", "rating"),
)


def _weight(rating: str) -> float:
    try:
        weight = float(normalise(rating).replace(",", "."))
    except ValueError:
        weight = _WEIGHTS.get(tuple(words(rating)), -1)
    if not 0 <= weight <= 2:
        raise InputError(f"{rating[:40]!r} is not high, mixed, low or a weight from 0 to 2")
    return weight


def is_satire_rating(rating: str) -> bool:
    """Whether a rating, as the user wrote it, calls its source satire."""
    return any(words(rating) == words(name) for name in _SATIRE.split("|"))


def rated_name(written: str) -> str:
    """What a rating is of: a blog, a host, or a publisher's name in its one spelling."""
    source = source_of(None, written)
    is_host = is_address(written) and is_under(host(original(written)), source)
    return host(original(written)) if is_host else source


def _rating(row: Row) -> dict[str, Any]:
    source, rating = row.text("source").strip(), row.text("rating").strip()
    if not source:
        raise InputError("it names no source")
    return {"source": rated_name(source), "rating": rating, "weight": _weight(rating)}


def read_source_ratings(path: Path) -> list[dict[str, Any]]:
    """Rows of `source_ratings`. A source rated twice gets the lower rating."""
    rows = all_or_nothing(read_table(path, _COLUMNS), path.name, _rating)
    if not rows:
        raise InputError(f"{path.name} has no ratings.")
    return list({row["source"]: row for row in sorted(rows, key=lambda r: -r["weight"])}.values())


class Standing(NamedTuple):
    """All that weighing knows of a source: its weight, and whether a person rated it specially."""

    weight: float
    rated: Literal["high", "satire"] | None


class Reliability:
    """The user's rating times the source's record. An unknown source weighs 1."""

    def __init__(
        self,
        ratings: Mapping[str, float],
        record: Iterable[tuple[str, str, bool]] = (),
        satirical: Collection[str] = (),
    ) -> None:
        """`record` has a source, a claim of confirmed truth, and whether the source was right.

        `satirical` names those of the rated sources whose rating is satire.
        """
        self._ratings = {rated_name(name): weight for name, weight in ratings.items()}
        self._satirical = set(map(rated_name, satirical))
        self._entries = {(source, claim): right for source, claim, right in record}
        self._counts = Counter((source, right) for (source, _), right in self._entries.items())

    def _rated_name(self, source: str, url: str | None) -> str | None:
        """The most specific name under which a page's source is rated."""
        labels = host(original(url or "")).split(".")
        hosts = [".".join(labels[at:]) for at in range(len(labels))]
        # A blog is more specific than the host that it is on.
        names = [source, *hosts] if "/" in source else [*hosts, source]
        return next((name for name in names if name in self._ratings), None)

    def _rating(self, source: str, url: str | None) -> float:
        name = self._rated_name(source, url)
        return 1.0 if name is None else self._ratings[name]

    def is_rated_high(self, source: str, url: str | None) -> bool:
        """Whether a person rated the source high. No record earns this."""
        return self._rating(source, url) >= HIGH_RATING

    def is_rated_satire(self, source: str, url: str | None) -> bool:
        """Whether a person rated the source as satire."""
        return self._rated_name(source, url) in self._satirical

    def weight(self, source: str, url: str | None, claim: str | None) -> float:
        """The source's weight on a claim, which is left out of the record lest its truth leak."""
        rated = self._rating(source, url)
        own = self._entries.get((source, claim or ""))
        right = self._counts[source, True] - (own is True)
        wrong = self._counts[source, False] - (own is False)
        record = (right + RECORD_PRIOR_CLAIMS) / ((right + wrong) / 2 + RECORD_PRIOR_CLAIMS)
        return round(min(rated * record, max(rated, RECORD_MAX_WEIGHT)), 4)

    def standing(self, source: str, url: str | None, claim: str | None) -> Standing:
        weight = self.weight(source, url, claim)
        if self.is_rated_satire(source, url):
            return Standing(weight, "satire")
        return Standing(weight, "high" if self.is_rated_high(source, url) else None)
