"""Lay an account out as a graph. Events and relations stand in the middle, with a row for each claim.

Lines run from rows to the entities on either side. So no line passes through a box, and no two labels meet.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log2

from rashomon.result import Claim
from rashomon.write.wording import by_subject, capital, name, shorten, words

ROWS_DRAWN = 20
ROWS_AN_EVENT = 7

# In pixels.
WIDTH, BOX, HEAD, ROW, NODE, GAP = 780, 190, 26, 20, 28, 10
MIDDLE = (WIDTH - BOX) // 2
LETTERS = 25  # that fit a box


@dataclass
class Row:
    """A claim within its event's box. A filler that is itself an event is named here and gets no line."""

    claim: Claim
    label: str
    y: int
    line: str = ""  # an SVG path

    @property
    def thickness(self) -> float:
        """More statements make a thicker line."""
        return round(min(1 + log2(max(len(self.claim.statements), 1)) * 0.7, 5), 1)


@dataclass
class Box:
    """An event, relation or entity. `y` is its top."""

    title: str
    x: int
    y: int = 0
    height: int = NODE
    rows: list[Row] = field(default_factory=list)
    width = BOX

    @property
    def centre(self) -> int:
        """Across."""
        return self.x + BOX // 2

    @property
    def label(self) -> str:
        """As much of the title as fits."""
        return shorten(self.title, LETTERS)


@dataclass
class Drawing:
    """A laid-out account."""

    events: list[Box]
    entities: list[Box]
    width = WIDTH

    @property
    def height(self) -> int:
        """In pixels."""
        return max((box.y + box.height for box in self.events + self.entities), default=0) + 1

    @property
    def drawn(self) -> int:
        """How many claims it shows."""
        return sum(len(box.rows) for box in self.events)


def draw(claims: Sequence[Claim]) -> Drawing:
    """Lay out the leading events of an account."""
    events = _stack_events(by_subject(claims))
    rows: dict[str, list[Row]] = {}
    for row in (row for box in events for row in box.rows if row.claim.filler.kind == "entity"):
        rows.setdefault(row.claim.filler.id, []).append(row)
    left: list[list[Row]] = []
    right: list[list[Row]] = []
    for tied in sorted(rows.values(), key=len, reverse=True):
        (left if _clutter(left, tied) <= _clutter(right, tied) else right).append(tied)
    return Drawing(events, _stack_entities(left, 1) + _stack_entities(right, WIDTH - BOX - 1))


def _stack_events(facts: Sequence[Sequence[Claim]]) -> list[Box]:
    boxes, top, room = [], 1, ROWS_DRAWN
    for claims in facts:
        if (room := room - len(claims[:ROWS_AN_EVENT])) < 0:
            break
        rows = []
        for position, claim in enumerate(claims[:ROWS_AN_EVENT]):
            label = words(claim.role) + ("" if claim.filler.kind == "entity" else f": {name(claim.filler)}")
            rows.append(Row(claim, shorten(label, LETTERS + 4), top + HEAD + ROW * position + ROW // 2 + 2))
        title = capital(name(claims[0].subject).removeprefix("the "))
        boxes.append(Box(title, MIDDLE, top, HEAD + ROW * len(rows) + 5, rows))
        top += boxes[-1].height + GAP
    return boxes


def _level(tied: Sequence[Row]) -> float:
    """An entity stands level with its first row, so that the leading events read straight across."""
    return tied[0].y


def _clutter(side: Sequence[Sequence[Row]], tied: Sequence[Row]) -> float:
    """How many lines an entity would cross on a side, and how much it would jostle the entities there."""
    clutter, level = 0.0, _level(tied)
    for other in side:
        apart = level - _level(other)
        crossings = sum((own.y - row.y) * apart < 0 for own in tied for row in other)
        clutter += crossings + 3 * (abs(apart) < NODE) + 1 / (1 + abs(apart))
    return clutter


def _stack_entities(side: Sequence[Sequence[Row]], x: int) -> list[Box]:
    """Put each entity at its level, or as little lower as leaves room, and draw its lines."""
    start, end = (MIDDLE, x + BOX) if x < MIDDLE else (MIDDLE + BOX, x)
    boxes, free = [], 1
    for tied in sorted(side, key=_level):
        top = max(free, round(_level(tied) - NODE / 2))
        boxes.append(Box(name(tied[0].claim.filler), x, top))
        free = top + NODE + GAP // 2
        bend, centre = (start + end) // 2, top + NODE // 2
        for row in tied:
            row.line = f"M{start} {row.y}C{bend} {row.y} {bend} {centre} {end} {centre}"
    return boxes
