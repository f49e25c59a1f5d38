"""The `sampler` method: sequential Monte Carlo, after Cheng, Holgate and Erk (TAC 2018).

A particle draws a reading of the identities, a frame, and claims for the frame's edges. It then judges the claims on
its frontier, each once: one is admitted if its random-walk proximity to the particle exceeds a boundary drawn from a
gamma distribution. Rules and confidences weigh the particles, which are resampled as the weights drift apart.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np
from scipy import sparse

from rashomon.focus.reading import Floats, Ints, Reading
from rashomon.focus.seeds import Seed, by_novelty
from rashomon.methods.task import Proposal, Task, View
from rashomon.rules.referee import Draft

PARTICLES = 120
READINGS = 3
ROUNDS, JUDGED_PER_ROUND = 10, 25
BOUNDARIES = 20  # drawn for each claim, to estimate its chance of passing
WALK_STEPS, RESTART = 4, 0.3


@dataclass
class _Particle:
    seed: Seed
    draft: Draft
    log_weight: float  # since the last resampling
    judged: set[int]
    chances: dict[int, float] = field(default_factory=dict)  # with which each grown claim was admitted

    def copy(self) -> "_Particle":
        return _Particle(self.seed, self.draft.copy(), self.log_weight, self.judged.copy(), self.chances.copy())


def propose(task: Task) -> list[Proposal]:
    """Return the most probable distinct samples, the best of each answer to the need before any second best."""
    views = [task.view, *(task.sample_view() for _ in range(READINGS - 1))]
    count = max(PARTICLES, 6 * task.top) // READINGS
    particles = [particle for view in views if view.seeds for particle in _run(view, count, task)]
    samples: dict[frozenset[tuple[int, str, int]], list[_Particle]] = defaultdict(list)
    for particle in particles:
        particle.draft.finish()
        if particle.draft.claims:
            samples[_content(task, particle.draft, particle.draft.claims)].append(particle)
    peak = max((particle.log_weight for particle in particles), default=0.0)
    pooled = [(sum(math.exp(p.log_weight - peak) for p in equal), equal[0]) for equal in samples.values()]
    turns: dict[frozenset[tuple[int, str, int]], int] = defaultdict(int)
    ranked = []
    for weight, particle in sorted(pooled, key=lambda pair: -pair[0]):
        answer = _content(task, particle.draft, particle.seed.claims)
        turns[answer] += 1
        ranked.append((turns[answer], _proposal(particle, weight)))
    chosen = [proposal for _, proposal in sorted(ranked, key=lambda pair: pair[0])][: task.top]
    ceilings = accumulate((proposal.support for proposal in chosen), min)  # a second best has no more than a first
    return [replace(proposal, support=ceiling) for proposal, ceiling in zip(chosen, ceilings, strict=True)]


def _content(task: Task, draft: Draft, claims: list[int]) -> frozenset[tuple[int, str, int]]:
    """Name claims in terms that all readings share."""
    reading, group = draft.referee.reading, task.view.reading.identities.group
    named = [[int(group[reading.members[end][0]]) for end in reading.ends[claim]] for claim in claims]
    return frozenset((s, reading.role_keys[claim], f) for claim, (s, f) in zip(claims, named, strict=True))


def _proposal(particle: _Particle, weight: float) -> Proposal:
    probability = {claim: particle.chances.get(claim, 1.0) for claim in particle.draft.claims}
    score = {"seed": particle.seed.score, "soft rules": -particle.draft.penalty, "log weight": particle.log_weight}
    return Proposal(particle.draft, particle.seed, weight, probability, score)


def _run(view: View, count: int, task: Task) -> list[_Particle]:
    reading, rng = view.reading, task.rng
    particles = _start(view, count, task)
    walk = _Walk(reading)
    shape, scale = _fit_boundary(walk, particles)
    confidence = np.minimum(reading.support, 1)
    for _ in range(ROUNDS):
        for particle, proximity in zip(particles, walk.proximity(particles), strict=True):
            frontier = _frontier(particle, reading)
            drawn = rng.permutation(frontier)[:JUDGED_PER_ROUND]
            particle.judged.update(drawn.tolist())
            passes = (proximity[drawn, None] > rng.gamma(shape, scale, size=(len(drawn), BOUNDARIES))).sum(axis=1)
            for claim, chance in zip(drawn.tolist(), (passes / (BOUNDARIES + 1)).tolist(), strict=True):
                if chance:
                    _judge(particle, claim, chance, confidence[claim], rng)
        particles = _resample(particles, rng)
    return particles


def _judge(particle: _Particle, claim: int, chance: float, confidence: float, rng: np.random.Generator) -> None:
    """Admit or decline a claim in proportion to the weight that each choice leaves, so that no particle is wasted."""
    penalty = sum(rule.penalty for rule in particle.draft.objections(claim))
    admitted = chance * confidence * math.exp(-penalty)
    particle.log_weight += math.log(admitted + 1 - chance)
    share = admitted / (admitted + 1 - chance)
    # A claim that breaks a hard rule is offered all the same, for the draft to refuse it and keep count.
    if (penalty == math.inf or rng.random() < share) and particle.draft.admit(claim):
        particle.chances[claim] = share


def _start(view: View, count: int, task: Task) -> list[_Particle]:
    """Draw a frame for each particle, and one of that frame's leading answers."""
    frames = [[seed for seed in view.seeds if seed.frame is frame] for frame in task.need.frames]
    answers = [by_novelty(seeds, task.top) for seeds in frames if seeds]
    particles = []
    for number, frame in enumerate(task.rng.integers(len(answers), size=count)):
        seed = answers[frame][number % len(answers[frame])]
        draft = view.draft(seed.claims)
        particles.append(_Particle(seed, draft, seed.score - draft.penalty, set(draft.claims)))
    return particles


def _frontier(particle: _Particle, reading: Reading) -> Ints:
    near = {claim for group in particle.draft.at for claim in reading.at[group]}
    return np.array(sorted(near - particle.judged), dtype=np.intp)


def _fit_boundary(walk: "_Walk", particles: list[_Particle]) -> tuple[float, float]:
    """Return the gamma distribution with the mean and the variance of the proximities round the seeds."""
    near = zip(particles, walk.proximity(particles), strict=True)
    observed = np.concatenate([proximity[_frontier(particle, walk.reading)] for particle, proximity in near])
    if not observed.any():
        return 1.0, 1.0
    shape = float(np.clip(observed.mean() ** 2 / max(observed.var(), 1e-12), 0.2, 5))
    return shape, float(observed.mean()) / shape


def _resample(particles: list[_Particle], rng: np.random.Generator) -> list[_Particle]:
    """Resample among the particles of each seed, so that the strongest answer does not crowd out its rivals."""
    by_seed: dict[int, list[_Particle]] = defaultdict(list)
    for particle in particles:
        by_seed[id(particle.seed)].append(particle)
    survivors = []
    for kin in by_seed.values():
        logs = np.array([particle.log_weight for particle in kin])
        weights = np.exp(logs - logs.max())
        if weights.sum() ** 2 / (weights**2).sum() < len(kin) / 2:
            kin = [kin[i].copy() for i in rng.choice(len(kin), size=len(kin), p=weights / weights.sum())]
            for particle in kin:
                particle.log_weight = float(logs.max() + np.log(weights.mean()))
        survivors += kin
    return survivors


class _Walk:
    """A short random walk with restarts, from claim to group to claim, that prefers well-supported claims."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        claims = np.tile(np.arange(len(reading.ends)), 2)
        groups = np.concatenate([reading.subject, reading.filler])
        support = reading.support[claims]
        shape = (len(reading.kinds), len(reading.ends))
        self._to_groups = sparse.csr_array((np.full(len(claims), 0.5), (groups, claims)), shape=shape)
        shares = support / np.maximum(np.bincount(groups, support), 1e-12)[groups]
        self._to_claims = sparse.csr_array((shares, (claims, groups)), shape=shape[::-1])

    def proximity(self, particles: list[_Particle]) -> Floats:
        """Return, for each particle and claim, the walk's visits to the claim when it starts at the particle's."""
        start = np.zeros((len(self.reading.ends), len(particles)))
        for column, particle in enumerate(particles):
            start[particle.draft.claims, column] = 1
        visits = start
        for _ in range(WALK_STEPS):
            visits = RESTART * start + (1 - RESTART) * (self._to_claims @ (self._to_groups @ visits))
        return visits.T
