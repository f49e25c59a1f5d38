"""A neighbourhood read under one choice of identities: groups and claims, numbered from 0."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from rashomon.result import Time
from rashomon.rules.vocabulary import split_predicate

if TYPE_CHECKING:
    from rashomon.focus.identity import Identities
    from rashomon.focus.neighbourhood import Neighbourhood

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Story:
    """A bare graph of groups and claims: all that the networks see."""

    kinds: list[str]  # per group: entity, event or relation
    names: list[str]  # per group; empty if it has none
    types: list[str]  # per group, a label in any ontology; empty if unknown
    subject: Ints  # per claim, a group
    roles: list[str]  # per claim, bare: "Attacker"
    filler: Ints  # per claim, a group


@dataclass(frozen=True)
class Reading(Story):
    """A story that keeps its way back to the mentions and statements of a neighbourhood."""

    area: Neighbourhood
    identities: Identities
    group_of: Ints  # per mention; -1 where its group has no claim here
    members: list[list[int]]  # per group, the surest first
    claim_of: Ints  # per statement; -1 where it was not read
    statements: list[list[int]]  # per claim, denials included
    predicates: list[tuple[str, ...]]  # per claim, the commonest first
    role_keys: list[str]  # per claim, as `Vocabulary.role` gives them

    @cached_property
    def ends(self) -> list[tuple[int, int]]:
        """The subject and the filler of each claim."""
        return list(zip(self.subject.tolist(), self.filler.tolist(), strict=True))

    @cached_property
    def support(self) -> Floats:
        """For each claim, the number of sources that assert it, each weighed by its surest statement."""
        weight = (self.area.weight * ~self.area.denied).tolist()
        totals = []
        for statements in self.statements:
            surest: dict[str, float] = {}
            for statement in statements:
                source = self.area.sources[statement]
                surest[source] = max(surest.get(source, 0.0), weight[statement])
            totals.append(sum(surest.values()))
        return np.array(totals)

    @cached_property
    def at(self) -> list[list[int]]:
        """For each group, the asserted claims that have it at either end."""
        found: list[list[int]] = [[] for _ in self.kinds]
        for claim in np.flatnonzero(self.support).tolist():
            for group in set(self.ends[claim]):
                found[group].append(claim)
        return found

    def is_named(self, group: int) -> bool:
        """Tell whether a group has a proper name, as against a noun, a pronoun or none."""
        return any(name not in self.area.common_nouns for name in self._heard(group))

    def are_namesakes(self, first: int, second: int) -> bool:
        """Tell whether the commonest names of two groups are one name, or variants of one."""
        a, b = (next(iter(commonest(self._heard(group))), "") for group in (first, second))
        return bool(a) and (a == b or b in self.area.alike.get(a, ()))

    def _heard(self, group: int) -> Iterable[str]:
        return filter(None, (name.heard for own in self.members[group] for name in self.area.names.get(own, ())))

    def tellings(self, claim: int) -> set[int]:
        """Return the tellings that assert a claim. A telling is one source's one mention of an event."""
        return {self.area.tellings[s] for s in self.statements[claim] if not self.area.denied[s]}

    def together(self, first: int, second: int) -> bool:
        """Tell whether two claims about one event are, as a habit, stated in one breath."""
        a, b = self.tellings(first), self.tellings(second)
        return 3 * len(a & b) >= min(len(a), len(b)) > 0

    @cached_property
    def times(self) -> dict[int, Time]:
        """The time of each group that has one."""
        given: dict[int, list[Time]] = defaultdict(list)
        for mention, times in self.area.times.items():
            given[int(self.group_of[mention])] += [time for time in times if time != Time()]
        return {group: agreed_time(times) for group, times in given.items() if group >= 0 and times}

    @cached_property
    def excluded(self) -> dict[int, set[int]]:
        """For each claim, those that the input declares to be its alternatives."""
        exclusions: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for exclusion, alternative, statement in self.area.exclusions:
            if self.claim_of[statement] >= 0:
                exclusions[exclusion][int(self.claim_of[statement])].add(alternative)
        found: dict[int, set[int]] = defaultdict(set)
        for alternatives in exclusions.values():
            for claim, own in alternatives.items():
                found[claim] |= {other for other, theirs in alternatives.items() if own.isdisjoint(theirs)}
        return dict(found)


def agreed_time(times: Sequence[Time]) -> Time:
    """Return the time that most of some mentions give, or without a majority the narrowest that holds them all."""
    usual = commonest(times)[0]
    if 2 * times.count(usual) > len(times):
        return usual
    bounds = zip(*map(astuple, times), strict=True)
    return Time(*(None if None in days else pick(days) for pick, days in zip((min, max) * 2, bounds, strict=True)))


def commonest(values: Iterable[T]) -> list[T]:
    """Return the distinct values, the commonest first, and otherwise in the order given."""
    values = list(values)
    return values if len(values) < 2 else [value for value, _ in Counter(values).most_common()]


def reduce(area: Neighbourhood, identities: Identities, statements: Ints | None = None) -> Reading:
    """Rewrite the statements, or some of them, modulo coreference."""
    read = np.arange(len(area.sources)) if statements is None else statements
    leaders = np.union1d(identities.group[area.subject[read]], identities.group[area.filler[read]])
    number = np.full(len(area.iris), -1)
    number[leaders] = np.arange(len(leaders))
    group_of = number[identities.group]
    members: list[list[int]] = [[] for _ in leaders]
    present = np.flatnonzero(group_of >= 0)
    present = present[np.argsort(-identities.certainty[present], kind="stable")]
    for mention, group in zip(present.tolist(), group_of[present].tolist(), strict=True):
        members[group].append(mention)

    claims: dict[tuple[int, str, int], list[int]] = defaultdict(list)
    ends = zip(group_of[area.subject[read]].tolist(), group_of[area.filler[read]].tolist(), strict=True)
    for statement, (subject, filler) in zip(read.tolist(), ends, strict=True):
        claims[subject, area.roles[statement], filler].append(statement)
    claim_of = np.full(len(area.sources), -1)
    claim_of[[s for stated in claims.values() for s in stated]] = [
        c for c, ss in enumerate(claims.values()) for _ in ss
    ]
    predicates = [tuple(commonest(area.predicates[s] for s in stated)) for stated in claims.values()]
    return Reading(
        kinds=[area.kinds[mentions[0]] for mentions in members],
        names=[_name(area, mentions) for mentions in members],
        types=[next(iter(commonest(area.types[m][0] for m in ms if m in area.types)), "") for ms in members],
        subject=np.array([subject for subject, _, _ in claims], dtype=np.intp),
        roles=[split_predicate(labels[0])[1] for labels in predicates],
        filler=np.array([filler for _, _, filler in claims], dtype=np.intp),
        area=area,
        identities=identities,
        group_of=group_of,
        members=members,
        claim_of=claim_of,
        statements=list(claims.values()),
        predicates=predicates,
        role_keys=[role for _, role, _ in claims],
    )


def _name(area: Neighbourhood, mentions: list[int]) -> str:
    """Choose a proper name over a noun, then the commonest, then Latin letters and mixed case, then the fullest."""
    names = [name for mention in mentions for name in area.names.get(mention, ()) if name.heard]
    if len(names) < 2:
        return names[0].text if names else ""
    counts = Counter(name.heard for name in names)
    often = 0.25 * max(counts.values())
    return max(
        dict.fromkeys(names),
        key=lambda name: (
            counts[name.heard] >= often and name.heard not in area.common_nouns,
            counts[name.heard] >= often and min(name.text.replace(" ", ""), default="", key=str.isascii) < "\u0250",
            counts[name.heard],
            not name.text.isupper(),
            min(len(name.text), 40),
        ),
    ).text
