"""A report that tells the disputed event in rival versions is read as several, with a passage for each version."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rashomon.focus.reading import Bools, Ints
from rashomon.networks.chorus import ASKED, CENTRAL, FOR_ONE, NAMED, Chorus, kinds, pair

Version = dict[int, set[int]]
"""The fillers that are given to each role."""


def in_passages(chorus: Chorus, count: int) -> Chorus:
    """Give further passages the numbers from `count` on. The passages of a report share its vote on each claim."""
    c, report = chorus, chorus.report.copy()
    filler, tellers = c.filler[c.claim], c.tellers(np.ones((count, 1), dtype=bool))[:, 0]
    # A nameless filler that one report gives may be anyone.
    definite = (tellers > 1) | c.groups[c.filler, NAMED]
    answer = (c.groups[c.subject, CENTRAL] & c.roles[:, ASKED] & c.roles[:, FOR_ONE] & definite)[c.claim]
    answers: dict[int, dict[int, Version]] = defaultdict(dict)
    for whole, telling, slot, given in np.c_[c.report, c.telling, c.slot[c.claim], filler][answer].tolist():
        answers[whole].setdefault(telling, {}).setdefault(slot, set()).add(given)
    for whole, told in answers.items():
        if any((versions := _versions(told)).values()):
            own = c.report == whole
            passage = _passages(c.telling[own], filler[own], versions)
            report[own] = np.where(passage > 0, count + passage - 1, whole)
            count += passage.max()
    return replace(c, report=report, share=c.share / kinds(pair(c.report, c.claim), report))


def _versions(tellings: dict[int, Version]) -> dict[int, int]:
    """From the fullest down, each telling joins the version that it has most in common with and does not contradict."""
    versions, found = list[Version](), {}
    for telling, told in sorted(tellings.items(), key=lambda item: -len(item[1])):
        common = [[told[role] & version[role] for role in told.keys() & version.keys()] for version in versions]
        fits = [number for number, roles in enumerate(common) if all(roles)]
        found[telling] = max(fits, key=lambda number: len(common[number]), default=len(versions))
        versions += [] if fits else [{}]
        versions[found[telling]] = told | versions[found[telling]]
    return found


def _passages(telling: Ints, filler: Ints, versions: dict[int, int]) -> Ints:
    """Return the passage of each statement. The longest is number 0, and also gets what touches none.

    An event goes to the passage that has most of its cast, leaving out those whom all the versions name.
    """
    tellings, event = np.unique(telling, return_inverse=True)
    events, actors = np.unique(np.c_[event, np.unique(filler, return_inverse=True)[1]], axis=0).T
    passage, numbers = np.array([versions.get(own, -1) for own in tellings.tolist()]), sorted(set(versions.values()))

    def casts() -> Bools:
        """Mark, for each filler, the passages that have it so far."""
        found = np.zeros((actors.max() + 1, len(numbers)), dtype=bool)
        np.logical_or.at(found, actors, np.equal.outer(passage[events], numbers))
        return found

    common = casts().all(axis=1, keepdims=True)
    while True:
        bonds = np.zeros((len(tellings), len(numbers)))
        np.add.at(bonds, events, (casts() & ~common)[actors])
        if not (near := (passage < 0) & bonds.any(axis=1)).any():
            break
        passage[near] = bonds[near].argmax(axis=1)
    rank = np.argsort(np.argsort(-np.bincount(passage[passage >= 0]), kind="stable"))
    return np.where(passage < 0, 0, rank[passage])[event]
