import csv
import io
import json
from datetime import date

import duckdb
import polars as pl
import pytest
import xlsxwriter

from stancehouse import limits
from stancehouse.claims.files import claims_in, read_claims
from stancehouse.claims.intake import IntakeOptions
from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date
from stancehouse.files.writing import csv_text
from stancehouse.search.documents import document_files, read_documents
from stancehouse.stance.pair_files import read_pairs

ROWS = [("ارتفع سعر الخبز، مرة أخرى", date(2024, 3, 25)), ("Prices rose, again", date(2024, 3, 5))]
CLEAN = f'claim,date\n"{ROWS[0][0]}",2024-03-25\n"{ROWS[1][0]}",2024-03-05\n'


def read(content, name="claims.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return claims_in(content, name, IntakeOptions(**options))


def spreadsheet():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet, dates = book.add_worksheet(), book.add_format({"num_format": "dd/mm/yyyy"})
        sheet.write(0, 0, "March's claims")
        sheet.write_row(2, 1, ["الادعاء", "التاريخ"])
        for at, (claim, day) in enumerate(ROWS, 3):
            sheet.write(at, 1, claim)
            sheet.write_datetime(at, 2, day, dates)
    return buffer.getvalue()


OBJECTS = [{"Claim": claim, "Date": str(day)} for claim, day in ROWS]
VARIANTS = {
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1256"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "unicode.txt": CLEAN.replace('",', '"\t').replace("claim,", "claim\t").encode("utf-16"),
    "semicolons.csv": "sep=;\n" + CLEAN.replace('",', '";').replace("claim,", "CLAIM ;"),
    "titled.csv": "Claims\n,\n\n" + CLEAN + ",\n\n",
    "day-first.csv": CLEAN.replace("2024-03-25", "25/03/2024").replace("2024-03-05", "05/03/2024"),
    "month-first.csv": CLEAN.replace("2024-03-25", "3/25/24").replace("2024-03-05", "3/5/24"),
    "words.csv": CLEAN.replace("2024-03-25", "٢٥ آذار ٢٠٢٤").replace("2024-03-05", "5 March 2024"),
    "list.json": json.dumps({"data": OBJECTS}, indent=2),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "book.xlsx": spreadsheet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_files_as_people_save_them_read_as_the_clean_one(name):
    intake = read(VARIANTS[name], name)
    assert [(row["text"], row["claim_date"]) for row in intake.sightings] == ROWS
    assert not intake.rejections


def test_an_ambiguous_date_stops_with_its_line_and_cure():
    with pytest.raises(InputError, match=r"line 2: the date 01/02/2024.*--date-order"):
        read("claim,date\nPrices rose,01/02/2024")
    (row,) = read("claim,date\nPrices rose,01/02/2024", date_order="mdy").sightings
    assert row["claim_date"] == date(2024, 1, 2)


@pytest.mark.parametrize("written", ["March 2024", "2024", "31/02/2024", "1445-09-01", "soon"])
def test_part_of_a_date_is_not_completed_by_guessing(written):
    assert parse_date(written) is None


def test_bad_rows_are_kept_with_their_lines_and_the_rest_go_in():
    long = "x" * (limits.CLAIM_CHARACTERS + 1)
    intake = read(
        f'claim,truth\n"two\nlines",true\n,false\n{long},\nOil rose,perhaps\na,b,c\nGas fell,'
    )
    assert [row["text"] for row in intake.sightings] == ["two lines", "Gas fell"]
    assert [rejection.line for rejection in intake.rejections] == [4, 5, 6, 7]
    assert "perhaps" in intake.rejections[2].content


def test_a_stray_quote_swallows_no_other_row():
    intake = read('claim,date\n"Oil rose,\nGas fell,\nCoal rose,')
    assert [row["text"] for row in intake.sightings] == ['"Oil rose', "Gas fell", "Coal rose"]


def test_one_column_may_hold_unquoted_commas():
    assert read("claim\nOil rose, then fell").sightings[0]["text"] == "Oil rose, then fell"


def test_an_unknown_column_is_asked_for_by_name():
    with pytest.raises(InputError, match=r"It has: id, rumour_txt.*--column"):
        read("id,rumour_txt\n1,Oil rose")
    assert read("id,rumour_txt\n1,Oil rose", column="Rumour txt").sightings[0]["text"] == "Oil rose"


def test_a_broken_json_line_costs_only_itself():
    intake = read('{"claim": "Oil rose"}\n{"claim": \n' + "[" * 100_000, "claims.jsonl")
    assert [row["text"] for row in intake.sightings] == ["Oil rose"]
    assert [rejection.line for rejection in intake.rejections] == [2, 3]


@pytest.mark.parametrize("content", [bytes(range(256)), CLEAN.encode() + b"\xff"])
def test_binary_and_damaged_text_are_refused(content):
    with pytest.raises(InputError, match="UTF-8"):
        read(content)


def test_a_pair_keeps_its_document_exactly_and_a_bad_one_stops_the_file(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_bytes(b'Claim;Document\r\nOil rose;"  One.\r\nTwo."\r\n')
    assert read_pairs(path)["document"].to_list() == ["  One.\r\nTwo."]
    path.write_text("claim,document\nOil rose,Yes.\nGas fell,\n")
    with pytest.raises(InputError, match="line 3"):
        read_pairs(path)


def test_a_long_cell_is_read_whole_and_the_csv_modules_limit_is_left_as_it_was(tmp_path):
    usual = csv.field_size_limit()
    assert usual < limits.DOCUMENT_CHARACTERS
    document = "Oil rose, again. " * (usual // 10) + "Then it fell."
    path = tmp_path / "pairs.csv"
    path.write_text(f'claim,document\nOil rose,"{document}"\n')
    assert read_pairs(path)["document"].to_list() == [document]
    assert csv.field_size_limit() == usual


def test_documents_come_from_tables_pages_and_text(tmp_path):
    pl.DataFrame(
        {
            "Text": ["One.", "Two."],
            "url": ["https://m.news.example/a", None],
            "date": ["2999-01-01", ""],
        }
    ).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.html").write_text(
        "<html><body><article><p>Three is here.</p></article></body></html>"
    )
    (tmp_path / "c.txt").write_bytes("ارتفع سعر الخبز".encode("cp1256"))
    (tmp_path / ".hidden.txt").write_text("no")
    rows = [row for path in document_files([tmp_path]) for row in read_documents(path).documents]
    assert [(row["text"], row["source"], row["published"]) for row in rows] == [
        ("One.", "news.example", None),
        ("Two.", "a.parquet", None),
        ("Three is here.", "b.html", None),
        ("ارتفع سعر الخبز", "c.txt", None),
    ]


def test_csv_output_holds_no_formula():
    assert csv_text(pl.DataFrame({"a": ["=1+1", "ok"], "b": [-1, 2]})) == "a,b\n'=1+1,-1\nok,2\n"


@pytest.mark.parametrize("text", ["＝1+1", "＠a", "a;=1+1;b", 'a;"+1"', "a\t-1", "a\n=1+1"])
@pytest.mark.parametrize("separator", ",;\t")
def test_csv_output_holds_no_formula_under_any_list_separator(text, separator):
    written = csv_text(pl.DataFrame({"id": [1], "a": [text]}))
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip('"').startswith(tuple("=＝+-@＠"))]


def test_csv_output_leaves_prose_alone():
    text = "Two things; - one\n- two"
    assert pl.read_csv(csv_text(pl.DataFrame({"a": [text]})).encode()).item() == text


def test_a_file_says_what_it_gave_and_what_went_unused():
    intake = read("id,Claim,when\n1,Oil rose,May\n2,,\n3,Gas fell,", exclude=("gas",))
    intake.extend(read('[{"claim": "Oil rose", "desk": "a"}, {"claim": "Gas fell"}]', "b.json"))
    assert intake.notes == [
        "claims.csv: took 1 claim, left out 1, passed over 1 by keyword."
        " Columns read: Claim. Columns not used: id, when.",
        "b.json: took 2 claims. Columns read: claim. Columns not used: desk.",
    ]
    assert read(spreadsheet(), "a.xlsx").notes[0].endswith("Sheets not used: Sheet1.")


def fields(intake, *names):
    return [tuple(row[name] for name in names) for row in intake.sightings]


def test_meedan_checks_export_gives_its_rating_and_the_posts_date_or_the_tips():
    intake = read(
        "Claim,Item page URL,Status,Created by,Submitted at,Social Media Posted at\n"
        "Oil rose,https://desk.example/1,Misleading,a,2023-06-09 08:00:00,2023-06-07 10:00:00\n"
        "Gas fell,https://desk.example/2,In Progress,a,2023-06-10 08:00:00,-\n"
    )
    assert fields(intake, "rating", "claim_date", "claimant", "origin_url") == [
        ("Misleading", date(2023, 6, 7), None, None),
        (None, date(2023, 6, 10), None, None),
    ]
    assert fields(read("claim,status\nOil rose,done"), "rating") == [(None,)]


def test_claimskgs_exports_keep_the_claimant_apart_from_the_reviewer():
    extracted = "claimReview_claimReviewed,claimReview_author_name,creativeWork_author_name\n"
    assert fields(read(f"{extracted}Oil rose,Desk,The mayor"), "claimant", "reviewer") == [
        ("The mayor", "Desk")
    ]
    explored = "text,ratingName,author,source,sourceURL,link\n"
    intake = read(f"{explored}Oil rose,FALSE,The mayor,Desk,https://d.example,https://d.example/1")
    assert fields(intake, "rating", "claimant", "origin_url", "review_url") == [
        ("FALSE", "The mayor", None, "https://d.example/1")
    ]


def test_parquet_may_have_binary_text_and_columns_of_any_type(tmp_path):
    duckdb.sql(
        """SELECT claim, INTERVAL 3 MONTH AS waited, uuid() AS id, MAP {'a': [1]} AS tags,
                  TIME '09:00' AS at, 1.5::DECIMAL(38, 2) AS cost, DATE '2023-06-07' AS date
           FROM (VALUES (encode('ارتفع النفط')), ('\\xFF\\xFE'::BLOB)) AS t(claim)"""
    ).write_parquet(str(tmp_path / "a.parquet"))
    intake = read_claims(tmp_path / "a.parquet", IntakeOptions())
    assert fields(intake, "text", "claim_date") == [("ارتفع النفط", date(2023, 6, 7))]
    assert str(intake.rejections[0]) == "a.parquet, line 2: its claim is binary, and not UTF-8 text"
    assert intake.notes[0].endswith("not used: waited, id, tags, at, cost.")


def test_parquet_may_have_categories_and_zoned_times():
    late = pl.Series(["2023-06-07 23:30"]).str.to_datetime(time_unit="ns", time_zone="America/Lima")
    frame = pl.DataFrame({"claim": pl.Series(["Oil rose"], dtype=pl.Categorical), "date": late})
    frame.write_parquet(buffer := io.BytesIO())
    intake = read(buffer.getvalue(), "a.parquet")
    assert fields(intake, "text", "claim_date") == [("Oil rose", date(2023, 6, 7))]


def test_real_desk_exports_go_in_whole_and_their_ratings_are_not_truth(public_data):
    paths = sorted((public_data / "claim-files/desk-exports").iterdir())
    intakes = [read_claims(path, IntakeOptions()) for path in paths]
    assert [len(intake.sightings) for intake in intakes] == [32, 30, 33]
    sightings = [row for intake in intakes for row in intake.sightings]
    assert [row["text"] for row in sightings if not row["rating"]] == []
    assert {row["truth"] for row in sightings} == {None}
