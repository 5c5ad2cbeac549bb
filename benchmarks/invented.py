"""Claims and documents of made-up words, in any number."""

import random
from functools import cache

from stancehouse.ids import content_id
from stancehouse.names import VERDICTS
from stancehouse.warehouse.registry import load_model
from stancehouse.warehouse.store import Warehouse

VOCABULARY = 20_000


@cache
def _words() -> list[str]:
    rng = random.Random(0)
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    return ["".join(rng.choices(syllables, k=3)) for _ in range(VOCABULARY)]


def _phrase(rng: random.Random, length: int) -> str:
    return " ".join(rng.choices(_words(), k=length)).capitalize()


def claim(number: int) -> str:
    rng = random.Random(number)
    return f"{_phrase(rng, 2)} bought {_phrase(rng, 2)} in {_phrase(rng, 1)}"


def document(number: int, stance: str, filler: int = 0) -> str:
    """It takes that stance on claim `number`, before `filler` sentences on nothing."""
    rng, text = random.Random(f"{number} {stance}"), claim(number)
    lead = {
        "agree": f"{text} last spring, and {_phrase(rng, 6)} followed.",
        "disagree": f"It is false that {text}. {_phrase(rng, 6)} denied it.",
        "discuss": f"{text}, allegedly, though {_phrase(rng, 5)} may be waiting.",
        "unrelated": f"{_phrase(rng, 2)} sells apricots near {_phrase(rng, 5)}.",
    }[stance]
    return " ".join([lead, *(f"{_phrase(rng, 15)}." for _ in range(filler))])


def add_history(warehouse: Warehouse, numbers: range, pairs_each: int, documents_each: int) -> None:
    """Commits what checking those claims would have, without running a model.

    They go under the language and model of the claims to come, so that no filter passes them by.
    A claim brings `documents_each` new documents, and its other pairs are with earlier ones.
    """
    names = ("sightings", "documents", "pairs", "stances", "rationales", "verdicts", "checks")
    version = load_model(warehouse.workspace, "fast").version
    tables: dict[str, list[dict]] = {name: [] for name in names}
    for number in numbers:
        text = claim(number)
        own = {"claim_id": content_id(number), "language": "ar", "model_version": version}
        seen = {"text": text, "original": text, "flags": [], "channel": "feed", "wanted": True}
        tables["sightings"].append(own | seen | {"sighting_id": own["claim_id"]})
        quote, evidence = {"start": 0, "end": len(text), "text": text}, []
        for rank in range(pairs_each):
            serial = (number + 1) * documents_each - rank - 1
            source = f"site{serial % 500}.example"
            page = {"document_id": content_id("page", serial), "source": source}
            page |= {"url": f"https://{source}/{serial}", "stance": "agree"}
            pair = own | page | {"pair_id": content_id(own["claim_id"], page["document_id"])}
            tables["pairs"].append(
                pair | {"filter_version": "f", "kept": True, "trigram_containment": 0.1}
            )
            tables["stances"].append(pair | {"p_agree": 0.5 + number % 50 / 100})
            if rank < documents_each:
                about = {"text": document(number, "agree", 20), "acquired": "fetched"}
                tables["documents"].append(
                    page | about | {"page_key": page["url"], "language": "en"}
                )
                tables["rationales"].append(pair | quote | {"rank": 1})
                share = {"probability": 0.9, "weight": 1.0, "share": 1 / documents_each}
                evidence.append(page | share | {"rationale": [quote]})
        verdict = {"verdict": VERDICTS[number % 4], "confidence": 0.9, "partial": False}
        tables["verdicts"].append(own | verdict | {"reason": ".", "evidence": evidence})
        tables["checks"].append(own | {"status": "checked", "retry": False})
    warehouse.append(**tables)
