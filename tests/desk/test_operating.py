"""What Overview and Models tell the person who runs the desk."""

import json
import re
import shutil
from pathlib import Path

from stories import CLAIM, TWO_SOURCES, labelled_pairs

from stancehouse.search.engine import Query
from stancehouse.search.services import outside_engines
from stancehouse.warehouse import editing, registry
from stancehouse.workspace import Workspace


def test_failing_engines_and_feeds_are_at_the_top_and_new_settings_are_seen(
    cli, web, warehouse, dashboard, new_page
):
    page, url = new_page(), dashboard()
    page.goto(url)
    assert page.locator("#attention").count() == 0
    (engine,) = outside_engines(Workspace(warehouse.workspace.root))
    for number, web.reply in enumerate([(500, "")] * 4 + [None]):
        engine.search(Query(f"query {number}", "", "en"), 1)
    web.engine.routes["/rss"] = (410, "")
    web.configure(f'sources.wire.url = "{web.engine.url}/rss"\nengines.searxng = {{}}')
    cli("ingest", "--sources")
    page.reload()
    warnings = page.locator("#attention li").all_inner_texts()
    assert [warning.split()[0] for warning in warnings] == ["searxng:", "tavily:", "The"]
    assert ["base_url" in warnings[0], "4 / 5" in warnings[1], "410" in warnings[2]] == [True] * 3
    assert (
        page.locator("#attention").bounding_box()["y"] < page.locator(".tiles").bounding_box()["y"]
    )
    web.configure("no_such_setting = 1")
    page.reload()
    assert "no_such_setting" in page.locator("#attention").inner_text()


def test_models_says_which_one_checks_use_and_why(warehouse, dashboard, new_page):
    fixture = Path(__file__).parents[1] / "learning" / "first-release.tar.gz"
    shutil.rmtree(warehouse.root)
    shutil.unpack_archive(fixture, warehouse.workspace.root, filter="data")
    page, url = new_page(), dashboard()
    trained = warehouse.query("SELECT model_version FROM models", model=["fast"]).item()
    for model, promotion, said, in_use in (
        (
            "fast",
            None,
            f"fast {trained}. The settings name this model. This version was promoted",
            1,
        ),
        (
            "fast",
            ("starter", "rollback"),
            "fast starter. The settings name this model. A rollback",
            1,
        ),
        ("zero-shot", None, "zero-shot. The settings name this model.", 0),
    ):
        warehouse.workspace.settings_file.write_text(f"model = '{model}'")
        if promotion:
            warehouse.commit(registry.promotion(model, *promotion))
        page.goto(f"{url}/models")
        assert said in page.locator("#current").inner_text()
        assert page.locator(".badge", has_text="in use").count() == in_use
    assert page.get_by_role("row").filter(has_text=re.compile("promote$|rollback$")).count() == 3


def test_an_evaluation_keeps_its_worst_errors_when_its_corpus_is_replaced(
    cli, warehouse, dashboard, visitor, tmp_path
):
    for seed in (1, 2):
        pairs = labelled_pairs(5, seed)
        path = tmp_path / "pairs.jsonl"
        path.write_text("\n".join(map(json.dumps, pairs)))
        cli("corpus", "add", "mine", path)
        cli("evaluate", "--corpus", "mine", "--model", "majority")
    earlier = warehouse.query("SELECT arg_min(evaluation_id, row_id) FROM evaluations").item()
    text = visitor(dashboard()).get(f"/models?evaluation={earlier}").text
    assert text.count("since replaced") == 1
    assert labelled_pairs(5, 1)[0]["claim"] in text.partition("Worst errors")[2]


def test_overview_counts_as_sql_does_and_names_the_model_as_models_does(
    cli, add_documents, warehouse, dashboard, new_page
):
    add_documents(*TWO_SOURCES)
    checked = [row["claim_id"] for row in cli("check", CLAIM, "Oil rose", "--json").rows]
    waiting = [editing.submit(warehouse, text, None) for text in ("Gas fell", "Tin sank")]
    editing.dismiss(warehouse, [checked[1], waiting[1]], "e")
    suites = [{"suite": "corpus", "subject": f"c{n}", "outcome": "passed"} for n in range(40)]
    warehouse.append(validations=suites)
    page = new_page()
    page.goto(dashboard())
    tiles = [text.split("\n") for text in page.locator(".tiles .card").all_inner_texts()]
    counts = "SELECT if(dismissed, 'dismissed', coalesce(verdict, status)), count(*)"
    in_sql = dict(warehouse.query(f"{counts} FROM claim_statuses GROUP BY 1").rows())
    assert {name.lower(): int(count) for count, name in tiles if int(count)} == in_sql
    assert in_sql == {"supported": 1, "pending": 1, "dismissed": 2}
    subjects = warehouse.query("SELECT DISTINCT suite, subject FROM validations").height
    assert page.locator("section", has_text="Validation").locator("tbody tr").count() == subjects
    assert page.get_by_text("accurate starter").count() == 1


def test_a_reason_is_wholly_arabic_on_the_arabic_page(cli, add_documents, dashboard, new_page):
    add_documents(*TWO_SOURCES)
    (report,) = cli("check", f"{CLAIM} today", "--as-of", "2025-06-01", "--json").rows
    assert [one["code"] for one in report["reason_codes"]] == ["no_voice", "set_aside", "as_of"]
    page = new_page(locale="ar")
    page.goto(f"{dashboard()}/claims/{report['claim_id']}")
    assert not re.search("[A-Za-z]", page.locator("#verdict").inner_text())
