"""Salads in which whole stories contend for one event, among stray stories that were merged in by mistake.

The seed of a story is its answers: the fillers that it gives the role in dispute. A stray story has none. Only the
hubs, the event and the fillers that all agree on, are known to be merged.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Ints, Story
from rashomon.learn.recipes import Pantry, excerpts, namesakes, with_roles
from rashomon.learn.salads import Point, Salad, blur, merge
from rashomon.networks.blocks import crop, marked

STORIES = (1, 2, 2, 2, 3, 3, 3, 4, 4, 5)
MOST_ANSWERS = 4  # of one story
ALLY = 0.06  # the chance that a filler of another role is made an answer too

Node = tuple[int, int]
"""A part, and one of its groups."""


class Spot(NamedTuple):
    """An entity in a role, and how readily it is mistaken for another."""

    node: Node
    role: str
    weight: float


class Joins:
    """Merge points. None takes two nodes of one part."""

    def __init__(self) -> None:
        self._points: dict[Node, Point] = {}

    def add(self, *pair: Node) -> None:
        first, second = (self._points.get(node, dict([node])) for node in pair)
        if first.keys().isdisjoint(second):
            point = first | second
            self._points |= dict.fromkeys(point.items(), point)

    def points(self) -> list[Point]:
        return [point for node, point in self._points.items() if node == min(point.items())]


def dispute(pantry: Pantry, rng: Generator) -> Salad | None:
    """One document lends the common ground, up to five the rival stories, and up to six the stray ones."""
    count, strays = int(rng.choice(STORIES)), int(rng.integers(1, 7) * (rng.random() < 0.75))
    documents = pantry.draw(1 + count + strays, rng, one_incident=rng.random() < 0.15)
    if not documents:
        return None
    sizes = np.r_[rng.uniform(10, 32) * rng.uniform(0.6, 1.5, 1 + count), rng.integers(2, 35, strays)]
    parts = excerpts(documents, sizes.astype(int).tolist(), rng)
    events = [_arguments(part, rng) for part in parts[: 1 + count]]
    given = events[0][: rng.integers(1, 3)]
    parts[0] = _common_ground(parts[0], given, rng)
    asked, agreed = parts[1].roles[events[1][0]], parts[0].roles[: len(given)]
    if asked in agreed:
        return None
    others = [parts[at].roles[claim] for at in range(1, 1 + count) for claim in events[at][1:]]
    roles = [*agreed, *[role for role in others if role != asked][:2]]
    joins, seeds = Joins(), [np.arange(len(given))]
    for at in range(1, 1 + count):
        part, claims = parts[at], events[at]
        becomes = {part.roles[claim]: roles[rng.integers(len(roles))] for claim in claims}
        becomes[part.roles[claims[0]]] = asked
        recast = [asked if rng.random() < ALLY else becomes[part.roles[claim]] for claim in claims]
        parts[at] = with_roles(part, claims, recast)
        seeds.append(claims[np.array(recast) == asked])
        joins.add((0, int(parts[0].subject[0])), (at, int(part.subject[claims[0]])))
        for claim, role in enumerate(agreed):
            if role in recast and rng.random() < 0.8:
                joins.add((0, int(parts[0].filler[claim])), (at, int(part.filler[claims[recast.index(role)]])))
    answers = {(at, int(parts[at].filler[claim])) for at in range(1, 1 + count) for claim in seeds[at]}
    _confuse(parts, count, answers, joins, rng)
    seeds += [np.empty(0, dtype=np.intp)] * strays
    salad = blur(merge([document.name for document in documents], parts, joins.points(), seeds, rng), rng)
    return _with_common_ground(salad, count, rng)


def _arguments(story: Story, rng: Generator) -> Ints:
    """Choose an event, or failing that a relation, and return its claims, led by one whose filler does much else."""
    degree = np.bincount(np.r_[story.subject, story.filler])
    weights = (degree[story.filler] - 0.9) * np.where(np.array(story.kinds)[story.subject] == "event", 1, 1e-6)
    lead = rng.choice(len(weights), p=weights / weights.sum())
    others = np.flatnonzero((story.subject == story.subject[lead]) & (story.filler != story.filler[lead]))
    return np.array([lead, *rng.permutation(others)])


def _common_ground(story: Story, given: Ints, rng: Generator) -> Story:
    """Keep the given claims, first, and up to three other events of their fillers."""
    near = np.setdiff1d(story.subject[np.isin(story.filler, story.filler[given])], story.subject[given])
    kept = np.isin(story.subject, rng.permutation(near)[: rng.integers(4)])
    return crop(story, np.r_[given, np.flatnonzero(kept)])[0]


def _confuse(parts: list[Story], count: int, answers: set[Node], joins: Joins, rng: Generator) -> None:
    """Join namesakes, each stray story at a few entities, and now and then the `count` rivals too."""
    for point in namesakes(parts) if rng.random() < 0.6 else []:
        nodes = [node for node in point.items() if node not in answers]
        for node in nodes[1:]:
            joins.add(nodes[0], node)
    by_degree, by_role = rng.random(2) < 0.5
    astray, across = rng.uniform(0.2, 0.7), rng.uniform(0, 0.4) * (rng.random() < 0.5)
    spots = [
        [
            Spot((at, filler), role, 1 if by_degree else 1 / np.count_nonzero(part.filler == filler))
            for filler, role in zip(part.filler.tolist(), part.roles, strict=True)
            if part.kinds[filler] == "entity"
        ]
        for at, part in enumerate(parts)
    ]

    def pick(among: list[Spot]) -> Spot:
        weights = np.array([spot.weight for spot in among])
        return among[int(rng.choice(len(among), p=weights / weights.sum()))]

    for at in range(1, len(parts)):
        hosts = [spot for own in spots[: min(at, count + 1) if rng.random() < 0.7 else at] for spot in own]
        mistakes = 1 + rng.binomial(3, astray) if at > count else rng.binomial(3, across)
        for _ in range(mistakes if spots[at] and hosts else 0):
            guest = pick(spots[at])
            host = pick([spot for spot in hosts if by_role and spot.role == guest.role] or hosts)
            if not {guest.node, host.node} <= answers:
                joins.add(guest.node, host.node)


def _with_common_ground(salad: Salad, count: int, rng: Generator) -> Salad | None:
    """Give the first part to each of the next `count`, and mark the hubs. The need may name only some of them."""
    story, (given, *seeds) = salad.story, salad.seeds
    owners = salad.owners[1:].copy()
    owners[:count] |= salad.owners[0]
    named = given[: 1 if rng.random() < 0.3 else None]
    hubs = marked(np.r_[story.subject[named], story.filler[named]], len(story.kinds))
    answers = np.unique(np.concatenate(seeds))
    sound = all(0 < len(seed) <= MOST_ANSWERS for seed in seeds[:count]) and not hubs[story.filler[answers]].any()
    whole = replace(salad, merged=hubs, owners=owners, seeds=seeds, sources=salad.sources[1:], is_dispute=True)
    return whole if sound and len(answers) > 1 else None
