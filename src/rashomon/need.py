"""A statement of information need: the analyst's question, as frames of edges and entry points."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True)
class Edge:
    """One part of a question: `?attack Conflict.Attack_Attacker ?who`. Variables keep their question mark."""

    id: str
    subject: str
    predicate: str
    object: str
    object_type: str | None = None


@dataclass(frozen=True)
class Frame:
    """One take on the question."""

    id: str
    edges: tuple[Edge, ...]


@dataclass(frozen=True)
class Descriptor:
    """One way to find a node. `value` is the name, the KB id, or the document element that holds the span."""

    kind: Literal["name", "kb", "text", "image", "video"]
    value: str
    type: str | None = None
    offsets: tuple[int, int] | None = None  # inclusive
    box: Box | None = None
    key_frame: str | None = None


@dataclass(frozen=True)
class EntryPoint:
    """Ties a variable to the graph. Its descriptors all describe one thing."""

    variable: str
    descriptors: tuple[Descriptor, ...]


@dataclass(frozen=True)
class Window:
    """When the event of a variable took place. Partial dates are widened; None is open."""

    variable: str
    earliest: date | None
    latest: date | None


@dataclass(frozen=True)
class Need:
    """A question to a graph. `origin` names where it came from, for messages."""

    id: str
    frames: tuple[Frame, ...]
    entry_points: tuple[EntryPoint, ...]
    windows: tuple[Window, ...] = ()
    hops: float | None = None
    origin: str = ""
