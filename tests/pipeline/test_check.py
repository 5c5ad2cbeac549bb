import shutil

import pytest
import requests
from stories import AGREES, ALSO_AGREES, ALSO_DISAGREES, CLAIM, DISAGREES, TWO_SOURCES, UNRELATED

import stancehouse
from stancehouse.encoders import shared
from stancehouse.settings import EncoderSettings
from stancehouse.stance.trained import Trained

COUNTS = "SELECT " + ", ".join(
    f"(SELECT count(*) FROM {view})"
    for view in ("claims", "documents", "pairs", "stances", "verdict_history")
)


def test_with_nothing_to_search_the_claim_waits_and_is_finished_later(cli, add_documents):
    first = cli("check", CLAIM, "--json")
    assert [(row["status"], row["verdict"]) for row in first.rows] == [("pending", None)]
    assert "archive add" in first.err
    add_documents(*TWO_SOURCES)
    (row,) = cli("check", "--json").rows
    assert (row["claim"], row["status"], row["verdict"]) == (CLAIM, "checked", "supported")
    assert all(CLAIM[4:17] in item["rationale"][0]["text"] for item in row["evidence"])
    assert cli("check", "--json").rows == []


def test_a_second_run_does_no_model_work_and_an_open_session_blocks_none(
    cli, add_documents, warehouse, monkeypatch, tmp_path, prefect_api
):
    add_documents(*TWO_SOURCES)
    session = stancehouse.connect(warehouse.workspace.root)
    first = cli("check", CLAIM, "--json").rows
    before = session.execute(COUNTS).fetchone()
    assert before == (1, 2, 2, 2, 1)
    monkeypatch.setenv("STANCEHOUSE_CACHE", str(tmp_path / "empty"))
    reader = shared.reader(EncoderSettings())
    work = reader.computed
    assert cli("check", CLAIM.upper(), "--json").rows == first
    assert session.execute(COUNTS).fetchone() == before
    assert reader.computed == work
    assert warehouse.query("SELECT sighting_count FROM claims").item() == 2
    wanted = {"artifacts": {"flow_run_id": {"any_": [first[0]["flow_run_id"]]}}}
    artifacts = requests.post(f"{prefect_api}/artifacts/filter", json=wanted).json()
    assert {"check-summary", "validations"} <= {artifact["key"] for artifact in artifacts}


def test_the_origin_its_copies_and_social_media_are_not_evidence(
    cli, add_documents, warehouse, tmp_path
):
    add_documents(
        ("https://origin.example/story", AGREES),
        ("https://mirror.example/x", f"Reposted. {AGREES}"),
        ("https://m.facebook.com/1", ALSO_AGREES),
        ("https://echo.example/", CLAIM),
    )
    path = tmp_path / "c.csv"
    path.write_text(f"claim,url\n{CLAIM},http://www.origin.example/story/")
    assert cli("check", "--file", path, "--json").rows[0]["verdict"] == "unverified"
    assert set(warehouse.query("SELECT drop_reason FROM pairs").to_series()) == {
        "the claim's origin",
        "a copy of the claim's origin",
        "social media",
        "a copy of the claim",
    }


def test_ratings_move_a_verdict_and_history_keeps_each_step(
    cli, add_documents, warehouse, tmp_path, prefect_api
):
    add_documents(*TWO_SOURCES, ("https://three.example/", DISAGREES))
    verdicts = [cli("check", CLAIM, "--json").rows[0]["verdict"]]
    for rating in ("very low", "high"):
        path = tmp_path / "r.csv"
        path.write_text(f"source,rating\nthree.example,{rating}")
        assert "Verdicts that this changed: 1." in cli("sources", "rate", path).out
        verdicts.append(warehouse.query("SELECT verdict FROM claim_statuses").item())
    assert verdicts == ["disputed", "supported", "disputed"]
    latest = requests.get(f"{prefect_api}/artifacts/check-summary/latest").json()["data"]
    assert f"| {CLAIM} | supported | disputed |" in latest
    assert (
        warehouse.query("SELECT verdict FROM verdict_history ORDER BY row_id")["verdict"].to_list()
        == verdicts
    )


def test_pictures_several_facts_and_stale_evidence_are_not_supported(cli, add_documents):
    add_documents(*TWO_SOURCES)
    claims = [
        f"Video shows that {CLAIM}",
        f"{CLAIM} and its tolls were doubled",
        f"{CLAIM} today",
        CLAIM,
    ]
    rows = cli("check", *claims, "--json").rows
    assert [row["verdict"] for row in rows] == [None, "unverified", "unverified", "supported"]
    assert rows[0]["status"] == "needs_editor"
    assert rows[0]["evidence"]


def test_as_of_leaves_out_later_and_undated_pages(cli, add_documents):
    add_documents(
        *TWO_SOURCES,
        ("https://three.example/", DISAGREES, "2025-01-05"),
        ("https://four.example/", ALSO_DISAGREES, "2025-01-06"),
        ("https://undated.example/", f"Good news. {CLAIM} at last."),
    )
    assert cli("check", CLAIM, "--as-of", "2025-02-01", "--json").rows[0]["verdict"] == "refuted"
    assert cli("check", CLAIM, "--as-of", "now", "--json").rows[0]["verdict"] == "disputed"
    (undated,) = cli("check", CLAIM, "--as-of", "claim", "--json").rows
    assert (undated["status"], undated["verdict"], undated["evidence"]) == ("pending", None, [])
    assert "no date" in undated["problem"]


def test_earlier_fact_checks_are_shown_across_languages_and_decide_nothing(
    cli, add_documents, tmp_path
):
    path = tmp_path / "reviews.csv"
    path.write_text(
        "claim,rating,review_url\nأعيد فتح الجسر أمام حركة المرور,صحيح,https://desk.example/1\n"
        f"{CLAIM},True,https://desk.example/2\nApricots cure colds,False,https://desk.example/3\n"
    )
    cli("ingest", path, "--match-only")
    add_documents(("https://desk.example/2", AGREES), ("https://farm.example/", UNRELATED))
    assert cli("check", "--json").rows == []
    (row,) = cli("check", CLAIM, "--json").rows
    assert [match["rating"] for match in row["earlier"]] == ["True", "صحيح"]
    assert (row["verdict"], row["evidence"]) == ("unverified", [])


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_poisonous_claim_or_an_interruption_loses_no_other(
    cli, add_documents, warehouse, monkeypatch, error
):
    add_documents(*TWO_SOURCES)
    size = 1 if error is KeyboardInterrupt else 20
    warehouse.workspace.settings_file.write_text(f"batch_size = {size}")
    judge = Trained.judge_reading

    def poisoned(model, reading):
        if reading.pairs["claim"].str.contains("repairs").any():
            raise error
        return judge(model, reading)

    with monkeypatch.context() as patch:
        patch.setattr(Trained, "judge_reading", poisoned)
        assert cli("check", CLAIM, f"{CLAIM} after repairs").code != 0
    statuses = warehouse.query("SELECT status FROM claim_statuses ORDER BY text")[
        "status"
    ].to_list()
    assert statuses == ["checked", "pending" if error is KeyboardInterrupt else "failed"]
    assert [row["status"] for row in cli("check", "--json").rows] == ["checked"]


def test_a_lost_index_is_rebuilt(cli, add_documents, warehouse):
    add_documents(*TWO_SOURCES)
    shutil.move(warehouse.workspace.archive_index, warehouse.root / "lost")
    assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "x y", "--engine", "bing"], "no engine 'bing'"),
        (["check", "x y", "--model", "big"], "no model 'big'"),
        (["check", "x y", "--as-of", "01/02/2024"], "2024-12-31"),
        (["check", "--file", "absent.csv"], "absent.csv"),
        (["archive", "add", "absent"], "no file or folder"),
        (["sql", "SELECT nothing FROM claims"], "nothing"),
        (["evaluate", "--corpus", "x"], "corpus add"),
        (["models", "rollback"], "nothing to roll back"),
    ],
)
def test_a_mistake_gets_a_line_that_names_it(cli, arguments, cause):
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert cause in outcome.err


def test_a_mistyped_setting_is_named(cli, warehouse):
    warehouse.workspace.settings_file.write_text("[engines.tavily]\napi_key = 'hush'")
    error = cli("check", "x y").err
    assert "engines.tavily.api_key: there is no such setting" in error
    assert "hush" not in error


def test_sql_prints_every_kind_of_value(cli):
    query = "SELECT INTERVAL 2 DAY AS age, sum(3) AS n, 'nan'::DOUBLE AS x, ['=أ'] AS l,"
    query += " DATE '2024-03-05' AS d"
    assert cli("sql", query, "--json").rows == [
        {"age": "2 days", "n": 3, "x": None, "l": ["=أ"], "d": "2024-03-05"}
    ]
    assert cli("sql", query, "--csv").out.splitlines()[0] == "age,n,x,l,d"
    assert "2 days" in cli("sql", query).out
