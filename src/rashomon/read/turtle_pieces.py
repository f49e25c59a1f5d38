"""Turtle files cut into pieces that are parsed in parallel, with every cut verified.

A cut follows a line that ends in a full stop, which is only probably the end of a statement. The piece before it is
the proof: if that parses to its end, the cut is sound, and the prefixes at its end are those that the next piece must
have assumed. Pieces are accepted in order. One that fails is joined to the next, or is parsed again with the
right prefixes.
"""

import os
import re
import sys
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from isal import igzip, isal_zlib

from rashomon.errors import InputError, LimitError
from rashomon.read.turtle import TurtleError, opening_directives
from rashomon.workers import Workers

T = TypeVar("T")

SUFFIXES = tuple(suffix + packing for suffix in (".ttl", ".turtle", ".nt") for packing in ("", ".gz"))
MAX_STATEMENT_BYTES = 128 << 20
"""How far the text may run without a line that ends a statement."""

_BOM = b"\xef\xbb\xbf"
_BLOCK = 1 << 18
_SMALL_GZIP = 100_000  # unpacks to about 100 MB at the very most, so one task can take it whole
_STATEMENT_END = re.compile(rb"\.[ \t]*(#[^\r\n]*)?[\r\n]")
_TOO_LONG = f"no line ends a statement within the limit of {MAX_STATEMENT_BYTES >> 20} MB. Write each on a new line"


@dataclass(frozen=True)
class Piece:
    """A stretch of the text of `file`, which is the `number`th of the input."""

    file: Path
    number: int
    start: int
    stop: int  # only an estimate, for a small gzipped file that a worker unpacks
    last: bool = True
    copies: tuple[Path, ...] = ()  # where it lies unpacked, if it is part of a large gzipped file
    directives: str = "\n"  # the prefixes and base that it assumes, as one line

    def text(self) -> Iterator[bytes]:
        """Yield its directives, and then its text in blocks."""
        yield self.directives.encode()
        for path in self.copies or [self.file]:
            with _opened(path) as stream:
                if not self.copies:
                    stream.seek(self.start)
                blocks = _blocks(stream, sys.maxsize if self.last or self.copies else self.stop - self.start)
                if self.start == 0 and path not in self.copies[1:]:
                    yield next(blocks, b"").removeprefix(_BOM)
                yield from blocks


@dataclass(frozen=True)
class Parsed(Generic[T]):
    """What a task made of its pieces, and the directives at the end of the last one."""

    value: T
    directives: str


@dataclass(frozen=True)
class Failed:
    """The first fault that a task met."""

    piece: Piece
    error: TurtleError


def text_size(file: Path) -> int:
    """Return the length of a file's text, which for a gzipped one is an estimate."""
    size = file.stat().st_size
    if not _is_gzipped(file):
        return size
    if size <= _SMALL_GZIP:
        return 15 * size
    with _opened(file) as stream:
        sample = sum(map(len, _blocks(stream, 64 << 20)))
        return size * sample // os.lseek(stream.fileno(), 0, os.SEEK_CUR)


def opening(file: Path) -> bytes:
    """Return the first block of a file's text."""
    with _opened(file) as stream:
        return stream.read(_BLOCK).removeprefix(_BOM)


def cut(files: Sequence[Path], size: int, scratch: Path) -> Iterator[list[Piece]]:
    """Yield the work of one task at a time, about `size` bytes: one piece of a large file, or many small files."""
    whole: list[Piece] = []
    total = 0
    for number, file in enumerate(files):
        for piece in _pieces(file, number, size, scratch):
            is_whole = piece.start == 0 and piece.last
            if is_whole:
                whole.append(piece)
                total += piece.stop
            if whole and (total >= size or not is_whole):
                yield whole
                whole, total = [], 0
            if not is_whole:
                yield [piece]
    if whole:
        yield whole


def parse_verified(
    jobs: Iterator[list[Piece]], task: Callable[[list[Piece]], Parsed[T] | Failed], workers: Workers
) -> Iterator[tuple[list[Piece], T]]:
    """Run `task` on all jobs, and yield in order the results that one pass over each file would have given."""
    running: deque[tuple[list[Piece], Future[Parsed[T] | Failed]]] = deque()
    known: dict[int, str] = {}  # the latest directives that are proven for each file in hand

    def start(job: list[Piece]) -> tuple[list[Piece], Future[Parsed[T] | Failed]]:
        if job[0].start:
            job = [replace(job[0], directives=known.get(job[0].number, job[0].directives))]
        return job, workers.submit(task, job)

    while True:
        running.extend(map(start, islice(jobs, 2 * workers.count - len(running))))
        if not running:
            return
        job, future = running.popleft()
        outcome, piece = future.result(), job[-1]
        if piece.start and piece.directives != known[piece.number]:
            running.appendleft(start(job))
        elif isinstance(outcome, Parsed):
            known = {piece.number: outcome.directives}
            for copy in (copy for done in job for copy in done.copies):
                copy.unlink()
            yield job, outcome.value
        elif outcome.error.unfinished and not outcome.piece.last:
            (following,) = running.popleft()[0] if running else next(jobs)
            running.appendleft(start([_joined(piece, following)]))
        else:
            raise _explain(outcome)


def _is_gzipped(file: Path) -> bool:
    return file.suffix.lower() == ".gz"


@contextmanager
def _opened(file: Path) -> Iterator[BufferedReader]:
    try:
        stream: Any = igzip.open(file) if _is_gzipped(file) else file.open("rb")  # type: ignore[no-untyped-call]
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    try:
        with stream:
            yield stream
    except EOFError:
        raise InputError(f"{file} is cut off: the archive ends early. Copy or download it again.") from None
    except (igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{file} is damaged, or is not gzipped as its name says: {error}.") from None


def _pieces(file: Path, number: int, size: int, scratch: Path) -> Iterator[Piece]:
    gzipped = _is_gzipped(file)
    if file.stat().st_size <= (min(size, _SMALL_GZIP) if gzipped else size):
        yield Piece(file, number, 0, text_size(file))
        return
    guess = opening_directives(opening(file))
    with _opened(file) as stream:
        start, last = 0, False
        while not last:
            copies = (scratch / f"text.{uuid.uuid4().hex}",) if gzipped else ()
            if gzipped:
                _unpack(stream, file, size, *copies)
            else:
                stream.seek(min(start + size, os.fstat(stream.fileno()).st_size))
                _rest_of_statement(stream, file)
            stop, last = stream.tell(), not stream.peek(1)
            yield Piece(file, number, start, stop, last, copies, guess if start else "\n")
            start = stop


def _blocks(stream: BufferedReader, size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, _BLOCK))):
        size -= len(block)
        yield block


def _unpack(stream: BufferedReader, file: Path, size: int, copy: Path) -> None:
    with copy.open("wb") as target:
        target.writelines(_blocks(stream, size))
        target.write(_rest_of_statement(stream, file))


def _rest_of_statement(stream: BufferedReader, file: Path) -> bytearray:
    """Read on to the end of a line that seems to end a statement, or to the end of the file."""
    text = bytearray()
    while line := stream.readline(MAX_STATEMENT_BYTES + 1):
        text += line
        if len(text) > MAX_STATEMENT_BYTES:
            raise LimitError(f"{file}: {_TOO_LONG}.")
        if _STATEMENT_END.search(line[-200:]):
            break
    return text


def _joined(piece: Piece, following: Piece) -> Piece:
    if following.start - piece.start > MAX_STATEMENT_BYTES:
        raise LimitError(f"{piece.file}: {_TOO_LONG}.")
    return replace(piece, stop=following.stop, last=following.last, copies=piece.copies + following.copies)


def _explain(failed: Failed) -> InputError:
    """Name the file, the true line and the cause."""
    piece, error = failed.piece, failed.error
    with _opened(piece.file) as stream:
        lines_before = sum(block.count(b"\n") for block in _blocks(stream, piece.start)) - 1  # less our directives
    place = f"{piece.file}, line {lines_before + error.line}" if error.line else str(piece.file)
    if error.limit:
        return LimitError(f"{place}: {error.cause}.")
    if opening(piece.file).startswith(b"\x1f\x8b"):
        return InputError(f"{piece.file} holds gzipped data. Add .gz to its name, or unpack it.")
    if opening(piece.file).startswith((b"\xff\xfe", b"\xfe\xff")):
        return InputError(f"{piece.file} is in UTF-16. Save it as UTF-8, which Turtle requires.")
    hint = " The file may be cut off, or a quotation mark was left open." if error.unfinished else ""
    return InputError(f"{place}: not valid Turtle: {error.cause}.{hint}")
