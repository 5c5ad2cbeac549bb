import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter

from stancehouse import limits
from stancehouse.claims.files import claims_in, read_claims
from stancehouse.claims.intake import IntakeOptions
from stancehouse.errors import InputError
from stancehouse.files.decoding import read_limited


def nested(depth, inner):
    return json.loads("[" * depth + json.dumps(inner) + "]" * depth)


def test_nesting_is_read_up_to_the_limit_and_refused_past_it():
    def read(value):
        return claims_in(json.dumps(value).encode(), "a.json", IntakeOptions())

    review = {"@type": "ClaimReview", "claimReviewed": "The port closed"}
    assert len(read(nested(limits.NESTING - 1, review)).sightings) == 1
    feed = {"dataFeedElement": [nested(limits.NESTING, review)]}
    for value in (nested(limits.NESTING, review), feed):
        with pytest.raises(InputError, match="nested over 100"):
            read(value)


def test_a_stream_is_refused_once_it_passes_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    assert len(read_limited(io.BytesIO(bytes(2**20)), "it")) == 2**20
    with pytest.raises(InputError, match="over 1 MB"):
        read_limited(io.BytesIO(bytes(2**20 + 1)), "it")


def test_a_file_of_a_known_size_is_refused_unread():
    stream = io.BytesIO(b"claim")
    with pytest.raises(InputError, match="over 512 MB"):
        read_limited(stream, "it", size=limits.FILE_BYTES + 1)
    assert stream.tell() == 0


def spaces(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", " " * 2**21)


def far_corner(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["claim", "The port closed"])
        sheet.write("XFD1048576", "stray")


def long_texts(path):
    pl.DataFrame({"claim": ["word " * 1_000] * 1_000}).write_parquet(path)


def many_rows(path):
    pl.DataFrame({"claim": ["a"] * 100_000}).write_parquet(path)


@pytest.mark.parametrize(
    ("write", "name", "cause"),
    [
        (spaces, "a.xlsx", r"^a.xlsx unpacks to over 1 MB. Split it.$"),
        (far_corner, "a.xlsx", "Cell limit exceeded"),
        (long_texts, "a.parquet", "unpacks to over 1 MB"),
        (many_rows, "a.parquet", "unpacks to over 1 MB"),
    ],
)
def test_a_small_file_that_unpacks_to_a_large_one_is_refused(
    monkeypatch, tmp_path, write, name, cause
):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    path = tmp_path / name
    write(path)
    assert path.stat().st_size < 20_000
    with pytest.raises(InputError, match=cause):
        read_claims(path, IntakeOptions())
