"""Which stances enter a source's record, read from a real warehouse."""

from typing import NamedTuple

import pytest

from stancehouse.clock import now
from stancehouse.warehouse.source_records import read_reliability, source_records
from stancehouse.warehouse.store import Warehouse
from stancehouse.warehouse.weighing import weigh_claims
from stancehouse.workspace import Workspace


class Page(NamedTuple):
    stance: str
    probability: float
    text: str = "The port closed."
    label: str | None = None
    model: str = "current"


def store_pages_on_a_false_claim(warehouse, pages):
    claim = {"claim_id": "c"}
    searched = {"coverage": "complete", "problems": [], "retry": False, "searched_at": now()}
    warehouse.append(
        sightings=[claim | {"sighting_id": "s", "text": "It shut", "flags": [], "truth": False}],
        gatherings=[claim | searched],
        readings=[claim | {"model_version": "current", "verdict_rule": "{}"}],
    )
    for number, page in enumerate(pages):
        pair = claim | {"pair_id": f"p{number}", "document_id": f"d{number}"}
        judged = {"stance": page.stance, f"p_{page.stance}": page.probability}
        warehouse.append(
            documents=[{"document_id": f"d{number}", "source": "a.example", "text": page.text}],
            candidates=[pair | {"role": "result", "rank": 1}],
            stances=[pair | judged | {"model_version": page.model}],
            desk_labels=[pair | {"stance": page.label, "rationale": []}],
        )
    weigh_claims(warehouse, ["c"], warehouse.commit)


RECORDS = {
    "a sure debunk": ([Page("disagree", 0.9)], [True]),
    "a sure repetition": ([Page("agree", 0.95)], [False]),
    "an unsure stance": ([Page("agree", 0.89)], []),
    "a misread debunk": ([Page("agree", 0.99, "The port closed. Our verdict: false.")], []),
    "a misread Arabic debunk": ([Page("agree", 0.99, "نفت الوزارة إغلاق الميناء.")], []),
    "a corrected stance": ([Page("agree", 0.99, label="disagree")], [True]),
    "a label that takes no side": ([Page("agree", 0.99, label="discuss")], []),
    "both sides": ([Page("agree", 0.95), Page("disagree", 0.7)], []),
    "a label against the model": (
        [Page("agree", 0.95), Page("agree", 0.6, label="disagree")],
        [True],
    ),
    "two pages": ([Page("agree", 0.95), Page("agree", 0.95)], [False]),
    "another model": ([Page("agree", 0.99, model="older")], []),
    "a label under another model": ([Page("agree", 0.5, label="agree", model="older")], [False]),
}


@pytest.mark.parametrize(("pages", "expected"), RECORDS.values(), ids=RECORDS)
def test_a_record_rests_on_labels_and_sure_stances(tmp_path, pages, expected):
    warehouse = Warehouse(Workspace(tmp_path))
    store_pages_on_a_false_claim(warehouse, pages)
    assert [entry.right for entry in source_records(warehouse)] == expected


def test_a_satire_rating_is_told_from_a_very_low_one(tmp_path):
    warehouse = Warehouse(Workspace(tmp_path))
    warehouse.append(
        source_ratings=[
            {"source": "jokes.example", "rating": "Satire", "weight": 0.0},
            {"source": "lies.example", "rating": "very low", "weight": 0.0},
        ]
    )
    reliability = read_reliability(warehouse)
    assert reliability.is_rated_satire("jokes.example", "https://ar.jokes.example/a")
    assert not reliability.is_rated_satire("lies.example", None)
