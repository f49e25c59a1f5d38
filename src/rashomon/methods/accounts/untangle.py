"""Rival stories in a graph whose sources cannot tell them apart: which answers are rivals, and what each holds."""

from collections.abc import Hashable, Iterator
from itertools import combinations

import numpy as np

from rashomon.focus.reading import Reading
from rashomon.methods.accounts.compose import HELD, answers
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Proposal, Task, View

MOST_CLAIMS, MOST_RIVALS = 600, 20
"""How many claims are divided, and among how many rival fillers: those of which most is told."""
ALLIED = 0.5
"""Two fillers of a role are on one side if this share of the events of the less told ties it to the other."""
NOTE = "One source tells all that the graph has on this event, so the accounts rest on how its claims hang together."
CROPPED = f"Only the {MOST_CLAIMS} claims nearest to the event, and {MOST_RIVALS} rival answers at most, were weighed."


def untangle(task: Task, topic: Topic) -> list[Proposal]:
    """Return a story for each rival answer, the one with the most claims of its own first."""
    view, event, reading = task.view, topic.events[0], task.view.reading
    entries = {group for variable, group in topic.seed.bindings.items() if variable in task.area.entries} - {event}
    near = _nearest(reading, event, entries)
    arguments = [claim for claim in near[:MOST_CLAIMS] if reading.ends[claim][0] == event]
    given = [claim for claim in arguments if reading.ends[claim][1] in entries]
    rivals = _rivals(view, topic, [claim for claim in arguments if claim not in given])
    sides = _sides(view, rivals[:MOST_RIVALS])
    task.notes.append(NOTE)
    if len(sides) < 2:
        whole = _undisputed(reading, topic, near, entries)
        return list(_propose(view, whole, len(whole)))

    from rashomon.methods.accounts.tangle import Tangle

    # A mention of the event that names one side alone tells that side's story. One that names two has merged them.
    tellings = [set().union(*map(reading.tellings, side)) for side in sides]
    merged = set().union(*(first & second for first, second in combinations(tellings, 2)))
    starts = [
        [*side, *(claim for claim in arguments if reading.tellings(claim) & (own - merged))]
        for side, own in zip(sides, tellings, strict=True)
    ]
    claims = np.array(near[:MOST_CLAIMS])
    tangle = Tangle(reading, claims, event, entries, task.model)
    chances, substance = tangle.divide(starts, given, strays=bool(merged))
    if len(near) > MOST_CLAIMS or len(rivals) > MOST_RIVALS:
        task.notes.append(CROPPED)
    proposals: list[Proposal] = []
    for story in sorted(_allowed(view, sides), key=lambda story: -substance[story]):
        chance = chances[story]
        held = {int(claims[at]): float(chance[at]) for at in np.argsort(-chance, kind="stable") if chance[at] >= HELD}
        proposals += _propose(view, dict.fromkeys([*given, *sides[story]], 1.0) | held, substance[story])
    return proposals


def _undisputed(reading: Reading, topic: Topic, near: list[int], entries: set[int]) -> dict[int, float]:
    """Return all that the one source tells, and at even odds the events that other sources add about its cast."""
    sources = reading.area.sources
    own = [c for c in near if any(sources[s] == sources[topic.statements[0]] for s in reading.statements[c])]
    cast = {group for claim in own for group in reading.ends[claim]} - entries
    events = {reading.ends[claim][0] for claim in near[:MOST_CLAIMS] if cast.intersection(reading.ends[claim])}
    added = [claim for claim in near if reading.ends[claim][0] in events]
    sure = dict.fromkeys([*topic.seed.claims, *own], 1.0)
    return sure | {claim: 0.5 for claim in added if claim not in sure}


def _allowed(view: View, sides: list[list[int]]) -> list[int]:
    """Return the sides that the analyst's decisions leave. The others still claim their events, or a rival would."""
    accepted = [number for number, side in enumerate(sides) if set(side) & set(view.accepted)]
    return accepted or [number for number, side in enumerate(sides) if set(side) - view.vetoed.keys()]


def _propose(view: View, probability: dict[int, float], substance: float) -> Iterator[Proposal]:
    draft = view.draft(list(probability))
    draft.finish()
    for seed in answers(view, draft)[:1]:
        yield Proposal(draft, seed, float(substance), probability, {"claims of its own": substance})


def _rivals(view: View, topic: Topic, arguments: list[int]) -> list[int]:
    """Return the fillers of the role in dispute, the most told first.

    Of the roles that take one filler, that is one whose fillers are never told together, then one that the need asks
    about, then the one with many fillers that do much. So two weapons of one attacker are no dispute.
    """
    reading, referee = view.reading, view.referee
    told = {claim: len(reading.at[reading.ends[claim][1]]) for claim in arguments}
    roles: dict[str, list[int]] = {}
    for claim in sorted(arguments, key=lambda claim: -told[claim]):
        if claim in reading.excluded or any(referee.is_among(claim, rule.roles) for rule in referee.of_kind("single")):
            roles.setdefault(reading.role_keys[claim], []).append(claim)

    def standing(claims: list[int]) -> tuple[bool, bool, int]:
        return (
            any(_apart(view, *pair) for pair in combinations(claims[:MOST_RIVALS], 2)),
            any(view.matcher.fit(edge, claims[0]) for edge in topic.seed.frame.edges),
            len(claims) * sum(told[claim] - 1 for claim in claims),
        )

    return max(roles.values(), key=standing, default=[])


def _sides(view: View, rivals: list[int]) -> list[list[int]]:
    """Group the fillers that act together: they are told in one breath, and much of what they do ties them."""
    ties = {claim: _ties(view.reading, claim) for claim in rivals}

    def allied(first: int, second: int) -> bool:
        fewer, more = sorted((ties[first], ties[second]), key=len)
        known = set().union(*more)
        return sum(bool(tie & known) for tie in fewer) >= max(1, ALLIED * len(fewer))

    sides: list[list[int]] = []
    for claim in rivals:
        joined = [claim]
        for side in sides:
            if any(allied(claim, c) for c in side) and not any(_apart(view, a, b) for a in side for b in joined):
                joined = side + joined
        sides = [side for side in sides if side[0] not in joined] + [joined]
    return sides


def _apart(view: View, first: int, second: int) -> bool:
    """Tell whether two fillers are never told together, or cannot both hold given what else is said of them."""
    reading = view.reading
    subjects = (reading.ends[c][0] for claim in (first, second) for c in reading.at[reading.ends[claim][1]])
    relations = [c for subject in subjects if reading.kinds[subject] == "relation" for c in reading.at[subject]]
    objections = view.referee.draft([*relations, first]).objections(second)
    return not reading.together(first, second) or any(rule.hard for rule in objections)


def _ties(reading: Reading, answer: int) -> list[set[Hashable]]:
    """Return each other event of an answer's filler, with what it is to whom there: a member of some brigade, say."""
    event, filler = reading.ends[answer]
    scene = {reading.ends[claim][1] for claim in reading.at[event]}
    ties: list[set[Hashable]] = []
    for claim in reading.at[filler]:
        if (subject := reading.ends[claim][0]) != event:
            partners = {
                reading.ends[other][1]
                for other in reading.at[subject]
                if reading.role_keys[other] not in reading.area.vocabulary.settings
            }
            ties.append({subject, *((reading.predicates[claim][0], partner) for partner in partners - scene)})
    return ties


def _nearest(reading: Reading, event: int, entries: set[int]) -> list[int]:
    """Return the claims connected to an event, nearest first. Those reached only through an entry point come last."""
    claims, seen = dict[int, None](), {event, *entries}
    for waiting in ([event], sorted(entries)):
        for group in waiting:
            claims |= dict.fromkeys(reading.at[group])
            fresh = dict.fromkeys(end for claim in reading.at[group] for end in reading.ends[claim] if end not in seen)
            seen.update(fresh)
            waiting += fresh
    return list(claims)
