"""What every method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from rashomon.decisions import Decision, Trust, Verdict
from rashomon.focus.identity import Identities, cluster, decided, weigh_memberships
from rashomon.focus.linking import Linker
from rashomon.focus.neighbourhood import Neighbourhood
from rashomon.focus.reading import Ints, Reading, reduce
from rashomon.focus.seeds import Matcher, Seed
from rashomon.need import Edge, Frame, Need
from rashomon.rules.book import RuleBook
from rashomon.rules.referee import Draft, Referee

ANALYST = "the analyst's decisions"


@dataclass(frozen=True)
class Proposal:
    """A hypothesis in the numbers of its draft's reading."""

    draft: Draft  # finished; its claims are in order of importance
    seed: Seed
    support: float  # on any scale; shares are taken over the proposals
    probability: dict[int, float]  # of each claim's belonging
    score: dict[str, float]  # the named figures behind its rank
    sources: dict[str, float] = field(default_factory=dict)  # left empty, they are taken from its claims
    opponents: Set[str] = frozenset()  # sources that contradict it, and so are not counted among those


class View:
    """One reading, with the rules and the need applied to it."""

    def __init__(self, task: Task, reading: Reading) -> None:
        self.reading = reading
        self.referee = Referee(task.book, reading)
        self.accepted, self.vetoed = _verdicts(self.referee, task.decisions)
        self.matcher = Matcher(reading, task.need, self._allows)

    def draft(self, claims: Sequence[int] = ()) -> Draft:
        """Start a hypothesis with the claims that the analyst accepted, then with `claims` as the rules allow."""
        draft = self.referee.draft(self.accepted)
        draft.vetoed = self.vetoed
        for claim in claims:
            draft.admit(claim)
        return draft

    def asked(self, frame: Frame) -> list[Edge]:
        """Return the edges of a frame that do not end in an entry point."""
        return [edge for edge in frame.edges if edge.object not in self.reading.area.entries]

    @cached_property
    def seeds(self) -> list[Seed]:
        """The answers to the need, the best first."""
        return self.matcher.seeds()

    def _allows(self, claims: list[int]) -> bool:
        """Tell whether the last claim breaks no hard rule, alone or with one of the others."""
        *held, new = claims
        broken = [
            rule for other in (*self.accepted, *held) if other != new for rule in self.referee.clashes(other, new)
        ]
        return new not in self.vetoed and not any(rule.hard for rule in (*self.referee.faults(new), *broken))


@dataclass
class Task:
    """A need in its neighbourhood. A method turns it into proposals, the best first, of which `top` are shown."""

    area: Neighbourhood
    need: Need
    book: RuleBook
    top: int
    rng: np.random.Generator
    model: Path | None = None
    decisions: Sequence[Decision] = ()
    notes: list[str] = field(default_factory=list)  # a method adds what the reader should know

    def __post_init__(self) -> None:
        self._odds = weigh_memberships(self.area)
        clustered = cluster(self.area, self._odds)
        self.linker = Linker(self.area, clustered)
        self.view = self._complete(self.linker.link(clustered))
        """The likeliest reading."""

    def sample_view(self) -> View:
        """Draw another reading, each identity by its probability."""
        return self._complete(self.linker.link(cluster(self.area, self._odds, self.rng), rng=self.rng))

    def idle_decisions(self) -> list[str]:
        """Return the sources and mentions that decisions name, but that the neighbourhood lacks."""
        named = []
        for decision in self.decisions:
            if isinstance(decision, Trust):
                named.append(decision.source)
            elif isinstance(decision, Verdict):
                named += [decision.subject, decision.filler]
            else:
                named += [decision.first, decision.second]
        return sorted(set(named).difference(self.area.iris, self.area.sources, self.area.dropped))

    def view_of(self, identities: Identities, statements: Ints | None = None) -> View:
        return View(self, reduce(self.area, identities, statements))

    def _complete(self, identities: Identities) -> View:
        identities = identities.parted(self.area, decided(self.area, self.decisions, same=False))
        identities = identities.joined(decided(self.area, self.decisions, same=True))
        return self.view_of(identities.joined(self._entry_joins(identities)))

    def _entry_joins(self, identities: Identities) -> list[tuple[int, int]]:
        """Where an entry point's best match lacks an edge of a frame, pair it with the best match that has one."""
        area, group, pairs = self.area, identities.group, []
        for variable, scores in area.entries.items():
            sizes = np.bincount(group, minlength=len(group))
            ranked = sorted(scores, key=lambda mention: (-round(scores[mention], 2), -sizes[group[mention]]))
            for wanted in sorted(
                {e.predicate for frame in self.need.frames for e in frame.edges if e.object == variable}
            ):
                fits = [area.vocabulary.matches(wanted, predicate) > 0 for predicate in area.predicates]
                having = set(group[area.filler[np.array(fits, dtype=bool) & ~area.denied]].tolist())
                pairs += [(ranked[0], mention) for mention in ranked if group[mention] in having][:1]
        return pairs


Method = Callable[[Task], list[Proposal]]


def _verdicts(referee: Referee, decisions: Sequence[Decision]) -> tuple[list[int], dict[int, str]]:
    """Return the accepted claims, and the vetoed ones with the reason. To accept a claim vetoes its rivals."""
    verdicts = [decision for decision in decisions if isinstance(decision, Verdict)]
    if not verdicts:
        return [], {}
    reading = referee.reading
    group = dict(zip(reading.area.iris, reading.group_of.tolist(), strict=True))
    last = {}
    for verdict in verdicts:
        ends = group.get(verdict.subject), group.get(verdict.filler)
        for claim, predicates in enumerate(reading.predicates):
            if reading.ends[claim] == ends and reading.area.vocabulary.among([verdict.role], predicates[0]):
                last[claim] = verdict.accept
    accepted = [claim for claim, accept in last.items() if accept and reading.support[claim]]
    rejected = [claim for claim, accept in last.items() if not accept]
    held = referee.draft(accepted)
    for claim in accepted.copy():  # a relation cannot be held without its other argument
        if reading.kinds[subject := reading.ends[claim][0]] == "relation":
            others = [c for c in reading.at[subject] if reading.ends[c][0] == subject and c not in last]
            accepted += [c for c in sorted(others, key=lambda c: -reading.support[c]) if held.admit(c)]
    near = {other for claim in accepted for other in reading.at[reading.ends[claim][0]]}
    rejected += [other for other in sorted(near) if other not in held and held.has_rival(other)]
    return accepted, dict.fromkeys(rejected, ANALYST)
