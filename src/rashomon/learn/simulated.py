"""Salads of the simulator's rival stories, which share claims as accounts of one event do."""

from random import Random

import numpy as np
from numpy.random import Generator

from rashomon.evaluate.coverage import stray_story
from rashomon.evaluate.settings import draw_settings
from rashomon.evaluate.stories import Facts, Thing, invent_dispute
from rashomon.focus.reading import Story
from rashomon.learn.salads import Point, Salad, blur, merge

FIRST_SEED = 10**9  # far above any seed with which a benchmark would be simulated


def simulated(rng: Generator) -> Salad:
    """Merge the stories of one invented dispute. Each seed is its attacker, with perhaps the place and the target."""
    seed = FIRST_SEED + int(rng.integers(FIRST_SEED))
    dispute = invent_dispute(draw_settings("salad" if rng.random() < 0.5 else "clean", seed), seed)
    points: dict[Thing, Point] = {}
    parts, seeds = [], []
    agreed = [dispute.place, dispute.target][: rng.integers(3)]
    for at, facts in enumerate(dispute.stories):
        things = list(dict.fromkeys(thing for fact in facts for thing in (fact.subject, fact.filler)))
        for group, thing in enumerate(things):
            points.setdefault(thing, {})[at] = group
        parts.append(_story(facts, things))
        seeded = [f.subject is dispute.event and (f.role == "Attacker" or f.filler in agreed) for f in facts]
        seeds.append(np.flatnonzero(seeded))
    shared = [point for point in points.values() if len(point) > 1]
    return blur(
        merge([f"story {at + 1} of dispute {seed}" for at in range(len(parts))], parts, shared, seeds, rng), rng
    )


def simulated_dispute(rng: Generator) -> Salad:
    """Merge two or more invented stories and up to four stray ones, as `disputes.dispute` merges documents."""
    seed = FIRST_SEED + int(rng.integers(FIRST_SEED))
    knobs = {"stories": int(rng.choice((2, 2, 3, 3, 4, 5))), "most_edges": int(rng.choice((35, 60, 90)))}
    dispute = invent_dispute(draw_settings("salad" if rng.random() < 0.6 else "clean", seed, knobs), seed)
    chance = Random(seed)
    stories = [*dispute.stories, *(stray_story(chance, dispute) for _ in range(rng.integers(5)))]
    facts = tuple(dict.fromkeys(fact for story in stories for fact in story))
    things = list(dict.fromkeys(thing for fact in facts for thing in (fact.subject, fact.filler)))
    owners = np.array([[fact in story for fact in facts] for story in map(set, stories)])
    answers = np.array([fact.subject is dispute.event and fact.role == "Attacker" for fact in facts])
    hubs = np.array([thing in (dispute.event, dispute.place, dispute.target) for thing in things])
    seeds, sources = [np.flatnonzero(own & answers) for own in owners], [f"dispute {seed}"] * len(stories)
    return Salad(_story(facts, things), hubs, owners, seeds, sources, is_dispute=True)


def _story(facts: Facts, things: list[Thing]) -> Story:
    return Story(
        kinds=[thing.kind for thing in things],
        names=[thing.name for thing in things],
        types=[thing.type for thing in things],
        subject=np.array([things.index(fact.subject) for fact in facts]),
        roles=[fact.role for fact in facts],
        filler=np.array([things.index(fact.filler) for fact in facts]),
    )
