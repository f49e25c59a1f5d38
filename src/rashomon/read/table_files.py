"""Find the cells of a claims table in a file or a data frame, and name their columns. Nothing here reads a value."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import polars as pl
from rapidfuzz.distance import OSA

from rashomon.errors import InputError, LimitError, suggest

REQUIRED = ("source", "event", "event_type", "role", "filler")
OPTIONAL = (
    *("event_kind", "event_name", "filler_type", "filler_name"),
    *("confidence", "date", "quote", "url", "stance", "speaker", "outlet"),
)
_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
SUFFIXES = (*_TEXT_SUFFIXES, *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES), ".parquet", ".xlsx")

MAX_LINE = 16_000_000  # characters
MAX_COLUMNS = 2_000
HEADER_ROWS = 50  # how far down the header may stand
_BATCH = 5_000
_COLUMNS = {column.replace("_", ""): column for column in REQUIRED + OPTIONAL}


class PandasFrame(Protocol):
    """The one method of pandas that is used, so that pandas need not be installed."""

    def to_csv(self, *, index: bool, float_format: str) -> Any: ...


Table = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
Note = Callable[[str], object]
"""Takes a sentence about input that was passed over."""


@dataclass(frozen=True)
class Sheet:
    """Cells under their names as written. `numbers` has each row's number as the user's editor shows it."""

    place: str
    names: Sequence[str]
    cells: pl.DataFrame
    numbers: pl.Series


def read_cells(table: Table, note: Note) -> list[tuple[str, pl.DataFrame]]:
    """Return the place and the cells of each sheet: `row`, and every known column as text."""
    if isinstance(table, str | PathLike):
        sheets = _file(Path(table), note)
    elif isinstance(table, pl.DataFrame | pl.LazyFrame):
        sheets = [_frame("the data frame", table.lazy().collect())]
    elif hasattr(table, "to_csv"):  # Polars cannot take pandas' text columns without pyarrow
        text = table.to_csv(index=False, float_format="%.15g")
        sheets = [_delimited("the data frame", io.StringIO(text, newline=""), note, first_number=0)]
    else:
        raise InputError(f"A claims table is a file or a Polars or pandas data frame, not a {type(table).__name__}.")
    return [(sheet.place, _known_columns(sheet, note)) for sheet in sheets]


def _file(path: Path, note: Note) -> list[Sheet]:
    name = path.name.lower()
    if not name.endswith(SUFFIXES):
        raise InputError(f"{path} is not a claims table. Those end in {', '.join(SUFFIXES)}.")
    try:
        if name.endswith(".xlsx"):
            return _workbook(path, note)
        if name.endswith(".parquet"):
            with path.open("rb") as file:
                return [_frame(str(path), pl.read_parquet(file))]
        if name.removesuffix(".gz").endswith((".csv", ".tsv")):
            return [_delimited(str(path), _lines(path), note)]
        return [_json_lines(path)]
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8" or as .xlsx.') from error
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: BaseException) -> InputError:
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"{path} cannot be read: {error.strerror}.")
    cause = str(error).partition("\n")[0][:200]
    return InputError(f"{path} is cut off, damaged or not what its name says ({cause}). Save or fetch it again.")


def _lines(path: Path) -> Iterator[str]:
    opener: Callable[..., io.TextIOWrapper] = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        while line := file.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise LimitError(f"{path} has a line past the limit of {MAX_LINE:,} characters. Shorten it.")
            yield line


def _frame(place: str, frame: pl.DataFrame) -> Sheet:
    return Sheet(place, frame.columns, frame, pl.int_range(1, frame.height + 1, eager=True))


def _json_lines(path: Path) -> Sheet:
    lines = {number: line for number, line in enumerate(_lines(path), 1) if not line.isspace()}
    try:
        frame = pl.read_ndjson("".join(lines.values()).encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError as error:
        for number, line in lines.items():  # Polars does not say which line it was
            if not _is_object(line):
                raise InputError(f"{path}, row {number}: a line must hold one whole JSON object.") from error
        raise
    return Sheet(str(path), frame.columns, frame, pl.Series(list(lines)))


def _is_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _workbook(path: Path, note: Note) -> list[Sheet]:
    """Read every visible sheet that has most of the required columns, or failing that the likeliest."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        grids = {sheet.name: sheet.to_polars() for sheet in loaded if sheet.height}
    except fastexcel.FastExcelError as error:
        raise _unreadable(path, error) from error
    visible = [sheet.name for sheet in loaded if sheet.height and sheet.visible == "visible"]
    if not visible:
        raise InputError(f"{path} has no visible sheet with anything in it.")
    scores = {name: _header(grids[name].head(HEADER_ROWS).rows())[0] for name in visible}
    chosen = [name for name in visible if scores[name] >= 3] or [max(visible, key=scores.__getitem__)]
    for name in grids:
        if name not in chosen:
            note(f"{path}: the sheet {name!r} is hidden or has no header of a claims table, and was not read.")
    return [_worksheet(f"{path}, sheet {name!r}", grids[name], note) for name in chosen]


def _worksheet(place: str, grid: pl.DataFrame, note: Note) -> Sheet:
    names, start = _find_header(place, grid.head(HEADER_ROWS).rows(), note)
    return Sheet(place, names, grid[start:], pl.int_range(start + 1, grid.height + 1, eager=True))


def _delimited(place: str, lines: Iterator[str], note: Note, first_number: int = 1) -> Sheet:
    """Read CSV with the separator that gives the best header.

    The standard library's reader is used because it takes stray quotes, spaces and ragged rows, and counts rows.
    """
    limit = csv.field_size_limit(MAX_LINE)
    try:
        head = list(islice(lines, HEADER_ROWS))
        separator = max(",;\t|", key=lambda mark: _header(_split(line, mark) for line in head)[0])
        rows = _numbered_rows(place, chain(head, lines), separator, first_number)
        top = list(islice(rows, HEADER_ROWS))
        names, start = _find_header(place, [row for _, row in top], note)
        body = _even_rows(place, chain(top[start:], rows), len(names))
        schema = {str(position): pl.String for position in range(len(names))}
        batches = [pl.DataFrame(schema=schema)]
        while batch := list(islice(body, _BATCH)):
            batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema, orient="col"))
    finally:
        csv.field_size_limit(limit)
    cells = pl.concat(batches, rechunk=True)
    return Sheet(place, names, cells, pl.int_range(cells.height, eager=True) + start + first_number)


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _numbered_rows(place: str, lines: Iterable[str], separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    number = first
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            yield number, row
            number += 1
    except csv.Error as error:
        raise InputError(
            f"{place}, row {number}: a cell that opens with a quotation mark does not end with one ({error}). "
            "If the file is whole, put all of that cell in quotation marks and double those inside it."
        ) from error


def _even_rows(place: str, rows: Iterable[tuple[int, list[str]]], width: int) -> Iterator[list[str]]:
    """Bring each row to the header's width, unless that would lose a value or hide a cut."""
    number, short = 0, []
    for number, row in rows:
        if len(row) == width:
            yield row
            continue
        if "".join(row[width:]).strip():
            raise InputError(
                f"{place}, row {number}: there are {len(row)} cells under a header of {width}. "
                "Put quotation marks around a value that holds the separator."
            )
        if len(row) < width and "".join(row).strip():
            short.append(number)
        yield (row + [""] * width)[:width]
    if short == [number]:
        raise InputError(
            f"{place}, row {number}: this last row alone has fewer cells than the header, so the file may be cut off. "
            "If it is whole, add the missing separators, or remove the row if it is no claim."
        )


def _squash(name: str | None) -> str:
    return re.sub(r"[\W_]", "", name or "").casefold()


def _header(rows: Iterable[Sequence[str | None]]) -> tuple[int, int]:
    """Return how many columns the likeliest header names, and its position."""
    scores = [len(_COLUMNS.keys() & map(_squash, row[:MAX_COLUMNS])) for row in rows] or [0]
    return max(scores), scores.index(max(scores))


def _find_header(place: str, top: Sequence[Sequence[str | None]], note: Note) -> tuple[list[str], int]:
    """Return the header's names and the position of the row below it."""
    score, position = _header(top)
    if not score:
        raise InputError(f"{place} has no header in its first {HEADER_ROWS} rows. It needs {', '.join(REQUIRED)}.")
    names = [name or "" for name in top[position]]
    _check_width(place, len(names))
    required = [column for column, name in enumerate(names) if _COLUMNS.get(_squash(name)) in REQUIRED]
    for number, row in enumerate(top[:position], 1):
        filled = {column: cell for column, cell in enumerate(row) if cell and cell.strip()}
        if len(required) >= len(REQUIRED) and filled.keys() >= set(required):
            raise InputError(
                f"{place}, row {number}: this may be a claim, but stands above the header. Move or remove it."
            )
        if filled:
            note(f"{place}, row {number}: {' '.join(filled.values())[:40]!r} is above the header, and was not read.")
    return names, position + 1


def _check_width(place: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise LimitError(f"{place} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Remove the unused ones.")


def _known_columns(sheet: Sheet, note: Note) -> pl.DataFrame:
    known: dict[str, pl.Series] = {}
    unknown = []
    for name, cells in zip(sheet.names, sheet.cells, strict=True):
        column = _COLUMNS.get(_squash(name))
        if column in known:
            raise InputError(f"{sheet.place} has the column {column!r} twice. Keep one.")
        if column:
            known[column] = _text(sheet.place, name, cells)
        elif cells.null_count() < len(cells) and not (cells.dtype == pl.String and (cells == "").all()):
            unknown.append(name.strip())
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
