"""An editor's rating as ClaimReview JSON-LD."""

from collections.abc import Mapping
from datetime import date
from typing import Any
from urllib.parse import urljoin

from stancehouse.addresses import is_web_address
from stancehouse.claims.ratings import map_rating
from stancehouse.settings import DeskSettings
from stancehouse.text.normalise import words

_WORST, _BEST = 1, 5
# Satire and unproven claims have no place between false and true.
_RATING_VALUES = {"false": _WORST, "misleading": 2, "partly true": 3, "true": _BEST}
_BODIES = """
    ministry government council committee commission agency authority department office party
    parliament cabinet court army police bank company corporation university institute association
    organization organisation union nations news newspaper channel tv radio website
    وزارة حكومة مجلس لجنة هيئة وكالة سلطة مكتب حزب برلمان محكمة جيش شرطة بنك مصرف شركة جامعة معهد
    جمعية منظمة مؤسسة اتحاد نقابة أمم رئاسة سفارة صحيفة جريدة قناة إذاعة موقع
"""
_OFFICES = """
    minister president spokesman spokeswoman spokesperson head chief director chair chairman leader
    secretary governor member official officer professor
    وزير وزيرة رئيس رئيسة متحدث متحدثة ناطق مدير مديرة أمين محافظ عضو نائب مسؤول قائد أستاذ
"""


def _filled(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _iso_day(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _web_address(url: str | None) -> str | None:
    return url if url and is_web_address(url) else None


def _has_word(name: str, among: str) -> bool:
    named = {word.removeprefix("ال") for word in words(name)}
    return not named.isdisjoint(words(among))


def _claimant(name: str) -> dict[str, str]:
    """Who made a claim, with their type: a ministry is an organisation, its spokesman a person."""
    is_body = _has_word(name, _BODIES) and not _has_word(name, _OFFICES)
    return {"@type": "Organization" if is_body else "Person", "name": name}


def _author(desk: DeskSettings) -> dict[str, str] | None:
    site = urljoin(desk.review_url, "/") if is_web_address(desk.review_url) else None
    known = _filled(name=desk.name, url=desk.url or site)
    return {"@type": "Organization", **known} if known else None


def _rating_value(rating: str, desk: DeskSettings) -> int | None:
    if rating in desk.means_true:
        return _BEST
    if rating in desk.means_false:
        return _WORST
    return _RATING_VALUES.get(map_rating(rating) or "")


def _rating(rating: str, desk: DeskSettings) -> dict[str, Any]:
    named: dict[str, Any] = {"@type": "Rating", "alternateName": rating}
    value = _rating_value(rating, desk)
    if value is None:
        return named
    return named | {"ratingValue": value, "bestRating": _BEST, "worstRating": _WORST}


def missing_settings(desk: DeskSettings) -> list[str]:
    """The settings under [desk] without which a review has no author, or no address."""
    needed = {"name": desk.name, "review_url": desk.review_url}
    return [name for name, value in needed.items() if not value]


def review_address(claim_id: str, desk: DeskSettings) -> str:
    return desk.review_url.replace("{claim_id}", claim_id)


def _citation(quote: Mapping[str, Any]) -> dict[str, Any]:
    return {"@type": "CreativeWork"} | _filled(
        url=_web_address(quote["url"]),
        name=quote["title"],
        publisher={"@type": "Organization", "name": quote["source"]},
        datePublished=_iso_day(quote["published"]),
        text=quote["text"],
    )


def claim_review(rated: Mapping[str, Any], desk: DeskSettings) -> dict[str, Any]:
    """The ClaimReview of a claim that has its `rating`, and any public `summary` and `quotes`."""
    origin = _web_address(rated["origin_url"])
    claim = _filled(
        author=_claimant(rated["claimant"]) if rated["claimant"] else None,
        datePublished=_iso_day(rated["claim_date"]),
        appearance={"@type": "CreativeWork", "url": origin} if origin else None,
    )
    return {"@context": "https://schema.org", "@type": "ClaimReview"} | _filled(
        url=review_address(rated["claim_id"], desk),
        claimReviewed=rated["text"],
        datePublished=rated["recorded_at"].date().isoformat(),
        author=_author(desk),
        itemReviewed={"@type": "Claim", **claim},
        reviewRating=_rating(rated["rating"], desk),
        reviewBody=rated.get("summary"),
        citation=[_citation(quote) for quote in rated.get("quotes", ())],
    )
