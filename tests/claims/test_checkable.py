import json
from datetime import date

import pytest

from stancehouse.claims.checkable import MAX_CHARACTERS, Utterance, checkable_sentences
from stancehouse.claims.extracting import extract_claims
from stancehouse.errors import InputError

FACT = "The port handled 40 ships last week."
SPEECH = [
    Utterance("Good evening, everyone.", False),
    Utterance(FACT, True),
    Utterance("We will build 3 more docks.", False),
    Utterance("The minister said that the toll will rise.", True),
    Utterance("Who paid for the cranes?", False),
    Utterance("The old harbour deserves a museum.", False),
    Utterance("Wages rose in March, and we must protect them.", True),
    Utterance("The sitting is adjourned.", False),
]
ARABIC_SPEECH = [
    Utterance("أيها الحضور الكريم.", False),
    Utterance("أَغلقت الحكومة ٣ موانئ قبل سنتين.", True),
    Utterance("سنفتح ثلاثة مصانع.", False),
    Utterance("سيطر الجيش على سيناء.", True),
    Utterance("حزب الله سحب مقاتليه.", True),
    Utterance("الله يحمي البلد وأهلها.", False),
    Utterance("المية قاطعة في الجيزة.", True),
    Utterance("ليش سكروا الطريق", False),
]


@pytest.mark.parametrize("speech", [SPEECH, ARABIC_SPEECH])
@pytest.mark.parametrize("between", [" ", "\r\n"])
def test_every_sentence_comes_back_in_order_and_facts_are_ticked(speech, between):
    assert checkable_sentences(between.join(one.text for one in speech)) == speech


def test_a_text_past_the_limit_is_refused():
    assert checkable_sentences(" " * MAX_CHARACTERS) == []
    with pytest.raises(InputError, match="over 200,000 characters"):
        checkable_sentences(" " * (MAX_CHARACTERS + 1))


def test_a_long_document_is_left_out_and_the_rest_of_its_file_is_taken(tmp_path):
    rows = [{"text": f"{FACT} " * 6_000}, {"text": FACT, "published": "2024-03-04"}]
    path = tmp_path / "speeches.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    intake = extract_claims(path)
    assert [row["claim_date"] for row in intake.sightings] == [date(2024, 3, 4)]
    (rejection,) = intake.rejections
    assert "over 200,000" in rejection.reason


def test_extracting_keeps_a_pages_address_and_date_and_adds_nothing_twice(cli, warehouse, tmp_path):
    (page := tmp_path / "speech.html").write_text(
        '<html><head><link rel="canonical" href="https://port.example/speech">'
        '<meta property="article:published_time" content="2024-03-04"></head><body><article>'
        f"<p>{' '.join(one.text for one in SPEECH)}</p></article></body></html>"
    )
    (text := tmp_path / "speech.txt").write_text(
        "\n".join(one.text for one in ARABIC_SPEECH), encoding="utf-16"
    )
    first = cli("ingest", "--extract", page, text)
    assert "speech.html: took 3 of 8 sentences.\nspeech.txt: took 4 of 8 sentences." in first.err
    assert "7 (7 new)" in first.out
    assert "7 (0 new)" in cli("ingest", "--extract", page, text).out
    stored = "SELECT origin_url, claim_date, count(*) FROM sightings GROUP BY ALL ORDER BY 3"
    assert warehouse.query(stored).rows() == [
        ("https://port.example/speech", date(2024, 3, 4), 3),
        (None, None, 4),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-"], "reads files"), (["speech.txt", "--match-only"], "not for --extract")],
)
def test_extracting_refuses_what_it_would_ignore(cli, arguments, message):
    refused = cli("ingest", "--extract", *arguments)
    assert refused.code != 0
    assert message in refused.err
