import pytest

from stancehouse.claims.sameness import kinship

SAME = [
    ("“Peace is near.” — The Pope", 'The Pope said: "Peace is near"'),
    ("وفاة خمسة وعشرين شخصا", "وفاة 25 شخصا"),
    ("وزير الصحة: اللقاح آمن", "قال وزير الصحة إن اللقاح آمن"),
    (
        "The government will raise the price of petrol by 20%",
        "Govt will raise gasoline prices by 20 percent",
    ),
    ("Schools will be closed tomorrow", "Tomorrow schools are shut!"),
    ("The bridge has collapsed in Mosul", "Bridge collapses in Mosul https://example.org/a"),
    ("The bank lost $5 million", "The bank lost 5,000,000 dollars"),
    ("The vaccine doesn't cause cancer", "The vaccine does not cause cancer"),
    ("الحكومة هترفع سعر البنزين بكرة", "سترفع الحكومة أسعار البنزين غداً"),
    ("إغلاق المدارس يوم الأحد", "المدارس مغلقة الاحد"),
    ("وفاة ٣ أطفال في حلب", "وفاة ثلاثة اطفال فى حلب"),
]
DIFFERENT = [
    ("تراجع الصادرات المصرية", "زيادة الصادرات المصرية"),
    ("الحكومة المصرية تحظر التطبيق", "Jordan bans the app"),
    ("It is 5 degrees in Cairo", "It is -5 degrees in Cairo"),
    ("The vaccine causes cancer", "The vaccine doesn't cause cancer"),
    ("The airport opens on Monday", "The airport closes on Monday"),
    ("The airport closes on Monday", "The airport closes on Tuesday"),
    ("The airport closes in March", "The airport closes in April"),
    ("Egypt beat Ghana", "Ghana beat Egypt"),
    ("Bread rises from 5 to 10 pounds", "Bread rises from 10 to 5 pounds"),
    ("A fire killed 12 people", "A fire killed 1.2 people"),
    ("A bridge collapsed in Mosul", "A bridge collapsed in Basra"),
    ("The minister resigned", "The minister denies that he resigned"),
    ("الحكومة هترفع سعر البنزين", "الحكومة مش هترفع سعر البنزين"),
    ("ارتفاع سعر الدولار", "انخفاض سعر الدولار"),
    ("الأهلي هزم الزمالك", "الزمالك هزم الأهلي"),
    ("فاز الأهلي على الزمالك", "الزمالك فاز على الأهلي"),
    ("انهيار جسر في الموصل", "انهيار جسر في البصرة"),
    ("وفاة 3 أطفال في حلب", "Five children died in Aleppo"),
]
LIKELY = [
    ("No, ministers resigned", "No ministers resigned"),
    ("The city cuts water", "The city reduces water"),
    ("وفاة محمد رمضان", "وفاة محمد في رمضان"),
    ("اعتقال ضابط سوري", "ضابط يعتقل سوري"),
    ("سرقة آلاف الدولارات", "سرقة ألف دولار"),
    ("The president died", "The president's brother died"),
    ("The airport closed", "The airport will close"),
    ("The airport closed", "The airport may close"),
    ("He is the minister", "He was the minister"),
    ("The army attacked on Monday", "The army was attacked on Monday"),
    ("Vitamin A cures flu", "Vitamin cures flu"),
    ("Egypt warns of an attack", "Egypt is warned of an attack"),
    (
        "This video shows a flood https://example.org/a",
        "This video shows a flood https://example.org/b",
    ),
    ("اعتقال سلمان", "اعتقال سلمى"),
    ("وفاة طفل في حلب", "وفاة طفلين في حلب"),
    ("أغلقت الحكومة المطار", "ستغلق الحكومة المطار"),
    ("هزم الأهلي الزمالك", "هزم الزمالك الأهلي"),
    ("وفاة 3 أطفال في حلب", "Three children died in Aleppo"),
    ("", "!!"),
]


@pytest.mark.parametrize(
    ("pairs", "expected"), [(SAME, "same"), (DIFFERENT, "different"), (LIKELY, "likely")]
)
def test_close_claims_are_told_apart_whichever_came_first(pairs, expected):
    both_ways = [*pairs, *(pair[::-1] for pair in pairs)]
    found = {pair: kinship(*pair, 0.95) for pair in both_ways}
    assert {pair: kin for pair, kin in found.items() if kin != expected} == {}


def test_a_distant_claim_is_not_suggested():
    assert kinship("The bridge collapsed", "The bridge is long", 0.2) == "different"


def test_what_the_reader_found_opposed_is_not_suggested_but_the_same_words_still_join():
    claim = "The port of Marenna closed"
    for other, unopposed, opposed in (
        ("The port of Marenna closed after a storm", "likely", "different"),
        ("Port of Marenna closed", "same", "same"),
    ):
        assert [kinship(claim, other, 0.9, one) for one in (False, True)] == [unopposed, opposed]
