"""Rival stories in a graph whose sources cannot tell them apart: what each holds, and what it rests on."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from rashomon.focus.identity import sigmoid
from rashomon.focus.reading import Floats, Reading
from rashomon.methods.accounts.advice import advise
from rashomon.methods.accounts.backing import denials, despite, opponents
from rashomon.methods.accounts.compose import answers
from rashomon.methods.accounts.factions import MOST_RIVALS, allowed, contenders, factions
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Proposal, Task, View
from rashomon.networks.blocks import crop
from rashomon.networks.knots import HELD, Tangle

MOST_CLAIMS = 600
"""How many claims are divided: those nearest to the event."""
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
    rivals = sorted(contenders(view, topic, arguments), key=lambda claim: claim not in view.accepted)
    if len(rivals) < 2:
        return None
    story, groups = crop(reading, np.array(claims))
    chances = Tangle(story, np.isin(claims, rivals), np.isin(groups, [event, *entries])).chances(task.model)
    if len(sides := factions(view, rivals[:MOST_RIVALS], claims, chances)) < 2:
        return None
    task.notes.append(NOTE)
    if len(near) > MOST_CLAIMS or len(rivals) > MOST_RIVALS:
        task.notes.append(CROPPED)

    holds = np.maximum(_holdings(reading, claims, arguments, sides, chances), np.isin(claims, given))
    substance = (holds - holds.min(axis=0)).sum(axis=1)
    proposals: list[Proposal] = []
    for number in allowed(view, sides):
        chance = holds[number]
        held = {claims[at]: float(chance[at]) for at in np.argsort(-chance, kind="stable") if chance[at] >= HELD}
        proposals += _propose(view, reports, held, substance[number])
    return sorted(proposals, key=lambda proposal: -proposal.support)


def _holdings(
    reading: Reading, claims: list[int], arguments: list[int], sides: list[list[int]], chances: Floats
) -> Floats:
    """Return each side's chance of each claim."""
    holds = np.array([chances[np.isin(claims, side)].mean(axis=0) for side in sides])
    # What one rival alone takes part in is his story's if it is anyone's.
    events = [reading.subject[np.isin(reading.filler, reading.filler[side])] for side in sides]
    takes_part = np.array([np.isin(reading.subject[claims], own) for own in events])
    holds = np.where(takes_part.sum(axis=0) == 1, takes_part * holds.max(axis=0), holds)
    # A mention of the event that names one side alone tells that side's story. One that names two has merged them, and
    # perhaps stray stories too. Without such a mention, each claim belongs to some story.
    tellings = [set().union(*map(reading.tellings, side)) for side in sides]
    merged = set().union(*(first & second for first, second in combinations(tellings, 2)))
    own = [[claim for claim in arguments if reading.tellings(claim) & (told - merged)] for told in tellings]
    sure = np.array([np.isin(claims, side + more) for side, more in zip(sides, own, strict=True)])
    return np.where(sure.any(axis=0), sure, holds if merged else holds / holds.max(axis=0).clip(1e-9))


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


def _propose(view: View, reports: Reports, probability: dict[int, float], substance: float) -> Iterator[Proposal]:
    draft = view.draft(list(probability))
    draft.finish()
    for seed in answers(view, draft)[:1]:
        voices = min((_voices(view.reading, reports, claim) for claim in seed.claims), default=1.0)
        denied = denials(draft, seed, reports)
        score = {"claims of its own": substance, "voices on the event": voices, "denials": denied}
        support = float(substance * voices * despite(voices, denied))
        yield Proposal(draft, seed, support, probability, score, opponents=opponents(draft, seed))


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
