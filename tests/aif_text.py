"""Short ways to write AIF in tests, and to compare graphs."""

import polars as pl

from rashomon.graph.tables import SCHEMAS

PREFIXES = """\
@prefix aida: <https://tac.nist.gov/tracks/SM-KBP/2019/ontologies/InterchangeOntology#> .
@prefix ont: <https://example.org/ontology#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix : <https://example.org/> .
"""


def sure(value):
    return f"aida:confidence [ a aida:Confidence ; aida:confidenceValue {value} ]"


def span(document, start=0, more=""):
    return (
        f'[ a aida:TextJustification ; aida:sourceDocument "{document}" ; aida:source "{document}T" ; '
        f"aida:startOffset {start} ; aida:endOffsetInclusive {start + 5} ; {more} ]"
    )


def statement(subject, predicate, thing, more="", name="[]"):
    return (
        f"{name} a rdf:Statement ; rdf:subject {subject} ; rdf:predicate {predicate} ; rdf:object {thing} ; {more} .\n"
    )


def member(node, cluster, confidence=1):
    return f"[] a aida:ClusterMembership ; aida:cluster {cluster} ; aida:clusterMember {node} ; {sure(confidence)} .\n"


NODES = ':attack a aida:Event . :guard a aida:Entity ; aida:hasName "Red Guard" .\n'


def attacker(more="", name="[]"):
    return statement(":attack", "ont:Attack_Attacker", ":guard", more, name)


def report(number):
    """A report that uses every kind of part, with labelled blank nodes that lie apart from their owners."""
    event, who = f":attack{number}", f":who{number}"
    time = '[ aida:start [ aida:timeType "ON" ; aida:year "2031" ] ]'
    compound = f"[ a aida:CompoundJustification ; aida:containedJustification _:span{number} ]"
    return [
        f"{event} a aida:Event ; aida:ldcTime {time} .\n",
        f'{who} a aida:Entity ;\n  aida:hasName "Guard {number}" ;\n'
        f'  aida:link [ aida:linkTarget "KB:{number % 3}" ] .\n',
        statement(event, "rdf:type", "ont:Attack", f"aida:justifiedBy _:span{number}", f":type{number}"),
        statement(event, "ont:Attack_Attacker", who, f"aida:justifiedBy {compound} ; aida:confidence _:c{number % 2}"),
        f'_:span{number} a aida:TextJustification ; aida:source "D{number}" .\n',
        f"_:span{number} aida:startOffset {number} ; {sure(0.25)} .\n",
        f"_:c{number % 2} aida:confidenceValue 0.{number % 2 + 5} .\n",
        member(who, f":cluster{number % 3}", 0.75),
        f":cluster{number % 3} aida:prototype :who{number % 3} .\n",
    ]


def story(reports):
    return PREFIXES + "".join(line for number in range(reports) for line in report(number))


def contents(graph):
    """Return every row of every table, in an order of its own."""
    return {table: graph.scan(table).sort(pl.all()).collect().rows() for table in SCHEMAS}


def table(graph, name, *columns):
    """Return columns of a table as a sorted list, with mentions by the ends of their IRIs."""
    mentions = graph.scan("mentions").collect()
    short = {mention: iri.rsplit("/", 1)[-1] for mention, iri in mentions.select("mention", "iri").iter_rows()}
    rows = graph.scan(name).select(columns).collect().rows()
    rows = [tuple(short.get(value, value) for value in row) for row in rows]
    return sorted((row if len(columns) > 1 else row[0] for row in rows), key=repr)
