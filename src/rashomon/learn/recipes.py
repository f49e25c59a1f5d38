"""Recipes for salads: which excerpts of which documents are merged, and where."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Ints, Story
from rashomon.learn.documents import Document
from rashomon.learn.salads import Point, Salad, blur, merge
from rashomon.networks.blocks import blocks, crop

FEWEST_CLAIMS = 6  # in a part
MOST_CLAIMS = 40  # an excerpt takes no further event once it has so many claims
PATIENCE = 2000  # failed draws in a row, after which the documents are taken to yield no salad


class Pantry:
    """The documents of one corpus and split, ready to be drawn."""

    def __init__(self, documents: Sequence[Document]) -> None:
        trimmed = (replace(document, story=_without_scraps(document.story)) for document in documents)
        self.documents = [document for document in trimmed if document.story.roles]
        self._incidents: dict[str, list[Document]] = defaultdict(list)
        for document in self.documents:
            self._incidents[document.incident].append(document)

    def draw(self, count: int, rng: Generator, *, one_incident: bool) -> list[Document]:
        """Return `count` documents in random order, of one incident or each of another; or none if that fails."""
        if len(self.documents) < count:
            return []
        if one_incident:
            pool = self._incidents[self.documents[rng.integers(len(self.documents))].incident]
            return [pool[at] for at in rng.permutation(len(pool))[:count]] if len(pool) >= count else []
        drawn = {
            self.documents[at].incident: self.documents[at] for at in rng.integers(len(self.documents), size=count * 4)
        }
        return list(drawn.values())[:count] if len(drawn) >= count else []


Recipe = Callable[[Pantry, Generator], Salad | None]


def mix(documents: Sequence[Document], recipe: str | Recipe, count: int, rng: Generator) -> list[Salad]:
    """Return `count` salads, or fewer (even none) if the documents are too few or too small for the recipe."""
    pantry, failures = Pantry(documents), 0
    salads: list[Salad] = []
    while len(salads) < count and failures < PATIENCE:
        salad = (RECIPES[recipe] if isinstance(recipe, str) else recipe)(pantry, rng)
        failures = 0 if salad else failures + 1
        salads += [salad] if salad else []
    return salads


def _paper(pantry: Pantry, rng: Generator) -> Salad | None:
    """Three documents about different incidents meet at three nodes."""
    return _at_dense_nodes(pantry.draw(3, rng, one_incident=False), rng, shared=3, most=3)


def _incident(pantry: Pantry, rng: Generator) -> Salad | None:
    """Three documents about one incident: like names no longer mean one story."""
    return _at_dense_nodes(pantry.draw(3, rng, one_incident=True), rng, shared=3, most=3)


def _dense(pantry: Pantry, rng: Generator) -> Salad | None:
    """Four to six documents meet at up to eight nodes, which become hubs."""
    documents = pantry.draw(int(rng.integers(4, 7)), rng, one_incident=rng.random() < 0.5)
    return _at_dense_nodes(documents, rng, shared=1, most=8)


def _at_dense_nodes(documents: list[Document], rng: Generator, *, shared: int, most: int) -> Salad | None:
    """Merge at up to `most` points, at least `shared` of which join all parts. The seeds are at one of those."""
    parts = excerpts(documents, [MOST_CLAIMS] * len(documents), rng)
    points = _dense_points(parts, rng)[:most]
    full = [point for point in points if len(point) == len(parts)]
    if len(full) < shared:
        return None
    start = full[rng.integers(len(full))]
    seeds = [rng.permutation(_claims_at(part, start[at]))[:2] for at, part in enumerate(parts)]
    salad = merge([document.name for document in documents], parts, points, seeds, rng)
    # A claim that two parts make would be likelier than others to be the target's.
    return salad if salad.owners.sum() == salad.owners.shape[1] else None


def _rivals(pantry: Pantry, rng: Generator) -> Salad | None:
    """Two to five accounts of one event, which agree on some of its fillers and give rivals for one role."""
    documents = pantry.draw(int(rng.integers(2, 6)), rng, one_incident=rng.random() < 0.3)
    parts = excerpts(documents, [int(rng.integers(12, 60))] * len(documents), rng)
    disputes = [_dispute(part, rng) for part in parts]
    agreed = min(map(len, disputes), default=0)
    if not agreed:
        return None
    disputes = [claims[:agreed] for claims in disputes]
    roles = [parts[0].roles[claim] for claim in disputes[0]]
    parts = [with_roles(part, claims, roles) for part, claims in zip(parts, disputes, strict=True)]
    event = {at: int(part.subject[disputes[at][0]]) for at, part in enumerate(parts)}
    rivals, *common = ({at: int(part.filler[disputes[at][n]]) for at, part in enumerate(parts)} for n in range(agreed))
    chance = [_thinned(point, rng) for point in _dense_points(parts, rng)[: rng.integers(5)]]
    points = _disjoint([event, *common, *namesakes(parts), *chance], taken=rivals)
    seeded = rng.integers(1, agreed + 1)
    salad = merge(
        [document.name for document in documents], parts, points, [claims[:seeded] for claims in disputes], rng
    )
    return blur(salad, rng)


RECIPES: dict[str, Recipe] = {
    "paper": _paper,
    "incident": _incident,
    "dense": _dense,
    "rivals": _rivals,
}


def _without_scraps(story: Story) -> Story:
    """Keep the connected pieces that are large enough to be a part."""
    piece = blocks(story, np.zeros(len(story.kinds), dtype=bool))
    return crop(story, np.flatnonzero(np.bincount(piece)[piece] >= FEWEST_CLAIMS))[0]


def excerpts(documents: list[Document], sizes: list[int], rng: Generator) -> list[Story]:
    """Return a connected piece of each document, with about so many claims."""
    parts = [_excerpt(document.story, size, rng) for document, size in zip(documents, sizes, strict=True)]
    if all(_types_entities(document.story) for document in documents):
        return parts
    # Where only some documents type their entities, having a type would tell the parts apart.
    return [
        replace(
            part, types=["" if kind == "entity" else label for kind, label in zip(part.kinds, part.types, strict=True)]
        )
        for part in parts
    ]


def _types_entities(story: Story) -> bool:
    return any(label for kind, label in zip(story.kinds, story.types, strict=True) if kind == "entity")


def _excerpt(story: Story, size: int, rng: Generator) -> Story:
    """Grow a connected piece of about `size` claims from a random one, by whole events and relations."""
    reached = np.zeros(len(story.kinds), dtype=bool)
    reached[story.subject[rng.integers(len(story.roles))]] = True
    kept = np.zeros(len(story.roles), dtype=bool)
    sizes = np.bincount(story.subject)
    while (room := size - kept.sum()) > 0:
        near = rng.permutation(np.unique(story.subject[(reached[story.subject] | reached[story.filler]) & ~kept]))
        if not len(near):
            break
        reached[near[sizes[near].cumsum() - sizes[near] < room]] = True
        kept = reached[story.subject]
        reached[story.filler[kept]] = True
    return crop(story, np.flatnonzero(kept))[0]


def _claims_at(story: Story, group: int) -> Ints:
    return np.flatnonzero((story.subject == group) | (story.filler == group))


def _dense_points(parts: list[Story], rng: Generator) -> list[Point]:
    """Match up entities or events of equal type. Points that join more parts come first, then denser ones."""
    points: dict[tuple[tuple[str, str], int], Point] = defaultdict(dict)
    densities: dict[tuple[tuple[str, str], int], float] = defaultdict(float)
    for at, part in enumerate(parts):
        for label, nodes in _dense_nodes(part, rng).items():
            for rank, (density, group) in enumerate(nodes):
                points[label, rank][at] = group
                densities[label, rank] += density
    ranked = sorted(points, key=lambda key: (-len(points[key]), -densities[key]))
    return [points[key] for key in ranked if len(points[key]) > 1]


def _dense_nodes(story: Story, rng: Generator) -> dict[tuple[str, str], list[tuple[float, int]]]:
    """List the nodes with two claims or more by kind and type, with a jittered count of the claims within two steps."""
    ends, others = np.r_[story.subject, story.filler], np.r_[story.filler, story.subject]
    degree = np.bincount(ends)
    density = np.bincount(ends, degree[others]) * rng.lognormal(0, 0.5, len(degree))
    nodes = defaultdict(list)
    for group in np.argsort(-density).tolist():
        if degree[group] >= 2 and story.kinds[group] != "relation":
            nodes[story.kinds[group], story.types[group]].append((density[group], group))
    return nodes


def _dispute(story: Story, rng: Generator) -> Ints:
    """Choose an event and return up to three of its claims, led by one whose filler has more to its story."""
    degree = np.bincount(np.r_[story.subject, story.filler])
    weights = (degree[story.filler] - 1.0) * (np.array(story.kinds)[story.subject] == "event")
    if not weights.any():
        return np.empty(0, dtype=np.intp)
    lead = rng.choice(len(weights), p=weights / weights.sum())
    others = np.flatnonzero((story.subject == story.subject[lead]) & (story.filler != story.filler[lead]))
    return np.array([lead, *rng.permutation(others)[:2]])


def with_roles(story: Story, claims: Ints, roles: list[str]) -> Story:
    """Give some claims other roles."""
    changed = dict(zip(claims.tolist(), roles, strict=True))
    return replace(story, roles=[changed.get(claim, role) for claim, role in enumerate(story.roles)])


def namesakes(parts: list[Story]) -> list[Point]:
    """Return a point for each name of an entity."""
    points: dict[str, Point] = defaultdict(dict)
    for at, part in enumerate(parts):
        for group, (kind, name) in enumerate(zip(part.kinds, part.names, strict=True)):
            if kind == "entity" and name:
                points[name.casefold()][at] = group
    return list(points.values())


def _thinned(point: Point, rng: Generator) -> Point:
    return {at: group for at, group in point.items() if rng.random() < 0.7}


def _disjoint(points: list[Point], taken: Point) -> list[Point]:
    """Use no node twice and none that is taken, and drop the points at which nothing is left to merge."""
    used, kept = set(taken.items()), []
    for point in points:
        if len(free := point.items() - used) > 1:
            kept.append(dict(sorted(free)))
            used |= free
    return kept
