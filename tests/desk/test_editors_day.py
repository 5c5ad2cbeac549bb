"""The list, a claim's page and publishing, in a browser."""

import json
import re
import shutil
from datetime import date
from functools import cache

import pytest
from playwright.sync_api import expect
from stories import CLAIM, DEBUNK, TWO_SOURCES

from stancehouse.dashboards.errands import Errands
from stancehouse.warehouse import editing
from stancehouse.warehouse.receiving import receive

PORT = "The port of Marenna closed for three days"


@pytest.fixture(autouse=True)
def no_background_checks(monkeypatch):
    monkeypatch.setattr(Errands, "_run", lambda *_: None)


@pytest.fixture(scope="module")
def kept_warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("kept") / "warehouse"


@pytest.fixture
def supported(cli, add_documents, warehouse, kept_warehouse):
    """The page of a claim that two sources support. It is checked once, and copied after that."""
    if kept_warehouse.exists():
        shutil.copytree(kept_warehouse, warehouse.root, dirs_exist_ok=True)
    else:
        add_documents(*TWO_SOURCES)
        assert cli("check", CLAIM, "--json").rows[0]["verdict"] == "supported"
        shutil.copytree(warehouse.root, kept_warehouse)
    return f"/claims/{warehouse.query('SELECT claim_id FROM claims').item()}"


@pytest.fixture
def open_page(dashboard, new_page):
    """Opens paths of one dashboard, each in a page of its own."""
    address = cache(dashboard)

    def opened(path, **options):
        page = new_page(base_url=address(), **options)
        page.goto(path)
        return page

    return opened


def click(within, name, role="button"):
    target = within.get_by_role(role, name=name, exact=True).first
    with target.page.expect_navigation():
        target.click()


def unfold(page, heading):
    page.locator("summary", has_text=heading).evaluate("one => one.parentNode.open = true")


def rate(page, rating, note=""):
    page.select_option("[name=rating]", rating)
    page.fill("[name=note]", note)
    click(page, "Save rating")


def reword(page, *lines):
    unfold(page, "Reword or split")
    page.get_by_label("One claim on each line").fill("\n".join(lines))
    click(page, "Save and check")


def attach(page, text, publisher=""):
    unfold(page, "Attach evidence")
    page.get_by_label("Or paste the text").fill(text)
    page.get_by_label("Who published it").fill(publisher)
    click(page, "Attach and check")


def act(page, action, *texts, owner=""):
    """Ticks claims on the list, and presses one of its buttons."""
    page.goto("/claims?view=all")
    for text in texts:
        page.get_by_label(text, exact=True).check()
    page.fill("input[name=owner]", owner)
    click(page, action)


def listed(page):
    return page.locator(".claims .claim").all_inner_texts()


def expect_the_desks_work(page):
    expect(page.locator(".badge.rated")).to_have_text("false")
    expect(page.get_by_label("Note")).to_have_value("Ask the harbour")
    expect(page.get_by_text("Owner: night desk")).to_be_visible()


def test_a_new_wording_keeps_the_rating_note_owner_and_ruling_and_can_withdraw_the_ruling(
    supported, open_page, schedule, warehouse
):
    page, text = open_page("/claims"), "The Marwan Bridge has reopened"
    act(page, "Assign", CLAIM, owner="night desk")
    click(page, CLAIM, "link")
    click(page, "Read or correct", "link")
    click(page, "4 unrelated")
    rate(page, "false", "Ask the harbour")
    reword(page, text)
    schedule()
    page.reload()
    expect(page.locator("h1")).to_have_text(text)
    expect_the_desks_work(page)
    # The old wording's rating is the same rumour's, so it moves no weight here.
    expect(page.locator(".evidence")).to_have_text([re.compile("Weight 1.00")])
    # Both wordings cite the source that is left, and the rumour is one entry in its record.
    overview = open_page("/").locator("section", has_text="Sources’ records")
    expect(overview.locator("td + td")).to_have_text(["2", "0", "1", "–"])
    unfold(page, "Found and left out")
    click(page.get_by_role("row", name="ruled unrelated"), "Read or correct", "link")
    expect(page.get_by_text("This ruling was made on another wording")).to_be_visible()
    click(page, "Withdraw the ruling")
    expect(page.locator("h1")).to_have_text(text)
    expect(page.locator(".evidence.agree")).to_have_count(2)
    assert warehouse.query("SELECT stance FROM rulings").item() is None


def test_a_merge_keeps_the_rated_claim_and_a_split_links_to_parts_that_keep_the_desks_work(
    warehouse, open_page
):
    editing.submit(warehouse, "The harbour is shut", None)
    here = f"/claims/{editing.submit(warehouse, PORT, None)}"
    page = open_page(here)
    rate(page, "false", "Ask the harbour")
    act(page, "Assign", "The harbour is shut", owner="night desk")
    act(page, "Merge", "The harbour is shut", PORT)
    expect(page.locator("h1")).to_have_text(PORT)
    expect_the_desks_work(page)
    reword(page, "The port closed", "Ships waited offshore")
    page.goto(here)
    expect(page.locator(".notice.row a")).to_have_text(["The port closed", "Ships waited offshore"])
    click(page, "Ships waited offshore", "link")
    expect_the_desks_work(page)
    click(page, "Undo")
    expect(page.locator("h1")).to_have_text(PORT)
    page.goto("/claims?view=all")
    assert listed(page) == [PORT]


def test_a_restored_claim_takes_its_origin_away_and_an_origin_can_be_removed_and_put_back(
    supported, warehouse, open_page, schedule
):
    other = "Cars cross the bridge again"
    editing.submit_all(warehouse, [other], TWO_SOURCES[0][0], date(2020, 3, 14))
    page = open_page("/claims")
    sources = page.locator(".evidence")
    act(page, "Merge", CLAIM, other)
    schedule()
    page.reload()
    expect(sources).to_have_count(1)
    unfold(page, "Origins")
    click(page, "Remove origin")
    expect(sources).to_have_count(2)
    click(page, "Put back")
    expect(sources).to_have_count(1)
    page.goto("/claims?view=dismissed")
    page.get_by_label(other).check()
    click(page, "Restore")
    page.goto(supported)
    expect(sources).to_have_count(2)
    expect(page.locator("#verdict .supported")).to_be_visible()
    assert not re.search("Origin|2020-03-14", page.inner_text("main"))


def test_an_attached_text_counts_for_its_claim_alone_and_only_until_it_is_removed(
    supported, cli, open_page, schedule
):
    page, other = open_page(supported), f"{CLAIM} after repairs"
    attach(page, DEBUNK)
    assert len(cli("check", other, "--json").rows[0]["evidence"]) == 2
    assert schedule()[CLAIM] == "disputed"
    click(page, "Remove")
    expect(page.locator("#verdict .supported")).to_be_visible()
    assert "The city denied" not in page.content()
    assert cli("check", CLAIM, "--fresh", "--json").rows[0]["verdict"] == "supported"


def test_a_reworded_rumour_has_one_review_and_a_split_one_has_its_parts(
    cli, warehouse, open_page, tmp_path
):
    port, both = editing.submit_all(warehouse, [PORT, "The dam opened and taxes were raised"], None)
    page = open_page(f"/claims/{both}")
    rate(page, "false")
    reword(page, "The dam opened", "Taxes were raised")
    page.goto(f"/claims/{port}")
    rate(page, "false")
    shut = "The port of Marenna was shut in March"
    reword(page, shut)
    rate(page, "true")
    out = tmp_path / "reviews.json"
    cli("export", "claimreview", out)
    reviews = json.loads(out.read_text())
    assert sorted(
        (one["claimReviewed"], one["reviewRating"]["alternateName"]) for one in reviews
    ) == [
        ("Taxes were raised", "false"),
        ("The dam opened", "false"),
        (shut, "true"),
    ]
    truths = warehouse.query("SELECT text, t.truth FROM truths t JOIN claims USING (claim_id)")
    assert truths.rows() == [(shut, True)]


def test_a_change_of_spelling_alone_shows_and_can_be_typed_back(warehouse, open_page):
    plain, careful = "اغلقت شركه nour الميناء", "أغلقت شركة Nour الميناء"
    here = f"/claims/{editing.submit(warehouse, plain, None)}"
    page = open_page(here)
    for text in (careful, plain, careful):
        reword(page, text)
        expect(page).to_have_url(here)
        expect(page.locator("h1")).to_have_text(text)


def test_pasted_texts_with_no_link_are_separate_sources_which_the_editor_can_name(
    warehouse, open_page, schedule
):
    page = open_page(f"/claims/{editing.submit(warehouse, CLAIM, None)}")
    for _, text, _ in TWO_SOURCES:
        attach(page, text)
    attach(page, DEBUNK, "City Gazette")
    schedule()
    page.reload()
    pasted = re.compile("pasted text")
    expect(page.locator(".evidence .meta bdi:first-child")).to_have_text(
        [pasted, pasted, re.compile("City Gazette", re.I)]
    )
    assert len(set(page.locator(".share bdi").all_inner_texts())) == 3


def test_a_report_has_the_rating_without_the_note_or_the_models_verdict(supported, open_page):
    page = open_page(supported)
    rate(page, "false", "Our contact at the city hall")
    with page.expect_download() as downloading:
        page.get_by_text("Download report").click()
    body = downloading.value.path().read_text(encoding="utf-8").partition("<body>")[2]
    assert [part in body for part in (">false<", "<mark>")] == [True, True]
    assert [part in body for part in ("city hall", "supported", "Confidence")] == [False] * 3


def test_a_claim_in_an_empty_workspace_gets_advice_that_works_there(
    open_page, schedule, add_documents
):
    page = open_page("/claims")
    expect(page.locator(".empty")).to_contain_text("No claims yet")
    page.get_by_label("A claim to check").fill(CLAIM)
    click(page, "Check")
    schedule()
    page.reload()
    advice = page.locator(".notice").inner_text()
    assert "stancehouse archive add" in advice
    assert not re.search("--engine|inbox", advice)
    add_documents(*TWO_SOURCES)
    schedule()
    page.reload()
    expect(page.locator("#verdict .supported")).to_be_visible()


def test_a_stale_page_warns_and_does_not_overwrite_a_colleagues_rating(
    warehouse, dashboard, new_page
):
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


def test_the_list_is_in_order_of_priority_and_finds_a_rated_claim_by_any_wording_date_or_rating(
    warehouse, open_page, later
):
    for at in range(5):
        receive(warehouse, {"claim": PORT, "origin_url": f"https://s{at}.example/"}, "api")
    old = receive(warehouse, {"claim": "I heard that oil rose", "claim_date": "2020-03-14"}, "api")
    crude, _ = (editing.submit(warehouse, one, None) for one in ("Crude is dearer", "Gas fell"))
    editing.rate(warehouse, old.claim_id, "false", "", "e")
    editing.merge(warehouse, [crude, old.claim_id], "e")
    page = open_page("/claims?view=all")
    assert listed(page) == [PORT, "Gas fell", "oil rose"]
    expect(page.get_by_text("Times seen: 5")).to_be_visible()
    expect(page.locator("[name=language] option")).to_contain_text(["Arabic", "English"])
    page.select_option("[name=sort]", "last change")
    click(page, "Filter")
    assert listed(page)[0] == "Gas fell"
    for view, field, value in (
        ("new", "q", "heard"),
        ("new", "q", "dearer"),
        ("new", "rating", "false"),
        ("all", "until", "2020-12-31"),
    ):
        page.goto(f"/claims?view={view}")
        unfold(page, "More filters")
        control = page.locator(f"[name={field}]")
        enter = control.select_option if field == "rating" else control.fill
        enter(value)
        click(page, "Filter")
        assert listed(page) == ["oil rose"], value
    later(10)
    editing.submit(warehouse, "The dam opened", None)
    page.goto("/claims")
    assert listed(page) == ["The dam opened", PORT, "Gas fell"]


def test_on_a_phone_the_actions_stay_in_view_say_what_they_did_and_a_large_merge_asks_first(
    warehouse, open_page
):
    texts = [f"Bread costs {number} more" for number in range(60)]
    editing.assign(warehouse, editing.submit_all(warehouse, texts, None), "night desk", "e")
    page = open_page("/claims", viewport={"width": 375, "height": 700})
    expect(page.locator(".claims li").first).to_be_in_viewport()
    last = page.locator("[name=selected]").last
    last.scroll_into_view_if_needed()
    place = last.bounding_box()
    last.check()
    assert last.bounding_box() == place
    expect(page.get_by_role("button", name="Dismiss")).to_be_in_viewport()
    expect(page.get_by_text("On this page: 50 · Claims: 60")).to_be_in_viewport()
    page.get_by_label("Select all on this page").check()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name="Merge").click()
    assert asked == ["Merge all these claims into one rumour? (50)"]
    assert warehouse.query("FROM memberships").is_empty()
    click(page, "Assign")
    expect(page.get_by_role("alert")).to_have_text("Type the owner's name first.")
    assert warehouse.query("SELECT DISTINCT owner FROM claim_states").item() == "night desk"
    page.goto("/claims")
    last.check()
    click(page, "Dismiss")
    expect(page.get_by_role("status")).to_have_text("Claims dismissed: 1")
    expect(page.get_by_role("status")).to_be_in_viewport()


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
    out = tmp_path / "page.html"
    cli("export", "page", claim_id, out)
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


def test_a_ruling_on_a_page_that_was_left_out_says_why_it_does_not_count(
    supported, warehouse, open_page, schedule
):
    editing.submit(warehouse, CLAIM, TWO_SOURCES[0][0])
    schedule()
    page = open_page(supported)
    unfold(page, "Found and left out")
    click(page.get_by_role("row"), "Read or correct", "link")
    page.locator(".sentence input").first.check()
    click(page, "1 agree")
    expect(page.get_by_text("So its label does not count")).to_be_visible()
    expect(page.locator(".evidence")).to_have_count(1)


def english_in(page, warehouse):
    """The English phrases in the page's alert, apart from paths and commands."""
    told = page.get_by_role("alert").inner_text().replace(str(warehouse.workspace.root), "")
    assert re.search("[ء-ي]{2}", told), told
    return re.findall("[a-z]{2,} [a-z]{2,}", re.sub("`.*?`|stancehouse verify", "", told))


def test_mistakes_on_the_arabic_pages_are_told_in_arabic(warehouse, open_page):
    here = f"/claims/{editing.submit(warehouse, PORT, None)}"
    page = open_page(here, locale="ar")
    for form, field, value in (
        ("reword", "text", "شكرا 🙏"),
        ("reword", "text", "طويل " * 500),
        ("attach", "text", "…"),
        ("attach", "url", page.url),
        ("picture", "url", "ftp://img.example/a.jpg"),
    ):
        page.goto(here)
        folded = page.locator(f"details:has([action$={form}])")
        folded.locator("summary").click()
        folded.locator(f"[name={field}]").fill(value)
        with page.expect_navigation():
            folded.get_by_role("button").click()
        assert english_in(page, warehouse) == []


def test_wrong_settings_and_damage_are_told_in_arabic_on_the_arabic_pages(warehouse, open_page):
    here = f"/claims/{editing.submit(warehouse, PORT, None)}"
    page = open_page("/", locale="ar")
    for line, named in (
        ("no_such = 1", "no_such"),
        ("batch_size = 0", "ألا تقل القيمة عن 1"),
        ("batch_size = 'many'", "عددًا صحيحًا"),
        ("desk.scale = 3", "desk.scale"),
        ("filter.preset = 'best'", "'paper'"),
        ("publishers.wire = {}", "publishers.wire.url"),
        ("wayback.base_url = 'x'", "wayback.base_url"),
        ("\nmodel = fast", "السطر 2"),
        ("engines.searxng = {}", "base_url"),
    ):
        warehouse.workspace.settings_file.write_text(f"{line}\n")
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text(named)
        assert english_in(page, warehouse) == []
    editing.rate(warehouse, here.removeprefix("/claims/"), "false", "", "e")
    page.reload()
    (ratings,) = warehouse.commits.glob("[!0]*/ratings.parquet")
    ratings.write_bytes(b"no table")
    for path in ("/", here):
        page.goto(path)
        expect(page.get_by_role("alert")).to_contain_text("ratings.parquet")
        assert english_in(page, warehouse) == []
