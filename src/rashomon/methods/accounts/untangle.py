"""Rival stories in a graph whose sources cannot tell them apart. Here the network decides."""

import numpy as np

from rashomon.methods.accounts.compose import HELD, answers
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Proposal, Task, View
from rashomon.networks.blocks import blocks, crop, marked

MOST_CLAIMS = 800
NOTE = "One source tells all that the graph has on this event, so the accounts rest on how its claims hang together."


def untangle(task: Task, topic: Topic) -> list[Proposal]:
    """Cut the graph at the event and the entry points, and grow a story from each rival answer."""
    from rashomon.networks.coherence import Coherence

    view, event = task.view, topic.events[0]
    reading = view.reading
    entries = {group for variable, group in topic.seed.bindings.items() if variable in task.area.entries}
    near = _nearest(view, event)
    story, groups = crop(reading, near)
    merged = np.isin(groups, [event, *entries])
    block = blocks(story, merged)
    network = Coherence(story, merged, task.model)
    local = {claim: number for number, claim in enumerate(near.tolist())}
    arguments = [claim for claim in reading.at[event] if reading.ends[claim][0] == event and claim in local]
    given = [claim for claim in arguments if reading.ends[claim][1] in entries]
    rivals = [c for c in arguments if any(o != c and view.referee.clashes(c, o) for o in arguments) and c not in given]
    asked = [c for c in rivals if any(view.matcher.fit(edge, c) for edge in topic.seed.frame.edges)] or rivals
    role = max((reading.role_keys[c] for c in asked), key=[reading.role_keys[c] for c in asked].count, default="")
    starts = sorted((c for c in asked if reading.role_keys[c] == role), key=lambda c: -(block == block[local[c]]).sum())
    proposals, taken = [], set()
    for start in starts or [topic.seed.claims[-1]]:
        if start in taken:
            continue
        draft = view.draft([*given, start])
        seed = np.array([local[claim] for claim in draft.claims if claim in local])
        probability = dict.fromkeys(draft.claims, 1.0)
        held, open_blocks = marked(seed, len(near)), np.ones(block.max() + 1, dtype=bool)
        open_blocks[[block[local[c]] for c in starts if block[local[c]] != block[local[start]]]] = False
        chosen, chance = block[local[start]], 1.0
        while chance >= HELD:
            open_blocks[chosen] = False
            held |= block == chosen
            for claim in near[block == chosen].tolist():
                if draft.admit(claim):
                    probability.setdefault(claim, chance)
            chances = np.nan_to_num(network.probabilities(np.flatnonzero(held), seed)) * open_blocks[block]
            chosen, chance = block[chances.argmax()], float(chances.max())
        draft.finish()
        taken.update(draft.claims)
        if seeds := answers(view, draft):
            size = float((block == block[local[start]]).sum())
            proposals.append(
                Proposal(draft, seeds[0], size, probability, {"claims tied to its answer": size}, note=NOTE)
            )
    return proposals


def _nearest(view: View, event: int) -> np.ndarray:
    """Return the claims nearest to an event, in order of distance."""
    reading, groups, claims = view.reading, {event: None}, dict[int, None]()
    waiting = [event]
    for group in waiting:
        for claim in reading.at[group]:
            claims[claim] = None
            fresh = [end for end in reading.ends[claim] if end not in groups]
            groups |= dict.fromkeys(fresh)
            waiting += fresh
        if len(claims) >= MOST_CLAIMS:
            break
    return np.array(list(claims)[:MOST_CLAIMS], dtype=np.intp)
