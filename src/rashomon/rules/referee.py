"""The rule engine. It judges a hypothesis as it grows, and never looks at claims that the hypothesis lacks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from rashomon.focus.reading import Reading
from rashomon.rules.book import Rule, RuleBook
from rashomon.rules.vocabulary import split_predicate


class Referee:
    """A rule book applied to one reading."""

    def __init__(self, book: RuleBook, reading: Reading) -> None:
        self.book, self.reading = book, reading
        self._by_kind: dict[str, list[Rule]] = defaultdict(list)
        for rule in book.rules:
            self._by_kind[rule.kind].append(rule)
        self._subject, self._filler = reading.subject.tolist(), reading.filler.tolist()
        self._clashes: dict[tuple[int, int], list[Rule]] = {}
        self._among: dict[tuple[int, tuple[str, ...]], bool] = {}

    def draft(self, claims: Iterable[int] = ()) -> Draft:
        """Start a hypothesis with those of `claims` that the hard rules allow, in the order given."""
        draft = Draft(self)
        for claim in claims:
            draft.admit(claim)
        return draft

    def is_among(self, claim: int, roles: tuple[str, ...]) -> bool:
        """Tell whether a claim has one of some roles."""
        if (claim, roles) not in self._among:
            among = self.book.vocabulary.among
            self._among[claim, roles] = any(among(roles, predicate) for predicate in self.reading.predicates[claim])
        return self._among[claim, roles]

    def clashes(self, first: int, second: int) -> list[Rule]:
        """Return the rules that two claims break by standing together."""
        pair = min(first, second), max(first, second)
        if pair not in self._clashes:
            self._clashes[pair] = list(self._between(*pair))
        return self._clashes[pair]

    def _between(self, a: int, b: int) -> Iterator[Rule]:
        reading, rules = self.reading, self._by_kind
        same_filler, orders = self._filler[a] == self._filler[b], ((a, b), (b, a))
        if self._subject[a] == self._subject[b]:
            if not self._types_agree(a, b):
                yield from rules["types"]
            if same_filler:
                for rule in rules["distinct"]:
                    if any(self.is_among(x, (p,)) and self.is_among(y, (q,)) for x, y in orders for p, q in rule.pairs):
                        yield rule
            elif reading.role_keys[a] == reading.role_keys[b]:
                yield from (rule for rule in rules["single"] if self.is_among(a, rule.roles))
        elif same_filler:
            yield from (rule for rule in rules["time"] if any(self._too_late(x, y, rule) for x, y in orders))
        if b in reading.excluded.get(a, ()):
            yield from rules["exclusion"]

    def _types_agree(self, a: int, b: int) -> bool:
        first, second = ([split_predicate(p)[0] for p in self.reading.predicates[claim]] for claim in (a, b))
        return any(self.book.vocabulary.agree(x, y) for x in first for y in second)

    def _too_late(self, end: int, act: int, rule: Rule) -> bool:
        ended, acted = self.reading.times.get(self._subject[end]), self.reading.times.get(self._subject[act])
        if not (ended and acted and ended.end_before and acted.start_after):
            return False
        return ended.end_before < acted.start_after and self.is_among(end, rule.ends) and self.is_among(act, rule.roles)

    def faults(self, claim: int) -> list[Rule]:
        """Return the rules that a claim breaks on its own."""
        label = self.reading.types[self._filler[claim]]
        fits = any(self.book.allows(predicate, label) for predicate in self.reading.predicates[claim])
        return [] if fits else self._by_kind["range"]

    def of_kind(self, kind: str) -> list[Rule]:
        return self._by_kind[kind]


@dataclass
class Draft:
    """A growing hypothesis. It never holds a claim that breaks a hard rule."""

    referee: Referee
    claims: list[int] = field(default_factory=list)
    at: dict[int, tuple[int, ...]] = field(default_factory=dict)  # the claims held at each group
    penalty: float = 0.0
    barred: dict[int, str] = field(default_factory=dict)  # claims kept out, with the rule that did it
    vetoed: dict[int, str] = field(default_factory=dict)  # claims that may never enter, with the reason

    def copy(self) -> Draft:
        return Draft(self.referee, self.claims.copy(), self.at.copy(), self.penalty, self.barred.copy(), self.vetoed)

    def __contains__(self, claim: int) -> bool:
        return claim in self.at.get(self.referee.reading.ends[claim][0], ())

    @property
    def removed(self) -> dict[str, int]:
        """How many claims each rule kept out."""
        return dict(sorted(Counter(self.barred.values()).items()))

    def objections(self, claim: int) -> list[Rule]:
        """Return the rules that admitting a claim would break, once for each breach."""
        referee, reading = self.referee, self.referee.reading
        subject, filler = reading.ends[claim]
        near = set(self.at.get(subject, ()))
        if subject in reading.times and any(referee.is_among(claim, r.ends + r.roles) for r in referee.of_kind("time")):
            near.update(self.at.get(filler, ()))
        near.update(other for other in reading.excluded.get(claim, ()) if other in self)
        broken = [rule for other in sorted(near) for rule in referee.clashes(claim, other)]
        if reading.kinds[subject] == "relation":
            broken += referee.of_kind("arity") * self._is_surplus(claim)
        return referee.faults(claim) + broken + list(self._estrangements(claim))

    def has_rival(self, claim: int) -> bool:
        """Tell whether a rule sets a claim against a held one of its event, which sources do not state with it."""
        reading = self.referee.reading
        held = self._arguments(reading.ends[claim][0])
        return any(self.referee.clashes(claim, other) and not reading.together(claim, other) for other in held)

    def admit(self, claim: int) -> bool:
        """Add a claim unless a hard rule forbids it, and tell whether the draft now holds it."""
        if claim in self:
            return True
        if claim in self.vetoed:
            self.barred[claim] = self.vetoed[claim]
            return False
        objections = self.objections(claim)
        for rule in objections:
            if rule.hard:
                self.barred[claim] = rule.name
                return False
        self.penalty += sum(rule.penalty for rule in objections)
        self._hold(claim)
        self.barred.pop(claim, None)
        return True

    def finish(self) -> None:
        """Apply the rule that only a finished hypothesis can meet: a relation has two arguments."""
        for rule in self.referee.of_kind("arity"):
            lone = [claim for claim in self.claims if self._is_lone(claim)]
            if not rule.hard:
                self.penalty += rule.penalty * len(lone)
                continue
            for claim in lone:
                self._release(claim)
                self.barred[claim] = rule.name

    def _is_surplus(self, claim: int) -> bool:
        """Tell whether a claim would be a relation's third argument, or take the place of its other role."""
        reading = self.referee.reading
        subject = reading.ends[claim][0]
        held = [reading.role_keys[other] for other in self._arguments(subject)]
        if held != [reading.role_keys[claim]]:
            return len(held) > 1
        return any(reading.ends[c][0] == subject and reading.role_keys[c] != held[0] for c in reading.at[subject])

    def _is_lone(self, claim: int) -> bool:
        subject = self.referee.reading.ends[claim][0]
        return self.referee.reading.kinds[subject] == "relation" and len(self._arguments(subject)) < 2

    def _hold(self, claim: int) -> None:
        self.claims.append(claim)
        for group in set(self.referee.reading.ends[claim]):
            self.at[group] = (*self.at.get(group, ()), claim)

    def _release(self, claim: int) -> None:
        self.claims.remove(claim)
        for group in set(self.referee.reading.ends[claim]):
            self.at[group] = tuple(other for other in self.at[group] if other != claim)
            if not self.at[group]:
                del self.at[group]

    def _arguments(self, group: int) -> list[int]:
        return [claim for claim in self.at.get(group, ()) if self.referee.reading.ends[claim][0] == group]

    def _estrangements(self, claim: int) -> Iterator[Rule]:
        """Yield an affiliation rule for each pair of an event's participants that the claim puts on different sides."""
        referee, ends = self.referee, self.referee.reading.ends
        subject = ends[claim][0]
        siblings = [claim, *self._arguments(subject)]
        if len(siblings) < 2:
            return
        members = [ends[other][1] for other in siblings if referee.is_among(other, referee.book.vocabulary.members)]
        for rule in referee.of_kind("affiliation"):
            events = {ends[c][0] for m in members for c in self.at.get(m, ()) if referee.is_among(c, rule.roles)}
            if referee.is_among(claim, rule.roles):
                events.add(subject)
            if events:
                before = sum(self._opposed(event, rule) for event in events)
                self._hold(claim)
                after = sum(self._opposed(event, rule) for event in events)
                self._release(claim)
                yield from [rule] * (after - before)

    def _opposed(self, event: int, rule: Rule) -> int:
        ends = self.referee.reading.ends
        fillers = {ends[claim][1] for claim in self._arguments(event) if self.referee.is_among(claim, rule.roles)}
        sides = [self.sides(filler) for filler in fillers] if len(fillers) > 1 else []
        return sum(1 for first, second in combinations(sides, 2) if first and second and not first & second)

    def sides(self, group: int) -> set[int]:
        """Return a group with all that it belongs to, directly or not; nothing if it is in no affiliation."""
        referee, ends = self.referee, self.referee.reading.ends
        sides, waiting, known = {group}, [group], False
        while waiting:
            member = waiting.pop()
            for claim in self.at.get(member, ()):
                arguments = self._arguments(ends[claim][0])
                joining = [c for c in arguments if referee.is_among(c, referee.book.vocabulary.members)]
                known |= 0 < len(joining) < len(arguments)
                if claim in joining:
                    found = {ends[c][1] for c in arguments if c not in joining} - sides
                    sides |= found
                    waiting += found
        return sides if known else set()
