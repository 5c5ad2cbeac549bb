"""An editor's rating as ClaimReview JSON-LD."""

from collections.abc import Mapping
from typing import Any

from stancehouse.settings import DeskSettings
from stancehouse.sources import is_web_address


def _filled(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def claim_review(rated: Mapping[str, Any], desk: DeskSettings) -> dict[str, Any]:
    """`rated` has the columns of `claims` and `ratings`. The editor's note stays private."""
    origin = rated["origin_url"] if is_web_address(rated["origin_url"] or "") else None
    claim = _filled(
        author=rated["claimant"] and {"@type": "Person", "name": rated["claimant"]},
        datePublished=rated["claim_date"] and rated["claim_date"].isoformat(),
        appearance=origin and {"@type": "CreativeWork", "url": origin},
    )
    return {"@context": "https://schema.org", "@type": "ClaimReview"} | _filled(
        url=desk.review_url.replace("{claim_id}", rated["claim_id"]),
        claimReviewed=rated["text"],
        datePublished=rated["recorded_at"].date().isoformat(),
        author=desk.name and {"@type": "Organization", "name": desk.name},
        itemReviewed={"@type": "Claim", **claim},
        reviewRating={"@type": "Rating", "alternateName": rated["rating"]},
    )
