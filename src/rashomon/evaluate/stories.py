"""Invents rival stories of one attack, and other stories around them. All of it is fiction.

dispute = invent_dispute(draw_settings("clean", seed=1), seed=1)
for subject, role, filler in dispute.stories[0]:
    print(subject.type, role, filler.name)
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from rashomon.evaluate import vocabulary
from rashomon.evaluate.settings import Settings
from rashomon.evaluate.vocabulary import ATTACK, EMPLOYMENT, EVENT, SCHEMAS, SPONSORSHIP, Schema, schema_of


@dataclass(frozen=True, eq=False)
class Thing:
    """A true entity, event or relation. Stories that share a thing hold the same object."""

    id: str
    kind: str
    type: str
    name: str = ""
    day: date | None = None

    @property
    def sort(self) -> str:
        """What a role asks of its filler: an entity's class, or else the kind."""
        return vocabulary.class_of(self.type) if self.kind == "entity" else self.kind


class Fact(NamedTuple):
    """One edge of a story. The role is bare: "Attacker"."""

    subject: Thing
    role: str
    filler: Thing


Facts = tuple[Fact, ...]


@dataclass(frozen=True)
class Dispute:
    """Rival stories of one event. All agree on its place and on its first target."""

    event: Thing
    place: Thing
    target: Thing
    stories: tuple[Facts, ...]


def entities(facts: Iterable[Fact]) -> list[Thing]:
    """Return the entities of `facts`, each once, in order."""
    return list(dict.fromkeys(fact.filler for fact in facts if fact.filler.kind == "entity"))


def by_subject(facts: Iterable[Fact]) -> dict[Thing, list[Fact]]:
    """Return the facts of each event and relation, in order."""
    groups: dict[Thing, list[Fact]] = {}
    for fact in facts:
        groups.setdefault(fact.subject, []).append(fact)
    return groups


def invent_dispute(settings: Settings, seed: int) -> Dispute:
    """Invent the rival stories that `simulate` tells with these settings and this seed."""
    author = Author(Random(f"stories {seed}"))
    rng = author.rng
    event, place = author.happening(ATTACK), author.entity(vocabulary.PLACE, proper=True)
    target = author.entity(ATTACK.roles["Target"])
    agreed = [Fact(event, "Place", place), Fact(event, "Target", target)]
    typical = settings.fewest_edges * (settings.most_edges / settings.fewest_edges) ** rng.uniform(0.15, 0.9)
    sizes = [
        min(max(round(typical * rng.uniform(0.6, 1.5)), settings.fewest_edges), settings.most_edges)
        for _ in range(settings.stories)
    ]
    cast: list[Thing] = []
    if not settings.unrelated:
        cast = [author.entity(vocabulary.ACTOR + vocabulary.PLACE, proper=True) for _ in range(3 + int(typical / 6))]
        agreed += author.targets(event, [])
        agreed = author.grow(agreed, round(settings.common * min(sizes)), settings.reach, cast)
    stories: list[Facts] = []
    for size in sizes:
        rivals = [] if settings.unrelated else stories
        facts = agreed + author.blame(event, agreed, rivals, cast, settings)
        stories.append(tuple(author.grow(facts, size, settings.reach, cast, own=entities(facts[len(agreed) :]))))
        cast += entities(stories[-1]) if cast else []
    stories = [author.loosen(story, len(agreed), settings) for story in stories]
    return Dispute(event, place, target, tuple(author.entangle(story, stories, settings) for story in stories))


class Author:
    """Invents things and facts from one stream of random numbers."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    def entity(self, classes: Sequence[str], proper: bool = False) -> Thing:
        """Invent an entity of one of the classes."""
        label = vocabulary.draw_type(self.rng, self.rng.choice([name for name in classes if name != EVENT]))
        return Thing(self._id(), "entity", label, vocabulary.draw_name(self.rng, label, proper))

    def happening(self, schema: Schema) -> Thing:
        """Invent an event or a relation, as yet without arguments."""
        label = f"{schema.type}.{self.rng.choice(('', *schema.subtypes))}".rstrip(".")
        day = date(2031, 1, 1) + timedelta(self.rng.randrange(730)) if schema.kind == "event" else None
        return Thing(self._id(), schema.kind, label, day=day)

    def other_story(self, place: Thing | None, attack: bool, cast: Sequence[Thing], size: int = 0) -> Facts:
        """Invent a story off the topic. Its first event is at `place`, and is an attack if asked."""
        events = [schema for schema in SCHEMAS if schema.kind == "event" and "Place" in schema.roles]
        schema = ATTACK if attack else self.rng.choice([schema for schema in events if schema is not ATTACK])
        opening = self._fill(schema, "Place", place or self.entity(vocabulary.PLACE, proper=True), [], cast, 0.15)
        size, own = size or self.rng.randint(8, 35), entities(opening[1:])
        return tuple(self.grow(opening, size, self.rng.randint(1, 3), cast, own, borrowing=0.1))

    def targets(self, event: Thing, cast: Sequence[Thing]) -> list[Fact]:
        """Give an attack up to three further targets."""
        count = self.rng.choice((0, 0, 0, 1, 1, 2, 3))
        return [Fact(event, "Target", self._pick(ATTACK.roles["Target"], cast, 0.3)) for _ in range(count)]

    def blame(
        self, event: Thing, agreed: list[Fact], rivals: list[Facts], cast: list[Thing], settings: Settings
    ) -> list[Fact]:
        """Invent what sets a story apart: who attacked, with what, and who was behind it."""
        rng = self.rng
        rival = [fact for fact in rng.choice(rivals) if fact not in agreed] if rivals else []
        blamed = [fact.filler for story in rivals for fact in story if fact.role in _BLAMING]
        free = [thing for thing in cast if thing not in blamed + entities(by_subject(agreed)[event])]
        facts = [fact for fact in rival if fact.subject is event and fact.role == "Instrument" and rng.random() < 0.5]
        if not facts and rng.random() < 0.75:
            facts.append(Fact(event, "Instrument", self.entity(ATTACK.roles["Instrument"])))
        same_attacker = bool(rival) and rng.random() < settings.same_attacker
        if same_attacker:
            attacker = next(fact.filler for fact in rival if fact.subject is event and fact.role == "Attacker")
        else:
            attacker = self._pick(ATTACK.roles["Attacker"], free, 0.3)
        facts.append(Fact(event, "Attacker", attacker))
        if settings.unrelated:
            facts += self.targets(event, [])
        if same_attacker or rng.random() < (0.3 if settings.unrelated else 0.8):
            facts += self._backing(event, attacker, free)
        return facts + self._borrow(rival, event, agreed + facts, free, settings.retold)

    def loosen(self, story: Facts, agreed: int, settings: Settings) -> Facts:
        """Make a story less tidy, as real ones are. Its first `agreed` facts stay."""
        if self.rng.random() < settings.unblamed:
            story = tuple(f for f in story if f.subject is not story[0].subject or f.role in ("Place", "Target"))
        if not (size := round(settings.loose * (len(story) - agreed))):
            return story
        strand = self.other_story(None, attack=False, cast=[], size=size)
        kept = {fact.subject for fact in story[: len(story) - size]}
        return (*(fact for fact in story if fact.subject in kept), *strand)

    def entangle(self, story: Facts, stories: list[Facts], settings: Settings) -> Facts:
        """Give a story some of its rivals' events, and further fillers of its own."""
        rng, facts = self.rng, list(story)
        for subject, group in {s: g for rival in stories for s, g in by_subject(rival).items()}.items():
            if subject not in by_subject(story) and rng.random() < settings.overlap:
                facts += group
        for subject, role, _ in facts.copy():
            if subject.kind == "event" and rng.random() < settings.listed:
                facts.append(Fact(subject, role, self._pick(schema_of(subject.type).roles[role], entities(facts), 0.6)))
        return tuple(dict.fromkeys(facts))

    def grow(
        self,
        opening: list[Fact],
        size: int,
        reach: int,
        cast: Sequence[Thing],
        own: Sequence[Thing] = (),
        borrowing: float = 0.35,
    ) -> list[Fact]:
        """Add events and relations until there are `size` facts. A story dwells on its `own` entities."""
        facts, central = list(opening), opening[0].subject
        distance = {fact.filler: int(fact.subject is not central) for fact in reversed(facts)}
        anchors = entities(facts) + list(own) * 4  # drawn with repeats, so that the much-mentioned get more mentions
        while len(facts) < size:
            near = [thing for thing in anchors if distance[thing] < reach and thing.sort not in ("MON", "CRM")]
            anchor = self.rng.choice(near)
            slots = [(s, role) for s in SCHEMAS for role, classes in s.roles.items() if anchor.sort in classes]
            added = self._fill(*self.rng.choice(slots), anchor, entities(facts), cast, borrowing)
            for thing in entities(added):
                distance.setdefault(thing, distance[anchor] + 1)
            anchors += [thing for thing in entities(added) if thing is not anchor or thing in own]
            facts += added
        return facts

    def _backing(self, event: Thing, attacker: Thing, free: list[Thing]) -> list[Fact]:
        options = [(SPONSORSHIP, event), (EMPLOYMENT if attacker.sort == "PER" else SPONSORSHIP, attacker)]
        schema, backed = self.rng.choice(options)
        return self._fill(schema, next(iter(schema.roles)), backed, [], free, 0.6)

    def _borrow(self, rival: list[Fact], event: Thing, facts: list[Fact], free: list[Thing], rate: float) -> list[Fact]:
        """Take over some of a rival's events that touch this story, perhaps one of them with another filler."""
        known = entities(facts)
        touching = [
            group
            for subject, group in by_subject(rival).items()
            if subject is not event and subject.kind == "event" and any(fact.filler in known for fact in group)
        ]
        self.rng.shuffle(touching)
        borrowed = [fact for group in touching[1:4] if self.rng.random() < 0.3 for fact in group]
        if touching and self.rng.random() < rate:
            group = touching[0]
            anchor = next(fact for fact in group if fact.filler in known)
            changed = self.rng.choice([fact for fact in group if fact is not anchor])
            unused = [thing for thing in free if thing not in entities(group)]
            filler = self._pick(schema_of(changed.subject.type).roles[changed.role], unused, 0.5)
            borrowed += [fact._replace(filler=filler) if fact is changed else fact for fact in group]
        return borrowed

    def _fill(
        self, schema: Schema, role: str, anchor: Thing, known: list[Thing], cast: Sequence[Thing], borrowing: float
    ) -> list[Fact]:
        """Invent an event or relation with `anchor` in `role`. Other fillers are known, from the cast, or new."""
        subject = self.happening(schema)
        facts = [Fact(subject, role, anchor)]
        for position, (other, classes) in enumerate(schema.roles.items()):
            if other != role and (position < 2 or self.rng.random() < 0.5):
                pool, chance = (known, 1.0) if known and self.rng.random() < 0.4 else (cast, borrowing)
                used = [fact.filler for fact in facts]
                facts.append(Fact(subject, other, self._pick(classes, [t for t in pool if t not in used], chance)))
        return facts

    def _pick(self, classes: Sequence[str], pool: Sequence[Thing], chance: float) -> Thing:
        fitting = [thing for thing in pool if thing.sort in classes]
        return self.rng.choice(fitting) if fitting and self.rng.random() < chance else self.entity(classes)

    def _id(self) -> str:
        return f"t{self.rng.getrandbits(48):012x}"


_BLAMING = ("Attacker", "Sponsor", "PlaceOfEmploymentMembership")
