import great_expectations as gx
import great_expectations.expectations as gxe
import requests

from stancehouse.dashboards.accounts import Accounts
from stancehouse.expectations.gate import commit_validated
from stancehouse.search.documents import make_document
from stancehouse.warehouse import quarantine
from stancehouse.warehouse.tables import TABLES
from stancehouse.web.extraction import Article

MARKUP = "<img src=/x onerror=\"document.title='run'\"> <b>$column</b> & $$5 ارتفع السعر"
PASSWORD = "a long pass phrase"


def expect_brief_text(warehouse, name, severity):
    brief = gxe.ExpectColumnValueLengthsToBeBetween(column="text", max_value=9, severity=severity)
    context = gx.get_context(project_root_dir=warehouse.workspace.root)
    context.suites.add(gx.ExpectationSuite(name, expectations=[brief]))


def test_a_run_leads_to_its_results_where_text_stays_text(warehouse, dashboard, new_page):
    expect_brief_text(warehouse, "documents.mine", "warning")
    expect_brief_text(warehouse, "dokuments.mine", "critical")
    rows = TABLES["documents"].frame([make_document(Article(MARKUP), "added", "test")])
    commit_validated(warehouse, {"documents": rows}, "a-run")
    url, page, complaints = dashboard(), new_page(), []
    page.route(lambda asked: not asked.startswith(f"{url}/"), lambda route: route.abort())
    page.on("console", lambda message: complaints.append(message.text))
    assert warehouse.workspace.dashboard_address() == url

    page.goto(f"{url}/data-docs/runs/a-run")
    page.get_by_role("link", name="warning").click()
    assert page.locator("td td").first.inner_text() == MARKUP
    assert page.locator("main img, main b, main script").count() == 0
    page.get_by_role("link", name="Validations of this run").click()
    page.get_by_role("link", name="passed").click()
    assert page.locator("section .badge").all_inner_texts() == ["passed"] * 8

    page.goto(url)
    page.get_by_role("link", name="Data Docs").click()
    assert page.locator("#suites .notice a").all_inner_texts() == ["dokuments.mine"]
    page.get_by_role("link", name="stances", exact=True).click()
    assert "four stances sum to one" in page.locator("main").inner_text()
    assert complaints == []
    for absent in ("suites/..%2Fgreat_expectations", "suites/nothing", "results/0"):
        assert requests.get(f"{url}/data-docs/{absent}").status_code == 404


def test_only_editors_see_data_docs(warehouse, dashboard, visitor):
    warehouse.workspace.settings_file.write_text('dashboard.allowed_hosts = ["desk.example"]')
    Accounts(warehouse.workspace).add("labeller-1", PASSWORD, "annotator")
    annotator = visitor(dashboard())
    paths = [f"/data-docs{rest}" for rest in ("", "/runs/a", "/suites/stances", "/results/0")]
    assert all("/sign-in" in annotator.get(path).url for path in paths)
    annotator.post("/sign-in", name="labeller-1", password=PASSWORD)
    assert [annotator.get(path).status_code for path in paths] == [403] * 4


def test_a_claim_sent_to_the_api_meets_the_users_suite(warehouse, dashboard):
    expect_brief_text(warehouse, "sightings.mine", "critical")
    reply = requests.post(f"{dashboard()}/api/claims", json={"text": "Oil rose by half"})
    assert reply.status_code == 422
    assert "expect_column_value_lengths_to_be_between on text" in reply.text
    assert warehouse.query("FROM claims").is_empty()
    assert len(quarantine.batches(warehouse)) == 1
