"""The decisions file: JSON with a version, and one object for each decision in the order in which they were made."""

import json
from pathlib import Path
from typing import Any

from rashomon.decisions import Decision, Identity, Trust, Verdict
from rashomon.errors import InputError

FORMAT = "rashomon-decisions"
VERSION = 1

Noted = tuple[Decision, str]
"""A decision with the words that say it to a reader. The words change nothing."""

_FORMS = (
    "trust (with source, and weight from 0 to 1), accept or reject (with subject, role and filler), "
    "or join or split (with first and second)"
)


def read_decisions(path: str | Path) -> tuple[Decision, ...]:
    """Read a decisions file, to pass to `generate(..., decisions=)`."""
    return tuple(decision for decision, _ in read_noted(path))


def read_noted(path: str | Path) -> list[Noted]:
    """Read a decisions file with its notes."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot read the decisions: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}. Mend the file, or name another.") from None
    match content:
        case {"format": str(form), "version": int(version)} if form == FORMAT and version > VERSION:
            raise InputError(f"{path}: has version {version}, and this Rashomon reads {VERSION}. Upgrade Rashomon.")
        case {"format": str(form), "version": int(), "decisions": list(entries), **rest} if form == FORMAT:
            if rest:  # saving the file again would lose them
                raise InputError(f'{path}: unknown key {next(iter(rest))!r}. Put remarks under a decision\'s "note".')
            return [parse_decision(entry, f"{path}, decision {number}") for number, entry in enumerate(entries, 1)]
    raise InputError(f'{path}: not a decisions file. It needs "format": "{FORMAT}", a "version" and "decisions".')


def parse_decision(entry: Any, place: str) -> Noted:
    """Read one entry. Unknown keys are refused, since saving the file again would lose them."""
    decision: Decision
    match entry:
        case {"do": "trust", "source": str(source), "weight": int(weight) | float(weight), **rest} if 0 <= weight <= 1:
            decision = Trust(source, float(weight))
        case {"do": "accept" | "reject", "subject": str(subject), "role": str(role), "filler": str(filler), **rest}:
            decision = Verdict(subject, role, filler, entry["do"] == "accept")
        case {"do": "join" | "split", "first": str(first), "second": str(second), **rest}:
            decision = Identity(first, second, entry["do"] == "join")
        case _:
            raise InputError(f'{place}: not a decision. "do" must be {_FORMS}.')
    note = str(rest.pop("note", ""))
    if rest:
        raise InputError(f'{place}: unknown key {next(iter(rest))!r}. Put your own remarks under "note".')
    return decision, note
