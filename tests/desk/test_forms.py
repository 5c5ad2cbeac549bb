import re

import pytest
from stories import AGREES, CLAIM

from stancehouse.claims.statement import claim_id
from stancehouse.dashboards.accounts import Accounts
from stancehouse.dashboards.errands import Errands
from stancehouse.dashboards.rendering import FOLDER
from stancehouse.dashboards.translation import arabic
from stancehouse.errors import InputError
from stancehouse.tasks.reporting import markdown_table
from stancehouse.warehouse import editing
from stancehouse.warehouse.cases import stored_claims

PASSWORD = "a long pass phrase"


@pytest.fixture(autouse=True)
def no_background_checks(monkeypatch):
    """These tests need no worker. test_browser.py watches the real one."""
    monkeypatch.setattr(Errands, "_run", lambda *_: None)


def listed(visitor, query=""):
    return set(re.findall(r"data-step><bdi>(.*?)</bdi>", visitor.get(f"/claims?{query}").text))


def test_forms_refuse_other_sites_and_hosts(dashboard, visitor, warehouse):
    editor = visitor(dashboard())
    assert editor.get("/claims", headers={"Host": "rebound.example"}).status_code == 400
    for tampering in (
        {"token": "guess"},
        {"headers": {"Origin": "https://other.example"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ):
        assert editor.post("/claims", text="Oil rose", **tampering).status_code == 403
    assert warehouse.query("FROM claims").is_empty()
    elsewhere = editor.get("/language/ar?back=//other.example", allow_redirects=False)
    assert elsewhere.headers["Location"] == "/claims"


def test_sharing_needs_sign_in_and_a_vote_is_the_signed_in_persons(
    checked, dashboard, visitor, warehouse
):
    warehouse.workspace.settings_file.write_text('[dashboard]\nallowed_hosts = ["desk.example"]')
    accounts = Accounts(warehouse.workspace)
    with pytest.raises(InputError, match="users add"):
        dashboard()
    accounts.add("reader", PASSWORD, "annotator")
    person, vote = (
        visitor(dashboard()),
        {name: checked[name] for name in ("claim_id", "document_id")},
    )
    for path in ("/", "/claims", f"/claims/{checked['claim_id']}/report", "/annotate", "/models"):
        assert "/sign-in" in person.get(path).url
    assert person.post("/sign-in", name="reader", password="wrong").status_code == 400
    assert "/annotate/" in person.post("/sign-in", name="reader", password=PASSWORD).url
    assert person.get(f"/claims/{checked['claim_id']}").status_code == 403
    assert person.post("/annotate", stance="agree", **vote).status_code == 400
    person.post("/annotate", stance="discuss", annotator="someone else", **vote)
    assert warehouse.query("SELECT annotator FROM annotations").item() == "reader"
    accounts.remove("reader")
    assert "/sign-in" in person.get("/annotate").url


def test_assigning_dismissing_merging_and_splitting(dashboard, visitor, warehouse):
    editor = visitor(dashboard())
    assert "No claims yet" in editor.get("/claims").text
    texts = ["Oil rose", "Oil went up", "Gas fell", "The port closed and taxes were raised"]
    oil, oil_too, gas, both = (
        editing.submit(warehouse, t, f"https://s{at}.example/") for at, t in enumerate(texts)
    )
    editor.post("/claims/bulk", action="assign", owner="night desk", selected=[oil, gas])
    editor.post("/claims/bulk", action="dismiss", selected=[gas])
    assert listed(editor, "owner=night+desk") == {"Oil rose"}
    assert listed(editor, "owner=night+desk&view=dismissed") == {"Gas fell"}
    assert listed(editor, "flag=several_facts&since=2020-01-01&verdict=pending") == {texts[3]}
    editor.post("/claims/bulk", action="merge", selected=[oil_too, oil])
    editor.post(f"/claims/{both}/reword", text="The port closed\r\nTaxes were raised")
    assert listed(editor) == {"Oil rose", "The port closed", "Taxes were raised"}
    claims = stored_claims(warehouse, [oil, claim_id("Taxes were raised")])
    assert [len(claim.origins) for claim in claims] == [2, 1]
    assert editor.get("/claims/unknown").status_code == 404


def test_an_attachment_and_a_correction_change_the_verdict(cli, add_documents, dashboard, visitor):
    add_documents(("https://one.example/", AGREES))
    (report,) = cli("check", CLAIM, "--json").rows
    editor, here = visitor(dashboard()), f"/claims/{report['claim_id']}"
    debunk = f"The city denied that {CLAIM}. The reports are false."
    editor.post(f"{here}/attach", url="https://facebook.com/city/1", text=debunk)
    assert cli("check", "--json").rows[0]["verdict"] == "disputed"
    editor.post(f"{here}/documents/{report['evidence'][0]['document_id']}", stance="unrelated")
    assert 'class="badge refuted"' in editor.get(here).text
    assert "Was: disputed" in editor.get("/claims").text


def test_every_label_on_a_page_has_its_arabic():
    source = "".join(path.read_text(encoding="utf-8") for path in (FOLDER / "templates").iterdir())
    headings = [
        name
        for row in re.findall(r"heads\(\((.*?)\)\)", source)
        for name in re.findall("'([^',]+)'", row)
    ]
    assert {*re.findall(r"_\('(.*?)'\)", source), *headings} - arabic().keys() == set()


def test_a_claim_is_no_link_or_image_in_an_artifact():
    claims = ["![x](http://a.example) `<b>`|\nz", "www.a.example", "Oil rose 1.5%."]
    assert markdown_table(["claim"], [[claim] for claim in claims]).splitlines()[2:] == [
        "| `![x](http://a.example) '<b>'¦ z` |",
        "| `www.a.example` |",
        "| Oil rose 1.5%. |",
    ]
