"""Writes the simulator's reports as 2019 AIF, and its question as a statement of information need.

Every string here was invented by the simulator from letters, digits and spaces, so none needs escaping.
"""

from collections.abc import Collection, Iterable
from datetime import date, timedelta

from rashomon.evaluate.reports import Node, Report
from rashomon.evaluate.stories import Dispute
from rashomon.evaluate.vocabulary import ATTACK, SPONSORSHIP

HEADER = """\
# Simulated by Rashomon. Every name and event in this file is fiction.
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix aida: <https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/InterchangeOntology#> .
@prefix ont: <https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/LDCOntology#> .
@prefix sim: <http://example.org/simulated/> .

sim:system a aida:System .
"""


def node_name(node: Node) -> str:
    """Return the last part of a mention's IRI, by which the truth knows it."""
    return f"n{node.id}"


def source_name(document: str) -> str:
    """Return the source of a report's statements."""
    return f"D{document}"


def write_report(report: Report) -> str:
    """Return a report's Turtle, in the order of its random ids."""
    parts = [_node(node, report.id) for node in sorted(report.nodes, key=lambda node: node.id)]
    for told in sorted(report.assertions, key=lambda told: told.id):
        parts.append(
            f"sim:s{told.id} a rdf:Statement ;\n"
            f"    rdf:subject sim:n{told.subject.id} ;\n"
            f"    rdf:predicate ont:{told.subject.type}_{told.role} ;\n"
            f"    rdf:object sim:n{told.filler.id} ;\n"
            f"    aida:justifiedBy [ a aida:CompoundJustification ;\n"
            f"        aida:containedJustification sim:j{told.subject.id}, sim:j{told.filler.id} ;\n"
            f"        {_sure(told.confidence)} ] ;\n"
            f"    {_sure(told.confidence)} .\n"
        )
    return "".join(parts)


def write_clusters(reports: Iterable[Report], known: Collection[str] = ()) -> str:
    """Declare the clusters of the reports, but for the `known` ones. The surest member is the prototype."""
    surest: dict[str, tuple[float, str]] = {}
    for report in reports:
        for node in report.nodes:
            for cluster, confidence in node.clusters.items():
                surest[cluster] = max(surest.get(cluster, (0, "")), (confidence, node.id))
    return "".join(write_cluster(cluster, surest[cluster][1]) for cluster in sorted(surest) if cluster not in known)


def write_cluster(cluster: str, prototype: str) -> str:
    """Declare one cluster."""
    return (
        f"sim:c{cluster} a aida:SameAsCluster ;\n    aida:prototype sim:n{prototype} ;\n    aida:system sim:system .\n"
    )


def write_node(node: Node) -> str:
    """Return a mention that stands in a document of its own, as the prototype of its clusters."""
    return _node(node, node.id) + "".join(write_cluster(cluster, node.id) for cluster in node.clusters)


def write_need(dispute: Dispute, dated: bool) -> str:
    """Ask who attacked what at the place, and who sponsored it if any story says."""
    edges = [("?attack", f"{ATTACK.type}_{role}", f"?{role.lower()}") for role in ("Place", "Attacker", "Target")]
    if any(fact.filler is dispute.event for story in dispute.stories for fact in story):
        edges.append(("?backing", f"{SPONSORSHIP.type}_ActorOrEvent", "?attack"))
        edges.append(("?backing", f"{SPONSORSHIP.type}_Sponsor", "?sponsor"))
    else:
        edges.append(("?attack", f"{ATTACK.type}_Instrument", "?instrument"))
    frame = "".join(
        f'      <edge id="SIM_F1_{number}"><subject>{subject}</subject>'
        f"<predicate>{predicate}</predicate><object>{filler}</object></edge>\n"
        for number, (subject, predicate, filler) in enumerate(edges, 1)
    )
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<information_need id="SIM">
  <frames>
    <frame id="SIM_F1"><edges>
{frame}    </edges></frame>
  </frames>
{_window(dispute.event.day) if dated and dispute.event.day else ""}  <entrypoints>
    <entrypoint><node>?place</node><typed_descriptors><typed_descriptor>
      <enttype>{dispute.place.sort}</enttype>
      <string_descriptor><name_string>{dispute.place.name}</name_string></string_descriptor>
    </typed_descriptor></typed_descriptors></entrypoint>
  </entrypoints>
</information_need>
"""


def _window(day: date) -> str:
    bounds = "".join(
        f"    <{tag}><year>{bound:%Y}</year><month>{bound:%m}</month><day>{bound:%d}</day></{tag}>\n"
        for tag, bound in (("start_time", day - timedelta(14)), ("end_time", day + timedelta(14)))
    )
    return (
        f"  <temporal_info_list><temporal_info><subject>?attack</subject>\n{bounds}"
        "  </temporal_info></temporal_info_list>\n"
    )


def _node(node: Node, document: str) -> str:
    name = f'    aida:hasName "{node.name}" ;\n' if node.name else ""
    memberships = "".join(
        f"[] a aida:ClusterMembership ;\n    aida:cluster sim:c{cluster} ;\n"
        f"    aida:clusterMember sim:n{node.id} ;\n    {_sure(confidence)} .\n"
        for cluster, confidence in sorted(node.clusters.items())
    )
    return (
        f"sim:n{node.id} a aida:{node.thing.kind.capitalize()} ;\n{name}{_time(node.day) if node.day else ''}"
        f"    aida:informativeJustification sim:j{node.id} ;\n    aida:system sim:system .\n"
        f"sim:j{node.id} a aida:TextJustification ;\n"
        f'    aida:sourceDocument "{source_name(document)}" ;\n    aida:source "T{document}" ;\n'
        f'    aida:startOffset "{node.offset}"^^xsd:int ;\n'
        f'    aida:endOffsetInclusive "{node.offset + (len(node.thing.name) or 8) - 1}"^^xsd:int ;\n'
        f"    {_sure(node.confidence)} .\n"
        f"sim:t{node.id} a rdf:Statement ;\n    rdf:subject sim:n{node.id} ;\n    rdf:predicate rdf:type ;\n"
        f"    rdf:object ont:{node.type} ;\n    aida:justifiedBy sim:j{node.id} ;\n    {_sure(node.confidence)} .\n"
        f"{memberships}"
    )


def _time(day: date) -> str:
    component = (
        f'[ a aida:LDCTimeComponent ; aida:timeType "ON" ; aida:year "{day:%Y}"^^xsd:gYear ;'
        f' aida:month "--{day:%m}"^^xsd:gMonth ; aida:day "---{day:%d}"^^xsd:gDay ]'
    )
    return (
        f"    aida:ldcTime [ a aida:LDCTime ;\n        aida:start {component} ;\n        aida:end {component} ;\n"
        "        aida:system sim:system ] ;\n"
    )


def _sure(confidence: float) -> str:
    return (
        f"aida:confidence [ a aida:Confidence ; aida:confidenceValue {confidence}e0 ; aida:system sim:system ] ;"
        " aida:system sim:system"
    )
