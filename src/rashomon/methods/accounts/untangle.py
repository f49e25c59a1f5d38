"""Rival stories in a graph whose sources cannot tell them apart: which answers are rivals, and what each holds."""

from collections.abc import Iterator
from itertools import combinations, product
from statistics import fmean

import numpy as np

from rashomon.focus.identity import sigmoid
from rashomon.focus.reading import Bools, Floats, Reading
from rashomon.methods.accounts.advice import advise
from rashomon.methods.accounts.backing import denials, despite, opponents
from rashomon.methods.accounts.compose import answers
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Proposal, Task, View
from rashomon.networks.blocks import crop
from rashomon.networks.knots import HELD, Tangle

MOST_CLAIMS, MOST_RIVALS = 600, 20
"""How many claims are divided, and among how many rival fillers: those of which most is told."""
ALLIED = 0.5
"""Fillers of the role in dispute are on one side if it is this likely that one story holds them."""
NOTE = "One source gives all the answers on this event, so the accounts rest on how its claims hang together."
CROPPED = f"Only the {MOST_CLAIMS} claims nearest to the event, and {MOST_RIVALS} rival answers at most, were weighed."


def untangle(task: Task, reports: Reports, topic: Topic) -> list[Proposal] | None:
    """Where one voice tells all that is disputed, return a story for each rival answer, the fullest first."""
    view, event, reading = task.view, topic.events[0], task.view.reading
    entries = _entries(task, topic)
    beyond = topic.statements[~np.isin(reading.filler[reading.claim_of[topic.statements]], list(entries))]
    if reports.loudest(1 / reports.echoes, beyond).sum().round(6) > 1:
        return None
    near = _nearest(reading, event, entries)
    claims = near[:MOST_CLAIMS]
    given = [claim for claim in claims if reading.ends[claim][0] == event and reading.ends[claim][1] in entries]
    arguments = [claim for claim in claims if reading.ends[claim][0] == event and claim not in given]
    rivals = sorted(_rivals(view, topic, arguments), key=lambda claim: claim not in view.accepted)
    if len(rivals) < 2:
        return None
    story, groups = crop(reading, np.array(claims))
    chances = Tangle(story, np.isin(claims, rivals), np.isin(groups, [event, *entries])).chances(task.model)
    if len(sides := _sides(view, rivals[:MOST_RIVALS], claims, chances)) < 2:
        return None
    task.notes.append(NOTE)
    if len(near) > MOST_CLAIMS or len(rivals) > MOST_RIVALS:
        task.notes.append(CROPPED)

    # A mention of the event that names one side alone tells that side's story. One that names two has merged them.
    tellings = [set().union(*map(reading.tellings, side)) for side in sides]
    merged = set().union(*(first & second for first, second in combinations(tellings, 2)))
    own = [[claim for claim in arguments if reading.tellings(claim) & (told - merged)] for told in tellings]
    starts = np.array([np.isin(claims, side + more) for side, more in zip(sides, own, strict=True)])
    holds = np.maximum(_holdings(chances, starts, strays=bool(merged)), np.isin(claims, given))
    substance = (holds - holds.min(axis=0)).sum(axis=1)
    proposals: list[Proposal] = []
    for number in _allowed(view, sides):
        chance = holds[number]
        held = {claims[at]: float(chance[at]) for at in np.argsort(-chance, kind="stable") if chance[at] >= HELD}
        proposals += _propose(view, reports, held, substance[number])
    return sorted(proposals, key=lambda proposal: -proposal.support)


def _holdings(chances: Floats, starts: Bools, *, strays: bool) -> Floats:
    """Return each story's chance of each claim. Without `strays`, each claim is taken to belong to some story."""
    holds = starts @ chances / starts.sum(axis=1, keepdims=True)
    return np.where(starts.any(axis=0), starts, holds if strays else holds / holds.max(axis=0))


def undisputed(task: Task, reports: Reports, topic: Topic) -> list[Proposal]:
    """Return all that the one source tells, and what the network accepts of what others add about its cast."""
    task.notes.append(NOTE)
    entries = _entries(task, topic)
    near = _nearest(task.view.reading, topic.events[0], entries)
    reading, sources = task.view.reading, task.area.sources
    own = [c for c in near if any(sources[s] == sources[topic.statements[0]] for s in reading.statements[c])]
    cast = {group for claim in own for group in reading.ends[claim]} - entries
    events = {reading.ends[claim][0] for claim in near[:MOST_CLAIMS] if cast.intersection(reading.ends[claim])}
    sure = dict.fromkeys([*topic.seed.claims, *own], 1.0)
    added = [claim for claim in near[:MOST_CLAIMS] if reading.ends[claim][0] in events and claim not in sure]
    claims = np.array([*sure, *added])
    odds = advise(reading, claims, np.isin(claims, list(sure)), np.array(topic.events), list(entries), task.model)
    voices = {claim: min(1, _voices(reading, reports, claim)) for claim in added}
    chances = {claim: sigmoid(odds[reading.ends[claim][0]]) * voices[claim] for claim in added}
    whole = sure | {claim: chance for claim, chance in chances.items() if chance > 0.5}
    return list(_propose(task.view, reports, whole, len(whole)))


def _entries(task: Task, topic: Topic) -> set[int]:
    bound = topic.seed.bindings
    return {bound[variable] for variable in bound.keys() & task.area.entries.keys()} - {topic.events[0]}


def _voices(reading: Reading, reports: Reports, claim: int) -> float:
    return float(reports.loudest(reports.weight * ~reading.area.denied, reading.statements[claim]).sum())


def _allowed(view: View, sides: list[list[int]]) -> list[int]:
    """Return the sides that the analyst's decisions leave. The others still claim their events, or a rival would."""
    accepted = [number for number, side in enumerate(sides) if set(side) & set(view.accepted)]
    return accepted or [number for number, side in enumerate(sides) if set(side) - view.vetoed.keys()]


def _propose(view: View, reports: Reports, probability: dict[int, float], substance: float) -> Iterator[Proposal]:
    draft = view.draft(list(probability))
    draft.finish()
    for seed in answers(view, draft)[:1]:
        voices = min((_voices(view.reading, reports, claim) for claim in seed.claims), default=1.0)
        denied = denials(draft, seed, reports)
        score = {"claims of its own": substance, "voices on the event": voices, "denials": denied}
        support = float(substance * voices * despite(voices, denied))
        yield Proposal(draft, seed, support, probability, score, opponents=opponents(draft, seed))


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


def _sides(view: View, rivals: list[int], claims: list[int], chances: Floats) -> list[list[int]]:
    """Group the fillers that act together: they are told in one breath, and one story is likely to hold them."""
    sides, row = [[claim] for claim in rivals], {claim: claims.index(claim) for claim in rivals}
    apart = {frozenset(two) for two in combinations(rivals, 2) if _apart(view, *two)}

    def bond(pair: tuple[list[int], list[int]]) -> float:
        twos = [*product(*pair), *product(*reversed(pair))]
        return fmean(chances[row[a], row[b]] for a, b in twos) if apart.isdisjoint(map(frozenset, twos)) else 0

    while len(sides) > 1 and bond(pair := max(combinations(sides, 2), key=bond)) > ALLIED:
        sides = [side + pair[1] if side is pair[0] else side for side in sides if side is not pair[1]]
    return sides


def _apart(view: View, first: int, second: int) -> bool:
    """Tell whether two fillers are never told together, or cannot both hold given what else is said of them."""
    reading = view.reading
    subjects = (reading.ends[c][0] for claim in (first, second) for c in reading.at[reading.ends[claim][1]])
    relations = [c for subject in subjects if reading.kinds[subject] == "relation" for c in reading.at[subject]]
    objections = view.referee.draft([*relations, first]).objections(second)
    return not reading.together(first, second) or any(rule.hard for rule in objections)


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
