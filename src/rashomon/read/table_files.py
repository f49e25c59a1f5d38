"""Find the cells of a claims table in a file or a data frame. Nothing here judges a value."""

import csv
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from rashomon.errors import InputError, LimitError
from rashomon.read.table_columns import (
    HEADER_ROWS,
    Note,
    Sheet,
    check_width,
    column_named,
    find_header,
    known_columns,
    likeliest_header,
)

_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
SUFFIXES = (*_TEXT_SUFFIXES, *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES), ".parquet", ".xlsx")

MAX_LINE = 16_000_000  # characters
MAX_SHEET_CELLS = 50_000_000
MAX_WORKBOOK_BYTES = 2 * 2**30  # unpacked
_BATCH = 5_000
_DAMAGE = (
    *(OSError, EOFError, zlib.error, pl.exceptions.PolarsError, pl.exceptions.PanicException),
    *(zipfile.BadZipFile, RuntimeError),  # zipfile raises the latter for a password or an unknown compression
)


class PandasFrame(Protocol):
    """The one method of pandas that is used, so that pandas need not be installed."""

    def to_csv(self, *, index: bool, float_format: str) -> Any: ...


Table = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame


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
    return [(sheet.place, known_columns(sheet, note)) for sheet in sheets]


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
    except UnicodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8" or as .xlsx.') from error
    except _DAMAGE as error:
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
    """The standard library's reader is used because it keeps ids as written, and takes the NaN that Python writes."""
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=lambda _: None
    )
    lines = ((number, line) for number, line in enumerate(_lines(path), 1) if not line.isspace())
    numbers: list[int] = []
    batches = []
    names: dict[str, None] = {}
    while batch := dict(islice(lines, _BATCH)):
        records = [_record(f"{path}, row {number}", line, decoder) for number, line in batch.items()]
        names |= dict.fromkeys(chain.from_iterable(records))
        check_width(str(path), len(names))
        columns = {name: [record.get(name) for record in records] for name in names}
        batches.append(pl.DataFrame(columns, dict.fromkeys(names, pl.String)))
        numbers += batch
    if not names:
        raise InputError(f"{path} holds no claims.")
    return Sheet(str(path), list(names), pl.concat(batches, how="diagonal", rechunk=True), pl.Series(numbers))


def _record(place: str, line: str, decoder: json.JSONDecoder) -> dict[str, str | None]:
    try:
        record = decoder.decode(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: a line must hold one whole JSON object ({error}).") from error
    if not isinstance(record, dict):
        raise InputError(f"{place}: a line must hold one JSON object, with a key for each column.")
    for name, value in record.items():
        if value is not None and not isinstance(value, str):
            if column_named(name):
                raise InputError(f"{place}: {name!r} must be one text or number. Give each value a row of its own.")
            record[name] = "unread"
    return record


def _workbook(path: Path, note: Note) -> list[Sheet]:
    """Read every visible sheet that has most of the required columns, or failing that the likeliest."""
    import fastexcel

    _check_workbook_size(path)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        grids = {sheet.name: sheet.to_polars() for sheet in loaded if sheet.height}
    except fastexcel.FastExcelError as error:
        raise _unreadable(path, error) from error
    visible = [sheet.name for sheet in loaded if sheet.height and sheet.visible == "visible"]
    if not visible:
        raise InputError(f"{path} has no visible sheet with anything in it.")
    scores = {name: likeliest_header(grids[name].head(HEADER_ROWS).rows())[0] for name in visible}
    chosen = [name for name in visible if scores[name] >= 3] or [max(visible, key=scores.__getitem__)]
    for name in grids:
        if name not in chosen:
            note(f"{path}: the sheet {name!r} is hidden or has no header of a claims table, and was not read.")
    return [_worksheet(f"{path}, sheet {name!r}", grids[name], note) for name in chosen]


def _check_workbook_size(path: Path) -> None:
    """The reader sets memory aside for a sheet's whole rectangle, so one stray cell far out could end the process."""
    advice = "Copy the claims to a new workbook, or save them as CSV."
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise LimitError(f"{path} unpacks to more than the limit of {MAX_WORKBOOK_BYTES // 2**30} GB. {advice}")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(r'dimension ref="\w+:([A-Z]+)([0-9]+)"', part.read(4096).decode("latin-1"))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_CELLS:
                raise LimitError(
                    f"{path} has a sheet that reaches to the cell {corner[1]}{corner[2]}, "
                    f"past the limit of {MAX_SHEET_CELLS:,} cells. {advice}"
                )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _worksheet(place: str, grid: pl.DataFrame, note: Note) -> Sheet:
    names, start = find_header(place, grid.head(HEADER_ROWS).rows(), note)
    return Sheet(place, names, grid[start:], pl.int_range(start + 1, grid.height + 1, eager=True))


def _delimited(place: str, lines: Iterator[str], note: Note, first_number: int = 1) -> Sheet:
    """Read CSV with the separator that gives the best header.

    The standard library's reader is used because it takes stray quotes, spaces and ragged rows, and counts rows.
    """
    limit = csv.field_size_limit(MAX_LINE)
    try:
        head = list(islice(lines, HEADER_ROWS))
        separator = max(",;\t|", key=lambda mark: likeliest_header(_split(line, mark) for line in head)[0])
        rows = _numbered_rows(place, chain(head, lines), separator, first_number)
        top = list(islice(rows, HEADER_ROWS))
        names, start = find_header(place, [row for _, row in top], note)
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
