import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from stancehouse.claims.files import claims_in
from stancehouse.claims.intake import IntakeOptions
from stancehouse.errors import InputError

POST = "https://mill.example/post"


def read(content, name, *fields):
    intake = claims_in(content, name, IntakeOptions())
    return [tuple(row[field] for field in fields) for row in intake.sightings]


def workbook(fill):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:E1", "June's tips")
        sheet.write_row("B3", ["claim", "link", "date", "address"])
        sheet.write_column("B4", ["Oil rose", "Gas fell"])
        fill(sheet)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("fill", "origin"),
    [
        (lambda sheet: sheet.write_url("C4", POST, string="المنشور"), POST),
        (lambda sheet: sheet.write_url("C4", f"{POST}#!/7", string="here"), f"{POST}#!/7"),
        (lambda sheet: sheet.write_url("C4", POST, string="https://mill.example/p..."), POST),
        (lambda sheet: sheet.write_url("C4", "https://old.example", string=POST), POST),
        (lambda sheet: sheet.write_url("C4", "internal:Sheet1!A1", string="Radio"), "Radio"),
        (lambda sheet: sheet.write_url("B4", POST, string="Oil rose"), POST),
        (lambda sheet: sheet.write_formula("C4", f'=HYPERLINK("{POST}","a")', value="a"), POST),
        (lambda sheet: sheet.write_row("C4", ['=HYPERLINK($E4,"a")', "", POST]), POST),
    ],
)
def test_a_links_address_is_the_origin(fill, origin):
    rows = read(workbook(fill), "a.xlsx", "text", "origin_url")
    assert rows == [("Oil rose", origin), ("Gas fell", None)]


def test_a_merged_cell_holds_for_each_of_its_rows_and_no_others():
    def fill(sheet):
        sheet.merge_range("D4:D5", "2023-06-07")
        sheet.merge_range("C4:C5", "")
        sheet.write_url("C4", POST, string="Post")
        sheet.write("B6", "Coal rose")
        sheet.merge_range("A7:D7", "July")

    assert read(workbook(fill), "a.xlsx", "claim_date", "origin_url") == [
        (date(2023, 6, 7), POST),
        (date(2023, 6, 7), POST),
        (None, None),
    ]


def test_ods_has_its_links_and_merged_cells_too():
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'  # noqa: E501

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    link = cell(f'<text:a xlink:href="{POST}">Post</text:a>')
    formula = cell("a", f"""table:formula='of:=HYPERLINK("{POST}/2";"a")'""")
    rows = [
        [gap, cell("claim"), cell("date"), cell("link")],
        [gap, cell("Oil rose"), cell("2023-06-07", 'table:number-rows-spanned="2"'), link],
        [gap, cell("Gas fell"), "<table:covered-table-cell/>", formula],
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        '<office:body><office:spreadsheet><table:table table:name="Tips">'
        f'<table:table-row table:number-rows-repeated="3">{gap}</table:table-row>'
        + "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest/>")
        packed.writestr("content.xml", content)
    assert read(buffer.getvalue(), "a.ods", "claim_date", "origin_url") == [
        (date(2023, 6, 7), POST),
        (date(2023, 6, 7), f"{POST}/2"),
    ]


def test_a_spreadsheet_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="not a readable spreadsheet"):
        read(workbook(lambda sheet: None)[:900], "a.xlsx")
