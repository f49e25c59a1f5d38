"""Dates as people write them, widened to the first and last day that they can mean.

Every fault is a `ValueError` whose text can follow "the date '...'"; the caller knows the file and the place.
"""

from calendar import monthrange
from datetime import date

Period = tuple[date, date]
"""The first and the last day."""


def widen(year: int, month: int | None, day: int | None) -> Period:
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
