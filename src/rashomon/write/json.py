"""A result as hypotheses.json. Claims refer to groups and statements by key, so that each is written once."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

import msgspec

from rashomon.read.result import VERSION
from rashomon.result import Claim, Group, Hypothesis, Result, Statement
from rashomon.write.decisions import to_entry

Record = TypeVar("Record", Group, Statement)

_encode = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode  # the hook takes NumPy's numbers


class _Shelf(Generic[Record]):
    """Distinct records by key. The key is the id, with "~2", "~3" for the different records of one id."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self._others: dict[str, dict[Record, str]] = {}

    def key(self, record: Record) -> str:
        first = self.records.setdefault(record.id, record)
        if first is record or first == record:  # the usual case, which spares hashing a whole group
            return record.id
        others = self._others.setdefault(record.id, {})
        key = others.setdefault(record, f"{record.id}~{len(others) + 2}")
        self.records[key] = record
        return key

    def encode(self) -> bytes:
        return _lines(b"{", (_encode(key) + b":" + _encode(record) for key, record in self.records.items()), b"}")


def dump(result: Result) -> str:
    """Return the text of hypotheses.json, with one setting, claim, group or statement a line."""
    groups, statements = _Shelf[Group](), _Shelf[Statement]()
    settings: dict[str, Any] = {"version": VERSION, **vars(result)}
    settings["decisions"] = [to_entry(decision) for decision in result.decisions]
    hypotheses = [_hypothesis(hypothesis, groups, statements) for hypothesis in settings.pop("hypotheses")]
    parts = {name: _encode(value) for name, value in settings.items()}
    parts |= {
        "hypotheses": _lines(b"[", hypotheses, b"]"),
        "groups": groups.encode(),
        "statements": statements.encode(),
    }
    return _lines(b"{", (_encode(name) + b":" + part for name, part in parts.items()), b"}\n").decode()


def _hypothesis(hypothesis: Hypothesis, groups: _Shelf[Group], statements: _Shelf[Statement]) -> bytes:
    fields = dict(vars(hypothesis))
    claims = [_encode(_claim(claim, groups, statements)) for claim in fields.pop("claims")]
    return _encode(fields).removesuffix(b"}") + _lines(b',"claims":[', claims, b"]}")


def _claim(claim: Claim, groups: _Shelf[Group], statements: _Shelf[Statement]) -> dict[str, Any]:
    return {
        "subject_name": claim.subject.handle,
        "role": claim.role,
        "filler_name": claim.filler.handle,
        **vars(claim),
        "subject": groups.key(claim.subject),
        "filler": groups.key(claim.filler),
        "statements": [statements.key(statement) for statement in claim.statements],
        "denials": [statements.key(statement) for statement in claim.denials],
    }


def _lines(opening: bytes, items: Iterable[bytes], closing: bytes) -> bytes:
    return b"\n".join((opening, b",\n".join(items), closing))
