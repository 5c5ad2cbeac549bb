"""People and text get in only where they belong."""

import io
import shutil

import pytest
import requests
from playwright.sync_api import sync_playwright
from stories import CLAIM, DEBUNK, TWO_SOURCES

from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.errands import Errands

PASSWORD = "a long pass phrase"


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(Errands, "_run", lambda *_: None)


@pytest.fixture
def supported(cli, add_documents):
    add_documents(*TWO_SOURCES)
    return cli("check", CLAIM, "--json").rows[0]


def test_a_new_password_keeps_the_role_and_only_the_option_changes_it(cli, monkeypatch):
    roles = []
    for options in (["--role", "annotator"], [], ["--role", "editor"]):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
        assert cli("users", "add", "labeller-1", *options).code == 0
        roles += [row["role"] for row in cli("users", "list", "--json").rows]
    assert roles == ["annotator", "annotator", "editor"]


def test_after_signing_out_neither_back_nor_the_old_cookie_gets_in(warehouse, dashboard):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    warehouse.workspace.settings_file.write_text('dashboard.allowed_hosts = ["desk.example"]')
    Accounts(warehouse.workspace).add("night-desk", PASSWORD, "editor")
    url = dashboard()
    with sync_playwright() as playwright:
        with_cache = {"ignore_default_args": ["--disable-back-forward-cache"]}
        page = playwright.chromium.launch(executable_path=chromium, **with_cache).new_page()
        page.goto(f"{url}/claims")
        page.fill("[name=name]", "night-desk")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url("**/claims")
        page.goto(f"{url}/models")
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        assert requests.get(f"{url}/claims", cookies=cookies).url.endswith("/claims")
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/sign-in")
        page.go_back(wait_until="commit")
        page.wait_for_url("**/sign-in?back=*")
    assert "/sign-in" in requests.get(f"{url}/claims", cookies=cookies).url


def test_an_attached_text_counts_for_its_claim_alone_and_only_until_it_is_removed(
    supported, cli, dashboard, new_page, schedule
):
    page, other = new_page(), f"{CLAIM} after repairs"
    page.goto(f"{dashboard()}/claims/{supported['claim_id']}")
    page.get_by_text("Attach evidence").click()
    page.get_by_label("Or paste the text").fill(DEBUNK)
    page.get_by_role("button", name="Attach and check").click()
    page.get_by_role("button", name="Remove").wait_for()
    assert len(cli("check", other, "--json").rows[0]["evidence"]) == 2
    assert schedule()[CLAIM] == "disputed"
    page.get_by_role("button", name="Remove").click()
    page.locator("#verdict .supported").wait_for()
    assert "The city denied" not in page.content()
    assert cli("check", CLAIM, "--fresh", "--json").rows[0]["verdict"] == "supported"


def test_a_report_has_the_rating_without_the_note_or_the_models_verdict(
    supported, dashboard, new_page
):
    page = new_page()
    page.goto(f"{dashboard()}/claims/{supported['claim_id']}")
    page.select_option("[name=rating]", "false")
    page.fill("[name=note]", "Our contact at the city hall")
    page.get_by_role("button", name="Save rating").click()
    page.locator(".badge.rated").wait_for()
    with page.expect_download() as downloading:
        page.get_by_text("Download report").click()
    body = downloading.value.path().read_text(encoding="utf-8").partition("<body>")[2]
    assert [part in body for part in (">false<", "<mark>")] == [True, True]
    assert [part in body for part in ("city hall", "supported", "Confidence")] == [False] * 3
