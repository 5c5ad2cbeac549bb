"""The workspace of a desk that has checked 100,000 claims, and rated, merged and labelled some."""

import time
from collections import defaultdict

from stancehouse.checking.concluding import weighing_basis
from stancehouse.claims.rumours import Tie
from stancehouse.clock import now
from stancehouse.ids import content_id
from stancehouse.names import VERDICTS
from stancehouse.warehouse import compaction, labelling
from stancehouse.warehouse.rumours import store_edit
from stancehouse.warehouse.store import Warehouse

CLAIMS, BATCH, DOCUMENTS_EACH, SITES = 100_000, 1_000, 5, 500
VOTES = 10_000
# Of every so many claims, the first is rated, and the next two are wordings of its rumour.
RATED_EVERY = 20
ORIGIN = "https://origin.example/post"
QUOTE = {"start": 0, "end": 21, "text": "The harbour reopened."}
TEXT = f"{QUOTE['text']} {'Boats came and went all day. ' * 60}"
_SCORES = {"trigram_containment": 0.1, "embedding_similarity": 0.5, "word_coverage": 0.5}
_SCORES |= {"cross_language": False, "kept": True, "filter_version": "f"}
_SEARCHED = {"coverage": "complete", "problems": [], "retry": False, "basis": "invented"}
_SEARCHED |= {"attempts": 0, "page_attempts": 0, "through": ""}


def claim_text(number: int) -> str:
    return f"Harbour {number} reopened after the storm of week {number % 52}"


def _checked(number: int, basis: str) -> dict[str, list[dict]]:
    """The rows that checking one claim leaves."""
    claim = {"claim_id": content_id(number), "language": "en", "model_version": "m"}
    is_rated = number % RATED_EVERY == 0
    tables, evidence = defaultdict(list), []
    for rank in range(DOCUMENTS_EACH):
        source = f"site{(number + rank) % SITES}.example"
        page = {"document_id": content_id(number, rank), "source": source, "host": source}
        page |= {"url": f"https://{source}/{number}", "stance": "agree", "rank": rank + 1}
        pair = claim | page | {"pair_id": content_id(claim["claim_id"], page["document_id"])}
        tables["documents"].append(page | {"text": TEXT, "acquired": "fetched"})
        tables["candidates"].append(pair | {"role": "result"})
        tables["pairs"].append(pair | _SCORES)
        tables["stances"].append(pair | {"p_agree": 0.5 + number % 50 / 100})
        tables["rationales"].append(pair | QUOTE | {"rank": 1})
        weighed = {"probability": 0.9, "weight": 1.0, "was_right": True if is_rated else None}
        evidence.append(page | weighed | {"share": 1 / DOCUMENTS_EACH, "rationale": [QUOTE]})
    text = claim_text(number)
    seen = {"text": text, "original": text, "flags": [], "channel": "feed", "wanted": True}
    seen["origin_url"] = ORIGIN if number < BATCH else None
    verdict = {"verdict": VERDICTS[number % 4], "confidence": 0.9, "partial": False, "reason": "."}
    weighing = {"through": "", "basis": basis, "unread": False, "on_record": is_rated}
    earlier = {"matched_claim_id": content_id(number // 2), "similarity": 0.9}
    return tables | {
        "sightings": [claim | seen | {"sighting_id": claim["claim_id"]}],
        "matches": [claim | earlier],
        "gatherings": [claim | _SEARCHED | {"searched_at": now()}],
        "readings": [claim | {"verdict_rule": "{}"}],
        "verdicts": [claim | verdict | {"evidence": evidence}],
        "checks": [claim | {"status": "checked", "retry": False}],
        "weighings": [claim | weighing | {"pages": evidence}],
    }


def _add_claims(warehouse: Warehouse, numbers: range) -> None:
    basis, tables = weighing_basis(warehouse.workspace.settings), defaultdict(list)
    for number in numbers:
        for name, rows in _checked(number, basis).items():
            tables[name] += rows
    warehouse.append(**tables)


def _add_rumours(warehouse: Warehouse) -> None:
    """Rated rumours of three wordings: one that an editor merged, and one that joined by itself."""
    ties, ratings, triage = [], [], []
    for number in range(0, CLAIMS, RATED_EVERY):
        lead, merged, matched = (content_id(number + step) for step in range(3))
        ties += [Tie(merged, lead, "merged"), Tie(matched, lead, "matched")]
        rating = {"rating": "true", "truth": True, "note": "The port confirmed it."}
        ratings.append({"claim_id": lead, "editor": "e"} | rating)
        triaged = {"owner": None, "dismissed": False, "unassigned": False, "editor": "e"}
        triage.append(triaged | {"claim_id": lead, "owner": "night desk"})
        triage.append(triaged | {"claim_id": merged, "merged_into": lead})
    store_edit(warehouse, "e", ties, ratings, triage)


def fill(warehouse: Warehouse) -> None:
    for start in range(0, CLAIMS, BATCH):
        _add_claims(warehouse, range(start, start + BATCH))
    _add_rumours(warehouse)
    for number in range(VOTES):
        vote = labelling.label_row(content_id(number), content_id(number, 0), "discuss", ())
        warehouse.append(annotations=[vote | {"annotator": "a"}])
    start = time.monotonic()
    merged = compaction.compact(warehouse)
    print(f"compacted {merged:,} commits in {time.monotonic() - start:.0f} s")
    labelling.settle_all(warehouse)
