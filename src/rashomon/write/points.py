"""The points on which accounts can be compared, and how much each tells them apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from math import log1p

from rashomon.need import Edge, Need
from rashomon.result import Claim, Hypothesis, Result
from rashomon.write.wording import by_subject, capital, name, noun, slot, words

DOERS = frozenset({"attacker", "agent", "perpetrator", "killer", "destroyer", "damager", "culprit"})
SILENCE = 0.15  # how far saying nothing differs from saying something, where a rival answer counts 1


@dataclass
class Point:
    """One role of an event that the question is about or, if `role` is empty, all other events of one type."""

    title: str
    topic: str  # the noun for its event or relation
    role: str = ""
    asked: bool = False
    claims: dict[int, list[Claim]] = field(default_factory=dict)  # by rank; a silent account has no entry
    weight: float = 0.0  # 0 if all accounts say the same
    agreed: frozenset[tuple[str, str]] = frozenset()

    def says(self, rank: int) -> frozenset[tuple[str, str]]:
        """What an account says here. Accounts may group mentions differently, so fillers are compared by name."""
        return frozenset(wording_of(claim) for claim in self.claims.get(rank, ()))

    def answers(self, rank: int) -> list[list[Claim]]:
        """An account's claims here, gathered into fillers or whole events. What all accounts say comes last."""
        held = self.claims.get(rank, [])
        answers = [[claim] for claim in held] if self.role else by_subject(held)
        return sorted(answers, key=lambda claims: all(wording_of(claim) in self.agreed for claim in claims))

    @property
    def interest(self) -> float:
        """Readers want first what they asked, and of that, who did it."""
        return (8 if self.asked else 1.5 if self.role else 1) * (2 if slot(self.role) in DOERS else 1)


def wording_of(claim: Claim) -> tuple[str, str]:
    """The role and the filler as a reader sees them."""
    filler = claim.filler
    return slot(claim.role), (filler.handle if filler.kind == "entity" else name(filler)).casefold()


def parts_of(edge: Edge) -> tuple[str, str]:
    """The noun and the role that an edge of the need asks about."""
    type_label, _, role = edge.predicate.rpartition("_")
    return noun(type_label), role


def open_edges(need: Need) -> list[Edge]:
    """The edges that ask for something, as against those that tie the question to an entry point or to itself."""
    asking = []
    for frame in need.frames:
        known = {entry.variable for entry in need.entry_points} | {edge.subject for edge in frame.edges}
        for edge in frame.edges:
            if edge.object not in known:
                asking.append(edge)
                known.add(edge.object)
    return asking


def find_points(result: Result) -> list[Point]:
    """Return every point that any account speaks on, the most telling first."""
    points: dict[tuple[str, ...], Point] = {}
    for hypothesis in result.hypotheses:
        for key, point, claims in _positions(hypothesis, result.need):
            points.setdefault(key, point).claims.setdefault(hypothesis.rank, []).extend(claims)
    for point in points.values():
        point.weight = _weigh(point, result)
        point.agreed = frozenset.intersection(*(point.says(hypothesis.rank) for hypothesis in result.hypotheses))
    return sorted(points.values(), key=lambda point: (-point.weight, -point.interest))


def _positions(hypothesis: Hypothesis, need: Need) -> Iterator[tuple[tuple[str, ...], Point, list[Claim]]]:
    """Place each claim on a point, under a key that other accounts share even where their events have other ids."""
    topics = {edge.id: parts_of(edge)[0] for frame in need.frames for edge in frame.edges}
    asking = {edge.id for edge in open_edges(need)}
    for claims in by_subject(hypothesis.claims):
        topic = next((topics[edge] for claim in claims for edge in claim.answers if edge in topics), None)
        if topic:
            asked = {claim.role for claim in claims if asking.intersection(claim.answers)}
            for claim in claims:
                if claim.role in asked or not claim.answers:  # the others only repeat the question or an answer
                    point = Point(capital(words(claim.role)), topic, claim.role, claim.role in asked)
                    yield (topic, slot(claim.role)), point, [claim]
        else:
            topic = noun(claims[0].subject.type)
            yield (topic, ""), Point(f"Another {topic}" if topic in topics.values() else capital(topic), topic), claims


def _weigh(point: Point, result: Result) -> float:
    """How far two accounts drawn by support differ here, scaled by the evidence and by the point's interest."""
    camps: dict[frozenset[tuple[str, str]], float] = defaultdict(float)
    floor = 0.1 / len(result.hypotheses)  # an account without support still differs
    shares = {hypothesis.rank: hypothesis.support + floor for hypothesis in result.hypotheses}
    for rank in point.claims:
        camps[point.says(rank)] += shares.pop(rank)
    spread = SILENCE * sum(shares.values()) * sum(camps.values())
    for first, second in combinations(camps, 2):
        apart = 1 - len(first & second) / min(len(first), len(second))
        spread += camps[first] * camps[second] * max(apart, SILENCE)
    claims = [claim for held in point.claims.values() for claim in held]
    contested = any(claim.conflicts or claim.denials for claim in claims)
    evidence = log1p(max(len(claim.statements) for claim in claims))
    return spread * point.interest * (1 + evidence) * (2 if contested else 1)
