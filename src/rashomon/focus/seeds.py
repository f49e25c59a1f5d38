"""Seeds: the ways in which the graph answers a frame, found by beam search."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rashomon.focus.reading import Reading
from rashomon.need import Edge, Frame, Need, Window

BEAM, BRANCHES = 120, 20
"""How many partial seeds are kept, and in how many ways one of them may fill an edge."""
# Costs, against the log of a claim's support.
UNFILLED, WRONG_TYPE, SHARED_NODE, UNDATED, DOUBTFUL_ENTRY = 2.0, 1.0, 1.0, 0.3, 10.0
TOLD_TOGETHER = 1.0
REPEAT = 1.0
"""The cost, in ranking, of each earlier seed that gave a variable the same value."""


@dataclass(frozen=True)
class Seed:
    """A frame with some of its edges filled by claims."""

    frame: Frame
    bindings: dict[str, int] = field(default_factory=dict)  # the group of each variable
    filled: dict[str, int] = field(default_factory=dict)  # the claim of each edge, by the edge's id
    score: float = 0.0

    @property
    def claims(self) -> list[int]:
        return list(dict.fromkeys(self.filled.values()))

    @property
    def unfilled(self) -> tuple[str, ...]:
        return tuple(edge.id for edge in self.frame.edges if edge.id not in self.filled)


class Matcher:
    """Matches the frames of a need against a reading. `allows` tells whether some claims can stand together."""

    def __init__(self, reading: Reading, need: Need, allows: Callable[[list[int]], bool]) -> None:
        self.reading, self.need, self._allows = reading, need, allows
        self._windows = {window.variable: window for window in need.windows}
        self._tellers: dict[int, set[str]] = {}
        self.entries: dict[str, dict[int, float]] = {variable: {} for variable in reading.area.entries}
        for variable, scores in reading.area.entries.items():
            for mention, score in sorted(scores.items(), key=lambda item: item[1]):
                if reading.group_of[mention] >= 0:
                    self.entries[variable][int(reading.group_of[mention])] = score

    def fit(self, edge: Edge, claim: int) -> float:
        """How well a claim's role answers an edge: 1 for its type or a subtype, less for a coarser type, else 0."""
        matches = self.reading.area.vocabulary.matches
        return max(matches(edge.predicate, predicate) for predicate in self.reading.predicates[claim])

    def seeds(self, at: Sequence[Sequence[int]] | None = None) -> list[Seed]:
        """Return the seeds of all frames, the best first. `at` gives the claims to use at each group."""
        at = self.reading.at if at is None else at
        found = []
        for frame in self.need.frames:
            whole = self._search(frame, frame.edges, at)
            found += whole
            facets = defaultdict(list)
            for edge in frame.edges:
                facets[edge.subject].append(edge)
            if len(facets) > 1 and all(seed.unfilled for seed in whole):
                known = [seed.filled.items() for seed in whole]
                parts = (seed for edges in facets.values() for seed in self._search(frame, edges, at))
                found += [seed for seed in parts if not any(seed.filled.items() <= other for other in known)]
        return sorted(found, key=lambda seed: -seed.score)

    def _search(self, frame: Frame, edges: Sequence[Edge], at: Sequence[Sequence[int]]) -> list[Seed]:
        beam = [Seed(frame, score=-UNFILLED * (len(frame.edges) - len(edges)))]
        for edge in self._in_order(edges):
            grown = []
            for seed in beam:
                options = sorted(self._extensions(seed, edge, at), key=lambda option: -option.score)
                allowed = (option for option in options if self._allows([*seed.claims, option.filled[edge.id]]))
                longer = list(islice(allowed, BRANCHES if seed.filled else BEAM))
                # Another entry point may yet lead to an event that this one does not.
                if not longer or not seed.filled:
                    longer.append(replace(seed, score=seed.score - UNFILLED))
                grown += longer
            beam = sorted(grown, key=lambda seed: -seed.score)[:BEAM]
        return [seed for seed in beam if seed.filled]

    def _in_order(self, edges: Sequence[Edge]) -> Iterator[Edge]:
        """Yield edges so that each has as many ends as possible at entry points or at earlier edges."""
        waiting, bound = list(edges), set(self.entries)
        while waiting:
            edge = max(waiting, key=lambda edge: (edge.subject in bound) + (edge.object in bound))
            waiting.remove(edge)
            bound |= {edge.subject, edge.object}
            yield edge

    def _extensions(self, seed: Seed, edge: Edge, at: Sequence[Sequence[int]]) -> Iterator[Seed]:
        variables = (edge.subject, edge.object)
        starts = [seed.bindings[variable] for variable in variables if variable in seed.bindings][:1]
        starts = starts or [group for variable in variables for group in self.entries.get(variable, ())]
        for claim in sorted({claim for group in starts for claim in at[group]}):
            ends = dict(zip(variables, self.reading.ends[claim], strict=True))
            if any(seed.bindings.get(v, group) != group for v, group in ends.items()) or not self.fit(edge, claim):
                continue
            cost = sum(self._cost(seed, variable, group) for variable, group in ends.items())
            if cost < math.inf:
                score = seed.score + self._worth(seed, edge, claim) - cost
                yield Seed(seed.frame, seed.bindings | ends, seed.filled | {edge.id: claim}, score)

    def _worth(self, seed: Seed, edge: Edge, claim: int) -> float:
        reading = self.reading
        worth = math.log1p(reading.support[claim]) + math.log(self.fit(edge, claim))
        if edge.object_type and not reading.area.vocabulary.fit(edge.object_type, reading.types[reading.filler[claim]]):
            worth -= WRONG_TYPE
        sources = self._sources(claim)
        return worth + TOLD_TOGETHER * all(sources & self._sources(other) for other in seed.claims)

    def _sources(self, claim: int) -> set[str]:
        if claim not in self._tellers:
            self._tellers[claim] = {self.reading.area.sources[s] for s in self.reading.statements[claim]}
        return self._tellers[claim]

    def _cost(self, seed: Seed, variable: str, group: int) -> float:
        """Return the cost of binding a variable, which is infinite if the need forbids it."""
        if variable in seed.bindings:
            return 0.0
        cost = SHARED_NODE * (group in seed.bindings.values())
        if variable in self.entries:
            cost += DOUBTFUL_ENTRY * (1 - self.entries[variable].get(group, -math.inf))
        return cost + (self._time_cost(self._windows[variable], group) if variable in self._windows else 0)

    def _time_cost(self, window: Window, group: int) -> float:
        """One mention that dates the event within a day of the window is enough."""
        times = [time for mention in self.reading.members[group] for time in self.reading.area.times.get(mention, ())]
        if not times:
            return UNDATED
        for time in times:
            early = window.earliest and time.end_before and (window.earliest - time.end_before).days > 1
            late = window.latest and time.start_after and (time.start_after - window.latest).days > 1
            if not early and not late:
                return 0.0
        return math.inf


def by_novelty(seeds: Sequence[Seed], most: int) -> list[Seed]:
    """Return the best seeds, each chosen for its score and for answers that earlier ones did not give."""
    waiting, ranked = list(seeds), list[Seed]()
    given: Counter[tuple[str, int]] = Counter()
    while waiting and len(ranked) < most:
        worth = [seed.score - REPEAT * sum(given[answer] for answer in seed.bindings.items()) for seed in waiting]
        ranked.append(waiting.pop(worth.index(max(worth))))
        # An event is no answer: staying with the disputed one must cost nothing.
        events = {edge.subject for edge in ranked[-1].frame.edges}
        given.update(answer for answer in ranked[-1].bindings.items() if answer[0] not in events)
    return ranked
