"""Claims and documents of made-up words, in any number."""

import random
from collections import defaultdict
from functools import cache

from stancehouse.checking.concluding import weighing_basis
from stancehouse.clock import now
from stancehouse.ids import content_id
from stancehouse.similarity.scores import scorer_version
from stancehouse.warehouse.registry import load_model
from stancehouse.warehouse.store import Warehouse

VOCABULARY = 20_000
SITES = 500
_SCORES = {
    "trigram_containment": 0.1,
    "embedding_similarity": 0.5,
    "word_coverage": 0.5,
    "cross_language": False,
    "kept": True,
}
_SEARCHED = {"coverage": "complete", "problems": [], "retry": False, "basis": "invented"}
_SEARCHED |= {"attempts": 0, "page_attempts": 0}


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


def document(number: int, stance: str, filler: int = 0, variant: object = "") -> str:
    """It takes that stance on claim `number`, before `filler` sentences on nothing."""
    rng, text = random.Random(f"{number} {stance}{variant}"), claim(number)
    lead = {
        "agree": f"{text} last spring, and {_phrase(rng, 6)} followed.",
        "disagree": f"It is false that {text}. {_phrase(rng, 6)} denied it.",
        "discuss": f"{text}, allegedly, though {_phrase(rng, 5)} may be waiting.",
        "unrelated": f"{_phrase(rng, 2)} sells apricots near {_phrase(rng, 5)}.",
    }[stance]
    return " ".join([lead, *(f"{_phrase(rng, 15)}." for _ in range(filler))])


def _checked(number: int, version: str, pairs_each: int, documents_each: int) -> dict[str, list]:
    """One claim's rows. Its own documents agree with it, and its other pairs are unrelated."""
    text, tables = claim(number), defaultdict(list)
    own = {"claim_id": content_id(number), "language": "ar", "model_version": version}
    quote, evidence = {"start": 0, "end": len(text), "text": text}, []
    for rank in range(1, pairs_each + 1):
        serial = (number + 1) * documents_each - rank
        source, is_own = f"site{serial % SITES}.example", rank <= documents_each
        page = {"document_id": content_id("page", serial), "source": source, "host": source}
        page |= {"url": f"https://{source}/{serial}", "stance": "agree" if is_own else "unrelated"}
        pair = own | page | {"pair_id": content_id(own["claim_id"], page["document_id"])}
        tables["candidates"].append(pair | {"role": "result", "rank": rank})
        tables["pairs"].append(pair | _SCORES | {"filter_version": scorer_version(), "rank": rank})
        tables["stances"].append(pair | {f"p_{page['stance']}": 0.85 + number % 10 / 100})
        if is_own:
            about = {"text": document(number, "agree", 20, serial), "acquired": "fetched"}
            about |= {"page_key": f"{source}/{serial}", "language": "en"}
            tables["documents"].append(page | about)
            tables["rationales"].append(pair | quote | {"rank": 1})
            share = {"probability": 0.9, "weight": 1.0, "share": 1 / documents_each}
            evidence.append(page | share | {"rationale": [quote]})
    seen = {"text": text, "original": text, "flags": [], "channel": "feed", "wanted": True}
    verdict = {"verdict": "supported", "confidence": 0.85, "partial": False, "reason": "."}
    return tables | {
        "sightings": [own | seen | {"sighting_id": own["claim_id"]}],
        "readings": [own | {"verdict_rule": "{}"}],
        "verdicts": [own | verdict | {"evidence": evidence}],
        "checks": [own | {"status": "checked", "retry": False}],
    }


def add_history(warehouse: Warehouse, numbers: range, pairs_each: int, documents_each: int) -> None:
    """Commits what checking those claims would have, without running a model.

    They go under the language and model of the claims to come, so that no filter passes them by.
    A claim brings `documents_each` new documents, and its other pairs are with earlier ones.
    """
    version, tables = load_model(warehouse.workspace).version, defaultdict(list)
    for number in numbers:
        for name, rows in _checked(number, version, pairs_each, documents_each).items():
            tables[name] += rows
    warehouse.append(**tables)
    searched = _SEARCHED | {"searched_at": now(), "through": warehouse.ledger.latest()}
    warehouse.append(
        gatherings=[row | searched for row in tables["readings"]], archive_sweeps=[searched]
    )
    weighed = {"through": warehouse.ledger.latest(), "unread": False, "on_record": False}
    weighed["basis"] = weighing_basis(warehouse.workspace.settings)
    warehouse.append(
        weighings=[row | weighed | {"pages": row["evidence"]} for row in tables["verdicts"]]
    )
