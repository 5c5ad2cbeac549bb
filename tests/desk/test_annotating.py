"""Annotators and editors at the labelling pages, in Chromium with its back-forward cache on."""

import ast
import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from tls_proxy import tls_proxy

from stancehouse.annotation.highlights import whole_sentences
from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.rendering import FOLDER
from stancehouse.dashboards.translation import arabic
from stancehouse.errors import InputError
from stancehouse.search.documents import make_document
from stancehouse.text.sentences import split_sentences
from stancehouse.warehouse import editing, labelling
from stancehouse.warehouse.annotation_queue import gold_pairs, waiting_pairs
from stancehouse.web.extraction import Article

PASSWORD = "a long pass phrase"
SHARED = 'dashboard.allowed_hosts = ["desk.example"]\n'
CLAIM = "The ferry sailed on Monday"
SAILED, DENIED = "The ferry sailed on Monday, a passenger said.", "The port denied that it sailed."
TEXT = f"It rained all week. {SAILED} {DENIED}"
ARABIC_CLAIM, ARABIC_TEXT = "أبحرت العبارة يوم الاثنين", "قال راكب إن العبارة أبحرت يوم الاثنين."
PHONE = {"width": 375, "height": 667}


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(Errands, "_run", lambda *_: None)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture
def sign_in(new_page):
    pages = []

    def signed_in(address, name, password=None, **options):
        pages.append(page := new_page(**options))
        page.goto(address)
        page.fill("[name=name]", name)
        if password:
            page.fill("[name=password]", password)
        press(page, "Enter")
        return page

    yield signed_in
    for page in pages:
        page.context.close()


@pytest.fixture
def add_pairs(warehouse):
    """Stores a claim's documents as a check would, and gives each pair's ids."""

    def add(*texts, claim=CLAIM):
        claim_id = editing.submit(warehouse, claim, None)
        documents = [make_document(Article(text), "added", "news.example") for text in texts]
        pairs = [labelling.label_row(claim_id, one["document_id"], None, ()) for one in documents]
        read = {"model_version": "m", "stance": "discuss", "p_discuss": 0.62}
        warehouse.append(
            documents=documents,
            pairs=[pair | {"kept": True} for pair in pairs],
            stances=[pair | read for pair in pairs],
        )
        return pairs

    return add


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).click()


def ticked(page):
    return page.locator(".sentence:has(:checked)").all_inner_texts()


def vote(pair, annotator, stance, *sentences):
    spans = [{"start": TEXT.index(one), "end": TEXT.index(one) + len(one)} for one in sentences]
    return pair | {"annotator": annotator, "stance": stance, "rationale": spans}


def ruling_page(url, pair):
    return f"{url}/claims/{pair['claim_id']}/documents/{pair['document_id']}"


def labels(warehouse):
    """Each settled label's stance and quotes."""
    rows = warehouse.query(
        "SELECT stance, rationale, text FROM desk_labels JOIN documents USING (document_id)"
        " WHERE stance IS NOT NULL"
    ).rows()
    return [(s, [text[at["start"] : at["end"]] for at in spans]) for s, spans, text in rows]


def test_back_and_a_second_vote_correct_the_same_pair_and_undo_withdraws_it(
    add_pairs, warehouse, dashboard, sign_in, visitor
):
    warehouse.workspace.settings_file.write_text("annotation.annotators = 1")
    add_pairs(TEXT, f"{TEXT} Then it cleared.")
    url = dashboard()
    page = sign_in(f"{url}/annotate", "first")
    first = page.url
    page.get_by_text(SAILED).click()
    press(page, "1")
    assert (page.url != first, ticked(page)) == (True, [])
    page.go_back(wait_until="commit")
    page.get_by_text("You have voted on this pair").wait_for()
    assert (page.url, ticked(page)) == (first, [SAILED])
    page.get_by_text(SAILED).click()
    page.get_by_text(DENIED).click()
    click(page, "disagree")
    assert labels(warehouse) == [("disagree", [DENIED])]
    assert warehouse.query("SELECT stance FROM annotations").item() == "disagree"

    other, (claim_id, document_id) = visitor(url), first.split("/")[-2:]
    other.post("/sign-in", name="second")
    assert other.post("/annotate/undo", claim_id=claim_id, document_id=document_id).ok
    assert len(labels(warehouse)) == 1
    press(page, "u")
    assert (page.url, ticked(page), labels(warehouse)) == (first, [], [])
    assert warehouse.query("SELECT stance FROM annotations").item() is None
    assert waiting_pairs(warehouse, "first", False, 9).height == 2


def test_skips_and_languages_are_one_persons_own(add_pairs, warehouse, dashboard, sign_in):
    add_pairs(TEXT, ARABIC_TEXT)
    add_pairs(TEXT, ARABIC_TEXT, claim=ARABIC_CLAIM)
    page = sign_in(f"{dashboard()}/annotate", "First", locale="ar")
    page.get_by_label("الإنجليزية").uncheck()
    click(page, "حفظ اللغات")
    assert page.locator(".claim, .sentence").all_inner_texts() == [ARABIC_CLAIM, ARABIC_TEXT]
    press(page, "s")
    assert page.locator(".empty").is_visible()
    assert [waiting_pairs(warehouse, name, False, 9).height for name in ("first", "b")] == [0, 4]
    click(page, "أعد الأزواج التي تخطّيتها (1)")
    assert page.locator(".claim").inner_text() == ARABIC_CLAIM
    page.get_by_label("العربية").uncheck()
    page.get_by_label("غيرهما").uncheck()
    click(page, "حفظ اللغات")
    assert page.get_by_role("alert").inner_text() == "اختر لغة واحدة على الأقل."


def test_the_queue_leaves_out_dismissed_claims_and_dropped_pairs(add_pairs, warehouse):
    kept, dropped, gold = add_pairs(TEXT, SAILED, DENIED)
    labelling.record(warehouse, rulings=[gold | {"stance": "discuss", "gold": True, "editor": "e"}])
    warehouse.append(pairs=[dropped | {"kept": False}])

    def served():
        found = (waiting_pairs(warehouse, "a", False, 9), gold_pairs(warehouse, "a"))
        return [pair_id for pairs in found for pair_id in pairs["pair_id"]]

    editing.dismiss(warehouse, [kept["claim_id"]], "e")
    assert served() == []
    editing.restore(warehouse, [kept["claim_id"]], "e")
    assert served() == [kept["pair_id"], gold["pair_id"]]


@pytest.mark.parametrize(
    ("highlight", "meant"),
    [
        ("ferry", [SAILED]),
        (f"week. {SAILED} The port", [SAILED]),
        (f"{SAILED} The port denied that it", [SAILED, DENIED]),
        ("said. The port", [DENIED]),
        (" ", ["It rained all week."]),
    ],
)
def test_a_highlight_stands_for_whole_sentences(highlight, meant):
    start = TEXT.index(highlight)
    spans = whole_sentences([(start, start + len(highlight))], split_sentences(TEXT))
    assert [TEXT[left:right] for left, right in spans] == meant


def test_label_studio_gets_gold_pairs_and_its_uneven_highlights_are_one_sentence(
    add_pairs, warehouse, cli, tmp_path
):
    pair, gold = add_pairs(TEXT, DENIED)
    labelling.record(warehouse, rulings=[gold | {"stance": "discuss", "gold": True, "editor": "e"}])
    cli("export", "label-studio", tmp_path / "tasks.json")
    tasks = {one["data"]["text"]: one for one in json.loads((tmp_path / "tasks.json").read_bytes())}
    assert tasks.keys() == {TEXT, DENIED}
    start, end = TEXT.index(SAILED), TEXT.index(DENIED) - 1

    def annotation(by, left, right):
        values = ({"choices": ["agree"]}, {"start": left, "end": right})
        return {"completed_by": by, "result": [{"value": value} for value in values]}

    tasks[TEXT]["annotations"] = [
        annotation(1, start, end - 1),
        annotation(2, start - 2, end + 4),
        annotation(3, start + 4, end),
        annotation({"id": 3, "email": "night@desk.example"}, start + 1, end),
        annotation(4, "/p[1]/text()[1]", "/p[1]/text()[1]"),
    ]
    (tmp_path / "done.json").write_text(json.dumps([tasks[TEXT]]))
    assert "(3 new). Left out: 1." in cli("annotations", "import", tmp_path / "done.json").out
    assert sorted(labels(warehouse)) == [("agree", [SAILED]), ("discuss", [])]
    assert len(labelling.standing_votes(warehouse, pair_id=[pair["pair_id"]])) == 3


def test_an_editor_sees_the_model_and_who_marked_what_and_overwrites_no_colleague(
    add_pairs, warehouse, dashboard, new_page
):
    (pair,) = add_pairs(TEXT)
    votes = [vote(pair, "first", "agree", SAILED), vote(pair, "<b>second", "disagree", DENIED)]
    labelling.record(warehouse, votes)
    url, page, late = dashboard(), new_page(), new_page()
    for editor in (page, late):
        editor.goto(ruling_page(url, pair))
    assert page.inner_text("#model") == "The model’s stance discuss 62%"
    assert ticked(page) == []
    for sentence, who in ((SAILED, "first agree"), (DENIED, "<b>second disagree")):
        assert page.inner_text(f".sentence:has-text('{sentence}') + .markers") == f"Marked by {who}"
    page.get_by_text(DENIED).click()
    press(page, "2")
    late.get_by_text(SAILED).click()
    press(late, "1")
    assert late.get_by_text("yours was not saved").is_visible()
    assert (ticked(late), labels(warehouse)) == ([SAILED], [("disagree", [DENIED])])
    press(late, "1")
    assert labels(warehouse) == [("agree", [SAILED])]


def test_a_long_article_is_shown_whole_and_a_phone_keeps_the_focused_sentence_in_view(
    add_pairs, warehouse, dashboard, sign_in
):
    warehouse.workspace.settings_file.write_text("annotation.annotators = 1")
    filler = " ".join(f"The ferry sailed on Monday with {n} crates." for n in range(130))
    add_pairs(f"{filler} That is false.", claim=CLAIM + " with a great many crates of fruit" * 8)
    page = sign_in(f"{dashboard()}/annotate", "first", viewport=PHONE)
    assert page.locator(".sentence").count() == 131
    page.get_by_text("That is false.").click()
    for _ in range(12):
        page.keyboard.press("k")
        card, focused = (page.locator(one).bounding_box() for one in (".sticky", ":focus"))
        assert card["y"] + card["height"] <= focused["y"] < PHONE["height"]
    assert card["height"] < PHONE["height"] / 3
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    press(page, "2")
    assert labels(warehouse) == [("disagree", ["That is false."])]


def test_behind_https_an_annotator_signs_in_at_the_printed_address_and_votes(
    add_pairs, warehouse, dashboard, browser, tmp_path
):
    warehouse.workspace.settings_file.write_text(f"{SHARED}dashboard.https = true")
    Accounts(warehouse.workspace).add("محرر Night", PASSWORD, "annotator")
    add_pairs(TEXT)
    with (
        tls_proxy(dashboard(), tmp_path) as url,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        page.goto(f"{url}/claims")
        page.fill("[name=name]", "مُحرِّر night")
        page.fill("[name=password]", PASSWORD)
        press(page, "Enter")
        assert page.url.startswith(f"{url}/annotate/")
        assert [(one["secure"], one["httpOnly"]) for one in context.cookies()] == [(True, True)]
        press(page, "3")
        page.goto(f"{url}/claims")
        assert page.url == f"{url}/annotate"
        assert page.goto(f"{url}/adjudicate/annotator?name=x").status == 403
        click(page, "Sign out")
        assert page.url == f"{url}/sign-in"
    stored = warehouse.query("SELECT annotator, stance FROM annotations").rows()
    assert stored == [("محرر Night", "discuss")]


def test_an_editor_sees_why_votes_stopped_counting_and_takes_a_pair_out_of_the_gold(
    add_pairs, warehouse, dashboard, new_page
):
    pairs = add_pairs(*(f"The ferry carried {n} crates." for n in range(10)))
    labelling.record(
        warehouse,
        [vote(p, "first", "unrelated" if n < 3 else "discuss") for n, p in enumerate(pairs)],
        [p | {"stance": "discuss", "gold": n > 0, "editor": "e"} for n, p in enumerate(pairs)],
    )
    url, page = dashboard(), new_page()
    page.goto(ruling_page(url, pairs[0]))
    click(page, "Use it as a hidden gold pair")
    page.goto(f"{url}/adjudicate")
    click(page, "first", "link")
    for words in ("do not count", "right: 7 / 10", "From 10 gold", "more than 75%"):
        assert words in page.inner_text("main")
    assert page.locator("article strong").all_inner_texts() == ["Missed"] * 3 + ["Right"] * 7
    missed = page.locator("article .row").first.text_content()
    assert missed == "Missed Their vote unrelated Ruling discuss"
    page.locator("a.claim").first.click()
    click(page, "Stop using it as a gold pair")
    page.goto(f"{url}/adjudicate/annotator?name=FIRST")
    assert "Their votes count.\n\nGold pairs right: 7 / 9" in page.inner_text("main")


def test_two_spellings_are_one_voter_and_fewer_annotators_settle_the_waiting_pairs(
    add_pairs, warehouse, dashboard, sign_in
):
    settings = warehouse.workspace.settings_file
    settings.write_text("annotation.annotators = 2")
    (pair,) = add_pairs(TEXT)
    warehouse.append(
        annotations=[vote(pair, name, "discuss") for name in ("محرر Night", "محرر night")],
        desk_labels=[pair | {"stance": "discuss", "state": "voted", "random_sample": False}],
    )
    url = dashboard()
    page = sign_in(f"{url}/annotate", "محرّر NIGHT")
    assert (page.inner_text("h1"), labels(warehouse)) == ("Annotate Done: 1", [])
    settings.write_text("annotation.annotators = 1")
    page.goto(f"{url}/adjudicate")
    assert page.locator("tbody td:first-child").all_inner_texts() == ["محرر Night"]
    assert page.locator(".tiles strong").all_inner_texts()[:2] == ["1", "0"]
    assert labels(warehouse) == [("discuss", [])]


def test_accounts_stored_under_two_spellings_are_one_persons(warehouse):
    accounts, path = Accounts(warehouse.workspace), warehouse.workspace.root / "users.json"
    accounts.add("Night", PASSWORD, "editor")
    accounts.add("other", "another pass phrase", "annotator")
    both = path.read_text().replace('"other"', '"night"')
    path.write_text(both)
    stamps = [accounts.verify("NIGHT", password) for password in (PASSWORD, "another pass phrase")]
    assert [accounts.role("night", stamp) for stamp in stamps] == ["editor", "annotator"]
    with pytest.raises(InputError, match="--role"):
        accounts.add("NIGHT", PASSWORD)
    accounts.add("NIGHT", PASSWORD, "annotator")
    assert list(accounts.people()) == ["Night"]
    assert [accounts.role("night", stamp) for stamp in stamps] == [None, None]
    path.write_text(both)
    accounts.remove("nIGHT")
    assert accounts.people() == {}


def test_every_error_of_the_pages_has_its_arabic():
    pages = ("access", "accounts", "pair_forms")
    paths = [FOLDER / f"{name}.py" for name in pages]
    paths += FOLDER.glob("*_pages.py")
    stores = ("annotation_queue", "editing", "publishing")
    modules = ("annotation.votes", *(f"warehouse.{name}" for name in stores))
    paths += [Path(find_spec(f"stancehouse.{name}").origin) for name in modules]
    messages = {
        argument.value
        for path in paths
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call)
        for argument in node.exc.args
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    }
    assert "Choose a stance." in messages
    assert messages - arabic().keys() == set()
