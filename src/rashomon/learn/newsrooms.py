"""Simulated disputes of every size and quality, read as a user's graph would be, with the story behind each report."""

import math
import tempfile
from random import Random
from typing import Any

import numpy as np

from rashomon.evaluate.simulator import simulate
from rashomon.focus.neighbourhood import gather, numbered
from rashomon.graph.build import open_graph
from rashomon.learn.variations import Newsroom
from rashomon.methods.accounts.reports import read_reports
from rashomon.methods.accounts.table import tabulate
from rashomon.methods.accounts.topic import find_topics
from rashomon.methods.task import Task
from rashomon.query.hypotheses import local_name
from rashomon.read.need import read_need
from rashomon.rules.book import load_rules


def newsroom(seed: int) -> Newsroom | None:
    """Simulate one dispute. There is none if nothing in it answers the need."""
    book = load_rules(None, None)
    with tempfile.TemporaryDirectory() as folder:
        case = simulate(folder, "clean", seed, compress=False, **_knobs(Random(seed)))
        need = read_need(case.need)
        task = Task(gather(open_graph(case.graph), need, book.vocabulary), need, book, 1, np.random.default_rng(0))
    if not task.view.seeds:
        return None
    reading, reports = task.view.reading, read_reports(task.view.reading)
    things = [case.truth.nodes[local_name(task.area.iris[members[0]])] for members in reading.members]
    edges = [(things[s], role, things[f]) for (s, f), role in zip(reading.ends, reading.roles, strict=True)]
    told = [case.stories[source] for source in reports.sources]
    stories = [{(s.id, role, f.id) for s, role, f in story} for story in dict.fromkeys(told)]
    holds = np.array([[edge in story for edge in edges] for story in stories])
    chorus = tabulate(task.view, reports, find_topics(task, reports)[0][0])
    return Newsroom(chorus, np.array(numbered(told)), np.array(numbered(edges)), holds)


def _knobs(rng: Random) -> dict[str, Any]:
    """Range far beyond the regimes, from tidy tables of a few rows to a poor extractor's reading of the press."""

    def often(chance: float, low: float, high: float) -> float:
        return rng.uniform(low, high) * (rng.random() < chance)

    def spread(low: float, high: float) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    tidy, alike, size = rng.random() < 0.12, rng.random() < 0.15, spread(12, 60)
    faults, size = 0 if tidy else often(0.8, 0.05, 1), spread(3, 30) if tidy else size
    reports = spread(2, min(40, 900 / size))
    if crowded := rng.random() < 0.1:
        reports, size = spread(20, 70), spread(10, 30)
    return {
        "stories": rng.choice((1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6)),
        "unrelated": not alike and rng.random() < 0.3,
        "fewest_edges": max(3, size // 4),
        "most_edges": round(size * 1.4),
        "common": rng.uniform(0.6, 1) if alike else rng.uniform(0.1, 0.55),
        "same_attacker": 0.0 if alike else often(0.6, 0.2, 0.8),
        "retold": often(0.6, 0.2, 0.6),
        "unblamed": often(0.25, 0.1, 0.5),
        "loose": often(0.4, 0.1, 0.6),
        "overlap": often(0.35, 0.02, 0.25),
        "listed": often(0.5, 0.02, 0.25),
        "reports": reports,
        "copies": spread(2, 20) * (rng.random() < 0.08),
        "told": rng.uniform(0.6, 1) if tidy or reports < 4 else rng.uniform(0.15, 0.5 if crowded else 0.8),
        "on_event": min(1, rng.uniform(0.6, 1.15 + tidy)),
        "scattered": rng.choice((0.1, 0.1, 0.5, 1)),
        "omitted": often(0.4 if tidy else 0.95, 0.03, rng.choice((0.25, 0.25, 0.5))),
        "relays": often(0.4 if tidy else 0.95, 0.03, rng.choice((0.3, 0.3, 0.55))),
        "blended": rng.random(),
        "wanders": often(0.3 if tidy else 0.95, 0.05, 0.45),
        "familiar": rng.random(),
        "background": spread(3, 60) * (1 + 2 * crowded) * (rng.random() < (0.3 if tidy else 0.92)),
        "disputed_share": rng.uniform(0.2, 0.9),
        "wrong_fillers": faults * often(0.95, 0.08, 0.3),
        "splits": faults * often(0.95, 0.1, rng.choice((0.35, 0.35, 0.35, 0.9))),
        "wrong_members": faults * often(0.9, 0.02, 0.12),
        "double_members": faults * rng.uniform(0, 0.2),
        "garbled_names": faults * rng.uniform(0.2, 0.7),
        "coarse_types": faults * rng.uniform(0, 0.5),
    }
