"""Read information needs: NIST's statements of 2019 and 2020, and its graph queries of 2018, drafts included."""

import re
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Literal
from unicodedata import normalize
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from rashomon.errors import InputError, LimitError, suggest
from rashomon.need import Box, Descriptor, Edge, EntryPoint, Frame, Need, Window
from rashomon.read.dates import Period, widen

MAX_BYTES = 64 * 2**20
MAX_FRAME_EDGES = 200

_NEEDS = ("information_need", "graph_query", "query")
_TYPE = ("enttype", "entsubtype", "entsubsubtype")
_TIME = ("year", "month", "day", "hour", "minute")
_DESCRIPTORS: dict[str, tuple[Literal["name", "kb", "text", "image", "video"], tuple[str, ...]]] = {
    "string": ("name", ("name_string",)),
    "kb": ("kb", ("kbid",)),
    "text": ("text", ("doceid", "start", "end")),
    "image": ("image", ("doceid", "topleft", "bottomright")),
    "video": ("video", ("doceid", "keyframeid", "topleft", "bottomright")),
}

# What each element may hold, in any of the forms. An element that is no key holds text.
_CHILDREN: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_NEEDS, ("frames", "graph", "entrypoints", "temporal_info_list", "number_of_hops", "sparql")),
    "frames": ("frame",),
    "frame": ("edges",),
    "graph": ("edges",),
    "edges": ("edge",),
    "edge": ("subject", "predicate", "object", "objectType"),
    "temporal_info_list": ("temporal_info",),
    "temporal_info": ("subject", "start_time", "end_time"),
    "start_time": _TIME,
    "end_time": _TIME,
    "entrypoints": ("entrypoint", *(f"{form}_entrypoint" for form in _DESCRIPTORS)),
    "entrypoint": ("node", "typed_descriptors", "typed_descriptor"),
    "typed_descriptors": ("typed_descriptor",),
    "typed_descriptor": (*_TYPE, *(f"{form}_descriptor" for form in _DESCRIPTORS)),
    **{f"{form}_descriptor": fields for form, (_, fields) in _DESCRIPTORS.items()},
    **{f"{form}_entrypoint": ("node", *_TYPE, *fields) for form, (_, fields) in _DESCRIPTORS.items()},
}


def read_need(path: str | PathLike[str]) -> Need:
    """Read a file that holds one need."""
    needs = read_needs(path)
    if len(needs) > 1:
        raise InputError(f"{path} holds {len(needs)} queries where one is expected. Read them with read_needs.")
    return needs[0]


def read_needs(path: str | PathLike[str], on_error: Callable[[InputError], object] | None = None) -> list[Need]:
    """Read every need of a file, in order.

    With `on_error`, a faulty query is passed to it as an error and the others are returned. A file that cannot be
    read at all always raises.
    """
    needs: dict[str, Need] = {}
    for element in _queries(Path(path)):
        try:
            need = _need(element, str(path))
            if needs.setdefault(need.id, need) is not need:
                raise element.fault(f"two queries have the id {need.id!r}. Give each its own.")
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    return list(needs.values())


class _Element(Element):
    """An element that knows its place in the file, and so can word its own faults."""

    place: str

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def all(self, *paths: str) -> list["_Element"]:
        return [found for path in paths for found in self.findall(path) if isinstance(found, _Element)]

    def one(self, tag: str) -> "_Element | None":
        found = self.all(tag)
        if len(found) > 1:
            raise self.fault(f"<{self.tag}> has more than one <{tag}>. Keep one.")
        return found[0] if found else None

    def optional(self, tag: str) -> str:
        child = self.one(tag)
        return "" if child is None else " ".join(normalize("NFC", child.text or "").split())

    def required(self, tag: str) -> str:
        if not (value := self.optional(tag)):
            raise self.fault(f"<{self.tag}> needs a <{tag}> with a value.")
        return value

    def id(self, default: str) -> str:
        return self.get("id", "").strip() or default


def _queries(path: Path) -> list[_Element]:
    """Return the elements that each hold a need. One without an id is named after the file."""
    root = _parse(path)
    queries = root.all("*") if root.tag == "graph_queries" else [root]
    if not queries:
        raise root.fault("<graph_queries> holds no <graph_query>.")
    for number, query in enumerate(queries, 1):
        query.set("id", query.id(path.stem if len(queries) == 1 else f"{path.stem}_{number}"))
    return queries


def _parse(path: Path) -> _Element:
    def element(tag: str, attributes: dict[str, str]) -> _Element:
        made = _Element(tag.rpartition("}")[2], attributes)
        made.place = f"{path}, line {parser.parser.CurrentLineNumber}"
        return made

    parser = XMLParser(target=TreeBuilder(element_factory=element))
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise LimitError(f"{path} is larger than {MAX_BYTES // 2**20} MB, the limit for a need. Split it.")
        parser.feed(content)
        root: _Element = parser.close()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except DefusedXmlException as error:
        raise InputError(f"{path} declares an XML entity, and those are never expanded. Write its text out.") from error
    except (ParseError, ValueError, LookupError) as error:  # the last two: an encoding that expat lacks
        raise InputError(
            f"{path} is not well-formed XML ({error}). Check that it is whole, is saved as UTF-8, "
            "and has &amp; for each & and &lt; for each < in a value."
        ) from error
    return root


def _need(element: _Element, origin: str) -> Need:
    _check_elements(element, _NEEDS)
    name = element.get("id", "")
    frames = {
        part: _frame(part, f"{name}_F{number}") for number, part in enumerate(element.all("frames/frame", "graph"), 1)
    }
    if not frames:
        raise element.fault(f"the need {name!r} asks nothing. Add <frames> with a <frame> of <edges>.")
    _check_ids(frames.items())
    variables = {end for frame in frames.values() for edge in frame.edges for end in (edge.subject, edge.object)}
    entry_points = _entry_points(element, variables)
    for part, frame in frames.items():
        if loose := _loose_variables(frame, {point.variable for point in entry_points}):
            raise part.fault(
                f"in frame {frame.id!r}, no edges lead from an entry point to {', '.join(sorted(loose))}. "
                f"Tie that part to the rest, or give it an entry point.{_nearest(loose, variables - loose)}"
            )
    windows = (_window(info, variables) for info in element.all("temporal_info_list/temporal_info"))
    bounded = tuple(window for window in windows if window.earliest or window.latest)
    return Need(name, tuple(frames.values()), entry_points, bounded, _hops(element), origin)


def _check_elements(element: _Element, allowed: tuple[str, ...]) -> None:
    """Refuse what would otherwise be passed over, since the question would then change unseen."""
    if element.tag not in allowed:
        expected = f"one of <{'>, <'.join(allowed)}>" if allowed else "plain text"
        raise element.fault(f"found <{element.tag}> in place of {expected}.{suggest(element.tag, allowed)}")
    children = element.all("*")
    for child in children:
        _check_elements(child, _CHILDREN.get(element.tag, ()))
    stray = "".join([element.text or "", *(child.tail or "" for child in children)]).strip()
    if stray and element.tag in _CHILDREN:
        raise element.fault(f"<{element.tag}> holds the loose text {stray[:40]!r}. Put it into one of its elements.")


def _check_ids(parts: Iterable[tuple[_Element, Frame | Edge]]) -> None:
    seen = set()
    for element, part in parts:
        if part.id in seen:
            raise element.fault(f"the id {part.id!r} is used twice. Give each <{element.tag}> its own.")
        seen.add(part.id)


def _frame(element: _Element, default_id: str) -> Frame:
    name = element.id(default_id)
    parts = element.all("edges/edge")
    if not parts:
        raise element.fault(f"frame {name!r} has no <edge>.")
    if len(parts) > MAX_FRAME_EDGES:
        raise LimitError(
            f"{element.place}: frame {name!r} has {len(parts)} edges, and the limit is {MAX_FRAME_EDGES}. Split it."
        )
    edges = tuple(
        Edge(
            part.id(f"{name}_{number}"),
            _variable(part, "subject"),
            part.required("predicate"),
            _variable(part, "object"),
            part.optional("objectType") or None,
        )
        for number, part in enumerate(parts, 1)
    )
    _check_ids(zip(parts, edges, strict=True))
    return Frame(name, edges)


def _variable(element: _Element, tag: str) -> str:
    value = element.required(tag)
    if not re.fullmatch(r"\?\S+", value):
        raise element.fault(
            f"<{tag}> must be a variable, one word such as ?attack, but is {value!r}. Names belong in an entry point."
        )
    return value


def _bound_variable(element: _Element, tag: str, variables: set[str], what: str) -> str:
    variable = _variable(element, tag)
    if variable not in variables:
        raise element.fault(f"{what} {variable} is in no edge.{suggest(variable, variables)}")
    return variable


def _loose_variables(frame: Frame, entries: set[str]) -> set[str]:
    """Return the variables that no chain of the frame's edges ties to an entry point."""
    tied = set(entries)
    pairs = [{edge.subject, edge.object} for edge in frame.edges]
    while reached := [pair for pair in pairs if pair & tied and pair - tied]:
        tied.update(*reached)
    return set().union(*pairs) - tied


def _nearest(loose: set[str], tied: set[str]) -> str:
    """A loose part mostly comes from one misspelt variable."""
    hints = ((variable, suggest(variable, tied)) for variable in sorted(loose))
    return next((f" Is {variable} misspelt?{hint}" for variable, hint in hints if hint), "")


def _entry_points(element: _Element, variables: set[str]) -> tuple[EntryPoint, ...]:
    """Join the entry points of one variable: the queries of 2018 repeat it for each descriptor."""
    found: dict[str, list[Descriptor]] = {}
    for point in element.all("entrypoints/*"):
        variable = _bound_variable(point, "node", variables, "the entry point's variable")
        descriptors = list(_descriptors(point))
        if not descriptors:
            raise point.fault(f"the entry point for {variable} has no descriptor. Add one, such as a name.")
        found.setdefault(variable, []).extend(descriptors)
    if not found:
        raise element.fault(
            f"the need {element.get('id')!r} has no entry point. "
            f"Add an <entrypoint> that says what one of {', '.join(sorted(variables))} stands for."
        )
    return tuple(EntryPoint(variable, tuple(dict.fromkeys(descriptors))) for variable, descriptors in found.items())


def _descriptors(point: _Element) -> Iterator[Descriptor]:
    if point.tag != "entrypoint":  # the draft of 2018 has the fields in the entry point itself
        yield _descriptor(point, _type(point))
    for typed in point.all(".//typed_descriptor"):
        parts = [part for part in typed.all("*") if part.tag not in _TYPE]
        if not parts:
            raise typed.fault("<typed_descriptor> holds no descriptor. Add one, such as a <string_descriptor>.")
        yield from (_descriptor(part, _type(typed)) for part in parts)


def _type(element: _Element) -> str | None:
    return ".".join(level for level in map(element.optional, _TYPE) if level) or None


def _descriptor(element: _Element, label: str | None) -> Descriptor:
    kind, fields = _DESCRIPTORS[element.tag.partition("_")[0]]
    return Descriptor(
        kind,
        element.required(fields[0]),
        label,
        _offsets(element) if "start" in fields else None,
        _box(element) if "topleft" in fields else None,
        element.required("keyframeid") if "keyframeid" in fields else None,
    )


def _offsets(element: _Element) -> tuple[int, int]:
    start, end = (_number(element, tag, element.required(tag)) for tag in ("start", "end"))
    if end < start:
        raise element.fault(f"the span ends at {end}, before its start at {start}.")
    return start, end


def _box(element: _Element) -> Box:
    (left, top), (right, bottom) = _corner(element, "topleft"), _corner(element, "bottomright")
    if right < left or bottom < top:
        raise element.fault("<bottomright> lies above or to the left of <topleft>.")
    return left, top, right, bottom


def _corner(element: _Element, tag: str) -> tuple[int, int]:
    x, comma, y = element.required(tag).partition(",")
    if not comma:
        raise element.fault(f"<{tag}> must be two numbers such as 20,50, but is {x!r}.")
    return _number(element, tag, x.strip()), _number(element, tag, y.strip())


def _number(element: _Element, tag: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise element.fault(f"<{tag}> has {text!r} in place of a whole number.")
    return int(text)


def _window(info: _Element, variables: set[str]) -> Window:
    variable = _bound_variable(info, "subject", variables, "the temporal subject")
    start, end = _period(info.one("start_time")), _period(info.one("end_time"))
    earliest, latest = start[0] if start else None, end[1] if end else None
    if earliest and latest and latest < earliest:
        raise info.fault(f"{variable} ends by {latest}, before its start on {earliest}.")
    return Window(variable, earliest, latest)


def _period(time: _Element | None) -> Period | None:
    """A field that is empty, XX or a variable is unknown. Hours and minutes bound nothing, as graphs have none."""
    if time is None:
        return None
    fields = {tag: time.optional(tag) for tag in ("year", "month", "day")}
    year, month, day = (
        None if re.fullmatch(r"[Xx]*|\?.*", text) else _number(time, tag, text) for tag, text in fields.items()
    )
    try:
        return None if year is None else widen(year, month, day)
    except ValueError as error:
        raise time.fault(f"the date {'-'.join(fields.values()).rstrip('-')!r} {error}.") from error


def _hops(element: _Element) -> float | None:
    text = element.optional("number_of_hops")
    if text and not re.fullmatch(r"[0-9]{1,3}([.,][0-9]+)?", text):
        raise element.fault(f"<number_of_hops> has {text!r} in place of a number such as 2 or 1.5.")
    return float(text.replace(",", ".")) if text else None
