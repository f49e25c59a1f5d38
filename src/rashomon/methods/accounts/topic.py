"""Which events the question is about, and which reports and statements bear on them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.task import Task, View

CLOSE = 0.6
"""Another event is a topic too if it is tied to the entry points this much as firmly as the first."""
FAINT = 5
"""Or if it has the same participant, unless two voices at most tell it, against more than so many times as many.
A voice that names someone counts twice."""


@dataclass(frozen=True)
class Topic:
    """A matter on which accounts may differ: one event, or one for each frame and facet of the need."""

    events: list[int]
    seed: Seed  # the best answer about the first of them
    answers: dict[int, str]  # claims of further events that give a variable its value, with the id of their edge
    statements: Ints  # that are asserted of them
    voice: Floats  # of each of those. A report has one voice on the events, which its first answers share
    lesser: Bools  # of each, that it is an answer, but not on the first edge that has any
    tellers: Ints  # the reports that make them


def find_topics(task: Task, reports: Reports) -> tuple[list[Topic], int]:
    """Return the main topic, then other events that the need may mean, and how many more events merely match it."""
    reading, area = task.view.reading, task.area
    voice = reports.weight * ~area.denied * reading.identities.certainty[area.subject]
    subjects = reading.group_of[area.subject]
    best: dict[int, Seed] = {}
    parts: dict[tuple[str, str], set[int]] = defaultdict(set)  # the events that can be each variable of each frame
    for seed in task.view.seeds:
        for variable, event in _anchors(task, seed).items():
            best.setdefault(event, seed)
            parts[seed.frame.id, variable].add(event)
    tied = {event: [c for c in ties(task.view, seed) if reading.ends[c][0] == event] for event, seed in best.items()}

    def strength_of(event: int) -> float:
        """An event's tellers count only as far as some tie it to the entry points, as a stray mention may do."""
        ways = [reading.statements[claim] for claim in tied[event]] or [np.flatnonzero(subjects == event).tolist()]
        answered = len(best[event].filled) / len(best[event].frame.edges)
        tying = sum(reports.loudest(voice, statements).sum() for statements in ways)
        telling = reports.loudest(voice, np.flatnonzero(subjects == event)).sum()
        return float(tying + min(telling, 2 * tying)) * (1 + answered)

    strength = {event: strength_of(event) for event in best}
    ranked = sorted(strength, key=lambda event: (-round(strength[event], 6), -len(reading.at[event])))
    leaders = {next(event for event in ranked if event in events) for events in parts.values()}

    def tie(event: int) -> float:
        """Return the voices on an event's least told tie."""
        return min((reports.loudest(voice, reading.statements[claim]).sum() for claim in tied[event]), default=0)

    def is_faint(event: int) -> bool:
        named = any(reading.is_named(reading.filler[c]) for c in best[event].claims if c not in tied[event])
        voices = tie(event) * (1 + named)
        return voices <= 2 and tie(ranked[0]) > FAINT * voices and event not in reading.subject[task.view.accepted]

    def is_near(event: int) -> bool:
        """An event with the same participant, as against the same place, may be another version of the first."""
        takes_part = any(reading.role_keys[claim] not in area.vocabulary.settings for claim in tied[event])
        return strength[event] >= CLOSE * strength[ranked[0]] or (
            takes_part and len(tied[event]) >= len(tied[ranked[0]]) and not is_faint(event)
        )

    def topic(events: list[int]) -> Topic:
        statements = np.flatnonzero(np.isin(subjects, events) & ~area.denied)
        of, priority = reports.of[statements], _priority(task, statements)
        first = priority[statements] == reports.loudest(priority, statements)[of]
        parts = first * reports.loudest(voice, statements)[of] / np.bincount(of, first)[of]
        lesser, tellers = ((priority > 0) & (priority < priority.max()))[statements], np.unique(of[parts > 0])
        return Topic(events, best[events[0]], _answers(task, events), statements, parts, lesser, tellers)

    main = topic([event for event in ranked if event in leaders])
    others = [event for event in ranked if event not in leaders and is_near(event)][: task.top]
    return [main, *(topic([event]) for event in others)], len(ranked) - len(leaders) - len(others)


def ties(view: View, seed: Seed) -> list[int]:
    """Return the claims of a seed that have an entry point for their filler."""
    edges = (edge for edge in seed.frame.edges if edge.object in view.reading.area.entries)
    return [seed.filled[edge.id] for edge in edges if edge.id in seed.filled]


def _priority(task: Task, statements: Ints) -> Floats:
    """Return 1 for a statement that fills the first edge that a frame asks for, less for a later one, and else 0."""
    view, claims = task.view, task.view.reading.claim_of[statements].tolist()
    edges = [(at, edge) for frame in task.need.frames for at, edge in enumerate(view.asked(frame))]
    best = {c: max((1 / (1 + at) for at, edge in edges if view.matcher.fit(edge, c)), default=0) for c in set(claims)}
    priority = np.zeros(len(task.area.sources))
    priority[statements] = [best[claim] for claim in claims]
    return priority


def _anchors(task: Task, seed: Seed) -> dict[str, int]:
    """Return the events through which a seed answers: those that are an entry point or have one as a filler."""
    edges = (edge for edge in seed.frame.edges if {edge.subject, edge.object} & task.area.entries.keys())
    return {edge.subject: seed.bindings[edge.subject] for edge in edges if edge.id in seed.filled}


def _answers(task: Task, events: list[int]) -> dict[int, str]:
    found: dict[int, str] = {}
    for seed in (seed for seed in task.view.seeds if set(events) & set(seed.bindings.values())):
        fixed = {edge.subject for edge in seed.frame.edges} | task.area.entries.keys()
        found |= {seed.filled[e.id]: e.id for e in seed.frame.edges if e.id in seed.filled and e.object not in fixed}
    return {claim: edge for claim, edge in found.items() if task.view.reading.ends[claim][0] not in events}
