import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from stancehouse.annotation.votes import Score, Vote, agreement, settle
from stancehouse.corpora.formats import read_corpus
from stancehouse.names import STANCES
from stancehouse.warehouse import editing, labelling
from stancehouse.warehouse.annotation_queue import next_pair, waiting_pairs

SCORES = {"good": Score(10, 10), "fair": Score(8, 10), "poor": Score(9, 12), "new": Score(0, 9)}


@pytest.mark.parametrize(
    ("votes", "needed", "outcome"),
    [
        ("a:agree", 1, "agree"),
        ("a:agree b:agree", 3, "open"),
        ("a:agree b:agree c:discuss", 3, "agree"),
        ("a:agree b:disagree good:discuss", 3, "disputed"),
        ("good:agree fair:discuss", 2, "agree"),
        ("a:agree b:discuss", 2, "disputed"),
        ("a:agree b:agree poor:agree", 3, "open"),
        ("a:agree b:agree new:agree", 3, "agree"),
    ],
)
def test_settling(votes, needed, outcome):
    settled = settle([Vote(*vote.split(":")) for vote in votes.split()], SCORES, needed)
    assert (settled.stance or settled.state) == outcome


@given(
    st.dictionaries(st.sampled_from([*SCORES, "a", "b"]), st.sampled_from(STANCES)), st.randoms()
)
def test_neither_order_nor_a_failed_annotator_changes_a_label(cast, random):
    votes = [Vote(*vote) for vote in cast.items()]
    random.shuffle(others := [vote for vote in votes if vote.annotator != "poor"])
    assert settle(votes, SCORES, 2) == settle(others, SCORES, 2)


def test_alpha_equals_krippendorffs_worked_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011), example C: four coders, with gaps.
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3".split()
    assert agreement(units)[1] == pytest.approx(0.743, abs=0.0005)
    assert agreement(["aab", "bbb"])[0] == pytest.approx(5 / 6)
    assert agreement(["aa"]) == (1, None)


def test_failing_the_gold_pairs_withdraws_an_annotators_earlier_labels(warehouse):
    warehouse.workspace.settings_file.write_text("[annotation]\nannotators = 1")

    def row(document, stance):
        return labelling.label_row("c", str(document), stance, ())

    def settled():
        return warehouse.query("SELECT stance FROM desk_labels", document_id=["real"]).item()

    labelling.record(
        warehouse, rulings=[row(n, "discuss") | {"gold": True, "editor": "e"} for n in range(10)]
    )
    votes = [
        row("real", "unrelated"),
        *(row(n, "discuss" if n < 7 else "unrelated") for n in range(10)),
    ]
    labelling.record(warehouse, votes=[vote | {"annotator": "a"} for vote in votes[:-1]])
    assert settled() == "unrelated"
    assert next_pair(warehouse, "a")[0]["document_id"] == "9"
    labelling.record(warehouse, votes=[votes[-1] | {"annotator": "a"}])
    assert settled() is None
    # With one gold pair fewer, there are too few to fail on.
    labelling.record(warehouse, rulings=[row(9, "discuss") | {"gold": False, "editor": "e"}])
    assert settled() == "unrelated"
    labelling.record(warehouse, rulings=[row(9, "discuss") | {"gold": True, "editor": "e"}])
    assert settled() is None


def test_a_ruling_that_is_not_gold_settles_no_other_pair(warehouse):
    ruled, other = (labelling.label_row("c", document, "discuss", ()) for document in "ab")
    warehouse.append(annotations=[other | {"annotator": "a"}])
    labelling.record(warehouse, rulings=[ruled | {"gold": False, "editor": "e"}])
    assert warehouse.query("SELECT document_id, state FROM desk_labels").rows() == [("a", "ruled")]


def test_the_queue_puts_doubt_first_and_keeps_a_share_that_doubt_does_not_touch(warehouse):
    rows = [
        labelling.label_row("c", str(n), "agree", ())
        | {"model_version": "m", "p_agree": 1 - n / 100}
        for n in range(60)
    ]
    warehouse.append(stances=rows)
    drawn = sorted(row["pair_id"] for row in rows if labelling.in_random_share(row["pair_id"], 0.2))
    doubtful = [row["pair_id"] for row in reversed(rows) if row["pair_id"] not in drawn]
    assert waiting_pairs(warehouse, "a", True, 5)["pair_id"].to_list() == drawn[:5]
    assert waiting_pairs(warehouse, "a", False, 5)["pair_id"].to_list() == doubtful[:5]
    assert warehouse.query("FROM labels").is_empty()


def test_label_studio_offsets_come_back_intact_and_export_as_a_corpus(
    checked, cli, warehouse, tmp_path
):
    warehouse.workspace.settings_file.write_text("[annotation]\nannotators = 2")
    cli("export", "label-studio", tmp_path / "tasks.json")
    (task,) = json.loads((tmp_path / "tasks.json").read_bytes())
    start, quote = task["data"]["text"].index(checked["quote"]), checked["quote"]

    def annotation(by, left, right, **more):
        span = {"start": left, "end": right, "text": quote, "labels": ["rationale"]}
        return {
            "completed_by": by,
            "result": [{"value": {"choices": ["agree"]}}, {"value": span}],
            **more,
        }

    task["annotations"] = [
        annotation(1, start, start + len(quote)),
        annotation(2, start + 2, start + len(quote) + 3),  # In UTF-16 units, past three emoji.
        annotation(3, 0, 5),
        annotation(4, start, start + len(quote), was_cancelled=True),
    ]
    (tmp_path / "done.json").write_text(json.dumps([task]))
    outcome = cli("annotations", "import", tmp_path / "done.json")
    assert ("Votes: 2 (2 new)" in outcome.out, "not the text" in outcome.err) == (True, True)
    assert "(0 new)" in cli("annotations", "import", tmp_path / "done.json").out
    for shape in ("baly", "fnc1"):
        cli("export", "corpus", "desk", tmp_path / shape, "--format", shape)
        assert read_corpus(tmp_path / shape, shape).select("claim", "stance").rows() == [
            (checked["claim"], "agree")
        ]
    (label,) = read_corpus(tmp_path / "baly", "baly").to_dicts()
    assert [label["document"][s["start"] : s["end"]] for s in label["rationale"]] == [quote]


def test_balys_corpus_survives_a_round_trip(cli, public_data, tmp_path):
    cli("corpus", "add", "baly", public_data / "baly", "--format", "baly")
    cli("export", "corpus", "baly", tmp_path / "out", "--format", "baly")
    assert read_corpus(tmp_path / "out", "baly").equals(read_corpus(public_data / "baly", "baly"))


def test_exports_keep_text_as_text_and_reviews_are_for_rated_claims_only(cli, warehouse, tmp_path):
    texts = ["=HYPERLINK(1) سعر الخبز", "{=SUM(A1)}"]
    rated, _ = (editing.submit(warehouse, text, None) for text in texts)
    editing.rate(warehouse, rated, "false", "private", "editor")
    for suffix in ("csv", "xlsx", "jsonl", "parquet"):
        assert cli("export", "table", "claims", tmp_path / f"claims.{suffix}").code == 0
    content = (tmp_path / "claims.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert f"'{texts[0]}" in content.decode()
    sheet = CalamineWorkbook.from_path(tmp_path / "claims.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert {row[1] for row in sheet.to_python()[1:]} == set(texts)
    assert "exists already" in cli("export", "table", "claims", tmp_path / "claims.csv").err
    cli("export", "claimreview", tmp_path / "reviews.json")
    (review,) = json.loads((tmp_path / "reviews.json").read_bytes())
    assert (review["claimReviewed"], review["reviewRating"]["alternateName"]) == (texts[0], "false")
    assert "private" not in str(review)
