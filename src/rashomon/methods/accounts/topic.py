"""Which events the question is about, and which reports tell of them."""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.task import Task

CLOSE = 0.6
"""An event that answers this much as well as the best one does is part of the topic too."""
ASIDE = 0.3
"""What a report counts for if it tells only of another event with the same participant."""


@dataclass(frozen=True)
class Topic:
    events: dict[int, float]  # groups, the disputed one first, with their relevance
    seed: Seed  # the best answer about the disputed event
    relevance: Floats  # per report: its voice on those events
    tellers: Ints  # the reports that have one
    others: int  # events that match the need and are left aside


def find_topic(task: Task, reports: Reports) -> Topic:
    """Choose, of the events at the entry points that match a frame, those that the question is likely to mean."""
    reading, area = task.view.reading, task.area
    voice = reports.weight * ~area.denied * reading.identities.certainty[area.subject]
    strength: dict[int, float] = {}
    best: dict[int, Seed] = {}
    leaders: dict[str, int] = {}
    for seed in task.view.seeds:
        best.setdefault(anchor(task, seed), seed)
    for event, seed in best.items():
        # Only what ties the event to the entry points counts: a stray mention can put any event at any place.
        ties = [_voices(reports, voice, reading.statements[claim]).sum() for claim in _ties(task, seed)]
        strength[event] = sum(ties) / len(area.entries) * (0.5 + 0.5 * len(seed.filled) / len(seed.frame.edges))
    ranked = sorted(strength, key=lambda event: -strength[event])
    for event in ranked:
        leaders.setdefault(best[event].frame.id, event)
    events = {}
    for event in ranked:
        takes_part = any(reading.role_keys[c] not in area.vocabulary.settings for c in _ties(task, best[event]))
        if strength[event] >= CLOSE * strength[ranked[0]] or event in leaders.values():
            events[event] = max(ASIDE, (strength[event] / strength[ranked[0]]) ** 2)
        elif takes_part and len(_ties(task, best[event])) >= len(_ties(task, best[ranked[0]])):
            events[event] = ASIDE
    relevance = np.zeros(len(reports))
    subjects = reading.group_of[area.subject]
    for event, weight in events.items():
        relevance = np.maximum(relevance, weight * _voices(reports, voice, np.flatnonzero(subjects == event)))
    return Topic(events, best[ranked[0]], relevance, np.flatnonzero(relevance), len(ranked) - len(events))


def anchor(task: Task, seed: Seed) -> int:
    """Return the event through which a seed answers: the one with the most of its edges at an entry point."""
    edges = [edge for edge in seed.frame.edges if edge.id in seed.filled]
    entries = task.area.entries
    variables = [edge.subject for edge in edges if edge.subject in entries or edge.object in entries]
    return seed.bindings[max(variables, key=lambda v: sum(edge.subject == v for edge in edges))]


def _ties(task: Task, seed: Seed) -> list[int]:
    entries = task.area.entries
    edges = (edge for edge in seed.frame.edges if edge.subject in entries or edge.object in entries)
    return [seed.filled[edge.id] for edge in edges if edge.id in seed.filled]


def _voices(reports: Reports, voice: Floats, statements: Ints | list[int]) -> Floats:
    """Return each report's voice on some statements."""
    loudest = np.zeros(len(reports))
    np.maximum.at(loudest, reports.of[statements], voice[statements])
    return loudest
