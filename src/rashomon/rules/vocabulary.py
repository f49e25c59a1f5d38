"""Types and roles of any ontology, reduced to one form in which they can be compared."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from rapidfuzz.distance import OSA

Path = tuple[str, ...]
"""A type from its top level down, in lower case: ("conflict", "attack")."""

COARSER = 0.7
"""What is left of a match for each level by which a type is coarser than the one asked for."""


@cache
def plain(word: str) -> str:
    """Return a word without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", word.casefold()) or word


def split_predicate(predicate: str) -> tuple[str, str]:
    """Return the type and the bare role of "Conflict.Attack_Attacker". The type may be empty."""
    label, _, role = predicate.rpartition("_")
    return label, role


def _parts(label: str) -> Path:
    return tuple(plain(part) for part in label.split(".") if part)


class Vocabulary:
    """The type hierarchy, which dotted labels imply, and the mapping between ontologies."""

    def __init__(
        self, types: Mapping[str, str], roles: Mapping[str, str], words: Mapping[str, list[str] | list[list[str]]]
    ) -> None:
        self._types = {_parts(other): _parts(ours) for other, ours in types.items()}
        # Each label is met thousands of times, and there are few of them.
        self.path: Callable[[str], Path] = cache(self._path)
        self.role: Callable[[str], str] = cache(self._role)
        self.fit: Callable[[str, str], float] = cache(self._fit)
        self.matches: Callable[[str, str], float] = cache(self._matches)
        self.agree: Callable[[str, str], bool] = cache(self._agree)
        self._roles = {}
        for predicate, ours in roles.items():
            label, role = split_predicate(predicate)
            self._roles[self.path(label), plain(role)] = plain(ours)
        self._overlaps = [{self.path(label)[0] for label in labels} for labels in words["overlaps"]]
        self._known = {path[0] for path in self._types.values()}
        self.members = tuple(map(str, words["members"]))
        self.settings = frozenset(plain(str(role)) for role in words["settings"])
        self.pronouns = frozenset(str(word).casefold() for word in words["pronouns"])

    def is_pronoun(self, name: str) -> bool:
        """Tell whether a name is only a pronoun. "US" and "WHO" are not."""
        return name.casefold() in self.pronouns and name not in ("US", "WHO")

    def _path(self, label: str) -> Path:
        parts = _parts(label)
        for depth in range(len(parts), 0, -1):
            if parts[:depth] in self._types:
                return self._types[parts[:depth]] + parts[depth:]
        return parts

    def _role(self, predicate: str) -> str:
        label, role = split_predicate(predicate)
        path, role = self.path(label), plain(role)
        aliases = (self._roles.get((path[:depth], role)) for depth in range(len(path), -1, -1))
        return next(filter(None, aliases), role)

    def _fit(self, wanted: str, label: str) -> float:
        """1 if `label` is `wanted` or a subtype of it, or if either is unknown; less if coarser; else 0."""
        asked, given = self.path(wanted), self.path(label)
        if not given or given[: len(asked)] == asked or (len(asked) == 1 and asked[0] in given):
            return 1.0
        if asked[: len(given)] == given:
            return COARSER ** (len(asked) - len(given))
        return COARSER if len(given) == 1 and given[0] in asked else 0.0

    def _matches(self, pattern: str, predicate: str) -> float:
        """How well a predicate of the graph answers a role of a need or a rule, from 0 to 1."""
        wanted, role = split_predicate(pattern)
        if self.role(predicate) not in (self.role(pattern), plain(role)):
            return float(plain(role) == plain(split_predicate(predicate)[1]) and not wanted)
        return self.fit(wanted, split_predicate(predicate)[0])

    def among(self, patterns: Iterable[str], predicate: str) -> bool:
        """Tell whether a predicate is one of some roles, or of a subtype."""
        return any(self.matches(pattern, predicate) == 1 for pattern in patterns)

    def respelt(self, pattern: str, predicates: Iterable[str]) -> str:
        """Return the predicate from which a role differs by a slip of the pen, or nothing."""
        label, role = split_predicate(pattern)
        for predicate in sorted(predicates, key=lambda predicate: (len(predicate), predicate)):
            other_label, other_role = split_predicate(predicate)
            types = ".".join(_parts(label)), ".".join(_parts(other_label)[: len(_parts(label))])
            slips = OSA.distance(*types) + OSA.distance(plain(role), plain(other_role))
            if slips == 1 or (slips == 2 and len(role) > 7 and plain(role)[:3] == plain(other_role)[:3]):
                return f"{'.'.join(other_label.split('.')[: len(_parts(label))])}_{other_role}".lstrip("_")
        return ""

    def _agree(self, first: str, second: str) -> bool:
        """Whether one thing can have both types. Of plain words we cannot tell, so they agree."""
        a, b = self.path(first), self.path(second)
        if not a or not b or any(len(path) == 1 and path[0] not in self._known for path in (a, b)):
            return True
        if a[0] == b[0]:
            # Entity families have three letters, and their subtypes overlap: a politician can be a combatant.
            return len(a[0]) == 3 or min(len(a), len(b)) == 1 or a[1] == b[1]
        return any({a[0], b[0]} <= families for families in self._overlaps)
