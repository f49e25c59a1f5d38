"""Tells stories as a newsroom and an extraction pipeline would: in part, mixed with others, and with errors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from random import Random

from rashomon.evaluate import vocabulary
from rashomon.evaluate.settings import Settings
from rashomon.evaluate.stories import Fact, Facts, Thing, by_subject


@dataclass(eq=False)
class Node:
    """One mention, and the thing that it really is."""

    id: str
    thing: Thing
    type: str
    form: str  # how its name is garbled; empty if it is not
    name: str
    offset: int
    confidence: float
    day: date | None
    clusters: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Assertion:
    """One statement of a report."""

    id: str
    subject: Node
    role: str
    filler: Node
    confidence: float

    @property
    def fact(self) -> Fact:
        """What it says, with each mention taken for what it really is."""
        return Fact(self.subject.thing, self.role, self.filler.thing)


@dataclass(frozen=True)
class Report:
    """One document's graph, and the story that it mainly tells."""

    id: str
    assertions: list[Assertion]
    story: Facts

    @property
    def nodes(self) -> list[Node]:
        """Its mentions, each once."""
        return list(dict.fromkeys(node for told in self.assertions for node in (told.subject, told.filler)))


class Reporter:
    """Writes reports, and puts their mentions into clusters across documents."""

    def __init__(self, rng: Random, settings: Settings, new_id: Callable[[], str] | None = None) -> None:
        self.rng = rng
        self.settings = settings
        self.new_id = new_id or (lambda: f"{rng.getrandbits(56):014x}")
        self.clusters: dict[tuple[Thing, int], str] = {}  # part 0 is a thing's main cluster
        self._lookalikes: dict[str, list[Thing]] = {}  # once for each mention, so that large clusters attract

    def excerpt(self, story: Facts, share: float, central: bool) -> list[Fact]:
        """Choose about `share` of a story's events, mostly ones that hang together, and drop some arguments."""
        groups = by_subject(story)
        first, *rest = groups
        if not central and rest:
            first = rest.pop(self.rng.randrange(len(rest)))
        facts = list(groups[first])
        for _ in range(min(len(rest), round(share * self.rng.uniform(0.5, 1.5) * len(groups)) - 1)):
            known = {thing for fact in facts for thing in (fact.subject, fact.filler)}
            touching = [subject for subject in rest if any(fact.filler in known for fact in groups[subject])]
            chosen = self.rng.choice(touching if touching and self.rng.random() < 1 - self.settings.scattered else rest)
            rest.remove(chosen)
            facts += groups[chosen]
        # A relation is never extracted with one argument.
        kept = [fact for fact in facts if fact.subject.kind == "relation" or self.rng.random() >= self.settings.omitted]
        return kept or facts

    def report(self, story: Facts, passages: Iterable[list[Fact]]) -> Report:
        """Extract one document. Each passage has its own mentions."""
        passages = [list(dict.fromkeys(passage)) for passage in passages]
        things = list(dict.fromkeys(fact.filler for passage in passages for fact in passage))
        assertions = []
        for passage in passages:
            nodes: dict[Thing, Node] = {}
            for fact in passage:
                filler = self._mistake(fact, things) if self.rng.random() < self.settings.wrong_fillers else fact.filler
                # Coreference within a document fails too, which leaves an entity with several mentions.
                if filler.kind == "entity" and self.rng.random() < self.settings.splits / 2:
                    nodes.pop(filler, None)
                for thing in (fact.subject, filler):
                    if thing not in nodes:
                        nodes[thing] = self._mention(thing)
                confidence = self._confidence(filler is fact.filler)
                assertions.append(Assertion(self.new_id(), nodes[fact.subject], fact.role, nodes[filler], confidence))
        return Report(self.new_id(), assertions, story)

    def copy(self, report: Report) -> Report:
        """Return the report as another outlet reprints it: the same claims at the same offsets, under new ids."""
        nodes = {node: replace(node, id=self.new_id()) for node in report.nodes}
        assertions = [
            replace(told, id=self.new_id(), subject=nodes[told.subject], filler=nodes[told.filler])
            for told in report.assertions
        ]
        return Report(self.new_id(), assertions, report.story)

    def cluster(self, reports: Sequence[Report]) -> None:
        """Give every mention its memberships. It may be mistaken for any thing seen so far."""
        for report in reports:
            for node in report.nodes:
                self._lookalikes.setdefault(_look(node.thing), []).append(node.thing)
        for report in reports:
            nodes = report.nodes
            for node in nodes:
                # Half of the confusions are with a neighbour in the same document.
                near = [other.thing for other in nodes if _look(other.thing) == _look(node.thing)]
                anywhere = self._lookalikes[_look(node.thing)]
                lookalike = self.rng.choice(self.rng.choice((near, anywhere)))
                if lookalike is node.thing:
                    lookalike = self.rng.choice(anywhere)
                node.clusters = self._memberships(node.thing, lookalike)

    def cluster_of(self, thing: Thing, part: int = 0) -> str:
        """Return the id of one of a thing's clusters."""
        if (thing, part) not in self.clusters:
            self.clusters[thing, part] = self.new_id()
        return self.clusters[thing, part]

    def _memberships(self, thing: Thing, lookalike: Thing) -> dict[str, float]:
        rng, settings = self.rng, self.settings
        if lookalike is not thing and rng.random() < settings.wrong_members:
            found = {self.cluster_of(lookalike): self._confidence(False)}
            return found | ({self.cluster_of(thing): self._weak()} if rng.random() < 0.3 else {})
        if rng.random() < settings.splits:
            home = self.cluster_of(thing, rng.choice((1, 1, 2))) if rng.random() < 0.6 else self.new_id()
        else:
            home = self.cluster_of(thing)
        found = {home: self._confidence(True)}
        if rng.random() < settings.double_members:
            found.setdefault(self.cluster_of(rng.choice((thing, lookalike, lookalike))), self._weak())
        return found

    def _mention(self, thing: Thing) -> Node:
        rng, settings = self.rng, self.settings
        levels = thing.type.split(".")
        if rng.random() < settings.coarse_types:
            levels = levels[: 1 if thing.kind == "entity" else 2]
        form = rng.choice(vocabulary.FORMS) if rng.random() < settings.garbled_names else ""
        name = vocabulary.garble(rng, thing.name, thing.type, form)
        day = thing.day if rng.random() < settings.dated else None
        offset = rng.randrange(9000)
        return Node(self.new_id(), thing, ".".join(levels), form, name, offset, self._confidence(True), day)

    def _mistake(self, fact: Fact, things: list[Thing]) -> Thing:
        """Return another thing of the document that the role allows, or the right filler if there is none."""
        classes = vocabulary.schema_of(fact.subject.type).roles[fact.role]
        fitting = [thing for thing in things if thing is not fact.filler and thing.sort in classes]
        return self.rng.choice(fitting) if fitting else fact.filler

    def _confidence(self, right: bool) -> float:
        """Right answers tend to be surer than wrong ones, but the two overlap."""
        return max(0.01, round(self.rng.betavariate(*((6, 2) if right else (4, 3.5))), 2))

    def _weak(self) -> float:
        return round(self.rng.uniform(0.1, 0.6), 2)


def _look(thing: Thing) -> str:
    """Things that look alike are the ones that coreference confuses."""
    return thing.sort if thing.kind == "entity" else vocabulary.schema_of(thing.type).type
