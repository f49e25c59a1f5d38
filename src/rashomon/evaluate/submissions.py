"""What is scored of a hypothesis, whether it comes from any system's AIF or from a result in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rashomon.errors import InputError
from rashomon.query.hypotheses import Nodes, find_hypotheses, local_name
from rashomon.result import Group, Result


@dataclass(frozen=True)
class End:
    """The node at one end of an edge, with the types, names and KB ids of its whole cluster."""

    iri: str
    types: frozenset[str]
    names: frozenset[str]
    links: frozenset[str]


Submission = list[tuple[End, str, End]]
"""The edges of one hypothesis. Roles are bare."""


def from_result(result: Result) -> list[Submission]:
    """Return the hypotheses as their AIF files give them, where each group's first mention stands for it."""
    return [
        [(_from_group(claim.subject), claim.role, _from_group(claim.filler)) for claim in hypothesis.claims]
        for hypothesis in result.hypotheses
    ]


def from_files(outputs: Sequence[str | Path]) -> list[Submission]:
    """Read the hypotheses in files and folders, the most important first; equals stay in the order of their names."""
    paths = sorted({path for output in outputs for path in find_hypotheses(output)})
    needs = sorted({parts[3] for path in paths if len(parts := path.name.split(".")) == 7})
    if len(needs) > 1:
        raise InputError(f"The hypotheses answer several needs ({', '.join(needs)}). Give the files of one need.")
    return [edges for _, edges in sorted(map(_read, paths), key=lambda pair: -pair[0])]


def _from_group(group: Group) -> End:
    names = frozenset(name for mention in group.mentions for name in mention.names)
    links = frozenset(target for mention in group.mentions for target, _ in mention.links)
    return End(group.id, frozenset([group.type]), names | {group.handle}, links)


def _read(path: Path) -> tuple[float, Submission]:
    nodes = Nodes(path)
    if len(hypotheses := nodes.instances("Hypothesis")) != 1:
        raise InputError(f"{path} holds {len(hypotheses)} hypotheses. Give AIF files that hold one each.")

    @cache
    def end(node: str) -> End:
        cluster = _cluster(nodes, node)
        names = (name for each in cluster for form in ("hasName", "handle") for name in nodes.values(each, form))
        links = (nodes.value(link, "linkTarget") for each in cluster for link in nodes.values(each, "link"))
        types = (local_name(label) for each in cluster for label in nodes.types(each))
        return End(node, frozenset(types), frozenset(names), frozenset(links))

    edges = [(end(s), local_name(role).rpartition("_")[2], end(o)) for _, s, role, o in nodes.edges()]
    return nodes.number(hypotheses[0], "importance") or 0.0, edges


def _cluster(nodes: Nodes, node: str) -> set[str]:
    """Return a node, its clusters, and their prototypes and members."""
    clusters = [nodes.value(membership, "cluster") for membership in nodes.holders("clusterMember", node)]
    clusters += nodes.holders("prototype", node)
    members = (nodes.value(each, "clusterMember") for cluster in clusters for each in nodes.holders("cluster", cluster))
    return {node, *clusters, *members, *(nodes.value(cluster, "prototype") for cluster in clusters)}
