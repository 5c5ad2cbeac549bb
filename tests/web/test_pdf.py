import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stancehouse.errors import InputError
from stancehouse.web.extraction import extract
from stancehouse.web.reading_order import reading_order


def pdf(*lines, mapped=True):
    """A page of (left, top, glyphs), in a font whose glyphs are all 5 points wide."""
    glyphs = sorted({glyph for _, _, line in lines for glyph in line})
    codes = {glyph: f"{code:04x}" for code, glyph in enumerate(glyphs, 1)}
    drawing = "".join(
        f"BT /F1 10 Tf {left} {700 - top} Td <{''.join(map(codes.get, line))}> Tj ET\n"
        for left, top, line in lines
    )
    pairs = "".join(f"<{codes[glyph]}> <{glyph.encode('utf-16-be').hex()}>\n" for glyph in glyphs)
    letters = f"begincmap {len(glyphs)} beginbfchar\n{pairs}endbfchar endcmap"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        "/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        f"<</Type/Font/Subtype/Type0/Encoding/Identity-H{'/ToUnicode 6 0 R' if mapped else ''}"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/Plain/DW 500"
        "/FontDescriptor<</FontBBox[0 0 500 1000]>>>>]>>",
        f"<</Length {len(letters)}>>stream\n{letters}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer<</Size 7/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


def drawn(*pieces):
    """The glyphs from the left, of pieces given from the right. Only Arabic ones are turned."""
    turned = [piece[::-1] if any("ء" <= c <= "ي" for c in piece) else piece for piece in pieces]
    return "".join(reversed(turned))


def column(right, *lines, top=0):
    return [(right - 5 * len(line), top + 12 * at, line) for at, line in enumerate(lines)]


def text_of(*lines):
    return extract(pdf(*lines), "application/pdf").text


@pytest.mark.parametrize(
    ("pieces", "typed"),
    [
        (["خسر الفريق ", "0-2", " أمس"], "خسر الفريق 2-0 أمس"),
        (["خسر الفريق ", "٠-٢"], "خسر الفريق ٢-٠"),
        (["2-0", " نتيجة اللقاء"], "2-0 نتيجة اللقاء"),
        (["في موسم ", "2022-2021"], "في موسم 2021-2022"),
        (["ارتفع ", "%12.5", " يوم ", "05/06/2022"], "ارتفع 12.5% يوم 05/06/2022"),
        (["لقاح ", "COVID-19", " وشبكة ", "5G"], "لقاح COVID-19 وشبكة 5G"),
        (["ذكرت ", "Nour Radio (UK)", " ذلك اليوم"], "ذكرت Nour Radio (UK) ذلك اليوم"),
        (["قال )الوزير( إنه »خطأ« ]كذا["], "قال (الوزير) إنه «خطأ» [كذا]"),
        (["قال (الوزير) إنه «خطأ» [كذا]"], "قال (الوزير) إنه «خطأ» [كذا]"),
        (
            ["قالت ", "Nouran Water Company", " ذلك في بيانها"],
            "قالت Nouran Water Company ذلك في بيانها",
        ),
    ],
)
def test_an_arabic_line_reads_as_it_was_typed(pieces, typed):
    assert text_of(*column(500, drawn(*pieces))) == typed


def test_an_arabic_line_is_turned_round_but_for_its_numbers_and_latin():
    glyphs = [*"Nour Power ", *" شركة"[::-1], *"40.5", *"بقدرة "[::-1]]
    assert reading_order(glyphs) == "بقدرة 40.5 شركة Nour Power"


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(0, 3000).map(str), min_size=1, max_size=3), st.sampled_from("-–"))
def test_a_score_or_range_keeps_its_order(numbers, dash):
    line = drawn("النتيجة ", dash.join(reversed(numbers)), " أمس")
    assert reading_order(list(line)) == f"النتيجة {dash.join(numbers)} أمس"


@pytest.mark.parametrize("rest", ["", " أمس"])
def test_a_score_that_wraps_to_the_next_line_keeps_its_order(rest):
    lines = column(500, drawn("خسر فريق نوران بنتيجة"), drawn("0-2", rest))
    assert text_of(*lines) == f"خسر فريق نوران بنتيجة 2-0{rest}"


def test_a_score_in_a_cell_of_its_own_is_as_drawn():
    lines = column(500, drawn("النتيجة"), "2-0", "1-4")
    assert text_of(*lines) == "النتيجة 2-0 1-4"


def test_a_ligature_keeps_its_letters_in_order():
    assert text_of((100, 0, ["م", "لا", "س", " ", "\ufefb"])) == "لا سلام"


def test_arabic_quoted_in_english_is_turned_round():
    line = f"The notice said {drawn('مغلق اليوم')} (closed) after the 2-0 loss."
    assert text_of((50, 0, line)) == "The notice said مغلق اليوم (closed) after the 2-0 loss."


def test_arabic_columns_are_read_from_the_right_and_a_sentence_runs_across_them():
    heading = column(500, drawn("تقرير بلدية نوران عن المكتبة الجديدة وعن الحي القديم"))
    right = column(500, drawn("افتتحت المكتبة يوم الأحد."), drawn("ونفى رئيس البلدية أن"), top=40)
    left = column(340, drawn("تكون قد أغلقت."), drawn("وتضم تسعين ألف كتاب."), top=40)
    assert text_of(*left, *right, *heading).split("\n") == [
        "تقرير بلدية نوران عن المكتبة الجديدة وعن الحي القديم",
        "افتتحت المكتبة يوم الأحد. ونفى رئيس البلدية أن تكون قد أغلقت. وتضم تسعين ألف كتاب.",
    ]


@pytest.mark.parametrize("leading", [12, 30])
@pytest.mark.parametrize(
    ("end", "start", "mended"),
    [
        ("li-", "brary", "library"),
        ("har\u2010", "bour", "harbour"),
        ("Nou\u00ad", "ran", "Nouran"),
        ("govern-", "ment", "government"),
        ("well-", "known", "well-known"),
        ("forty-", "two", "forty-two"),
    ],
)
def test_a_word_broken_at_a_lines_end_is_mended(end, start, mended, leading):
    text = text_of((50, 0, f"They spoke of the {end}"), (50, leading, f"{start} all day."))
    assert text == f"They spoke of the {mended} all day."


def test_hyphens_in_names_and_numbers_stay():
    lines = ["Cases of COVID-", "19 fell in 2021-", "2022 on the Nouran-", "Tel road -", "a first."]
    text = text_of(*[(50, 12 * at, line) for at, line in enumerate(lines)])
    assert text == "Cases of COVID-19 fell in 2021-2022 on the Nouran-Tel road - a first."


def test_a_font_that_names_no_letters_is_refused():
    with pytest.raises(InputError, match="garbled"):
        extract(pdf((50, 0, "The library opened."), mapped=False), "application/pdf")


def test_a_printed_wall_is_refused():
    with pytest.raises(InputError, match="wall"):
        text_of((50, 0, "Verify you are human to go on."))
