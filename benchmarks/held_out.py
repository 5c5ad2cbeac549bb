"""The 24 model-written stories that nothing is trained on, as labelled pairs."""

import json
from pathlib import Path

import polars as pl

SAME = (("ar", "ar"), ("en", "en"))
ACROSS = (("ar", "en"), ("en", "ar"))


def story_pairs(wording: str, languages: tuple[tuple[str, str], ...]) -> pl.DataFrame:
    """`wording` is `claim` or `forward`. `languages` has those of the claim and of the page."""
    lines = Path(__file__).with_name("held-out-stories.jsonl").read_text(encoding="utf-8")
    return pl.DataFrame(
        {
            "claim": story[wording][ours],
            "document": " ".join(page[theirs]),
            "stance": page["stance"],
        }
        for story in map(json.loads, lines.splitlines())
        for page in story["docs"]
        for ours, theirs in languages
    )
