"""NIST's tables: the graph table of 2019 and 2020, and the temporal table of 2020."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from rashomon.errors import InputError
from rashomon.query.hypotheses import Nodes
from rashomon.query.rows import Cell, Iri, Table
from rashomon.result import Span
from rashomon.write.vocabulary import YEARS

GRAPH_COLUMNS = (
    *("docid", "edge_type", "object_cluster", "objectmo", "oinf_j_span", "object_type"),
    *("subject_cluster", "subjectmo", "sinf_j_span", "subject_type", "ej_span"),
    *("hypothesis_iv", "subjectc_iv", "edge_iv", "objectc_handle"),
    *("edge_cj_cv", "oinf_j_cv", "obcm_cv", "sinf_j_cv", "sbcm_cv"),
)
_BOUNDS = {"sa": ("start", "AFTER"), "sb": ("start", "BEFORE"), "ea": ("end", "AFTER"), "eb": ("end", "BEFORE")}
_DATE_PARTS = ("month", "day", "year")


def graph_table(path: str | Path) -> Table:
    """Return the edges of a hypothesis as NIST's assessors saw them, by the rules of the file's year."""
    nodes = Nodes(Path(path))
    year = _year(nodes, "graph", ("2019", "2020"))
    rows = (row for edge in nodes.edges() for row in _edge_rows(nodes, year, *edge))
    return Table(GRAPH_COLUMNS, list(dict.fromkeys(rows)), "NULL")


def temporal_table(path: str | Path) -> Table:
    """Return the dates of each cluster whose prototype has all four bounds."""
    nodes = Nodes(Path(path))
    _year(nodes, "temporal", ("2020",))
    rows: list[tuple[Cell, ...]] = []
    for cluster in nodes.instances("SameAsCluster"):
        for time in nodes.values(nodes.value(cluster, "prototype"), "ldcTime"):
            found = (
                [bound for bound in nodes.values(time, end) if nodes.value(bound, "timeType") == side]
                for end, side in _BOUNDS.values()
            )
            for bounds in product(*found):
                rows.append(
                    (Iri(cluster), *(nodes.value(each, part) or None for each in bounds for part in _DATE_PARTS))
                )
    return Table(("cluster", *(f"{bound}_{part}" for bound in _BOUNDS for part in _DATE_PARTS)), rows, "NULL")


TABLES: dict[str, Callable[[str | Path], Table]] = {"graph": graph_table, "temporal": temporal_table}


def is_valid_edge(role: str, subject_type: str) -> bool:
    """NIST's `validEdge`: the subject's type is exactly the role's part before the underscore."""
    return "_" in role and role.rpartition("_")[0] == subject_type


def span_text(span: Span) -> str:
    """Return "DOCUMENT:ELEMENT:(x1,y1)-(x2,y2)". Offsets and seconds stand for x, and a frame for its element."""
    left, top, right, bottom = span.box or (span.start or 0, 0, span.end or 0, 0)
    return f"{span.document}:{span.frame or span.element}:({left:.15g},{top})-({right:.15g},{bottom})"


def _year(nodes: Nodes, table: str, years: tuple[str, ...]) -> str:
    for year in years:
        if nodes.holders("type", f"{YEARS[year].aida}Hypothesis"):
            return year
    raise InputError(
        f"{nodes.path} is not a hypothesis of {' or '.join(years)}, which the {table} table needs. "
        f"Run `generate` with --profile {years[0]}."
    )


def _edge_rows(nodes: Nodes, year: str, edge: str, subject: str, role: str, filler: str) -> Iterator[tuple[Cell, ...]]:
    subject_types = [label for label in nodes.types(subject) if is_valid_edge(role, label)]
    weight = nodes.number(nodes.instances("Hypothesis")[0], "importance")
    mentions = _informative(nodes, subject)
    for (span, cited, sure), filler_type, subject_type, (of_filler, filler_sure), (of_subject, subject_sure) in product(
        _evidence(nodes, edge, filler),
        nodes.types(filler),
        subject_types,
        _clusters(nodes, year, filler),
        _clusters(nodes, year, subject),
    ):
        with_importance, with_handle = (of_subject, of_filler) if year == "2019" else (subject, filler)
        mention_sure = next((each.confidence for each in mentions if each.document == span.document), None)
        yield (
            *(span.document, Iri(role), Iri(of_filler), Iri(filler), span_text(span), Iri(filler_type)),
            *(Iri(of_subject), Iri(subject), None, Iri(subject_type), cited),
            *(weight, nodes.number(with_importance, "importance"), nodes.number(edge, "importance")),
            nodes.value(with_handle, "handle") or None,
            *(sure, span.confidence, filler_sure, mention_sure, subject_sure),
        )


def _informative(nodes: Nodes, node: str) -> list[Span]:
    rated = (each for each in nodes.values(node, "informativeJustification") if nodes.confidence(each) is not None)
    return [span for each in rated for span in nodes.spans(each)]


def _evidence(nodes: Nodes, edge: str, filler: str) -> Iterator[tuple[Span, str | None, float | None]]:
    """Yield the filler's informative spans, each with the edge's spans in that document and their confidence."""
    compounds = {each: nodes.spans(each) for each in nodes.values(edge, "justifiedBy")}
    for mention in _informative(nodes, filler):
        if not compounds:
            yield mention, None, None
        for compound, spans in compounds.items():
            if all(span.document == mention.document for span in spans):
                yield mention, ";".join(sorted(set(map(span_text, spans)))), nodes.confidence(compound)


def _clusters(nodes: Nodes, year: str, node: str) -> list[tuple[str, float | None]]:
    """Return the clusters for which the node can end an edge, with the confidence of its membership."""
    memberships = {
        nodes.value(each, "cluster"): nodes.confidence(each) for each in nodes.holders("clusterMember", node)
    }
    if year == "2019":
        return [(cluster, sure) for cluster, sure in memberships.items() if sure is not None]
    return [(cluster, memberships.get(cluster)) for cluster in nodes.holders("prototype", node)]
