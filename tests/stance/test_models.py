"""Quality floors for the shipped models, on sentences written for these tests."""

import sys

import polars as pl
import pytest
from stories import AGREES, CLAIM, DISAGREES, UNRELATED

import stancehouse
from stancehouse.errors import InputError, ModelUnavailableError
from stancehouse.names import PROBABILITIES
from stancehouse.settings import EncoderSettings
from stancehouse.stance.trained import Trained, starter_path
from stancehouse.stance.zero_shot import ZeroShot
from stancehouse.warehouse.registry import load_model

ENGLISH = (
    "Fans filled the stadium early. Portugal won the final 3-1 in Madrid on Sunday. Ticket"
    " prices rose by 20 percent this season. The coach thanked the supporters after the match."
)
ARABIC = (
    "امتلأ الملعب مبكرا. فازت تونس بالمباراة النهائية في الدوحة يوم الأحد."
    " وارتفعت أسعار التذاكر بنسبة 20 في المئة هذا الموسم. وشكر المدرب الجمهور بعد المباراة."
)
EDITS = [
    (ENGLISH, "Ticket prices rose by 20 percent", "Ticket prices rose by 60 percent"),
    (ENGLISH, "Portugal won the final 3-1", "Portugal lost the final 3-1"),
    (ENGLISH, "Ticket prices rose this season", "Ticket prices did not rise this season"),
    (ARABIC, "ارتفعت أسعار التذاكر بنسبة ٢٠ في المئة", "ارتفعت أسعار التذاكر بنسبة ٦٠ في المئة"),
    (ARABIC, "ارتفعت أسعار التذاكر هذا الموسم", "انخفضت أسعار التذاكر هذا الموسم"),
    (ARABIC, "فازت تونس بالمباراة النهائية", "لم تفز تونس بالمباراة النهائية"),
    (ARABIC, "Ticket prices rose this season", "Ticket prices fell this season"),
    (
        ENGLISH,
        "فازت البرتغال بالمباراة النهائية في مدريد",
        "خسرت البرتغال المباراة النهائية في مدريد",
    ),
]
RUMOURS = [
    (
        CLAIM,
        "Posts say that the Marwan Bridge reopened to traffic. The city called the reports false.",
    ),
    (
        CLAIM,
        "The Marwan Bridge reopened to traffic, a viral post claims. It spread. This is untrue.",
    ),
    (
        "أغلقت السلطات مطار الريحان",
        "تداولت صفحات أن السلطات أغلقت مطار الريحان. ونفت إدارة المطار الخبر.",
    ),
]


@pytest.fixture
def predict(tmp_path):
    return lambda *pair, model=None: stancehouse.predict(*pair, model, tmp_path / "absent")


@pytest.mark.parametrize(("document", "true", "edited"), EDITS, ids=range(len(EDITS)))
def test_one_change_turns_the_default_from_agree_to_disagree(predict, document, true, edited):
    assert [predict(claim, document).stance for claim in (true, edited)] == ["agree", "disagree"]


@pytest.mark.parametrize(
    ("document", "claim"),
    [
        (ENGLISH, "Portugal won the final in Berlin"),
        (ARABIC, "فازت تونس بالمباراة النهائية في الرباط"),
        ("A fire destroyed a textile factory in Tanta.", "A fire destroyed a bakery in Aswan"),
    ],
    ids=range(3),
)
def test_a_like_event_elsewhere_is_no_agreement(predict, document, claim):
    assert predict(claim, document).probabilities["agree"] < 0.2


@pytest.mark.parametrize("model", ["accurate", "fast"])
@pytest.mark.parametrize(("claim", "document"), RUMOURS, ids=range(len(RUMOURS)))
def test_a_page_that_repeats_a_rumour_to_deny_it_disagrees(predict, model, claim, document):
    prediction = predict(claim, document, model=model)
    assert prediction.stance == "disagree"
    assert document.endswith(prediction.rationale[0].text)


@pytest.mark.parametrize(
    ("claim", "document"),
    [
        (
            "A cargo ship carrying wheat has sunk off the port of Marlowe",
            "A cargo ship carrying wheat has sunk off the port of Marlowe, the agency said on"
            " Monday. But the coast guard denied that any ship was lost. Talks on fees go on.",
        ),
        (
            "وصلت وحدة خاصة من الجيش النورلندي إلى ميناء الرملية",
            "وكانت وكالة محلية أشارت إلى أن وحدة خاصة من الجيش النورلندي وصلت إلى ميناء الرملية."
            " لكن المبعوث النورلندي نفى إرسال بلاده أي قوة عسكرية.",
        ),
    ],
    ids=["en", "ar"],
)
def test_a_denial_in_other_words_outweighs_the_claims_own(predict, claim, document):
    assert predict(claim, document).stance == "disagree"


def test_a_denial_of_the_cause_leaves_the_event_standing(predict):
    claim = "A cargo ship carrying wheat has sunk off the port of Marlowe"
    assert predict(claim, f"{claim}. The owner denied that it was overloaded.").stance == "agree"


def test_passing_a_rumour_on_is_no_agreement_and_denying_something_else_no_denial(predict):
    assert predict(CLAIM, f"There are rumours that {CLAIM}.").stance == "discuss"
    assert (
        predict(CLAIM, f"{CLAIM} on Monday. The mayor denied reports that he will resign.").stance
        == "agree"
    )


FERRY = "A ferry ran aground off the port of Marlowe"
POET = "وفاة شاعر الرملية الأول"


@pytest.mark.parametrize(
    ("claim", "headline", "stance"),
    [
        (FERRY, "Marlowe Ferry Stuck On Rocks After Captain Swerves To Miss Whale", "agree"),
        (FERRY, "Did A Ferry Run Aground Off Marlowe?", "discuss"),
        (FERRY, "Ferry may have run aground off Marlowe: report", "discuss"),
        (FERRY, "No, a ferry didn't run aground off Marlowe", "disagree"),
        (POET, "الرملية تودع شاعرها الأول في جنازة مهيبة", "agree"),
        (POET, "أنباء غير مؤكدة عن وفاة شاعر الرملية الأول", "discuss"),
        (POET, "شاعر الرملية الأول يحيي الليلة أمسية وهو بصحة جيدة", "disagree"),
    ],
    ids=range(7),
)
def test_a_headline_is_read_as_the_press_means_it(predict, claim, headline, stance):
    assert predict(claim, headline).stance == stance


@pytest.mark.parametrize(
    ("question", "stated", "document"),
    [
        ("Has the Marwan Bridge reopened?", "the Marwan Bridge has reopened", AGREES),
        ("هل فازت تونس بالمباراة النهائية؟", "فازت تونس بالمباراة النهائية", ARABIC),
    ],
    ids=["en", "ar"],
)
def test_a_question_is_judged_as_its_statement(predict, question, stated, document):
    assert predict(question, document) == predict(stated, document)


@pytest.mark.parametrize("name", ["accurate", "fast", "zero-shot"])
def test_a_pair_is_judged_alike_alone_and_in_a_batch(warehouse, name, tmp_path, monkeypatch):
    documents = [f"😀\r\n{AGREES}", DISAGREES, UNRELATED, ARABIC, "!!! a"]
    pairs, model = (
        pl.DataFrame({"claim": CLAIM, "document": documents}),
        load_model(warehouse.workspace, name),
    )
    together = model.judge(pairs)
    monkeypatch.setenv("STANCEHOUSE_CACHE", str(tmp_path))
    alone = pl.concat(model.judge(pair) for pair in pairs.iter_slices(1))
    assert together["stance"].to_list()[2:] == ["unrelated"] * 3
    assert abs(
        together.select(PROBABILITIES).to_numpy() - alone.select(PROBABILITIES).to_numpy()
    ).max() < 0.001 + 0.05 * (name == "zero-shot")
    quotes = [(d, r) for d, rs in zip(documents, together["rationale"], strict=True) for r in rs]
    assert quotes
    assert all(document[r["start"] : r["end"]] == r["text"] for document, r in quotes)


def test_predict_stores_nothing_and_refuses_empty_text(predict, tmp_path):
    assert sum(predict(CLAIM, AGREES).probabilities.values()) == pytest.approx(1, abs=1e-4)
    assert not (tmp_path / "absent").exists()
    with pytest.raises(InputError, match="no text"):
        predict(CLAIM, " ")


def test_weights_are_small_and_a_damaged_file_is_named(tmp_path):
    assert starter_path("accurate").stat().st_size < 3 * 2**20
    path = tmp_path / "model.safetensors"
    path.write_bytes(starter_path("fast").read_bytes()[:-100])
    with pytest.raises(ModelUnavailableError, match="damaged"):
        Trained.load(path, EncoderSettings())


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_a_page_that_repeats_the_claim_word_for_word_agrees(name):
    pages = [AGREES, f"Shopkeepers had a busy morning. {CLAIM}.", f"{CLAIM}."]
    judged = stancehouse.predict_many([(CLAIM, page) for page in pages], model=name)
    assert judged["stance"].to_list() == ["agree"] * 3


def test_without_its_extra_zero_shot_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModelUnavailableError, match=r"^torch is not installed.*\[zero-shot\]"):
        ZeroShot(EncoderSettings())
