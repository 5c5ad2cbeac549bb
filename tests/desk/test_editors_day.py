"""The list, a claim's page and publishing, in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from stancehouse.dashboards.errands import Errands
from stancehouse.warehouse import editing
from stancehouse.warehouse.receiving import receive

PORT = "The port of Marenna closed for three days"


@pytest.fixture(autouse=True)
def no_background_checks(monkeypatch):
    monkeypatch.setattr(Errands, "_run", lambda *_: None)


def listed(visitor, query=""):
    return re.findall(r"data-step><bdi>(.*?)</bdi>", visitor.get(f"/claims?{query}").text)


def test_rewording_splitting_and_dismissing_each_say_so_and_can_be_undone(
    warehouse, dashboard, new_page
):
    port, page = editing.submit(warehouse, PORT, None), new_page()
    editing.assign(warehouse, [port], "night desk", "e")
    editing.rate(warehouse, port, "false", "Ask the harbour", "e")
    page.goto(here := f"{dashboard()}/claims/{port}")
    page.get_by_text("Reword or split").click()
    page.get_by_label("One claim on each line").fill("The port closed\nShips waited offshore")
    page.get_by_role("button", name="Save and check").click()
    page.goto(here)
    expect(page.locator(".notice.row a")).to_have_text(["The port closed", "Ships waited offshore"])
    page.get_by_role("link", name="Ships waited offshore").click()
    expect(page.get_by_label("Note")).to_have_value("Ask the harbour")
    expect(page.get_by_text("Owner: night desk")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text(PORT)
    assert warehouse.query("SELECT text FROM claim_statuses").rows() == [(PORT,)]
    editing.dismiss(warehouse, [port], "e")
    page.reload()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("This claim is dismissed")).to_have_count(0)
    assert not warehouse.query("SELECT dismissed FROM claim_statuses").item()


def test_a_stale_page_does_not_overwrite_a_colleague(warehouse, dashboard, new_page):
    here = f"{dashboard()}/claims/{editing.submit(warehouse, PORT, None)}"
    first, second = new_page(), new_page()
    for page in (first, second):
        page.goto(here)
    first.locator("select[name=rating]").select_option("false")
    first.get_by_role("button", name="Save rating").click()
    expect(first.locator(".badge.rated")).to_have_text("false")
    second.get_by_label("Note").fill("Call back\nat noon")
    second.get_by_role("button", name="Save rating").click()
    expect(second.get_by_role("alert")).to_contain_text("A colleague changed")
    expect(second.get_by_label("Note")).to_have_value("Call back\nat noon")
    assert warehouse.query("SELECT rating, note FROM ratings").row(0) == ("false", None)
    second.locator("select[name=rating]").select_option("false")
    second.get_by_role("button", name="Save rating").click()
    expect(second.get_by_text("Ratings and notes (2)")).to_be_visible()


def test_the_list_has_one_row_a_rumour_in_order_of_priority(warehouse, dashboard, visitor, later):
    editor = visitor(dashboard())
    for at in range(5):
        receive(warehouse, {"claim": PORT, "origin_url": f"https://s{at}.example/"}, "api")
    old = receive(warehouse, {"claim": "I heard that oil rose", "claim_date": "2020-03-14"}, "api")
    crude, gas = (editing.submit(warehouse, one, None) for one in ("Crude is dearer", "Gas fell"))
    editing.rate(warehouse, old.claim_id, "false", "", "e")
    editing.merge(warehouse, [crude, old.claim_id], "e")
    assert listed(editor, "view=all") == [PORT, "Gas fell", "oil rose"]
    assert "Times seen: 5" in editor.get("/claims").text
    assert listed(editor, "view=all&sort=last+change")[0] == "Gas fell"
    for query in ("q=heard", "q=dearer", "rating=false", "view=all&until=2020-12-31"):
        assert listed(editor, query) == ["oil rose"], query
    later(10)
    editing.submit(warehouse, "The dam opened", None)
    assert listed(editor) == ["The dam opened", PORT, "Gas fell"]
    assert editor.post("/claims/bulk", action="assign", selected=[gas]).status_code == 400
    assert (
        "Claims dismissed: 1" in editor.post("/claims/bulk", action="dismiss", selected=[gas]).text
    )


def test_on_a_phone_the_actions_stay_in_view_and_a_large_merge_asks_first(
    warehouse, dashboard, new_page
):
    editing.submit_all(warehouse, [f"Bread costs {number} more" for number in range(30)], None)
    page = new_page(viewport={"width": 375, "height": 700})
    page.goto(f"{dashboard()}/claims")
    expect(page.locator(".claims li").first).to_be_in_viewport()
    page.locator("[name=selected]").last.check()
    expect(page.get_by_role("button", name="Dismiss")).to_be_in_viewport()
    page.get_by_label("Select all on this page").check()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Merge").click()
    assert asked == ["Merge all these claims into one rumour? (30)"]
    assert warehouse.query("FROM memberships").is_empty()


def test_a_speech_gives_its_checkable_sentences_and_a_picture_its_searches(
    warehouse, dashboard, new_page
):
    page = new_page()
    page.goto(f"{dashboard()}/claims/extract")
    page.get_by_label("Link").fill("https://speech.example/1")
    page.get_by_label("Or paste the text").fill(
        "Good evening, everyone. We built forty schools in 2023. Exports rose by 12% last year."
    )
    page.get_by_role("button", name="Show its sentences").click()
    expect(page.locator("[name=sentence]:checked")).to_have_count(2)
    page.get_by_label("Exports rose").uncheck()
    page.get_by_role("button", name="Check").click()
    expect(page.locator("h1")).to_have_text("We built forty schools in 2023.")
    assert warehouse.query("SELECT origin_url FROM claims").item() == "https://speech.example/1"
    page.locator("summary", has_text="Picture").click()
    page.get_by_label("Address of the picture").fill("https://img.example/a.jpg?w=1&h=2")
    page.get_by_role("button", name="Save address").click()
    expect(page.get_by_role("link", name="TinEye")).to_have_attribute(
        "href", "https://tineye.com/search?url=https%3A%2F%2Fimg.example%2Fa.jpg%3Fw%3D1%26h%3D2"
    )


def test_what_is_published_has_the_summary_and_quotes_and_nothing_private(
    checked, cli, warehouse, dashboard, new_page, visitor, tmp_path
):
    claim_id, summary = checked["claim_id"], "لم تُفتتح المحطة </script><b>بعد</b>"
    editing.rate(warehouse, claim_id, "false", "A private address", "e")
    page, url = new_page(), dashboard()
    page.goto(f"{url}/claims/{claim_id}")
    page.get_by_role("link", name="Publish").click()
    page.get_by_label("Public summary").fill(summary)
    page.get_by_label(checked["quote"]).check()
    page.get_by_role("button", name="Save summary").click()
    expect(page.locator("#reply")).to_have_value(re.compile(re.escape(summary)))
    reply = page.locator("#reply").input_value()
    cli("export", "page", claim_id, out := tmp_path / "page.html")
    page.goto(out.as_uri())
    expect(page.locator(".note")).to_have_text(summary)
    expect(page.locator("blockquote")).to_have_text(checked["quote"])
    review = json.loads(page.locator("script").text_content())
    assert (review["reviewBody"], review["citation"][0]["text"]) == (summary, checked["quote"])
    assert not page.locator("a[href^=javascript]").count()
    for private in ("private", checked["reason"], checked["model_version"]):
        assert private not in reply + out.read_text().partition("</style>")[2]
    editor, here = visitor(url), f"/claims/{claim_id}/publish"
    assert editor.post(here, summary="Mine", seen=" false").status_code == 409
    editing.rate(warehouse, claim_id, "true", "", "e")
    assert "written for another rating" in editor.get(here).text
    assert editor.get(f"{here}/page").status_code == 400


def test_a_label_on_an_excluded_page_says_why_it_does_not_count(
    cli, add_documents, warehouse, dashboard, visitor
):
    add_documents(("https://rumour.example/a", f"{PORT}, and ships waited offshore all week."))
    (report,) = cli("check", PORT, "--json").rows
    claim_id, page = report["claim_id"], report["evidence"][0]["document_id"]
    editing.submit(warehouse, PORT, "https://rumour.example/a")
    editor = visitor(dashboard())
    shown = editor.post(f"/claims/{claim_id}/documents/{page}", stance="agree", mark="0:8").text
    assert "So its label does not count" in shown


def test_mistakes_on_the_arabic_pages_are_told_in_arabic(warehouse, dashboard, visitor):
    editor, here = visitor(dashboard()), f"/claims/{editing.submit(warehouse, PORT, None)}"
    editor.get("/language/ar")
    for path, fields in (
        ("/claims", {"text": "شكرا 🙏"}),
        ("/claims", {"text": "طويل " * 500}),
        (f"{here}/rate", {"rating": "odd"}),
        (f"{here}/attach", {"text": "…"}),
        (f"{here}/attach", {"url": f"{editor.url}/claims"}),
    ):
        (told,) = re.findall(r'role="alert" dir="auto">(.+)</p>', editor.post(path, **fields).text)
        assert not re.search("[a-z]{2,} [a-z]{2,}", told), told
