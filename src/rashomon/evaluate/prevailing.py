"""Matches hypotheses to LDC's prevailing theories, which know things by KB ids and names and not by node."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from rashomon.evaluate.submissions import End, Submission
from rashomon.evaluate.truth import TrueEdge
from rashomon.graph.names import fold
from rashomon.read.theories import Element, Item, read_theory


class PrevailingTheories:
    """The theories of one topic. A negated element is no part of its theory."""

    def __init__(self, paths: Sequence[Path]) -> None:
        theories = [[element for element in read_theory(path) if not element.negated] for path in paths]
        self.theories = [frozenset(edge for element in theory for edge in _edges(element)) for theory in theories]
        elements = [element for theory in theories for element in theory]
        self._heads = {_key(element): element for element in elements}
        self._arguments: dict[str, set[tuple[str, str]]] = {key: set() for key in self._heads}
        for subject, role, filler in frozenset().union(*self.theories):
            self._arguments[subject].add((role, filler))
        fillers = (item for element in elements for _, item in element.arguments if item.id not in self._heads)
        self._entities = [(item, _folded(item.names), _folded([item.description])) for item in dict.fromkeys(fillers)]

    def identify(self, submission: Submission) -> frozenset[TrueEdge]:
        """Return a hypothesis's edges, with each end taken for the theories' thing that it matches, if any."""
        arguments: dict[End, list[tuple[str, End]]] = {}
        for subject, role, filler in submission:
            arguments.setdefault(subject, []).append((role.lower(), filler))
        found = {end: self._entity(end) for end in {filler for _, _, filler in submission} if end not in arguments}
        # Twice, because a relation's filler may be an event that is matched after it.
        for _ in range(2):
            found |= {
                subject: self._element(subject, {(role, found.get(filler, "")) for role, filler in own})
                for subject, own in arguments.items()
            }
        return frozenset((found[subject], role.lower(), found[filler]) for subject, role, filler in submission)

    def _entity(self, end: End) -> str:
        """A KB id decides; failing that a name from the KB; failing that the row's description."""
        names, classes = _folded(end.names), {label.lower()[:3] for label in end.types}
        matches = [
            (_linked(end, item), bool(names & known), bool(names & described), item.type[:3] in classes, item.id)
            for item, known, described in self._entities
        ]
        best = max(matches, default=None)
        return best[-1] if best and any(best[:3]) else self._element(end, set())

    def _element(self, end: End, arguments: set[tuple[str, str]]) -> str:
        """A KB id decides; failing that the type and the most arguments in common, at least two where there are two."""
        families = {_family(label) for label in end.types}
        matches = []
        for key, element in self._heads.items():
            linked, common = _linked(end, element.head), len(arguments & self._arguments[key])
            enough = 0 < min(2, len(self._arguments[key])) <= common
            if linked or (enough and _family(element.head.type) in families):
                matches.append((linked, common, -len(self._arguments[key]), key))
        return max(matches)[-1] if matches else f"unknown {end.iri}"


def _key(element: Element) -> str:
    """A relation is nothing but its type and arguments, whatever id a theory gives it."""
    if element.kind == "event":
        return element.head.id
    return " ".join([_family(element.head.type), *sorted(f"{role}={item.id}" for role, item in element.arguments)])


def _edges(element: Element) -> list[TrueEdge]:
    return [(_key(element), role, item.id) for role, item in element.arguments]


def _family(label: str) -> str:
    return ".".join(label.lower().split(".")[:2])


def _linked(end: End, item: Item) -> bool:
    """AIF writes a KB id with its KB's name before a colon, and the theories write it without."""
    return any(link.rpartition(":")[2] in item.id.split("|") for link in end.links)


def _folded(names: Iterable[str]) -> set[str]:
    return set(fold(pl.Series(list(names), dtype=pl.String))) - {""}
