"""Turtle and N-Triples, parsed by pyoxigraph into batches of columns.

No triple passes through Python: pyoxigraph writes each back as a line of N-Triples, and Polars splits the lines.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from urllib.parse import quote

import numpy as np
import polars as pl
import pyoxigraph as ox

BASE = "http://relative.invalid/"
"""Relative IRIs resolve against this, so that they mean the same wherever the file lies."""

MAX_NESTING = 100
MAX_GROWTH = 200
"""How many times longer a text may grow when its prefixes are written out."""

_BATCH_BYTES = 4 << 20


class TurtleError(Exception):
    """A fault in a text, at a line counted from the start of that text."""

    def __init__(self, cause: str, line: int | None = None, limit: bool = False) -> None:
        super().__init__(cause, line, limit)
        self.cause, self.line, self.limit = cause, line, limit

    @property
    def unfinished(self) -> bool:
        """Whether the text stops within a statement, so that more text might mend it."""
        return self.cause.startswith("Unexpected end")


class _Batch:
    """A file for pyoxigraph to write N-Triples to, which hands them on a few megabytes at a time."""

    def __init__(self, consume: Callable[[pl.DataFrame], None]) -> None:
        self.consume = consume
        self.allowance = _BATCH_BYTES
        self.lines = bytearray()
        self.texts: list[int] = []  # the number of each text that has lines here, and where they begin
        self.starts: list[int] = []

    def begin(self, number: int, size: int) -> None:
        self.allowance += MAX_GROWTH * size
        self.texts.append(number)
        self.starts.append(len(self.lines))

    def write(self, data: bytes) -> int:
        self.lines += data
        if len(self.lines) > _BATCH_BYTES and b"\n" in data:
            self.hand_on()
        return len(data)

    def flush(self) -> None:
        pass

    def hand_on(self) -> None:
        end = self.lines.rfind(b"\n") + 1
        self.allowance -= end
        if self.allowance < 0:
            raise TurtleError(f"its prefixes make it over {MAX_GROWTH} times as long when written out", limit=True)
        lines = pl.read_lines(bytes(memoryview(self.lines)[:end])).to_series()
        counts = [self.lines.count(b"\n", *span) for span in zip(self.starts, self.starts[1:], strict=False)]
        numbers = np.repeat(np.array(self.texts, np.uint64), [*counts, len(lines) - sum(counts)])
        terms = lines.str.splitn(" ", 3).struct.rename_fields(["subject", "predicate", "object"]).struct.unnest()
        self.consume(terms.with_columns(text=numbers))
        self.lines, self.texts, self.starts = self.lines[end:], self.texts[-1:], [0]


class Parser:
    """Parses texts one after another, and hands their triples to `consume` in batches.

    A batch has the columns subject, predicate and object, as N-Triples writes them (an object ends in " ."), and
    `text`, the number that came with the text.
    """

    def __init__(self, consume: Callable[[pl.DataFrame], None], mend: bool = False) -> None:
        self._batch = _Batch(consume)
        self._mend = mend  # whether to escape what an IRI may not hold, which is slow

    def parse(self, text: bytes, number: int) -> str:
        """Parse a text, and return the prefixes and base in force at its end, as one line of Turtle."""
        _check_nesting(text)
        triples = _open(text, lenient=self._mend)
        self._batch.begin(number, len(text))
        try:
            ox.serialize(
                (_mended(triple, text) for triple in triples) if self._mend else triples,
                self._batch,  # type: ignore[arg-type]
                ox.RdfFormat.N_TRIPLES,
            )
        except SyntaxError as error:
            raise TurtleError(error.msg.partition(": ")[2][:200], error.lineno) from None
        except MemoryError:  # pyoxigraph's word for a token that overflows its buffer
            raise TurtleError("a literal, IRI or comment is longer than the limit of 16 MB", limit=True) from None
        return _directives(triples)

    def close(self) -> None:
        """Hand on the last batch."""
        if self._batch.lines:
            self._batch.hand_on()


def opening_directives(text: bytes) -> str:
    """Return the prefixes and base in force at the first triple of a text."""
    triples = _open(text.partition(b"<<")[0], lenient=True)
    with suppress(SyntaxError):
        next(triples, None)
    return _directives(triples)


def plain(terms: pl.Series) -> pl.Series:
    """Return the text of objects as a batch gives them: a literal's value, or an IRI without its brackets."""
    term = pl.col(terms.name)
    literal = term.str.split_exact('"', 1).struct.field("field_1")
    texts = (
        terms.to_frame()
        .select(literal.fill_null(term.str.strip_prefix("<").str.strip_suffix(" .").str.strip_suffix(">")))
        .to_series()
    )
    escaped = texts.str.contains("\\", literal=True).arg_true()
    if len(escaped):  # the escapes of N-Triples are those of JSON
        texts.scatter(escaped, terms[escaped].str.extract(r'(".*")').str.json_decode(pl.String))
    return texts


def _open(text: bytes, lenient: bool) -> ox.QuadParser:
    return ox.parse(text, ox.RdfFormat.TURTLE, base_iri=BASE, lenient=lenient)


def _directives(parser: ox.QuadParser) -> str:
    prefixes = (f"@prefix {name}: <{iri}> ." for name, iri in sorted(parser.prefixes.items()))
    return " ".join([f"@base <{parser.base_iri}> .", *prefixes]) + "\n"


def _check_nesting(text: bytes) -> None:
    """Refuse triples nested so deep in triples that they would overflow the parser's stack."""
    if re.search(rb"<<", text):
        steps = (1 if mark == b"<<" else -1 for mark in re.findall(rb"<<|>>", _without_strings(text)))
        if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MAX_NESTING:
            raise TurtleError(f"triples are nested in triples past the limit of {MAX_NESTING} levels", limit=True)


def _without_strings(text: bytes) -> bytes:
    strings = [rb"%b(?:\\.|(?!%b)[^\\])*+(?:%b|\Z)" % ((mark,) * 3) for mark in (b'"""', b"'''", b'"', b"'")]
    return re.sub(b"|".join([rb"(<<|>>)", rb"<[^<>\n]*+>", rb"\\.", rb"#[^\r\n]*", *strings]), rb"\1", text, flags=re.S)


def _mended(quad: ox.Quad, text: bytes) -> ox.Triple:
    terms = [_mended_iri(term.value, text) if isinstance(term, ox.NamedNode) else term for term in quad.triple]
    return ox.Triple(*terms)


def _mended_iri(iri: str, text: bytes) -> ox.NamedNode:
    """Escape spaces and the like as a browser would. A line break or a bracket means that a `>` was lost."""
    if not re.search(r"[<>\r\n]", iri):
        with suppress(ValueError):
            return ox.NamedNode(re.sub(r'[\x00- "{}|^`\\\x7f]|%(?![0-9A-Fa-f]{2})', lambda bad: quote(bad[0]), iri))
        with suppress(ValueError):
            return ox.NamedNode(quote(iri, safe=":/?=&"))
    place = text.find(iri.removeprefix(BASE).encode())
    raise TurtleError(f"{iri[:80]!r} is not an IRI", text.count(b"\n", 0, place) + 1 if place >= 0 else None)
