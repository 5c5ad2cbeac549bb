import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.search.queries import make_queries
from stancehouse.text.dialect import standard_wording

REWRITTEN = [
    ("الحكومة هتقفل المطار بكرة", "الحكومة ستغلق المطار غدا"),
    ("حيرفعوا الضرايب النهارده", "سيرفعون الضرائب اليوم"),
    ("الوزير بيقول مفيش فلوس", "الوزير يقول لا يوجد أموال"),
    ("سكّروا الطريق مبارح", "أغلقوا الطريق أمس"),
    ("الدوا ببلاش بالسبيطار، والطيارة طاحت", "الدواء مجانا بالمستشفى، والطائرة سقطت"),
    ("البنك مش هيقفل", "البنك لن يغلق"),
    ("ما رح يرفعوا السعر", "لن يرفعوا السعر"),
    ("المطار ماقفلش", "المطار ما أغلق"),
    ("ما حصلش انفجار", "ما حصل انفجار"),
    ("الدوا مبيعالجش السرطان", "الدواء لا يعالج السرطان"),
    ("ماكو كهربا هسه", "لا يوجد كهرباء الآن"),
]
STANDARD = [
    "The port closed",
    "خرجوا عن بكرة أبيهم",
    "فاز بكرة القدم",
    "ولدوا في الدول العربية",
    "العيش الكريم حق",
    "وأيد البرلمان تغيير الهياكل",
    "هاري كاين يسجل هدفين",
    "ارتفع السعر 50 فلسا",
    "أمر بتحويل الأموال بتدخل من الوزير",
    "فرح الأهالي بعودة مي",
]


@pytest.mark.parametrize(("dialect", "standard"), REWRITTEN)
def test_dialect_words_are_rewritten_and_negation_stays(dialect, standard):
    assert standard_wording(dialect) == standard


@pytest.mark.parametrize("text", STANDARD)
def test_standard_arabic_and_english_are_left_alone(text):
    assert standard_wording(text) == text


@given(st.text(st.characters(max_codepoint=0x5FF)))
def test_other_scripts_are_left_alone(text):
    assert standard_wording(text) == text


def test_a_claim_in_dialect_is_searched_in_both_wordings_at_no_more_cost():
    dialect, standard = REWRITTEN[4]
    queries = make_queries(dialect, {}, 2)
    assert [(query.text, query.weight) for query in queries[:2]] == [(dialect, 1), (standard, 1)]
    assert len(queries) <= 3
