import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stancehouse.errors import InputError
from stancehouse.files.decoding import decode

ARABIC = "claim,rating\nافتتحت بلدية نوران مكتبة جديدة,صحيح\nتراجع إنتاج القمح في الربيع,مضلل\n"
ENGLISH = "claim,rating\nThe mayor’s “new” library opened,true\nA café sold bread for £9,false\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", [ARABIC, ENGLISH])
def test_unicode_is_read_in_each_of_its_forms(text, encoding):
    assert decode(text.encode(encoding), "claims.csv") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ARABIC, "cp1256"),
        (ARABIC, "iso8859-6"),
        (ARABIC, "cp720"),
        (ENGLISH, "cp1252"),
        (ENGLISH * 5, "mac-roman"),
        # Some pairs of these bytes are sound UTF-8.
        ("قال: «هذا خطأ»، وسأل عن الفئات أ، ب، ج، وعن «النفط أيضاً»، فهل ارتفع؟", "cp1256"),
        ("سعر القمح", "cp1256"),
    ],
)
def test_older_encodings_are_read(text, encoding):
    assert decode(text.encode(encoding), "claims.csv") == text


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    text=st.sampled_from([ARABIC, ENGLISH, "claim\nA café opened\n", "claim\nIt cost £9\n"]),
    at=st.integers(0, 90),
    stray=st.integers(0x80, 0xFF),
    mark=st.sampled_from([b"", b"\xef\xbb\xbf"]),
)
def test_a_stray_byte_in_utf8_is_refused_with_its_line(text, at, stray, mark):
    at = text.rfind(" ", 0, at) + 1
    content = mark + text[:at].encode() + bytes([stray]) + b" " + text[at:].encode()
    line = 1 + text[:at].count("\n")
    with pytest.raises(InputError, match=f"claims.csv, line {line}: "):
        decode(content, "claims.csv")


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (ARABIC.encode() + (ARABIC * 50).encode("cp1256"), 5),
        (ARABIC.encode()[:-2], 3),
        (ENGLISH.encode() + b"\0\xa0", 4),
        (ARABIC.replace("\n", "\r").encode() + b"\xa0", 4),
        (ARABIC.encode("utf-16")[:-1], 3),
    ],
    ids=["two encodings", "cut short", "padded", "old line ends", "UTF-16 cut short"],
)
def test_damage_is_named_by_its_line(content, line):
    with pytest.raises(InputError, match=f"line {line}: "):
        decode(content, "claims.csv")
