"""NIST's XML responses of 2018 to graph queries."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from rashomon.need import Need
from rashomon.query.hypotheses import Nodes
from rashomon.query.matching import Clusters, Match, find_matches
from rashomon.result import Span
from rashomon.write.folder import safe_names


@dataclass(frozen=True)
class Response:
    """One match of one query, as a <response> element."""

    query: str
    hypothesis: str
    element: Element


def respond(queries: Sequence[Need], path: str | Path) -> list[Response]:
    """Return the responses of one hypothesis."""
    clusters = Clusters(Nodes(Path(path)))
    found = ((query, _response(match, clusters)) for query in queries for match in find_matches(query, clusters))
    return [Response(query.id, Path(path).stem, element) for query, element in found if len(element)]


def to_xml(responses: Sequence[Response]) -> str:
    """Return a document that is valid against NIST's graph_response.dtd, which asks for at least one response."""
    root = Element("graphqueries_responses")
    queries = list(dict.fromkeys(response.query for response in responses))
    for query, safe in zip(queries, safe_names(queries), strict=True):
        parent = SubElement(root, "graphquery_responses", id=query if _is_xml_name(query) else f"_{safe}")
        for response in responses:
            if response.query == query:
                parent.append(Comment(f" {re.sub('-+', '-', response.hypothesis)} "))  # the DTD has no place for it
                parent.append(response.element)
    indent(root)
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _is_xml_name(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][\w.-]*", text, re.ASCII))


def _response(match: Match, clusters: Clusters) -> Element:
    response = Element("response")
    for edge, statements in match.items():
        justifications = [each for statement in statements for each in _justifications(statement, clusters)]
        if justifications:
            SubElement(SubElement(response, "edge", id=edge), "justifications").extend(justifications)
    return response


def _justifications(statement: str, clusters: Clusters) -> Iterable[Element]:
    """Yield one for each document that the statement cites. One that cites none rests on its filler's first span."""
    nodes = clusters.nodes
    ends = {end: nodes.value(statement, end) for end in ("subject", "object")}
    mentions = {end: _placed(clusters.spans[clusters.of[node]]) for end, node in ends.items()}
    cited = _placed(span for each in nodes.values(statement, "justifiedBy") for span in nodes.spans(each))
    cited = cited or (mentions["object"] + mentions["subject"])[:1]
    for document in dict.fromkeys(span.document for span in cited):
        spans = [span for span in cited if span.document == document][:2]
        justification = Element("justification", docid=document)
        for end, node in ends.items():
            span = _nearest(mentions[end], spans[0])
            label = next(iter(clusters.types[clusters.of[node]]), "")
            part = _parent(f"{end}_justification", system_nodeid=node, enttype=label)
            justification.append(_with_spans(part, [span], span.confidence))
        sure = nodes.confidence(statement)
        justification.append(
            _with_spans(Element("edge_justification"), spans, spans[0].confidence if sure is None else sure)
        )
        yield justification


def _placed(spans: Iterable[Span]) -> list[Span]:
    """Keep the spans that the DTD can express."""
    return [span for span in spans if span.box or (span.kind == "text" and None not in (span.start, span.end))]


def _nearest(mentions: list[Span], cited: Span) -> Span:
    """Return the mention nearest to the cited span, or that span itself if its document has no mention."""
    return min(
        (span for span in mentions if span.document == cited.document),
        key=lambda span: (span.element != cited.element, abs((span.start or 0) - (cited.start or 0))),
        default=cited,
    )


def _with_spans(part: Element, spans: list[Span], confidence: float) -> Element:
    for span in spans:
        if span.box is None:
            start, end = (f"{offset:.0f}" for offset in (span.start, span.end))
            part.append(_parent("text_span", doceid=span.element, start=start, end=end))
        else:
            left, top, right, bottom = span.box
            frame = {"keyframeid": span.frame} if span.frame else {}
            corners = {"topleft": f"{left},{top}", "bottomright": f"{right},{bottom}"}
            part.append(_parent("video_span" if frame else "image_span", doceid=span.element, **frame, **corners))
    SubElement(part, "confidence").text = str(confidence)
    return part


def _parent(tag: str, /, **children: str) -> Element:
    parent = Element(tag)
    for child, text in children.items():
        SubElement(parent, child).text = text
    return parent
