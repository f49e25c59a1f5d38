"""Hypothesis files as queries see them: any system's AIF, node by node, with properties known by their local names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse

from rashomon.errors import InputError
from rashomon.result import Span

_CORNERS = ("UpperLeftX", "UpperLeftY", "LowerRightX", "LowerRightY")


def find_hypotheses(out: str | Path) -> list[Path]:
    """Return `out` if it is a file; else the files under it that have NIST's names or, failing that, all Turtle."""
    if Path(out).is_file():
        return [Path(out)]
    turtle = sorted(path for path in Path(out).rglob("[!.]*.ttl") if path.is_file())
    if not turtle:
        raise InputError(f"{out} holds no hypotheses. Give a folder that `generate` wrote, or one .ttl file.")
    return [path for path in turtle if re.search(r"\.H\d{3}\.ttl$", path.name)] or turtle


def read_triples(path: Path) -> list[Quad]:
    """Return all triples of an AIF file."""
    try:
        triples = list(parse(path.read_text(encoding="utf-8-sig"), RdfFormat.TURTLE, base_iri=path.resolve().as_uri()))
    except (OSError, SyntaxError, ValueError, MemoryError) as error:
        raise InputError(f"{path} cannot be read as Turtle ({error}). Write it again with `generate`.") from None
    if not any("interchangeontology#" in triple.predicate.value.lower() for triple in triples):
        raise InputError(f"{path} holds no AIF. Give a folder that `generate` wrote, or one of its .ttl files.")
    return triples


def local_name(iri: str) -> str:
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 :]


class Nodes:
    """The nodes of one file. A node is its IRI or its blank label, and a literal is its text."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._values: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._holders: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._instances: defaultdict[str, list[str]] = defaultdict(list)
        for triple in dict.fromkeys(read_triples(path)):
            node, value = (getattr(term, "value", "") for term in (triple.subject, triple.object))
            name = local_name(triple.predicate.value)
            self._values[node, name].append(value)
            self._holders[name, value].append(node)
            if name == "type":
                self._instances[local_name(value)].append(node)

    def instances(self, name: str) -> list[str]:
        return self._instances.get(name, [])

    def values(self, node: str, name: str) -> list[str]:
        return self._values.get((node, name), [])

    def value(self, node: str, name: str) -> str:
        """Return the first value of a property, or "" if the node has none."""
        return next(iter(self.values(node, name)), "")

    def holders(self, name: str, value: str) -> list[str]:
        """Return the nodes that have this value for the property."""
        return self._holders.get((name, value), [])

    def number(self, node: str, name: str) -> float | None:
        text = self.value(node, name)
        if not text:
            return None
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return number
        raise InputError(f"{self.path}: the {name} of {node} is {text[:40]!r}. Make it a number.")

    def confidence(self, node: str) -> float | None:
        return self.number(self.value(node, "confidence"), "confidenceValue")

    def edges(self) -> Iterator[tuple[str, str, str, str]]:
        """Yield each argument statement with its subject, role and filler."""
        for statement in self.instances("Statement"):
            subject, role, filler = (self.value(statement, name) for name in ("subject", "predicate", "object"))
            if local_name(role) != "type":
                yield statement, subject, role, filler

    def type_statements(self, node: str) -> list[str]:
        return [each for each in self.holders("subject", node) if local_name(self.value(each, "predicate")) == "type"]

    def types(self, node: str) -> list[str]:
        return [self.value(statement, "object") for statement in self.type_statements(node)]

    def spans(self, justification: str) -> list[Span]:
        """Return the spans of a justification, compound or not."""
        return [self._span(each) for each in self.values(justification, "containedJustification") or [justification]]

    def _span(self, node: str) -> Span:
        element, box = self.value(node, "source"), self.value(node, "boundingBox")
        sure = self.confidence(node)
        whence = (self.value(node, "sourceDocument") or element, element, 1.0 if sure is None else sure)
        if box:
            left, top, right, bottom = (int(self.number(box, f"boundingBox{corner}") or 0) for corner in _CORNERS)
            frame = self.value(node, "keyFrame") or None
            return Span("key_frame" if frame else "image", *whence, box=(left, top, right, bottom), frame=frame)
        if shot := self.value(node, "shot"):
            return Span("shot", *whence, frame=shot)
        if self.value(node, "startTimestamp"):  # sound or video, which no query tells apart
            return Span("audio", *whence, self.number(node, "startTimestamp"), self.number(node, "endTimestamp"))
        return Span("text", *whence, self.number(node, "startOffset"), self.number(node, "endOffsetInclusive"))
