"""Coreference as probabilistic unification: which mentions are one thing.

The input's clusters come first, less the members that do not fit (`weigh_memberships`). Then groups that the input
left apart are linked (`focus.linking`). Each choice has odds: with a generator it is drawn, else the likelier is taken.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from rashomon.decisions import Decision, Identity
from rashomon.focus.neighbourhood import Neighbourhood
from rashomon.focus.reading import Floats, Ints

# Log odds that a mention belongs to a cluster, added to those of its membership's confidence.
PLACED = 1.0
SAME_NAME, OTHER_NAME = 3.0, -4.0
OTHER_TYPE = -3.0
SAME_CONTEXT, OTHER_CONTEXT = 2.0, -1.0


@dataclass(frozen=True)
class Identities:
    """A partition of the mentions. A group is labelled by one of its mentions."""

    group: Ints
    certainty: Floats  # that each mention belongs to its group
    apart: tuple[tuple[int, int], ...] = ()  # mentions that the analyst keeps apart

    def parted(self, area: Neighbourhood, pairs: Sequence[tuple[int, int]]) -> "Identities":
        """Return the partition in which the second of each pair, with its namesakes, has left the first's group."""
        group = self.group.copy()
        for first, second in pairs:
            if group[first] == group[second]:
                members, own = np.flatnonzero(group == group[first]), _heard(area, second) - _heard(area, first)
                group[members] = first
                group[[m for m in members.tolist() if m == second or own & _heard(area, m)]] = second
        return Identities(group, self.certainty, tuple(pairs))

    def joined(self, pairs: Sequence[tuple[int, int]]) -> "Identities":
        """Return the partition in which the groups of each pair of mentions are one."""
        group = self.group.copy()
        for first, second in pairs:
            merged = np.where(group == group[second], group[first], group)
            if all(merged[a] != merged[b] for a, b in self.apart):
                group = merged
        return Identities(group, self.certainty, self.apart)


def sigmoid(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def chosen(log_odds: float, rng: np.random.Generator | None) -> bool:
    """Draw a choice by its odds, or without a generator take the likelier side."""
    return log_odds > 0 if rng is None else rng.random() < sigmoid(log_odds)


def decided(area: Neighbourhood, decisions: Sequence[Decision], same: bool) -> list[tuple[int, int]]:
    """Return the pairs of mentions that the analyst has last joined, or last split."""
    last = {frozenset((d.first, d.second)): d for d in decisions if isinstance(d, Identity) and d.first != d.second}
    number = {iri: mention for mention, iri in enumerate(area.iris)} if last else {}
    return [(number[d.first], number[d.second]) for p, d in last.items() if d.same == same and p <= number.keys()]


def cluster(
    area: Neighbourhood,
    odds: dict[int, tuple[int, float]],
    rng: np.random.Generator | None = None,
) -> Identities:
    """Put each mention into its best cluster, or leave it alone. No mention is in two, so none fuses two."""
    group, certainty = np.arange(len(area.iris)), np.ones(len(area.iris))
    leaders: dict[int, int] = {}
    for mention, (best, log_odds) in odds.items():
        if chosen(log_odds, rng):
            group[mention], certainty[mention] = leaders.setdefault(best, mention), sigmoid(log_odds)
    return Identities(group, certainty)


def weigh_memberships(area: Neighbourhood) -> dict[int, tuple[int, float]]:
    """Return each clustered mention's best cluster, with the log odds that it belongs there."""
    home = {mention: clusters[0][0] for mention, clusters in area.memberships.items()}
    context: dict[int, set[Hashable]] = defaultdict(set)
    for subject, role, filler in zip(area.subject.tolist(), area.roles, area.filler.tolist(), strict=True):
        context[subject].add((role, home.get(filler, (filler,))))
        context[filler].add((home.get(subject, (subject,)), role))
    clusters: dict[int, _Cluster] = defaultdict(_Cluster)
    sizes = Counter(key for memberships in area.memberships.values() for key, _ in memberships)
    for mention, key in home.items():
        if sizes[key] > 1 or len(area.memberships[mention]) > 1:
            clusters[key].add(area, mention, context[mention])
    best = {}
    for mention, memberships in area.memberships.items():
        if home[mention] not in clusters:  # it is alone there, and has no other cluster
            continue
        options = [
            (key, clusters[key].odds(area, mention, confidence, context[mention], own=key == home[mention]))
            for key, confidence in memberships
        ]
        best[mention] = max(options, key=lambda option: option[1])
    return best


def _heard(area: Neighbourhood, mention: int) -> set[str]:
    return {name.heard for name in area.names.get(mention, ()) if name.heard}


class _Cluster:
    """What a cluster's members are called, what they are, and where they occur."""

    def __init__(self) -> None:
        self.size = self.named = 0
        self.names: Counter[str] = Counter()
        self.types: Counter[str] = Counter()
        self.context: Counter[Hashable] = Counter()
        self._agreeing: dict[str, int] = {}  # with each type, counted once all members are in

    def add(self, area: Neighbourhood, mention: int, context: set[Hashable]) -> None:
        self.size += 1
        if names := _heard(area, mention):
            self.named += 1
            self.names.update(names)
        self.types[area.types.get(mention, ("",))[0]] += 1
        self.context.update(context)

    def odds(self, area: Neighbourhood, mention: int, confidence: float, context: set[Hashable], own: bool) -> float:
        """Compare a mention with the other members. `own` tells whether it is counted among them."""
        confidence = min(confidence, 0.999)
        log_odds, others = PLACED + math.log(confidence / (1 - confidence)), self.size - own
        if not others:
            return max(log_odds, PLACED + SAME_NAME) if own else log_odds
        if (names := _heard(area, mention)) and (named := self.named - own):
            known = [name for name, count in self.names.items() if count > (own and name in names)]
            bearers = sum(
                self.names[other] - (own and other in names)
                for other in known
                if other in names or any(other in area.alike.get(name, ()) for name in names)
            )
            # A strange name tells most where the others agree on theirs.
            accord = max(self.names[other] for other in known) / (named + 1)
            log_odds += SAME_NAME if bearers >= 0.15 * named else OTHER_NAME * accord
        label = area.types.get(mention, ("",))[0]
        if label not in self._agreeing:
            self._agreeing[label] = sum(n for other, n in self.types.items() if area.vocabulary.agree(label, other))
        if 2 * (self._agreeing[label] - own) < others:
            log_odds += OTHER_TYPE
        if context:
            familiar = sum(self.context[tie] > own for tie in context) / len(context)
            log_odds += familiar * SAME_CONTEXT + (1 - familiar) * OTHER_CONTEXT * others / (others + 2)
        return log_odds
