"""The `gcn` method: the neural-symbolic system of Cheng, Tomkovich, Holgate, Wang and Erk (TAC 2019).

Each seed gets its own piece of the graph. The network then adds one claim a step, the best scored that the
rules allow. It cannot decline, so a hypothesis grows to a fixed size.
"""

import math
from collections.abc import Iterable

import numpy as np

from rashomon.focus.reading import Ints, Reading
from rashomon.focus.seeds import Seed, by_novelty
from rashomon.methods.task import Proposal, Task
from rashomon.networks.blocks import crop
from rashomon.networks.expansion import Expansion
from rashomon.rules.referee import Draft

MOST_EVENTS = 25  # and relations, in a hypothesis
HOPS, ENOUGH_GROUPS, ENOUGH_CLAIMS = 4, 100, 200  # a seed's piece ends at the first, or once it has both others
MOST_CLAIMS = 1500  # in a piece; hubs would otherwise bring in any number
PARTNERS = {"attacker": "target", "target": "attacker", "killer": "victim", "victim": "killer"}


def propose(task: Task) -> list[Proposal]:
    """Expand the leading seeds, and keep their order. Of a frame's hypotheses with the same claims, the first stays."""
    seeds = by_novelty(task.view.seeds, task.top)
    answers = [set(seed.claims) for seed in seeds]
    proposals: dict[tuple[str, frozenset[int]], Proposal] = {}
    for rank, (seed, answer) in enumerate(zip(seeds, answers, strict=True), start=1):
        if any(answer < other and rival.frame is seed.frame for rival, other in zip(seeds, answers, strict=True)):
            continue
        draft = task.view.draft(seed.claims)
        if draft.claims:
            _grow(draft, task)
            draft.finish()
        if draft.claims:
            proposals.setdefault((seed.frame.id, frozenset(draft.claims)), _proposal(draft, seed, rank))
    return list(proposals.values())


def _proposal(draft: Draft, seed: Seed, rank: int) -> Proposal:
    """The network gives an order and no probability, so a claim's weight falls by a hundredth with each step."""
    grown = [claim for claim in draft.claims if claim not in seed.claims]
    weights = dict.fromkeys(draft.claims, 1.0) | {claim: math.exp(-step / 100) for step, claim in enumerate(grown, 1)}
    return Proposal(draft, seed, 1 / rank, weights, {"seed": seed.score, "soft rules": -draft.penalty})


def _grow(draft: Draft, task: Task) -> None:
    reading = task.view.reading
    piece = _piece(reading, draft)
    expansion = Expansion(crop(reading, piece)[0], task.model)
    allowed = np.ones(len(piece), dtype=bool)
    while True:
        scores = expansion.scores(np.searchsorted(piece, draft.claims))
        candidates = np.flatnonzero(allowed & ~np.isnan(scores))
        if len(owed := np.intersect1d(piece[candidates], _partners(reading, draft))):
            candidates = np.searchsorted(piece, owed)
        elif not len(candidates) or sum(reading.kinds[group] != "entity" for group in draft.at) >= MOST_EVENTS:
            return
        for candidate in candidates[np.argsort(-scores[candidates], kind="stable")]:
            allowed[candidate] = False
            if not draft.has_rival(claim := int(piece[candidate])) and draft.admit(claim):
                break


def _piece(reading: Reading, draft: Draft) -> Ints:
    """Return the claims within a few hops of a seed, in rising order. Where too many, the best supported stay."""
    claims, groups = set(draft.claims), set(draft.at)
    for _ in range(HOPS):
        reached = sorted(_claims_at(reading, groups) - claims, key=lambda claim: (-reading.support[claim], claim))
        claims.update(reached[: max(MOST_CLAIMS - len(claims), 0)])
        groups = {group for claim in claims for group in reading.ends[claim]}
        if len(groups) >= ENOUGH_GROUPS and len(claims) >= ENOUGH_CLAIMS:
            break
    # An event or a relation at the rim comes whole.
    claims |= _claims_at(reading, (group for group in groups if reading.kinds[group] != "entity"))
    return np.array(sorted(claims))


def _claims_at(reading: Reading, groups: Iterable[int]) -> set[int]:
    return {claim for group in groups for claim in reading.at[group]}


def _partners(reading: Reading, draft: Draft) -> list[int]:
    """Return the claims that must come next: an attack with an attacker takes a target, and the like."""
    filled = {(reading.ends[claim][0], reading.role_keys[claim]) for claim in draft.claims}
    wanted = {(event, PARTNERS[role]) for event, role in filled if role in PARTNERS} - filled
    near = _claims_at(reading, (event for event, _ in wanted))
    return [claim for claim in near if (reading.ends[claim][0], reading.role_keys[claim]) in wanted]
