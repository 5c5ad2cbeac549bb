"""Takes in 400 real Arabic claims, counts their flags, and scores the `media` flag."""

import json
from collections import Counter

from data import data_folder

from stancehouse.claims.intake import IntakeOptions, take_in
from stancehouse.claims.reviews import review_rows

# Every fourth claim, model-labelled from its text and its review's headline after the flag's word
# list was written. These positions are not about a picture or video; the sample's others are.
SAMPLE = range(2, 400, 4)
NOT_MEDIA = {
    *(6, 10, 14, 22, 54, 82, 98, 102, 122, 130, 150, 170, 174, 206, 210, 214, 222, 242, 250, 262),
    *(270, 282, 306, 310, 346, 374, 390),
}


def flags(claim: dict) -> set[str]:
    intake = take_in(list(review_rows(claim)), "benchmark", IntakeOptions())
    assert intake.sightings
    return {flag for sighting in intake.sightings for flag in sighting["flags"]}


claims = json.loads((data_folder("claim-files") / "fact-check-tools-arabic.json").read_bytes())[
    "claims"
]
print(
    len(claims), "claims:", dict(Counter(flag for c in claims for flag in flags(c) or ["no flag"]))
)
media = [claims[at] for at in SAMPLE if at not in NOT_MEDIA]
print(f"media flagged: {sum('media' in flags(claim) for claim in media)} of {len(media)}")
alone = [claim | {"claimReview": []} for claim in media]
print(f"by the claim alone: {sum('media' in flags(claim) for claim in alone)} of {len(media)}")
print(
    f"others flagged: {sum('media' in flags(claims[at]) for at in NOT_MEDIA)} of {len(NOT_MEDIA)}"
)
