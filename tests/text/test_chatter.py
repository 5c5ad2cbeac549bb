import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stancehouse.text.chatter import is_only_chatter, without_chatter

PORT, AIRPORT = "The port closed on 3 May", "الحكومة أغلقت المطار"
CLEAN = [
    PORT,
    AIRPORT,
    "Share prices fell",
    "Share of women in work rose to 30%",
    "Good Morning America was cancelled",
    "Warning sirens sounded",
    "Urgent care centres closed",
    "URGENT CARE CENTRES CLOSED",
    "Breaking Bad won 16 awards",
    "Hello Kitty is not a cat",
    "Forward Ali Musa joined the club",
    "Guys who smoke die younger",
    "Parents, pupils and staff protested",
    "The protest drew teachers, pupils, parents",
    "Nokia lost its market share",
    "The vaccine is safe, effective, important",
    "The minister said: God help us",
    'The crowd chanted "Stay strong, God is great, pray for us"',
    "Drink hot water, it cures cancer",
    "Acme® says it hit 50° and costs $5 © 2024",
    "The song was #1 and 2*3*4 is 24",
    "It fell to -5 at 10:30, or 1,000.5 in all",
    "See https://a.example/x_y_z?q=1#top for  the law",
    "Yahoo! was sold",
    "Who closed the port?",
    "نشرت الوزارة أرقام البطالة",
    "حزب الله يعلن وقف النار",
    "الشباب يفوز على الهلال",
    "شباب الأردن يفوز بالدوري",
    "جماعة الحوثي تسيطر على الميناء",
    "تحذير من موجة حر في مصر",
    "شارك الآلاف في المسيرة",
    "شاركوا في المظاهرة أمس",
    "وصل قبل أن تغلق الحدود",
    "أرسل مع الوفد رسالة",
    "صباح الخير يا مصر يتوقف عن البث",
    "هتف المتظاهرون الله أكبر",
    "الوضع في المدينة خطير جدا",
    "الحجز على مال منقول",
    "سلام يشكل الحكومة",
    "حذر الناس من السفر إلى الجنوب",
]
BEFORE = [
    "😱😱 ",
    "🇪🇬👨‍👩‍👧👍🏽 1️⃣ ",
    "Forwarded many times\n",
    "[Forwarded] 🚨 ",
    "*URGENT* ",
    "URGENT!!! ",
    "Good morning everyone, ",
    "Hi guys! ",
    "Dear all,\n",
    "Breaking news - ",
    "Please share: ",
    "#عاجل ",
    "عااااجل 🔴 ",
    "عاجل وهام جداً: ",
    "السلام عليكم ورحمة الله وبركاته يا جماعة ",
    "لا حول ولا قوة إلا بالله.. ",
]
AFTER = [
    " 😱😱",
    "❤️",
    "!!!",
    " please share",
    ", is this true?",
    " 🙏 Send this to everyone you love",
    "!! Share before they delete it",
    " #news #breaking_news #مصر",
    " انشروها",
    "، انشر تؤجر",
    " يا جماعة",
    " انشرها ولا تجعلها تقف عندك",
    " ابعتوها لكل حبايبكم",
    "\n(منقول)",
    " 💔 وين المسؤولين؟",
    " هل هذا صحيح؟؟",
    "، الله يستر",
]


@pytest.mark.parametrize("claim", CLEAN)
def test_a_clean_claim_is_left_as_it_is(claim):
    assert without_chatter(claim) == claim
    assert not is_only_chatter(claim)


@pytest.mark.parametrize("claim", [PORT, AIRPORT, "Share prices fell", "حزب الله يعلن وقف النار"])
def test_chatter_comes_off_both_ends(claim):
    messages = [before + claim + after for before in ["", *BEFORE] for after in ["", *AFTER]]
    assert [message for message in messages if without_chatter(message) != claim] == []


@pytest.mark.parametrize(
    ("message", "claim"),
    [
        ("The *port* has 😱 closed", "The port has closed"),
        ("Floods hit #NewYork on Monday", "Floods hit New York on Monday"),
        ("زلزال في #شمال_سوريا #زلزال #عاجل", "زلزال في شمال سوريا"),
        ("Prices rose 5️⃣0️⃣ percent", "Prices rose 50 percent"),
        ("The port closed. Please share! Ships wait.", "The port closed. Ships wait."),
        ("He said ‘the port closed.’ 😱", "He said ‘the port closed.’"),
        ("Who closed the port???", "Who closed the port?"),
        ("Tell everyone the port has closed! Please share", "the port has closed!"),
        ("ادعوا لهم 25 عاملا ماتوا", "25 عاملا ماتوا"),
        ("Did the port close? My brother works there", "Did the port close?"),
    ],
)
def test_the_claims_own_words_stay(message, claim):
    assert without_chatter(message) == claim


@pytest.mark.parametrize(
    "message",
    ["", "😱😱", "Good morning 🌹 please share with everyone you know", "جمعة مباركة يا جماعة"],
)
def test_a_message_with_no_claim_is_given_back(message):
    assert is_only_chatter(message)
    assert without_chatter(message) == message


@given(st.lists(st.sampled_from(CLEAN + BEFORE + AFTER) | st.text(max_size=4), max_size=8))
def test_a_second_pass_changes_nothing(parts):
    message = " ".join(parts)
    once = without_chatter(message)
    assert without_chatter(once) == once
    assert bool(once) == bool(message)


@pytest.mark.parametrize("unit", ["!", "! ", "*a ", "#a ", "😱", " ", "-", "عاجل ", "share, ", "1️⃣"])
def test_long_runs_take_no_time(unit):
    started = time.process_time()
    assert "closed" in without_chatter(f"The port {unit * 10_000}closed").lower()
    assert "port closed" in without_chatter(f"{unit * 10_000}The port closed")
    assert time.process_time() - started < 3
