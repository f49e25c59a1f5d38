"""Dates as people write them, widened to the first and last day that they can mean.

Every fault is a `ValueError` whose text can follow "the date '...'"; the caller knows the file and the place.
"""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date

Period = tuple[date, date]
"""The first and the last day."""

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {short: number for number, name in enumerate(_MONTHS, 1) for short in (name, name[:3], name[:4])}
_PADDING = re.compile(r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|(?<=\d)(st|nd|rd|th)\b|\bof\b")


def widen(year: int, month: int | None = None, day: int | None = None) -> Period:
    """Return the days that a partial date covers. A day says nothing without its month."""
    if not 1000 <= year <= 9999:
        raise ValueError("needs a year of four digits")
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    if not 1 <= month <= 12:
        raise ValueError(f"is impossible, as there is no month {month}")
    days = monthrange(year, month)[1]
    if day is None:
        return date(year, month, 1), date(year, month, days)
    if not 1 <= day <= days:
        raise ValueError(f"is impossible, as that month has the days 1 to {days}")
    return date(year, month, day), date(year, month, day)


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Tell from a column's dates whether 04/03/2031 is in March. None if no date shows it, or if they disagree."""
    shown = set()
    for text in texts:
        match _fields(text):
            case [int(first), int(second), int(year)] if first <= 31 < year and (first > 12) != (second > 12):
                shown.add(first > 12)
    return shown.pop() if len(shown) == 1 else None


def parse(text: str, day_first: bool | None) -> Period:
    """Read a day, a month or a year. Whatever could be read in two ways is refused."""
    match _fields(text):
        case [int(number)] if 10_000 <= number < 100_000:
            raise ValueError("looks like a spreadsheet's serial number. Format the column as dates and save it again")
        case [int(number)] if number >= 10_000_000:
            return widen(number // 10_000, number // 100 % 100, number % 100)
        case [int(year)]:
            return widen(year)
        case [int(one), int(other)]:
            return widen(max(one, other), min(one, other))
        case [int(year), int(month), int(day)] if year > 31:
            return widen(year, month, day)
        case [int(first), int(second), int(year)]:
            return _day_and_month(first, second, year, day_first)
        case [str(name), int(year)] | [int(year), str(name)] if name in _MONTH_NUMBERS:
            return widen(year, _MONTH_NUMBERS[name])
        case [int(one), str(name), int(other)] | [str(name), int(one), int(other)] if name in _MONTH_NUMBERS:
            return widen(max(one, other), _MONTH_NUMBERS[name], min(one, other))
    raise ValueError("is not a day, a month or a year. Write it as 2031-03-14, 2031-03 or 2031")


def _fields(text: str) -> list[int | str]:
    """Split into numbers and words. Any other sign stays a field, so that "<2031" never passes for 2031."""
    bare = re.sub(r"(-xx)+$", "", _PADDING.sub(" ", text.lower()))
    fields = re.findall(r"\d+|[a-z]+|[^ ./,年月日-]", bare)
    return [int(field) if field.isdecimal() and len(field) <= 8 else field for field in fields]


def _day_and_month(first: int, second: int, year: int, day_first: bool | None) -> Period:
    if first == second or max(first, second) > 12:
        return widen(year, min(first, second), max(first, second))
    period = widen(year, second, first) if day_first else widen(year, first, second)
    if day_first is None:
        raise ValueError(
            "may have the day or the month first, and the other dates do not settle it. "
            f"Write it as {year}-{second:02}-{first:02} or {year}-{first:02}-{second:02}"
        )
    return period
