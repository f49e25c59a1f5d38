"""LDC's prevailing theories: one tab-separated file each, with a row for each event, relation and argument.

The files spell out types and roles in lower case (`evt008arg01attacker`), so no mapping table is needed.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rashomon.errors import InputError

_KE, _DESCRIPTION, _SUBJECT, _ITEM = (
    "Matrix KE Item Number",
    "Natural Language KE Description",
    "Event/Relation KB ID",
    "Item KE",
)
_FILLER, _HANDLE, _ATTRIBUTE = "Argument KB ID", "Handle in KB", "Attribute"
_LEVELS = ("Type", "Subtype", "Sub-subtype")
_COLUMNS = (_KE, _DESCRIPTION, _SUBJECT, _ITEM, *_LEVELS, _FILLER, _HANDLE, _ATTRIBUTE)


@dataclass(frozen=True)
class Item:
    """An entity, event or relation as one row describes it. An `id` of "7|8" means either KB entry."""

    id: str
    type: str  # in lower case: "conflict.attack.firearmattack"
    names: tuple[str, ...]  # from the KB
    description: str


@dataclass
class Element:
    """A knowledge element: an event or relation with its arguments. Roles are in lower case."""

    kind: str
    head: Item
    negated: bool
    arguments: list[tuple[str, Item]] = field(default_factory=list)


def read_theory(path: Path) -> list[Element]:
    """Return the knowledge elements of one theory."""
    elements: dict[str, Element] = {}
    # Heads first, since a spreadsheet may have been sorted.
    for place, row in sorted(_rows(path), key=lambda pair: pair[1][_ITEM].lower() not in ("event", "relation")):
        item = row[_ITEM].lower()
        if item in ("event", "relation"):
            if row[_KE] in elements:
                raise InputError(f"{place}: {row[_KE]} has a second event or relation. Give it a number of its own.")
            elements[row[_KE]] = Element(item, _item(place, row, _SUBJECT), "not" in row[_ATTRIBUTE].lower())
        elif not (code := re.fullmatch(r"(?:evt|rel)\d+arg\d+(\w+)", item)):
            raise InputError(f"{place}: {_ITEM} is {item[:40]!r}. Write event, relation, or like evt008arg01attacker.")
        elif row[_KE] not in elements:
            raise InputError(f"{place}: no row gives the event or relation of {row[_KE]}. Add one.")
        else:
            elements[row[_KE]].arguments.append((code[1], _item(place, row, _FILLER)))
    if not any(element.arguments and not element.negated for element in elements.values()):
        raise InputError(f"{path} asserts no argument of any event or relation. Leave this file out.")
    return list(elements.values())


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    reader = csv.DictReader(io.StringIO(text), delimiter="\t", restval="", strict=True)
    try:
        if missing := [column for column in _COLUMNS if column not in (reader.fieldnames or ())]:
            raise InputError(f"{path} has no column {missing[0]!r}. Give one of LDC's tab-separated theory files.")
        for row in reader:
            if any((cells := {column: row[column].strip() for column in _COLUMNS}).values()):
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num + 1}: {error}. Check its quotation marks.") from None


def _item(place: str, row: dict[str, str], column: str) -> Item:
    if not row[column]:
        raise InputError(f"{place}: {column} is empty. Fill it in.")
    label = ".".join(row[level].lower() for level in _LEVELS if row[level].lower() not in ("", "unspecified"))
    return Item(row[column], label, tuple(_names(row[_HANDLE])), row[_DESCRIPTION])


def _names(handles: str) -> Iterator[str]:
    """Yield the three names in "Port Ansel (a.k.a. Ansel, Old Harbour)"."""
    for handle in handles.split("|"):
        name, _, aliases = handle.partition("(a.k.a.")
        yield from filter(None, (each.strip(" )") for each in (name, *aliases.split(","))))
