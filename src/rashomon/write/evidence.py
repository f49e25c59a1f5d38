"""Spans as AIF justifications.

AIF has no way to cite a document without a place in it, yet NIST's queries lose an edge that lacks evidence. So a span
whose place is unknown, or of a kind that the year forbids, is put at zero and marked as such in private data.
"""

import json
from collections.abc import Iterable

from rashomon.result import Span
from rashomon.write.turtle import confidence, double, string

MAX_PRIVATE_TEXT = 2000
SYSTEM = "<urn:rashomon:system>"


def is_located(span: Span, year: str) -> bool:
    """Return whether the AIF of that year can say where in its document the span is."""
    match span.kind:
        case "image":
            return span.box is not None
        case "key_frame":
            return span.box is not None and span.frame is not None
        case "shot":
            return year == "2018" and span.frame is not None
    return span.start is not None and span.end is not None and (span.kind != "video" or year == "2020")


def best_spans(spans: Iterable[Span], year: str, count: int) -> list[Span]:
    """Return the first `count` spans that can be located or, if there is none, the first span."""
    spans = list(spans)
    return [span for span in spans if is_located(span, year)][:count] or spans[:1]


def private_data(content: dict[str, object]) -> str:
    """Return a property that holds what AIF's closed shapes have no place for, or nothing if all of it is None."""
    known = {
        name: value[:MAX_PRIVATE_TEXT] if isinstance(value, str) else value
        for name, value in content.items()
        if value is not None
    }
    if not known:
        return ""
    text = string(json.dumps(known, ensure_ascii=False))
    return f" ;\n  aida:privateData [ a aida:PrivateData ; aida:jsonContent {text} ; aida:system {SYSTEM} ]"


def justification(span: Span, year: str, quoted: bool) -> str:
    """Return the properties of the span's node."""
    located = is_located(span, year)
    text = f"a {_place(span, located)} ;\n  aida:source {string(span.element)} ; "
    if year != "2018":
        text += f"aida:sourceDocument {string(span.document)} ; "
    text += f"aida:confidence {confidence(span.confidence)}"
    if located and span.quote is None and span.url is None:
        return text
    unplaced: dict[str, object] = (
        {} if located else {"located": False, "kind": span.kind, "start": span.start, "end": span.end}
    )
    return text + private_data({**unplaced, "quote": span.quote, "url": span.url} if quoted else unplaced)


def _place(span: Span, located: bool) -> str:
    start, end = (span.start or 0, span.end or 0) if located else (0, 0)
    if span.kind == "text":
        return f"aida:TextJustification ; aida:startOffset {int(start)} ; aida:endOffsetInclusive {int(end)}"
    if span.kind == "audio" or (span.kind == "video" and located):
        times = f"aida:startTimestamp {double(start)} ; aida:endTimestamp {double(end)}"
        return f"aida:{span.kind.title()}Justification ; {times}"
    if span.kind == "shot" and located:
        return f"aida:ShotVideoJustification ; aida:shot {string(span.frame or '')}"
    left, top, right, bottom = span.box or (0, 0, 0, 0)
    box = (
        f"aida:boundingBox [ a aida:BoundingBox ;"
        f" aida:boundingBoxUpperLeftX {left} ; aida:boundingBoxUpperLeftY {top} ;"
        f" aida:boundingBoxLowerRightX {right} ; aida:boundingBoxLowerRightY {bottom} ]"
    )
    if span.kind == "image":
        return f"aida:ImageJustification ; {box}"
    return f"aida:KeyFrameVideoJustification ; aida:keyFrame {string(span.frame or span.element)} ; {box}"
