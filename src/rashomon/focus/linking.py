"""Links between groups that the input left apart: entities by KB ids and names, events by type and arguments.

Groups are taken from the largest down, and each joins the best earlier one if the odds favour it. The prior odds
come from the graph: high where no system has joined the documents, low where few names are split over clusters.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from rashomon.focus.identity import Identities, chosen, sigmoid
from rashomon.focus.likeness import SHORT_FORM
from rashomon.focus.neighbourhood import Neighbourhood
from rashomon.focus.reading import Ints
from rashomon.graph.tables import TABLE_IRI
from rashomon.result import Time

UNJOINED, TIGHT = 0.6, 0.02
"""The most and the least share of groups that we expect to be fragments of others."""
SUREST = 0.9
"""The most that a link can be trusted, so that a group is represented by a member of its largest cluster."""
CANDIDATES = 12
"""How many of the largest groups with some clue in common are compared."""

# Log odds.
BASE = -2.0
SAME_ID, OTHER_ID = 9.0, -4.0
SAME_NAME, NEAR_NAME, SHORT_NAME, SAME_NOUN, OTHER_NAME, OTHER_NOUN = 7.5, 6.3, 4.0, 2.8, -3.5, -1.0
ALIKE = 2.0  # a name in common counts only if the names as a whole give more than this
SAME_SUBTYPE, OTHER_FAMILY = 1.0, -1.5
SAME_PART = 2.0  # two entities fill one role of one event
SAME_ARGUMENT, SAME_SETTING, OTHER_ARGUMENT, OTHER_RELATUM = 2.8, 1.0, -1.2, -6.0
IN_QUESTION = 1.5  # two documents' events befall an entry point; that their fillers differ is the very dispute
SAME_DAY, OTHER_TIME = 1.5, -6.0
TOLD_APART = -2.0  # for each source that mentions both; for entities, the first two
BOTH_ESTABLISHED = -1.0  # for each doubling of the smaller's sources: whoever joined those saw both


@dataclass(slots=True)
class _Profile:
    leader: int
    kind: str
    size: int = 0
    label: str = ""
    names: Counter[str] = field(default_factory=Counter)
    ids: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    ties: Counter[tuple[str, int]] = field(default_factory=Counter)  # role, and the group at the other end
    times: Counter[Time] = field(default_factory=Counter)
    shuns: set[int] = field(default_factory=set)
    spread: int = 1  # over how many sources, in the input's own clusters
    _usual: dict[float, set[tuple[str, int]]] = field(default_factory=dict)

    def usual_ties(self, share: float) -> set[tuple[str, int]]:
        """A large group has every tie once, by some error. These are the ones that it has often."""
        if share not in self._usual:
            floor = share * max(self.ties.values(), default=0)
            self._usual[share] = {tie for tie, count in self.ties.items() if count >= floor}
        return self._usual[share]

    def absorb(self, other: "_Profile") -> None:
        self.names.update(other.names)
        self.ids |= other.ids
        self.sources |= other.sources
        self.ties.update(other.ties)
        self._usual.clear()
        self.shuns |= other.shuns
        self.times.update(other.times)
        self.label = self.label or other.label


class Linker:
    """Links the groups of one neighbourhood, for the whole of it or within one story."""

    def __init__(self, area: Neighbourhood, identities: Identities) -> None:
        self.area = area
        profiles = self._profiles(identities, np.arange(len(area.sources)))
        spread = np.ones(len(area.iris), dtype=np.intp)
        spread[list(profiles)] = [len(profile.sources) for profile in profiles.values()]
        self._spread = spread[identities.group]
        names = [p.names.most_common(1)[0][0] for p in profiles.values() if p.names and p.kind == "entity"]
        proper = [name for name in names if name not in area.common_nouns]
        split = min(UNJOINED, max(TIGHT, 1 - len(set(proper)) / len(proper) if proper else 0))
        self._joined_prior = BASE + math.log(split)
        many = len(set(area.sources)) > 1
        sides = {"entity": area.filler, "event": area.subject, "relation": area.subject}
        self._unjoined = {kind: many and (self._spread[ends] > 1).mean() < 0.05 for kind, ends in sides.items()}
        self._entries: set[int] = set()
        self._one_story = False

    def link(
        self,
        identities: Identities,
        statements: Ints | None = None,
        bonus: float = 0.0,
        rng: np.random.Generator | None = None,
    ) -> Identities:
        """Link the groups that `statements` touch, judging by those statements alone. `bonus` is in log odds."""
        told = np.arange(len(self.area.sources)) if statements is None else statements
        profiles, self._one_story = self._profiles(identities, told), statements is not None
        target, certainty = list(range(len(identities.group))), np.ones(len(identities.group))
        mentions = [mention for scores in self.area.entries.values() for mention in scores]
        known = {p.leader for p in profiles.values() if p.names or len(p.sources) > 1}
        for kind in ("entity", "event", "relation"):
            groups = [profile for profile in profiles.values() if profile.kind == kind]
            self._entries = {target[leader] for leader in identities.group[mentions].tolist()}
            holders: dict[Hashable, dict[int, _Profile]] = defaultdict(dict)
            groups.sort(key=lambda p: (-len(p.sources), -len(p.ties) * (p.kind != "entity"), -p.size, p.leader))
            for profile in groups:
                profile.spread = int(self._spread[profile.leader])
                if kind != "entity":
                    profile.ties = Counter([(role, target[other]) for role, other in profile.ties.elements()])
                # Events link only within one type.
                sort = self.area.vocabulary.path(profile.label)[:2] if kind != "entity" else ()
                clues = [*profile.ids, *profile.names, *((sort, tie) for tie in profile.ties)]
                near = [other for name in profile.names for other in self.area.alike.get(name, ())]
                candidates = dict(held for clue in (*clues, *near) if clue in holders for held in holders[clue].items())
                options = [(self._odds(profile, other, known) + bonus, -leader) for leader, other in candidates.items()]
                host = profile
                if options and chosen((best := max(options))[0], rng):
                    host = candidates[-best[1]]
                    host.absorb(profile)
                    target[profile.leader], certainty[profile.leader] = host.leader, SUREST * sigmoid(best[0])
                for clue in clues:
                    if len(holders[clue]) < CANDIDATES:
                        holders[clue][host.leader] = host
        group = identities.group
        return Identities(
            np.array(target, dtype=np.intp)[group], identities.certainty * certainty[group], identities.apart
        )

    def _profiles(self, identities: Identities, told: Ints) -> dict[int, _Profile]:
        area, group = self.area, identities.group
        subjects, fillers = group[area.subject[told]], group[area.filler[told]]
        leaders = np.union1d(subjects, fillers)
        profiles = {leader: _Profile(leader, area.kinds[leader]) for leader in leaders.tolist()}
        for statement, subject, filler in zip(told.tolist(), subjects.tolist(), fillers.tolist(), strict=True):
            role, source = area.roles[statement], area.sources[statement]
            profiles[subject].ties[role, filler] += 1
            profiles[subject].sources.add(source)
            profiles[filler].sources.add(source)
            if area.kinds[filler] == "entity":
                profiles[filler].ties[role, subject] += 1
        members = np.flatnonzero(np.isin(group, leaders))
        members = members[np.argsort(-identities.certainty[members], kind="stable")]
        for mention, leader in zip(members.tolist(), group[members].tolist(), strict=True):
            self._describe(profiles[leader], mention)
        for number, pair in enumerate(identities.apart):
            for leader in profiles.keys() & group[list(pair)].tolist():
                profiles[leader].shuns.add(number)
        return profiles

    def _describe(self, profile: _Profile, mention: int) -> None:
        area = self.area
        profile.size += 1
        profile.label = profile.label or area.types.get(mention, ("",))[0]
        for name in area.names.get(mention, ()):
            if name.heard:
                profile.names[name.heard] += 1
        if mention in area.links:  # NIL ids name no entry of a reference KB, and mean nothing in another document
            profile.ids.update(target for target, sure in area.links[mention] if sure >= 0.5 and "NIL" not in target)
        if mention in area.times:
            profile.times.update(dict.fromkeys(area.times[mention], 1))

    def _odds(self, small: _Profile, large: _Profile, known: set[int]) -> float:
        if small.shuns & large.shuns or not self.area.vocabulary.agree(small.label, large.label):
            return -math.inf
        # No system has compared a table's nodes with those of an AIF file.
        from_tables = {self.area.iris[profile.leader].startswith(TABLE_IRI) for profile in (small, large)}
        unjoined = self._unjoined[small.kind] or len(from_tables) > 1
        log_odds = TOLD_APART * min(len(small.sources & large.sources), 2 if small.kind == "entity" else math.inf)
        if unjoined:
            log_odds += BASE + math.log(UNJOINED)
        else:
            log_odds += self._joined_prior + BOTH_ESTABLISHED * math.log2(min(small.spread, large.spread))
        if small.ids & large.ids:
            log_odds += SAME_ID
        elif _bases(small.ids) & _bases(large.ids):
            log_odds += OTHER_ID
        if small.kind == "entity":
            return log_odds + sum(self._entity_evidence(small, large))
        return log_odds + sum(self._event_evidence(small, large, known, unjoined))

    def _entity_evidence(self, small: _Profile, large: _Profile) -> Iterator[float]:
        first, second = (self.area.vocabulary.path(profile.label) for profile in (small, large))
        yield OTHER_FAMILY * bool(first and second and first[0] != second[0])
        yield SAME_SUBTYPE * (len(first) > 1 and first == second)
        by_name = 0.0
        if small.names and large.names:
            # A mean over the names, so that one alias in common does not outweigh two different names.
            shares = {name: count / (4 if name in self.area.common_nouns else 1) for name, count in small.names.items()}
            by_name = sum(part * self._name_evidence(name, large) for name, part in shares.items()) / sum(
                shares.values()
            )
        yield by_name
        # To give an unnamed attacker a suspect's name would put an accusation into a source's mouth. And across
        # stories, two fillers of one role are rivals rather than one entity, unless they have one name.
        named = [not self.area.common_nouns.issuperset(profile.names) for profile in (small, large)]
        if (by_name > ALIKE and small.names.keys() & large.names.keys()) or (self._one_story and named[0] == named[1]):
            yield SAME_PART * min(2, len(small.ties.keys() & large.usual_ties(0.15)))

    def _name_evidence(self, name: str, large: _Profile) -> float:
        nouns, alike = self.area.common_nouns, self.area.alike.get(name, {})
        floor = 0.15 * max(large.names.values())
        borne = [other for other, count in large.names.items() if count >= floor]
        likeness = 1.0 if name in borne else max(alike.get(other, 0.0) for other in borne)
        if name in nouns:
            return SAME_NOUN * likeness**2 if likeness else OTHER_NOUN
        if not likeness:
            return OTHER_NOUN if nouns.issuperset(borne) else OTHER_NAME
        return SAME_NAME if likeness == 1 else SHORT_NAME if likeness == SHORT_FORM else NEAR_NAME

    def _event_evidence(self, small: _Profile, large: _Profile, known: set[int], unjoined: bool) -> Iterator[float]:
        vocabulary = self.area.vocabulary
        own, usual = small.usual_ties(0.4), large.usual_ties(0.12)
        shared = own & usual
        for role, other in sorted(shared):  # the neighbourhood was chosen for being at the entry points
            yield (
                SAME_SETTING * (unjoined or other not in self._entries)
                if role in vocabulary.settings
                else SAME_ARGUMENT
            )
        disputed = {role for role, _ in usual} - {role for role, _ in shared}
        if small.kind == "relation":
            yield OTHER_RELATUM * any(role in disputed or len(usual) > 1 for role, _ in own - shared)
            yield SAME_ARGUMENT * (len(shared) > 1)  # a relation is nothing but its two arguments
        elif unjoined and any(other in self._entries and role not in vocabulary.settings for role, other in shared):
            yield IN_QUESTION
        else:
            differing = {
                role: small.ties[role, other] for role, other in sorted(own) if role in disputed and other in known
            }
            yield OTHER_ARGUMENT * sum(min(count, 4) for count in differing.values())
        if pairs := [(a, b) for a, _ in small.times.most_common(5) for b, _ in large.times.most_common(5)]:
            yield OTHER_TIME * all(_precedes(a, b) or _precedes(b, a) for a, b in pairs)
            yield SAME_DAY * any(a.start_after and a.start_after == a.end_before == b.start_after for a, b in pairs)


def _bases(ids: set[str]) -> set[str]:
    return {target.rpartition(":")[0] for target in ids}


def _precedes(first: Time, second: Time) -> bool:
    """A day of slack allows for time zones."""
    return bool(first.end_before and second.start_after and (second.start_after - first.end_before).days > 1)
