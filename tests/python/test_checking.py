"""`check` and the tasks for a user's flow, on documents that are handed in."""

import doctest
import re
from pathlib import Path

import lxml.html
import pandas as pd
import polars as pl
import pytest
from stories import AGREES, ALSO_AGREES, ALSO_DISAGREES, CLAIM, DEBUNK, DISAGREES, UNRELATED

import stancehouse
from stancehouse.errors import InputError
from stancehouse.tasks import frames
from stancehouse.warehouse.tables import TABLES

MANUAL = Path(__file__).parents[2] / "docs/python.md"
GOATS = "Traffic is back on the reopened Marwan Bridge, and all of it is goats in small hats."
DENIALS = [
    {"text": DISAGREES, "url": "https://one.example/a"},
    {"text": ALSO_DISAGREES, "url": "https://two.example/a"},
]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(documents, claim=CLAIM, **options):
    return stancehouse.check(claim, documents, "fast", **options)


def test_check_and_the_tasks_give_what_the_command_gives(cli, add_documents, warehouse):
    pages = [
        ("https://one.example/a", AGREES, "2025-03-10"),
        ("https://copy.example/a", f"From the wire. {AGREES}", "2025-03-10"),
        ("https://two.example/a", f"{ALSO_AGREES} Engineers gave it new cables.", "2025-03-11"),
        ("https://fun.example/satire/a", GOATS),
        ("https://facebook.com/a", DEBUNK),
    ]
    claims = [
        f"Is it true that {CLAIM}? 😱",
        f"{CLAIM} today",
        f"{CLAIM}. Engineers replaced its cables.",
        f"A video shows that {CLAIM}",
    ]
    add_documents(*pages)
    stored = cli("check", *claims, "--json").rows
    outcomes = [report["verdict"] or report["status"] for report in stored]
    assert outcomes == ["supported", "unverified", "supported", "needs_editor"]
    assert stored[2]["flags"] == ["several_facts"]

    documents = [dict(zip(("url", "text", "published"), page, strict=False)) for page in pages]
    root, frame = warehouse.workspace.root, pl.DataFrame({"claim": claims})
    commits = warehouse.ledger.present()
    weighed = frames.weigh.fn(frame, frames.judge.fn(frames.search.fn(frame, root)), None, root)
    for claim, report, row in zip(claims, stored, weighed.to_dicts(), strict=True):
        checked = stancehouse.check(claim, documents, workspace=root)
        for name in ("status", "verdict", "confidence", "reason", "flags"):
            assert getattr(checked, name) == row[name] == report[name]
        shown = ("url", "stance", "share", "note")
        expected = [tuple(item[name] for name in shown) for item in report["evidence"]]
        assert checked.evidence.select(shown).rows() == expected
    assert warehouse.ledger.present() == commits


def test_nameless_texts_are_weighed_but_raise_no_confidence():
    named, nameless = check(DENIALS), check([DISAGREES, ALSO_DISAGREES])
    assert (named.verdict, named.reason) == ("refuted", "2 independent sources disagree.")
    assert named.confidence > 0.75
    assert (nameless.verdict, nameless.confidence) == ("refuted", 0.75)
    assert "no url or source" in nameless.reason
    assert check([DENIALS[0], ALSO_DISAGREES]).confidence == 0.75


def test_copies_and_one_publishers_texts_count_once():
    copies = check([DISAGREES, DISAGREES])
    assert copies.verdict == "unverified"
    assert copies.evidence["counted_with"].to_list() == [None, copies.evidence["position"][0]]
    one_desk = pd.DataFrame({"text": [DISAGREES, ALSO_DISAGREES], "source": "Coast Wire"})
    assert check(one_desk).verdict == "unverified"


def test_every_document_is_evidence_or_left_out_with_a_reason():
    wall = "We use cookies to improve your experience. Accept all cookies to continue."
    checked = check([UNRELATED, DENIALS[0], wall, DENIALS[0], CLAIM])
    assert checked.evidence["position"].to_list() == [1]
    assert checked.left_out.select("position", "reason").rows() == [
        (0, "too little in common"),
        (2, "it is a cookie wall or block page"),
        (3, "it was given twice"),
        (4, "a copy of the claim"),
    ]


def test_no_documents_leave_a_claim_unverified():
    checked = check([])
    assert (checked.verdict, checked.status, checked.confidence) == ("unverified", "checked", None)
    assert checked.evidence.schema == check(DENIALS).evidence.schema


def test_a_claim_about_today_is_weighed_as_of_its_date():
    dated = [page | {"published": pd.Timestamp("2025-03-10 09:00")} for page in DENIALS]
    assert check(dated, f"{CLAIM} today").verdict == "unverified"
    assert check(dated, f"{CLAIM} today", claim_date="2025-03-11").verdict == "refuted"


def test_a_workspace_lends_its_ratings_and_a_mistyped_one_is_refused(warehouse, tmp_path):
    assert check(DENIALS, workspace=warehouse.workspace.root).verdict == "refuted"
    rating = {"source": "two.example", "rating": "fake", "weight": 0.0}
    warehouse.commit({"source_ratings": TABLES["source_ratings"].frame([rating])})
    assert check(DENIALS, workspace=warehouse.workspace.root).verdict == "unverified"
    with pytest.raises(InputError, match="no workspace at"):
        check(DENIALS, workspace=tmp_path / "slip")


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (AGREES, "not str. Put a single one in a list"),
        (DENIALS[0], "not dict. Put a single one in a list"),
        ([AGREES, None], r"documents\[1\]: a document must be a text or a mapping, not None"),
        ([{"url": "https://one.example/a"}], "the text is missing"),
        (["https://one.example/a"], "nothing is fetched"),
        ([{"text": AGREES, "url": "Coast Wire"}], "not a web address"),
        ([{"text": AGREES, "published": "01/02/2025"}], "a date such as 2024-12-31"),
        (pl.DataFrame({"text": [AGREES], "date": ["2025-03-10"]}), "'date' is not known"),
    ],
)
def test_wrong_documents_get_a_plain_error(documents, message):
    with pytest.raises(InputError, match=message):
        check(documents)


@pytest.mark.parametrize(
    ("claim", "message"), [([CLAIM], "not list"), ("شكرا 🙏", "no claim here")]
)
def test_what_is_no_claim_gets_a_plain_error(claim, message):
    with pytest.raises(InputError, match=message):
        check(DENIALS, claim)


def test_a_pages_markup_stays_text_in_a_notebook_and_its_codes_stay_out_of_a_terminal():
    markup = "<img src=x onerror=alert(1)>"
    address = 'https://one.example/"><script>alert(1)</script>'
    documents = [
        {"text": f"{markup}\x1b[31m {DISAGREES}", "url": address},
        {"text": ALSO_DISAGREES, "url": "javascript://two.example/%0Aalert(1)"},
    ]
    checked = check(documents, f"{CLAIM} <u>")
    page = lxml.html.fromstring(checked._repr_html_())
    assert page.xpath("//img | //script | //u") == []
    assert page.xpath("//a/@href") == [address]
    assert markup in page.text_content()
    assert markup in repr(checked)
    assert "\x1b" not in repr(checked)


def test_weigh_follows_the_stances_that_it_is_given_and_only_its_own_models():
    claims = pl.DataFrame({"claim": [CLAIM]})
    judged = frames.judge.fn(frames.candidates.fn(claims, DENIALS), "fast")
    assert frames.weigh.fn(claims, judged, "fast")["verdict"].item() == "refuted"
    overruled = judged.with_columns(stance=pl.lit("discuss"))
    assert frames.weigh.fn(claims, overruled, "fast")["verdict"].item() == "unverified"
    with pytest.raises(InputError, match="the same model"):
        frames.weigh.fn(claims, judged.with_columns(model_version=pl.lit("other")), "fast")
    with pytest.raises(InputError, match="not among the `claims`"):
        frames.weigh.fn(pl.DataFrame({"claim": [UNRELATED]}), judged, "fast")


def test_the_tasks_keep_their_columns_with_no_rows():
    def schemas(claims):
        scored = frames.score.fn(frames.candidates.fn(claims, DENIALS))
        judged = frames.judge.fn(scored, "fast")
        return judged.schema, frames.weigh.fn(claims, judged, "fast").schema

    claims = pl.DataFrame({"claim": [CLAIM]})
    assert schemas(claims.clear()) == schemas(claims)


class ApartFromProbabilities(doctest.OutputChecker):
    """A stance's probability moves a little with the processor."""

    def check_output(self, want, got, optionflags):
        want, got = (re.sub(r"agree \d+%", "agree", text) for text in (want, got))
        return super().check_output(want, got, optionflags)


def test_the_manuals_examples_give_what_it_shows(prefect_api):
    manual, names = MANUAL.read_text(encoding="utf-8"), {"__name__": "manual"}
    for block in re.findall(r"```python\n(.*?)```", manual, re.S):
        exec(block, names)
    examples = doctest.DocTestParser().get_doctest(manual, names, MANUAL.name, str(MANUAL), 0)
    outcome = doctest.DocTestRunner(ApartFromProbabilities(), verbose=False).run(examples)
    assert outcome.attempted > 20
    assert outcome.failed == 0
