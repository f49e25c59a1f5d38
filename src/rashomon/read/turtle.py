"""Turtle and N-Triples, parsed by pyoxigraph into batches of columns.

No triple passes through Python: pyoxigraph writes each back as a line of N-Triples, and NumPy finds the terms in it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import accumulate
from urllib.parse import quote

import numpy as np
import polars as pl
import pyoxigraph as ox
from numpy.typing import NDArray

BASE = "http://relative.invalid/"
"""Relative IRIs resolve against this, so that they mean the same wherever the file lies."""

MAX_NESTED_TRIPLES = 100
MAX_NESTED_BRACKETS = 100_000
MAX_GROWTH = 200
"""How many times longer a text may grow when its prefixes are written out."""

_LONG_LABEL = 24  # the parser gives a node in brackets a random label of about 32 digits
_BATCH_BYTES = 3 << 20

Rows = NDArray[np.intp] | slice
Text = Callable[[], Iterator[bytes]]
"""Yields a text in blocks, from its start at every call."""


@dataclass
class TurtleError(Exception):
    """A fault in a text, at a line counted from the start of that text."""

    cause: str
    line: int | None = None
    limit: bool = False
    unfinished: bool = False  # it reaches the end of the text, so more text might mend it


class Triples:
    """A batch of triples as lines of N-Triples. Only the terms that are asked for are ever copied out.

    A place is 0 for the subject, 1 for the predicate and 2 for the object.
    """

    def __init__(self, lines: bytes, texts: dict[int, int]) -> None:
        """`texts` gives the number of each text that has lines here, by the byte at which they begin."""
        self._lines, self._bytes = pl.lit(pl.Series([lines])), np.frombuffer(lines, np.uint8)
        self._escapes = b"\\" in lines
        # A line is "subject predicate object .", and only an object can hold a space or a quotation mark.
        marks = np.flatnonzero(self._bytes <= ord('"'))
        marks = marks[self._bytes[marks] != ord("!")]
        last = np.flatnonzero(self._bytes[marks] == ord("\n"))
        first = np.append(0, last[:-1] + 1)
        self._stops = (marks[first], marks[first + 1], marks[last - 1])
        self._starts = (np.append(0, marks[last[:-1]] + 1), self._stops[0] + 1, self._stops[1] + 1)
        self._closing_quotes = marks[last - 2]
        counts = np.diff(self._starts[0].searchsorted([*texts, len(lines)]))
        self.texts = np.repeat(np.array([*texts.values()], np.uint64), counts)

    def __len__(self) -> int:
        return len(self.texts)

    def terms(self, place: int, rows: Rows) -> pl.Series:
        """Return terms as N-Triples writes them, in bytes."""
        return self._slices(self._starts[place][rows], self._stops[place][rows])

    def are_blank(self, place: int, rows: Rows) -> NDArray[np.bool_]:
        """Tell which terms are blank nodes."""
        return np.equal(self._bytes[self._starts[place][rows]], ord("_"))  # type: ignore[no-any-return]

    def seem_bracketed(self, place: int, rows: Rows) -> NDArray[np.bool_]:
        """Tell which blank nodes were written in brackets. That is sure unless the parser met `long_labels`."""
        lengths: NDArray[np.intp] = self._stops[place][rows] - self._starts[place][rows]
        return lengths >= len("_:") + _LONG_LABEL

    def values(self, place: int, rows: Rows) -> pl.Series:
        """Return the text of terms that are not blank: a literal's value, or an IRI without its brackets."""
        starts = self._starts[place][rows]
        is_literal = self._bytes[starts] == ord('"')
        stops = np.where(is_literal, self._closing_quotes[rows], self._stops[place][rows] - 1)
        values = self._slices(starts + 1, stops).cast(pl.String)
        if self._escapes:  # those of N-Triples are those of JSON
            escaped = (values.str.contains("\\", literal=True) & pl.Series(is_literal)).arg_true()
            values.scatter(escaped, ('"' + values[escaped] + '"').str.json_decode(pl.String))
        return values

    def _slices(self, starts: NDArray[np.intp], stops: NDArray[np.intp]) -> pl.Series:
        if not len(starts):
            return pl.Series(dtype=pl.Binary)
        places = pl.Series("start", starts).to_frame().hstack([pl.Series("length", (stops - starts).view(np.uint64))])
        return places.select(self._lines.bin.slice(pl.col("start"), pl.col("length"))).to_series()


class _Batcher:
    """A file for pyoxigraph to write N-Triples to, which hands them on a few megabytes at a time."""

    def __init__(self, consume: Callable[[Triples], None]) -> None:
        self._consume = consume
        self.allowance = _BATCH_BYTES
        self._blocks: list[bytes] = []
        self._size = 0
        self._texts: dict[int, int] = {}

    def begin(self, number: int) -> None:
        self._texts[self._size] = number

    def write(self, data: bytes) -> int:
        end = data.rfind(b"\n") + 1 if self._size > _BATCH_BYTES else 0
        if end:
            self._blocks.append(data[:end])
            self.hand_on()
        self._blocks.append(data[end:])
        self._size += len(data) - end
        return len(data)

    def flush(self) -> None:
        pass

    def hand_on(self) -> None:
        lines, texts = b"".join(self._blocks), self._texts
        self._blocks, self._size, self._texts = [], 0, {0: [*texts.values()][-1]}
        self.allowance -= len(lines)
        if self.allowance < 0:
            raise TurtleError(f"its prefixes make it over {MAX_GROWTH} times as long when written out", limit=True)
        if lines:
            self._consume(Triples(lines, texts))


class _Feed:
    """A file for pyoxigraph to read a text from, which looks at each block before the parser does."""

    def __init__(self, text: Text, batcher: _Batcher) -> None:
        self.long_labels = False
        self._text, self._blocks, self._batcher = text, text(), batcher
        self._block, self._tail = BytesIO(), b""
        self._depth, self._nesting_checked = 0, False

    def read(self, size: int) -> bytes:
        if data := self._block.read(size):
            return data
        block = next(filter(None, self._blocks), b"")
        joined = self._tail + block
        self._block, self._tail = BytesIO(block), joined[-2 * _LONG_LABEL :]
        self._batcher.allowance += MAX_GROWTH * len(block)
        self.long_labels = self.long_labels or bool(re.search(rb"_:[^\s,;)\]]{%d}" % _LONG_LABEL, joined))
        self._depth += _unclosed(block)  # a suspicion only, since strings hold brackets too
        if not self._nesting_checked and (self._depth > MAX_NESTED_BRACKETS or re.search(b"<<", joined)):
            self._nesting_checked = True
            _check_nesting(b"".join(self._text()))
        return self._block.read(size)


class Parser:
    """Parses numbered texts one after another, and hands their triples to `consume` in batches."""

    def __init__(self, consume: Callable[[Triples], None], mend: bool = False) -> None:
        # Once glibc has freed so large a block it reuses the memory of batches, and maps no fresh pages for each.
        np.empty(30 << 20, np.uint8)
        self.long_labels = False  # whether any text may have labelled a blank node as the parser would
        self._batcher = _Batcher(consume)
        self._mend = mend  # whether to escape what an IRI may not hold, which is slow

    def parse(self, text: Text, number: int) -> str:
        """Parse a text, and return the prefixes and base in force at its end, as one line of Turtle."""
        self._batcher.begin(number)
        feed = _Feed(text, self._batcher)
        quads = _open(feed, lenient=self._mend)
        try:
            triples = (_mended(quad, text) for quad in quads) if self._mend else quads
            ox.serialize(triples, self._batcher, ox.RdfFormat.N_TRIPLES)  # type: ignore[arg-type]
        except SyntaxError as error:
            whole = b"".join(text())
            at_end = (error.end_lineno or 0) > whole.count(b"\n") + whole.count(b"\r") - whole.count(b"\r\n")
            raise TurtleError(error.msg.partition(": ")[2][:200], error.lineno, unfinished=at_end) from None
        except MemoryError:  # pyoxigraph's word for a token that overflows its buffer
            raise TurtleError("a literal, IRI or comment is longer than the limit of 16 MB", limit=True) from None
        self.long_labels = self.long_labels or feed.long_labels
        return _directives(quads)

    def close(self) -> None:
        """Hand on the last batch."""
        self._batcher.hand_on()


def opening_directives(start: bytes) -> str:
    """Return the prefixes and base in force at the first triple of a text that starts so."""
    quads = _open(start.partition(b"<<")[0], lenient=True)
    with suppress(SyntaxError):
        next(quads, None)
    return _directives(quads)


def _open(text: bytes | _Feed, lenient: bool) -> ox.QuadParser:
    return ox.parse(text, ox.RdfFormat.TURTLE, base_iri=BASE, lenient=lenient)  # type: ignore[arg-type]


def _directives(parser: ox.QuadParser) -> str:
    prefixes = (f"@prefix {name}: <{iri}> ." for name, iri in sorted(parser.prefixes.items()))
    return " ".join([f"@base <{parser.base_iri}> .", *prefixes]) + "\n"


def _check_nesting(text: bytes) -> None:
    """Refuse nesting that would overflow the parser's stack or fill the memory."""
    bare = _without_strings(text)
    steps = (1 if mark[0] == b"<<" else -1 for mark in re.finditer(rb"<<|>>", bare))
    if any(depth > MAX_NESTED_TRIPLES for depth in accumulate(steps, lambda depth, step: max(depth + step, 0))):
        raise TurtleError(f"triples are nested past the limit of {MAX_NESTED_TRIPLES} levels", limit=True)
    blocks = (bare[start : start + MAX_NESTED_BRACKETS] for start in range(0, len(bare), MAX_NESTED_BRACKETS))
    if any(depth > MAX_NESTED_BRACKETS for depth in accumulate(map(_unclosed, blocks))):
        raise TurtleError(f"brackets are nested past the limit of {MAX_NESTED_BRACKETS:,} levels", limit=True)


def _unclosed(block: bytes) -> int:
    """Return how many more brackets open than close."""
    letters = np.frombuffer(block, np.uint8)
    square, round_, *closing = (np.count_nonzero(letters == mark) for mark in b"[(])")
    return int(square + round_ - sum(closing))


def _without_strings(text: bytes) -> bytes:
    strings = [rb"%b(?:\\.|(?!%b)[^\\])*+(?:%b|\Z)" % ((mark,) * 3) for mark in (b'"""', b"'''", b'"', b"'")]
    return re.sub(b"|".join([rb"(<<|>>)", rb"<[^<>\n]*+>", rb"\\.", rb"#[^\r\n]*", *strings]), rb"\1", text, flags=re.S)


def _mended(quad: ox.Quad, text: Text) -> ox.Triple:
    terms = [_mended_iri(term.value, text) if isinstance(term, ox.NamedNode) else term for term in quad.triple]
    return ox.Triple(*terms)


def _mended_iri(iri: str, text: Text) -> ox.NamedNode:
    """Escape spaces and the like as a browser would. A line break or a bracket means that a `>` was lost."""
    if not re.search(r"[<>\r\n]", iri):
        with suppress(ValueError):
            return ox.NamedNode(re.sub(r'[\x00- "{}|^`\\\x7f]|%(?![0-9A-Fa-f]{2})', lambda bad: quote(bad[0]), iri))
        with suppress(ValueError):
            return ox.NamedNode(quote(iri, safe=":/?=&"))
    whole = b"".join(text())
    place = whole.find(iri.removeprefix(BASE).encode())
    raise TurtleError(f"{iri[:80]!r} is not an IRI", whole.count(b"\n", 0, place) + 1 if place >= 0 else None)
