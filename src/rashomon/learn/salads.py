"""Graph salads: several stories merged at a few nodes, so that the right way to part them is known.

Merging treats all parts alike, and any part may then be the target. So nothing in a salad can betray which one is.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Bools, Ints, Story
from rashomon.networks.blocks import marked
from rashomon.networks.knots import Tangle

Point = dict[int, int]
"""A merge point: for each part that meets there, its group."""


@dataclass(frozen=True)
class Salad:
    """A merged graph and the truth about it."""

    story: Story
    merged: Bools  # per group: known to be a place where parts meet
    owners: Bools  # (parts, claims): which parts make each claim
    seeds: list[Ints]  # per part, the claims from which to find the rest of it
    sources: list[str]  # per part
    is_dispute: bool = False  # see disputes.py; the knots network trains on these, and the other two on the rest


def tangle_of(salad: Salad) -> Tangle:
    """Return what the knots network is told of a dispute."""
    return Tangle(salad.story, marked(np.concatenate(salad.seeds), len(salad.story.roles)), salad.merged)


def merge(sources: list[str], parts: list[Story], points: list[Point], seeds: list[Ints], rng: Generator) -> Salad:
    """Join the parts. A merged node has the name and type of a random member; groups and claims are shuffled."""
    starts = np.cumsum([0, *(len(part.kinds) for part in parts)])
    becomes = np.arange(starts[-1])
    for point in points:
        members = [starts[at] + group for at, group in point.items()]
        becomes[members] = members[rng.integers(len(members))]
    order = rng.permutation(np.unique(becomes))
    number = np.empty_like(becomes)
    number[order] = np.arange(len(order))
    group_of = [number[becomes[starts[at] : starts[at + 1]]] for at in range(len(parts))]
    said = [
        list(zip(groups[part.subject].tolist(), part.roles, groups[part.filler].tolist(), strict=True))
        for part, groups in zip(parts, group_of, strict=True)
    ]
    distinct = sorted({claim for claims in said for claim in claims})
    claim_of = {distinct[at]: claim for claim, at in enumerate(rng.permutation(len(distinct)))}
    own = [np.array([claim_of[claim] for claim in claims]) for claims in said]
    owners = np.zeros((len(parts), len(distinct)), dtype=bool)
    for at, claims in enumerate(own):
        owners[at, claims] = True
    nodes = [node for part in parts for node in zip(part.kinds, part.names, part.types, strict=True)]
    kinds, names, types = map(list, zip(*(nodes[at] for at in order), strict=True))
    subject, roles, filler = zip(*claim_of, strict=True)
    return Salad(
        Story(kinds, names, types, np.array(subject), list(roles), np.array(filler)),
        merged=np.bincount(number[becomes]) > 1,
        owners=owners,
        seeds=[np.unique(claims[seed]) for claims, seed in zip(own, seeds, strict=True)],
        sources=sources,
    )


def blur(salad: Salad, rng: Generator) -> Salad:
    """Spoil a salad as real graphs are spoilt: names are lost or made up, and merge points missed or imagined."""
    story, groups = salad.story, len(salad.merged)
    lost, invented, missed, imagined = rng.random(4) * [1, 1, 1, 0.05] * (rng.random(4) < [0.3, 0.4, 0.5, 0.3])
    names = [
        _invented_name(rng) if kind == "entity" and name and rng.random() < invented else name
        for kind, name in zip(story.kinds, story.names, strict=True)
    ]
    names = ["" if rng.random() < lost else name for name in names]
    merged = np.where(salad.merged, rng.random(groups) >= missed, rng.random(groups) < imagined)
    disputed = story.subject[salad.seeds[0][0]]
    merged[disputed] = True
    return replace(salad, story=replace(story, names=names), merged=merged)


def _invented_name(rng: Generator) -> str:
    letters = zip(rng.choice(list("bdfghklmnprstvz"), 5), rng.choice(list("aeiou"), 5), strict=True)
    syllables = [consonant + vowel for consonant, vowel in letters]
    return "".join(syllables[:2]) + " " + "".join(syllables[2:])
