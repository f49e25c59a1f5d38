from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rashomon.read.dates import day_comes_first, parse

SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日"]


@given(st.dates(date(1000, 1, 1)), st.sampled_from(SPELLINGS))
def test_any_day_in_any_plain_spelling(day, spelling):
    assert parse(day.strftime(spelling), None) == (day, day)


@given(st.dates(date(1000, 1, 1)), st.booleans())
def test_day_and_month_are_never_swapped(day, day_first):
    text = day.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y")
    assert parse(text, day_first) == (day, day)
    if day.day > 12 or day.day == day.month:
        assert parse(text, None) == (day, day)
    else:
        with pytest.raises(ValueError, match="day or the month first"):
            parse(text, None)


@pytest.mark.parametrize("text", ["2032-02", "2/2032", "Feb 2032", "february, 2032", "2032-02-XX"])
def test_a_month_is_the_whole_month(text):
    assert parse(text, None) == (date(2032, 2, 1), date(2032, 2, 29))


def test_a_year_is_the_whole_year():
    assert parse("2031", None) == parse("2031-XX-XX", None) == (date(2031, 1, 1), date(2031, 12, 31))


def test_ordinals_and_short_names():
    assert parse("Tues. 2nd of Sept. 2031", None)[0] == date(2031, 9, 2)


def test_a_column_settles_the_order_only_if_its_dates_agree():
    assert day_comes_first(["4.3.2031", "14.3.2031", "2031-03-20"]) is True
    assert day_comes_first(["3/4/2031", "3/14/2031"]) is False
    assert day_comes_first(["14/3/2031", "3/14/2031"]) is None
    assert day_comes_first(["3/4/2031", "2031-03-20"]) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2031-02-29", "impossible"),
        ("2031-13", "no month 13"),
        ("3/4/31", "four digits"),
        ("14-Mar-31", "four digits"),
        ("14 March", "four digits"),
        ("47920", "serial number"),
        ("before March 2031", "is not a day"),
        ("<2031", "is not a day"),
        ("1-3 March 2031", "is not a day"),
    ],
)
def test_what_cannot_be_known_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text, True)
