"""How well a scorer parts salads, and the scorers that need no training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.learn.salads import Salad
from rashomon.networks.blocks import blocks, frontier, marked, touched
from rashomon.networks.knots import HELD
from rashomon.networks.words import Words, centred, unit

MOST_STEPS = 25
BINS = 10
RESTART = 0.15

Scorer = Callable[[Ints], Floats]
"""Given the held claims, a score for each claim. Only those of the frontier are read."""


@dataclass(frozen=True)
class Measures:
    """Means over salads, each with its first part as the target."""

    precision: float  # of the claims admitted greedily: 25, or as many as the target has left
    first_crossing: float  # how often the best crossing is the target's, once the seed's blocks are held
    calibration_error: float  # over all those crossings; it has a meaning only if the scores are probabilities


def measure(salads: Sequence[Salad], scorer_for: Callable[[Salad], Scorer]) -> Measures:
    """Run a scorer on each salad. A salad counts for the first crossing only if its target has one."""
    precisions, firsts, scores, truths = [], [], [], []
    for salad in salads:
        scorer, target = scorer_for(salad), salad.owners[0]
        precisions.append(target[admissions(salad, scorer)].mean())
        held, crossings = first_crossing(salad)
        scores.append(scorer(np.flatnonzero(held))[crossings])
        truths.append(target[crossings])
        if truths[-1].any():
            firsts.append(truths[-1][scores[-1].argmax()])
    error = calibration_error(np.concatenate(scores), np.concatenate(truths))
    return Measures(float(np.mean(precisions)), float(np.mean(firsts)), error)


def divide(disputes: Sequence[Salad], chances_of: Callable[[Salad], Floats]) -> dict[str, float]:
    """Start each story from its true answers, and score its other claims. The chances are as `Tangle` gives them."""
    scores, chances, truths = [], [], []
    for salad in disputes:
        pairs, answers = chances_of(salad), np.concatenate(salad.seeds)
        for own, seed in zip(salad.owners, salad.seeds, strict=True):
            if len(seed):
                chances.append(np.delete(pairs[seed].mean(axis=0), answers))
                truths.append(np.delete(own, answers))
                held = chances[-1] >= HELD
                scores.append(2 * (held & truths[-1]).sum() / (held.sum() + truths[-1].sum()))
    error = calibration_error(np.concatenate(chances), np.concatenate(truths))
    return {"F1": float(np.mean(scores)), "calibration error": error}


def connected(salad: Salad) -> Floats:
    """A story holds all that its answer reaches without passing a hub, and the claims between hubs."""
    block, hubs = blocks(salad.story, salad.merged), salad.merged
    chances: Floats = 1.0 * ((block[:, None] == block) | (hubs[salad.story.subject] & hubs[salad.story.filler]))
    return chances


def admissions(salad: Salad, scorer: Scorer) -> list[int]:
    """Return the claims that the scorer admits one by one, from the seed of the first part."""
    held = marked(salad.seeds[0], len(salad.story.roles))
    admitted = []
    for _ in range(min(MOST_STEPS, (salad.owners[0] & ~held).sum())):
        near = np.flatnonzero(frontier(salad.story, held))
        admitted.append(int(near[scorer(np.flatnonzero(held))[near].argmax()]))
        held[admitted[-1]] = True
    return admitted


def first_crossing(salad: Salad) -> tuple[Bools, Bools]:
    """Hold all that the seed reaches without passing a merged group. Return that, and the claims that lead on."""
    block = blocks(salad.story, salad.merged)
    reached = np.isin(block, block[salad.seeds[0]])
    held = reached & salad.owners[0]
    return held, frontier(salad.story, held) & ~reached


def calibration_error(probabilities: Floats, truths: Bools) -> float:
    """The expected gap between probability and frequency, over bins of equal width."""
    bins = (probabilities * BINS).astype(int).clip(0, BINS - 1)
    return float(np.abs(np.bincount(bins, probabilities - truths)).sum() / max(len(bins), 1))


def at_random(salad: Salad, rng: Generator) -> Scorer:
    """Any claim of the frontier."""
    return lambda _: rng.random(len(salad.story.roles))


def random_walk(salad: Salad) -> Scorer:
    """Personalised PageRank from the held claims, on the graph in which claims that share a group are neighbours."""
    story = salad.story
    ends = np.array([touched(story, claim) for claim in np.eye(len(story.roles), dtype=bool)], dtype=float)
    step = (ends / ends.sum(axis=1, keepdims=True)) @ (ends / ends.sum(axis=0)).T
    visits = np.linalg.inv(np.eye(len(step)) - (1 - RESTART) * step)
    return lambda held: visits[held].mean(axis=0)


def rule(salad: Salad, words: Words, *, centre: bool = True) -> Scorer:
    """Finish the blocks that are begun, then take the block whose names are most like the hypothesis's.

    With `centre`, the names are first centred within the salad, as our network's are.
    """
    story = salad.story
    block = blocks(story, salad.merged)
    names = words.embed(story.names) * ~salad.merged[:, None]
    names = centred(names) if centre else names
    centres = unit(np.array([touched(story, block == number) @ names for number in range(block.max() + 1)]))

    def scores(held: Ints) -> Floats:
        likeness = centres @ unit(touched(story, marked(held, len(block))) @ names)
        return np.where(np.isin(block, block[held]), 2.0, likeness[block])

    return scores
