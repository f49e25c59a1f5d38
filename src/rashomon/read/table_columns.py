"""Find the header of a claims table, and give its columns their proper names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import polars as pl
from rapidfuzz.distance import OSA

from rashomon.errors import InputError, LimitError, suggest

REQUIRED = ("source", "event", "event_type", "role", "filler")
OPTIONAL = (
    *("event_kind", "event_name", "filler_type", "filler_name"),
    *("confidence", "date", "quote", "url", "stance", "speaker", "outlet"),
)
MAX_COLUMNS = 2_000
HEADER_ROWS = 50  # how far down the header may stand
_COLUMNS = {column.replace("_", ""): column for column in REQUIRED + OPTIONAL}

Note = Callable[[str], object]
"""Takes a sentence about input that was passed over."""


@dataclass(frozen=True)
class Sheet:
    """Cells under their names as written. `numbers` has each row's number as the user's editor shows it."""

    place: str
    names: Sequence[str]
    cells: pl.DataFrame
    numbers: pl.Series


def column_named(name: str | None) -> str | None:
    """Return the column that a header's cell means: "Event Type" and "eventType" give `event_type`."""
    return _COLUMNS.get(_squash(name))


def _squash(name: str | None) -> str:
    return re.sub(r"[\W_]", "", name or "").casefold()


def likeliest_header(rows: Iterable[Sequence[str | None]]) -> tuple[int, int]:
    """Return how many required columns the likeliest header names, and its position."""
    scores = [len(set(REQUIRED).intersection(map(column_named, row[:MAX_COLUMNS]))) for row in rows] or [0]
    return max(scores), scores.index(max(scores))


def find_header(place: str, top: Sequence[Sequence[str | None]], note: Note) -> tuple[list[str], int]:
    """Return the header's names and the position of the row below it."""
    score, position = likeliest_header(top)
    if score < 2:
        raise InputError(f"{place} has no header in its first {HEADER_ROWS} rows. It needs {', '.join(REQUIRED)}.")
    names = [name or "" for name in top[position]]
    check_width(place, len(names))
    required = [column for column, name in enumerate(names) if column_named(name) in REQUIRED]
    for number, row in enumerate(top[:position], 1):
        filled = {column: cell for column, cell in enumerate(row) if cell and cell.strip()}
        if score == len(REQUIRED) and filled.keys() >= set(required):
            raise InputError(
                f"{place}, row {number}: this may be a claim, but stands above the header. Move or remove it."
            )
        if filled:
            note(f"{place}, row {number}: {' '.join(filled.values())[:40]!r} is above the header, and was not read.")
    return names, position + 1


def check_width(place: str, width: int) -> None:
    """Refuse a table too wide to hold, before its cells are gathered."""
    if width > MAX_COLUMNS:
        raise LimitError(f"{place} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Remove the unused ones.")


def known_columns(sheet: Sheet, note: Note) -> pl.DataFrame:
    """Return `row` and every required and optional column, as text."""
    known: dict[str, pl.Series] = {}
    unknown = []
    for name, cells in zip(sheet.names, sheet.cells, strict=True):
        column = column_named(name)
        if column in known:
            raise InputError(f"{sheet.place} has the column {column!r} twice. Keep one.")
        if column:
            known[column] = _text(sheet.place, name, cells)
        elif cells.null_count() < len(cells) and not (cells.dtype == pl.String and (cells == "").all()):
            unknown.append(name.strip())
    if not known.keys() & set(REQUIRED):
        raise InputError(f"{sheet.place} has no header of a claims table. Name the columns {', '.join(REQUIRED)}.")
    absent = [column for column in _COLUMNS.values() if column not in known]
    _check_names(sheet.place, absent, unknown)
    for name in unknown:
        note(f"{sheet.place}: {f'the column {name!r}' if name else 'a column without a name'} was not read.")
    blanks = (pl.lit(None, pl.String).alias(column) for column in absent)
    return pl.DataFrame({"row": sheet.numbers, **known}).with_columns(blanks)


def _check_names(place: str, absent: list[str], unknown: list[str]) -> None:
    """A slip of one letter is refused even in an optional column: without `stance`, a denial becomes an assertion."""
    for column in absent:
        for name in unknown:
            if OSA.distance(_squash(name), _squash(column)) <= 1:
                raise InputError(
                    f"{place} has a column {name!r}. Did you mean {column!r}? If not, give it a name less like that."
                )
    if missing := [column for column in absent if column in REQUIRED]:
        hints = "".join(f" It has {name!r}.{hint}" for name in unknown[:20] if (hint := suggest(name, missing)))
        raise InputError(f"{place} has no column {' or '.join(map(repr, missing))}, which a claim needs.{hints}")


def _text(place: str, name: str, cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype.is_object() or cells.dtype == pl.Duration:
        raise InputError(f"{place}: the column {name!r} holds lists or objects. Give each value a row of its own.")
    if cells.dtype.is_float():  # the id 17 is 17.0 in a column with gaps
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)
