"""Matches one of NIST's graph queries of 2018 against a hypothesis. Coreferent nodes count as one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

import polars as pl

from rashomon.errors import LimitError
from rashomon.graph.names import fold
from rashomon.need import Descriptor, Edge, Need
from rashomon.query.hypotheses import Nodes, local_name
from rashomon.query.sparql import covers
from rashomon.result import Span

MAX_STEPS = 100_000

Link = tuple[str, str]
"""The clusters of a subject and a filler."""

Match = dict[str, list[str]]
"""The statements that fill each matched edge of a query, by the edge's id."""


@dataclass(frozen=True)
class _Step:
    bound: dict[str, str]  # variable -> cluster
    filled: Match
    left: tuple[Edge, ...]


class Clusters:
    """A hypothesis's nodes by cluster. A node outside any cluster is its own; one in several is in the surest."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.of = {node: node for kind in ("Entity", "Event", "Relation") for node in nodes.instances(kind)}
        for membership in sorted(nodes.instances("ClusterMembership"), key=lambda each: nodes.confidence(each) or 0):
            self.of[nodes.value(membership, "clusterMember")] = nodes.value(membership, "cluster")
        self.of |= {nodes.value(cluster, "prototype"): cluster for cluster in nodes.instances("SameAsCluster")}
        self.spans: defaultdict[str, list[Span]] = defaultdict(list)
        self.types: defaultdict[str, list[str]] = defaultdict(list)
        for node, cluster in self.of.items():
            self.types[cluster] += (unquote(local_name(label)) for label in nodes.types(node))
            evidence = [
                each for owner in (node, *nodes.type_statements(node)) for each in nodes.values(owner, "justifiedBy")
            ]
            for justification in dict.fromkeys(nodes.values(node, "informativeJustification") + evidence):
                self.spans[cluster] += nodes.spans(justification)

    def described_by(self, descriptor: Descriptor) -> set[str]:
        """Return the clusters that fit best. The type only decides between those that the descriptor finds."""
        fits = {cluster: fit for cluster, fit in self._fits(descriptor) if fit > 0}
        wanted = descriptor.type or ""
        ranks = {each: (any(covers(wanted, label) for label in self.types[each]), fit) for each, fit in fits.items()}
        best = max(ranks.values(), default=None)
        return {cluster for cluster, rank in ranks.items() if rank == best}

    def links(self, edge: Edge) -> dict[Link, list[str]]:
        """Return the statements that can fill an edge, by the clusters that they join."""
        found = defaultdict(list)
        for statement, subject, role, filler in self.nodes.edges():
            if subject in self.of and filler in self.of and covers(edge.predicate, unquote(local_name(role))):
                labels = self.types[self.of[filler]]
                if not edge.object_type or any(covers(edge.object_type, label) for label in labels):
                    found[self.of[subject], self.of[filler]].append(statement)
        return found

    def _fits(self, descriptor: Descriptor) -> Iterator[tuple[str, float]]:
        nodes = self.nodes
        if descriptor.kind == "name":
            named = [(cluster, name) for node, cluster in self.of.items() for name in nodes.values(node, "hasName")]
            wanted, *keys = fold(pl.Series([descriptor.value, *(name for _, name in named)]))
            yield from ((cluster, 1) for (cluster, _), key in zip(named, keys, strict=True) if key and key == wanted)
        elif descriptor.kind == "kb":
            owners = (
                each for link in nodes.holders("linkTarget", descriptor.value) for each in nodes.holders("link", link)
            )
            yield from ((self.of.get(owner, owner), 1) for owner in owners)
        else:
            for cluster, spans in self.spans.items():
                yield cluster, max((_overlap(descriptor, span) for span in spans), default=0)


def find_matches(query: Need, clusters: Clusters) -> list[Match]:
    """Return the matches that fill the most edges, among those that hang together with an entry point."""
    entries = {
        entry.variable: set().union(*map(clusters.described_by, entry.descriptors)) for entry in query.entry_points
    }
    links = {edge: clusters.links(edge) for frame in query.frames for edge in frame.edges}
    steps = [_Step({}, {}, frame.edges) for frame in query.frames]
    matches: list[Match] = []
    for _ in range(MAX_STEPS):
        if not steps:
            most = max(map(len, matches), default=0)
            return [match for match in matches if match and len(match) == most]
        step = steps.pop()
        known = step.bound.keys() | entries.keys()
        edge = next((edge for edge in step.left if edge.subject in known or edge.object in known), None)
        if edge is None:
            matches.append(step.filled)
        else:
            steps += reversed(_fill(step, edge, links[edge], entries))
    raise LimitError(
        f"{query.id} matches {clusters.nodes.path} in more than {MAX_STEPS:,} ways. Give it fewer edges of one role."
    )


def _fill(step: _Step, edge: Edge, links: dict[Link, list[str]], entries: dict[str, set[str]]) -> list[_Step]:
    """Return each way to fill the edge or, if there is none, the way that leaves it out."""
    left = tuple(other for other in step.left if other is not edge)
    ways = []
    for link, statements in links.items():
        bound = dict(step.bound)
        ends = zip((edge.subject, edge.object), link, strict=True)
        if all(bound.setdefault(name, end) == end and end in entries.get(name, link) for name, end in ends):
            ways.append(_Step(bound, {**step.filled, edge.id: statements}, left))
    return ways or [_Step(step.bound, step.filled, left)]


def _overlap(descriptor: Descriptor, span: Span) -> float:
    """Return the share of the two places that is common to both. Offsets count as a box one line high."""
    if span.element != descriptor.value or span.frame != descriptor.key_frame:
        return 0
    if descriptor.box and span.box:
        first, second = descriptor.box, span.box
    elif descriptor.offsets and span.kind == "text" and span.start is not None and span.end is not None:
        first, second = (descriptor.offsets[0], 0, descriptor.offsets[1], 0), (int(span.start), 0, int(span.end), 0)
    else:
        return 0
    common = _area(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:]))
    return common and common / (_area(*first) + _area(*second) - common)


def _area(left: int, top: int, right: int, bottom: int) -> int:
    return max(right - left + 1, 0) * max(bottom - top + 1, 0)
