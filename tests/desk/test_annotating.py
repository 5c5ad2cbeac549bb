"""Annotators and editors at the labelling pages, in Chromium with its back-forward cache on."""

import ast
import io
import json
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from threading import Barrier

import pytest
import requests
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


@pytest.fixture
def sign_in(new_page):
    def signed_in(address, name, password=None, **options):
        page = new_page(**options)
        page.goto(address)
        page.fill("[name=name]", name)
        if password:
            page.fill("[name=password]", password)
        press(page, "Enter")
        return page

    return signed_in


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


def pair_ids(pair):
    return {name: pair[name] for name in ("claim_id", "document_id")}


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


def test_twenty_people_voting_at_once_lose_no_vote(add_pairs, warehouse, dashboard, visitor):
    warehouse.workspace.settings_file.write_text("annotation.annotators = 20")
    (pair,) = add_pairs(TEXT)
    url, together = dashboard(), Barrier(20)

    def cast(number):
        person = visitor(url)
        person.post("/sign-in", name=f"voter {number}")
        together.wait(60)
        return person.post("/annotate", stance="discuss", **pair_ids(pair)).ok

    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(cast, range(20)))
    assert warehouse.query("FROM annotations").height == 20
    assert labels(warehouse) == [("discuss", [])]


def test_a_dismissed_claim_says_so_when_sent_again_and_is_not_served_until_it_is_restored(
    add_pairs, dashboard, sign_in
):
    add_pairs(TEXT)
    url = dashboard()
    page = sign_in(f"{url}/sign-in?back=/claims", "first")
    page.get_by_label(CLAIM).check()
    click(page, "Dismiss")
    page.goto(f"{url}/annotate")
    assert page.get_by_text("Nothing is waiting").is_visible()
    page.goto(f"{url}/claims")
    page.get_by_label("A claim to check").fill(CLAIM)
    press(page, "Enter")
    assert page.get_by_text("This claim is dismissed").is_visible()
    click(page, "Restore")
    assert not page.get_by_text("This claim is dismissed").count()
    page.goto(f"{url}/annotate")
    assert page.inner_text(".claim") == CLAIM


def test_a_new_password_leaves_an_annotator_an_annotator_until_the_role_is_named(
    cli, warehouse, dashboard, sign_in, monkeypatch
):
    def set_password(password, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\n"))
        assert cli("users", "add", "labeller-1", *options).code == 0

    warehouse.workspace.settings_file.write_text(SHARED)
    set_password("the first pass phrase", "--role", "annotator")
    set_password(PASSWORD)
    url = dashboard()
    page = sign_in(f"{url}/claims", "labeller-1", PASSWORD)
    assert (page.url, page.goto(f"{url}/models").status) == (f"{url}/annotate", 403)
    set_password(PASSWORD, "--role", "editor")
    assert sign_in(f"{url}/models", "labeller-1", PASSWORD).inner_text("h1") == "Models"


def test_after_signing_out_neither_back_nor_the_old_cookie_gets_in(warehouse, dashboard, sign_in):
    warehouse.workspace.settings_file.write_text(SHARED)
    Accounts(warehouse.workspace).add("night-desk", PASSWORD, "editor")
    url = dashboard()
    page = sign_in(f"{url}/claims", "night-desk", PASSWORD)
    page.goto(f"{url}/models")
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    assert requests.get(f"{url}/claims", cookies=cookies).url.endswith("/claims")
    click(page, "Sign out")
    page.go_back(wait_until="commit")
    page.wait_for_url("**/sign-in?back=*")
    assert "/sign-in" in requests.get(f"{url}/claims", cookies=cookies).url


def test_the_queue_leaves_out_dropped_pairs_and_a_dismissed_claims_gold(add_pairs, warehouse):
    kept, dropped, gold = add_pairs(TEXT, SAILED, DENIED)
    labelling.record(warehouse, rulings=[gold | {"stance": "discuss", "gold": True, "editor": "e"}])
    warehouse.append(pairs=[dropped | {"kept": False}])

    def served():
        found = (waiting_pairs(warehouse, "a", False, 9), gold_pairs(warehouse, "a"))
        return [pair_id for pairs in found for pair_id in pairs["pair_id"]]

    assert served() == [kept["pair_id"], gold["pair_id"]]
    editing.dismiss(warehouse, [kept["claim_id"]], "e")
    assert served() == []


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


def test_label_studio_gets_gold_pairs_each_voter_counts_once_and_uneven_highlights_are_a_sentence(
    add_pairs, warehouse, cli, tmp_path, dashboard, new_page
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
    shortened = {"pair_id": pair["pair_id"], "stance": "agree", "annotator": 5, "annotation_id": 1}
    (tmp_path / "short.json").write_text(json.dumps([shortened]))
    assert "JSON-MIN" in cli("annotations", "import", tmp_path / "short.json").err
    page = new_page()
    page.goto(ruling_page(dashboard(), pair))
    assert ticked(page) == [SAILED]
    assert page.locator(".markers bdi").all_inner_texts() == [f"label-studio:{n}" for n in "123"]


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
    stores = ("annotation_queue", "editing", "origins", "publishing")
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
