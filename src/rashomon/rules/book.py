"""The rule book: the default TOML file, with a user's laid over it."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rashomon.errors import InputError, suggest
from rashomon.rules.vocabulary import Vocabulary, split_predicate

VERSION = 1
KINDS = {
    "types": (),
    "range": (),
    "single": ("roles",),
    "distinct": ("pairs",),
    "affiliation": ("roles",),
    "arity": (),
    "time": ("ends", "roles"),
    "exclusion": (),
}
"""Each kind of rule, and the settings that it needs."""


@dataclass(frozen=True)
class Rule:
    """A constraint on a hypothesis. A hard one has an infinite penalty."""

    name: str
    kind: str
    penalty: float = math.inf
    roles: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    @property
    def hard(self) -> bool:
        return self.penalty == math.inf


@dataclass(frozen=True)
class RuleBook:
    """All that we know before seeing the graph. `ranges` gives the filler types of each predicate of an ontology."""

    rules: tuple[Rule, ...]
    vocabulary: Vocabulary
    ranges: Mapping[str, tuple[str, ...]]
    _ranges: dict[str, tuple[str, ...] | None] = field(default_factory=dict)  # of the predicates met so far

    def allows(self, predicate: str, filler: str) -> bool:
        """Tell whether the ontology lets a type fill a predicate. Of types that it lacks, it allows anything."""
        if predicate not in self._ranges:
            self._ranges[predicate] = self._range_of(predicate)
        allowed = self._ranges[predicate]
        return allowed is None or any(self.vocabulary.fit(wanted, filler) for wanted in allowed)

    def _range_of(self, predicate: str) -> tuple[str, ...] | None:
        """Return the range of the role as the nearest type has it; nothing if both are known but do not go together."""
        path, words = self.vocabulary.path(split_predicate(predicate)[0]), self.vocabulary
        if known := [key for key in self.ranges if words.matches(key, predicate) == 1]:
            return self.ranges[max(known, key=len)]
        types, roles = {words.path(split_predicate(key)[0]) for key in self.ranges}, set(map(words.role, self.ranges))
        return () if path in types and words.role(predicate) in roles else None


def load_rules(path: str | Path | None = None, ranges: Mapping[str, tuple[str, ...]] | None = None) -> RuleBook:
    """Return the default rules, extended by the file at `path`."""
    book = _read(Path(__file__).with_name("default.toml"))
    if path is not None:
        _extend(book, _read(Path(path)), path)
    rules = [
        _rule(name, settings, f"{path}, rule {name!r}")
        for name, settings in book["rules"].items()
        if settings.get("enabled", True)
    ]
    return RuleBook(tuple(rules), Vocabulary(book["types"], book["roles"], book["vocabulary"]), ranges or {})


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read as TOML: {error}. Check the path and that line.") from error


def _extend(book: dict[str, Any], extra: dict[str, Any], path: str | Path) -> None:
    if extra.pop("version", VERSION) != VERSION:
        raise InputError(f"{path}: this release reads rules of version {VERSION}. Upgrade Rashomon or fix `version`.")
    for section, entries in extra.items():
        if section not in book or not isinstance(entries, dict):
            raise InputError(f"{path}: [{section}] is not a table of a rules file.{suggest(section, book)}")
        for name, value in entries.items():
            where = f"{path}, [{section}] {name!r}"
            if section == "rules" and isinstance(value, dict):
                if name not in book[section] and "kind" not in value:
                    raise InputError(f"{where}: a new rule needs a kind.{suggest(name, book[section])}")
                if not isinstance(value.get("enabled", True), bool):
                    raise InputError(f"{where}: `enabled` must be true or false, without quotes.")
                book[section][name] = book[section].get(name, {}) | value
            elif section in ("types", "roles") and isinstance(value, str) and value.strip("."):
                book[section][name] = value
            elif section == "vocabulary" and name in book[section]:
                for words in _list(value, where) if name == "overlaps" else [value]:
                    _words(words, where)
                book[section][name] += value
            else:
                raise InputError(f"{where}: not understood. Quote names that hold dots, and see docs/rules.md.")


def _list(value: object, where: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{where}: expected a list, found {value!r}. Put it in square brackets.")
    return value


def _words(value: object, where: str) -> tuple[str, ...]:
    if not all(isinstance(word, str) and word.strip(".") for word in _list(value, where)):
        raise InputError(f"{where}: expected a list of names, found {value!r}. Put each name in quotes.")
    return tuple(_list(value, where))


def _rule(name: str, settings: dict[str, Any], where: str) -> Rule:
    kind = str(settings.get("kind", ""))
    if kind not in KINDS:
        raise InputError(f"{where}: its kind must be one of {', '.join(KINDS)}.{suggest(kind, KINDS)}")
    allowed = ("kind", "penalty", "enabled", *KINDS[kind])
    for key in sorted(settings.keys() - allowed):
        raise InputError(f"{where}: a rule of kind {kind!r} has no setting {key!r}.{suggest(key, allowed)}")
    for key in sorted(KINDS[kind] - settings.keys()):
        raise InputError(f"{where}: a rule of kind {kind!r} needs {key!r}. Add it.")
    penalty = settings.get("penalty", math.inf)
    if not isinstance(penalty, int | float) or not penalty >= 0:
        raise InputError(f"{where}: the penalty must be a number of at least 0. Leave it out for a hard rule.")
    pairs = [_words(pair, where) for pair in _list(settings.get("pairs", []), where)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f'{where}: each pair must be two roles, as in [["Attacker", "Target"]].')
    roles, ends = (_words(settings.get(key, []), where) for key in ("roles", "ends"))
    return Rule(name, kind, penalty, roles, ends, tuple((first, second) for first, second in pairs))
