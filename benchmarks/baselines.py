"""The plain ways of doing what speed.py times."""

import re
from collections.abc import Callable

import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from stancehouse.settings import EncoderSettings
from stancehouse.text.normalise import words

REFUTING = (
    "fake fraud hoax false deny denies not despite nope doubt doubts bogus debunk pranks retract"
).split()


def containment_by_sets(claims: list[str], documents: list[str]) -> list[float]:
    known: dict[str, set[tuple[str, ...]]] = {}

    def trigrams(text: str) -> set[tuple[str, ...]]:
        if text not in known:
            found = words(text)
            known[text] = set(zip(found, found[1:], found[2:], strict=False))
        return known[text]

    return [
        len(trigrams(claim) & trigrams(document)) / max(1, len(trigrams(claim)))
        for claim, document in zip(claims, documents, strict=True)
    ]


def official_features(claim: str, document: str, lemma: Callable[[str], str]) -> list[float]:
    """The challenge's 44 features. As in its code, each family cleans the texts for itself, and
    nothing is kept from pair to pair. Splitting at spaces stands in for NLTK's slower tokenizer."""

    def clean(text: str) -> str:
        return " ".join(re.findall(r"\w+", text)).lower()

    def lemmas(text: str) -> list[str]:
        return [lemma(word) for word in clean(text).split()]

    def content(text: str) -> list[str]:
        return [word for word in clean(text).split() if word not in ENGLISH_STOP_WORDS]

    def hits(needles: list[str], *lengths: int | None) -> list[float]:
        body = clean(document)
        return [sum(needle in body[:length] for needle in needles) for length in lengths]

    ours, theirs = set(lemmas(claim)), set(lemmas(document))
    row = [len(ours & theirs) / max(1, len(ours | theirs))]
    headline = lemmas(claim)
    row += [word in headline for word in REFUTING]
    row += [sum(word in REFUTING for word in lemmas(text)) % 2 for text in (claim, document)]
    row += hits(clean(claim).split(), None, 255) + hits(content(claim), None, 255)
    for size in (2, 4, 8, 16):
        text = " ".join(content(claim))
        row += hits([text[at : at + size] for at in range(len(text) - size + 1)], None, 255, 100)
    for size in range(2, 7):
        found = clean(claim).split()
        row += hits(
            [" ".join(found[at : at + size]) for at in range(len(found) - size + 1)], None, 255
        )
    return row


def plain_nli(settings: EncoderSettings) -> Callable[[pl.DataFrame], list[dict]]:
    """Labels each row's `passage` and `claim`, with transformers' defaults in float32."""
    from transformers import pipeline

    classify = pipeline("text-classification", settings.nli, dtype="float32", device="cpu")
    return lambda rows: classify(
        [{"text": passage, "text_pair": claim} for passage, claim in rows.iter_rows()],
        truncation=True,
    )
