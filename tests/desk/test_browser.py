from stories import AGREES, CLAIM

from stancehouse.dashboards.errands import Errands
from stancehouse.warehouse.labels import read_labels


def test_an_editor_reads_rates_and_reports_a_claim(checked, dashboard, new_page, cli, tmp_path):
    url, page = dashboard(), new_page(locale="ar", viewport={"width": 390, "height": 800})
    page.goto(f"{url}/claims?q=المحطه+40")
    assert page.locator("html").get_attribute("dir") == "rtl"
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.locator("mark").first.inner_text() == checked["quote"]
    assert "<img src=x" in page.locator("blockquote").inner_text()
    assert page.locator("main img, a[href^=javascript]").count() == 0
    page.select_option("[name=rating]", "misleading")
    page.get_by_role("button", name="حفظ التقييم").click()
    assert page.locator(".rated").inner_text() == "مضلل"
    for path in (
        f"/claims/{checked['claim_id']}",
        "/claims?view=all",
        "/",
        "/models",
        "/adjudicate",
    ):
        assert page.goto(url + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
    page.goto(f"{url}/claims")
    assert page.locator(".claims li").count() == 0

    (after,) = cli("check", "--id", checked["claim_id"], "--json").rows
    assert (after["editor_rating"], after["verdict"]) == ("misleading", checked["verdict"])
    cli("export", "report", checked["claim_id"], tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("mark").first.inner_text() == checked["quote"]


def test_three_annotators_disagree_an_editor_rules_and_the_label_is_trained_on(
    checked, dashboard, new_page, warehouse, cli, monkeypatch
):
    monkeypatch.setattr(Errands, "_run", lambda *_: None)
    url = dashboard()
    for name, key in (("first", "1"), ("second", "3"), ("third", "4")):
        page = new_page()
        page.goto(f"{url}/annotate")
        page.fill("[name=name]", name)
        page.keyboard.press("Enter")
        page.wait_for_url("**/annotate/*/*")
        assert page.locator(".badge, mark, .sentence :checked").count() == 0
        if key == "1":
            page.keyboard.press(key)
            assert page.locator("#needs-rationale").is_visible()
            page.locator(".sentence", has_text="Nour").click()
        page.keyboard.press(key)
        page.get_by_text("Nothing is waiting").wait_for()
    assert cli("sql", "FROM labels", "--json").rows == []

    page.goto(f"{url}/adjudicate")
    page.locator("a.claim").click()
    page.get_by_role("button", name="1 agree").click()
    page.get_by_text("No pair is in dispute").wait_for()
    assert cli("sql", "SELECT corpus, stance FROM labels", "--json").rows == [
        {"corpus": "desk", "stance": "agree"}
    ]
    (label,) = read_labels(warehouse).to_dicts()
    assert [label["document"][s["start"] : s["end"]] for s in label["rationale"]] == [
        checked["quote"]
    ]

    def standing():
        return warehouse.query("SELECT stance FROM evidence").item()

    # Without the ruling, a corrected vote settles the pair. The evidence follows it and undo.
    page.goto(f"{url}/claims/{checked['claim_id']}/documents/{checked['document_id']}")
    page.get_by_role("button", name="Withdraw the ruling").click()
    page.locator("#verdict").wait_for()
    page.goto(f"{url}/annotate/{checked['claim_id']}/{checked['document_id']}")
    page.get_by_role("button", name="3 discuss").click()
    page.get_by_text("Nothing is waiting").wait_for()
    assert standing() == "discuss"
    page.get_by_role("button", name="Undo my last vote").click()
    page.get_by_text("Done: 0").wait_for()
    assert standing() == "agree"


def test_a_submitted_claim_is_checked_while_the_editor_watches(add_documents, dashboard, new_page):
    add_documents(("https://one.example/", AGREES))
    page = new_page()
    page.goto(f"{dashboard()}/claims")
    page.fill("[name=text]", CLAIM)
    page.keyboard.press("Enter")
    page.get_by_role("status").wait_for()
    assert page.locator("mark").first.inner_text(timeout=240_000).startswith(CLAIM)
    assert "/runs/flow-run/" in page.locator("details a[href*=runs]").get_attribute("href")
