"""Turn the cells of a claims table into clean rows, or name the first row that cannot be read."""

import logging

import polars as pl

from rashomon.errors import InputError, suggest
from rashomon.read import dates
from rashomon.read.table_columns import OPTIONAL, REQUIRED, Note
from rashomon.read.table_files import Table, read_cells

warn = logging.getLogger("rashomon").warning

_EMPTY = ("", "-", "–", "—", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None")
_UNKNOWN = ("?", "unknown", "Unknown")  # as a speaker, this would join strangers into one voice
_KINDS = {"event": "event", "relation": "relation"}
_STANCES = {
    **dict.fromkeys(("asserts", "assert", "asserted"), "asserts"),
    **dict.fromkeys(("denies", "deny", "denied"), "denies"),
}
_WORDS = ("source", "event_type", "role", "filler_type", "speaker", "outlet")  # these mean the same in any case
_TIME_OF_DAY = r"(?i)(t|,? (at )?)\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt)?([+-]\d\d:?(\d\d)?)?$"


def read_rows(table: Table, note: Note = warn) -> pl.DataFrame:
    """Return one row for each claim, in the table's order, with every required and optional column.

    Empty cells are null, but `event_kind`, `stance` and `confidence` have their defaults. `date` gives way to
    `first_day` and `last_day`. `note` is told of columns, sheets and title rows that were not read.
    """
    rows = pl.concat(_clean(place, cells, note) for place, cells in read_cells(table, note))
    return rows.with_columns(_commonest_case(rows[column]) for column in _WORDS)


def _clean(place: str, cells: pl.DataFrame, note: Note) -> pl.DataFrame:
    rows = _claims(cells)
    if rows.is_empty():
        raise InputError(f"{place} has a header but no claims below it.")
    for column in REQUIRED:
        _refuse(
            place, rows, column, rows[column].is_null(), "is empty. Fill it in, or remove the row if it is no claim."
        )
    _check_case(place, rows, note)
    return rows.select(*REQUIRED, *(column for column in OPTIONAL if column != "date")).with_columns(
        _keywords(place, rows, "event_kind", _KINDS).fill_null("event"),
        _keywords(place, rows, "stance", _STANCES).fill_null("asserts"),
        _confidences(place, rows).fill_null(1),
        *_days(place, rows),
    )


def _claims(cells: pl.DataFrame) -> pl.DataFrame:
    """Tidy the text, and leave out empty rows and the repeated headers of files that were joined."""
    text = pl.col(*REQUIRED, *OPTIONAL)
    visible = text.str.normalize("NFC").str.replace_all(r"[\u{feff}\u{200b}\u{ad}\u{fffe}\u{ffff}]", "")
    spaced = visible.str.replace_all(r"[\s\p{Cc}]{2,}|[\s\p{Cc}--\x20]", " ").str.strip_chars()
    # The bare role is what follows a predicate's last underscore, so it can hold none.
    role = pl.col("role").str.strip_prefix(pl.col("event_type") + "_").str.replace_all("[_ ]+", " ").str.strip_chars()
    header = pl.all_horizontal(
        pl.col(name).str.to_lowercase().eq_missing(name) for name in ("source", "role", "filler")
    )
    return (
        cells.with_columns(spaced)
        .with_columns(role)
        .with_columns(pl.col(REQUIRED).replace("", None), pl.col(OPTIONAL).replace(_EMPTY, None))
        .with_columns(pl.col("speaker", "outlet", "date", "filler_type", "filler_name").replace(_UNKNOWN, None))
        .filter(pl.any_horizontal(text.is_not_null()), ~header)
    )


def _refuse(place: str, rows: pl.DataFrame, column: str, faulty: pl.Series, cause: str) -> None:
    found = rows.select("row", column).filter(faulty)
    if found.height:
        number, value = found.row(0)
        subject = f"the {column}" if value is None else f"the {column} {value[:60]!r}"
        others = f" {found.height:,} rows have this fault." if found.height > 1 else ""
        raise InputError(f"{place}, row {number}: {subject} {cause}{others}")


def _keywords(place: str, rows: pl.DataFrame, column: str, spellings: dict[str, str]) -> pl.Series:
    valid = list(dict.fromkeys(spellings.values()))
    words = rows[column].str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    unknown = ~words.is_in(list(spellings))
    if unknown.any():
        hint = suggest(words.filter(unknown)[0], valid)
        _refuse(place, rows, column, unknown, f"is neither {' nor '.join(map(repr, valid))}.{hint}")
    return words.replace(spellings)


def _confidences(place: str, rows: pl.DataFrame) -> pl.Series:
    text = rows["confidence"].str.normalize("NFKC").str.replace(",", ".", literal=True)
    number = text.str.strip_suffix("%").str.strip_chars().cast(pl.Float64, strict=False)
    share = number / (1 + 99 * text.str.ends_with("%").cast(pl.Float64))
    faulty = text.is_not_null() & ~share.is_between(0, 1).fill_null(False)
    _refuse(place, rows, "confidence", faulty, "is not a number from 0 to 1. Write it as 0.8 or 80%.")
    return share


def _days(place: str, rows: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Each distinct day is parsed once, so the loop stays short however many rows there are."""
    texts = rows["date"].str.normalize("NFKC").str.replace(_TIME_OF_DAY, "")
    distinct = texts.drop_nulls().unique(maintain_order=True)
    day_first = dates.day_comes_first(distinct)
    periods = []
    for text in distinct:
        try:
            periods.append(dates.parse(text, day_first))
        except ValueError as error:
            _refuse(place, rows, "date", texts == text, f"{error}.")
    first, last = (
        texts.replace_strict(distinct, pl.Series([period[end] for period in periods], dtype=pl.Date), default=None)
        for end in (0, 1)
    )
    return first.cast(pl.Date).alias("first_day"), last.cast(pl.Date).alias("last_day")


def _commonest_case(words: pl.Series) -> pl.Series:
    word = pl.col(words.name)
    counts = words.drop_nulls().value_counts().sort("count", word)
    usual = counts.select(word.last().over(word.str.to_lowercase())).to_series()
    return words.replace(counts[words.name], usual)


def _check_case(place: str, rows: pl.DataFrame, note: Note) -> None:
    """Ids keep their case, so that they agree between files. Fillers can still be linked by name; events cannot."""
    if twins := _case_twins(rows["event"]):
        cause = f"differs only in case from {twins[0]!r}. Spell the two alike, or tell them apart by more."
        _refuse(place, rows, "event", rows["event"] == twins[1], cause)
    if twins := _case_twins(pl.concat([rows["event"], rows["filler"]])):
        note(f"{place}: {twins[0]!r} and {twins[1]!r} differ only in case. Spell them alike if they are one thing.")


def _case_twins(ids: pl.Series) -> list[str]:
    """Return the spellings of the first id that has several."""
    distinct = ids.unique(maintain_order=True)
    lower = distinct.str.to_lowercase()
    repeated = lower.filter(lower.is_duplicated())
    return distinct.filter(lower == repeated[0]).to_list() if len(repeated) else []
