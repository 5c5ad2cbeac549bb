from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stancehouse.claims.files import claims_in
from stancehouse.claims.intake import IntakeOptions
from stancehouse.errors import InputError
from stancehouse.files.dates import parse_date

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


def read(*dates, **options):
    lines = [f'Oil rose {at} times,"{written}"' for at, written in enumerate(dates)]
    return claims_in("\n".join(["claim,date", *lines]).encode(), "a.csv", IntakeOptions(**options))


def days(intake):
    return [row["claim_date"] for row in intake.sightings]


@pytest.mark.parametrize(
    "written",
    [
        "2023-11-07T23:50:00-08:00",
        "2023-11-07 00:10:00.250+0400",
        "20231107T001000Z",
        "20231107001000",
        "Tue, 07 Nov 2023 00:10:00 +0400",
        "Tue, 7 Nov 23 23:50 EST",
        "Tue Nov 07 23:50:00 -0800 2023",
        "Tue Nov  7 23:50:00 EEST 2023",
        "Tue Nov 07 2023 00:10:00 GMT+0300 (Arabian Standard Time)",
        "Tuesday the 7th of November, 2023 at 9pm",
        "9:15 PM · Nov 7, 2023",
        "Nov. 7th 2023, 21.15",
        "07-Nov-23",
        "07Nov2023",
        "2023-Nov-07",
        "الثلاثاء 07/11/2023 21:15",
        "21:15 - 07.11.2023",
        "٧\u200f/١١\u200f/٢٠٢٣ ٩:١٥ م",
        "الثلاثاء ٧ نوفمبر ٢٠٢٣ - ٠٩:١٥ مساءً بتوقيت القاهرة",
        "نُشر في 7 تشرين الثاني/نوفمبر 2023م",
        "7 نوفمبر (تشرين الثاني) 2023",
        "7 من شهر نونبر عام 2023",
        "7 تشرين ثاني 2023",
        "7 تشرين2 2023",
        "7 ت2 2023",
        "نوفمبر 7, 2023",
        "23 ربيع الآخر 1445",
        "23 Rabi al-Thani 1445 AH",
        "23/4/45 هـ",
        "23/04/1445",
        "1445/04/23",
        "1445-04-23هـ",
        "22 ربيع الثاني 1445 هـ الموافق 7 نوفمبر 2023 م",
        "1445/04/22 هـ - 2023/11/07 م",
    ],
)
def test_a_date_is_the_day_as_written(written):
    assert parse_date(written) == date(2023, 11, 7)


@pytest.mark.parametrize(
    "written",
    [
        "07/11/2023",
        "Tue 07/11/2023",
        "7 November 21:15",
        "7 November 21.15",
        "5-7 November 2023",
        "November 5-17, 2023",
        "7 تشرين 2023",
        "تشرين 2 2023",
        "7 رمضان 2023",
        "7 نوفمبر 45 هـ",
        "1402/08/16",
        "0001-01-01",
        "Tuesday",
        "3 days ago",
    ],
)
def test_nothing_is_guessed(written):
    assert parse_date(written) is None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.integers(-12, 14),
    st.sampled_from([("%d/%m/%Y", "dmy"), ("%m/%d/%y", "mdy"), ("%d %B %Y", "mdy"), ("%F", "dmy")]),
    st.sampled_from(["{}", "%a {}", "%A, {} %I:%M %p", "%H:%M {}", "{} %H:%M:%S %z"]),
    st.sampled_from([{}, ARABIC_DIGITS]),
)
def test_day_and_month_never_swap(moment, zone, form, around, digits):
    zoned = moment.replace(tzinfo=timezone(timedelta(hours=zone)))
    written = zoned.strftime(around.format(form[0])).translate(digits)
    assert parse_date(written, form[1]) == moment.date()


def test_a_column_settles_the_order_whatever_stands_round_its_dates():
    assert days(read("at 9:00 on 06/02/2023", "at 9:00 on 20/02/2023"))[0] == date(2023, 2, 6)
    assert days(read("Fri 06/02/2023", "06/05/2023")) == [date(2023, 6, 2), date(2023, 6, 5)]
    with pytest.raises(InputError, match="--date-order"):
        read("9:00 06/02/2023", "20/4/45 هـ")


def test_a_date_that_is_not_whole_costs_only_itself():
    intake = read("June 2023", "2023-06-02", "n/a", "soon")
    assert days(intake) == [None, date(2023, 6, 2), None, None]
    assert "2 claim dates could not be read" in intake.notes[-1]
    assert "line 2, 'June 2023'" in intake.notes[-1]


def test_a_nested_date_costs_only_itself():
    intake = claims_in(b'[{"claim": "Oil rose", "date": {"y": 2023}}]', "a.json", IntakeOptions())
    assert days(intake) == [None]
    assert "1 claim date could not be read" in intake.notes[-1]
