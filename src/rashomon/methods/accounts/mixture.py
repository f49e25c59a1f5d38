"""Which reports tell the same story, and how many stories there are: the search for the most probable partition.

It starts from too many stories and does without one after another, even while that makes the reports less likely.
"""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.counts import Counts
from rashomon.methods.accounts.partition import Partition
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.sides import parted
from rashomon.methods.accounts.topic import Topic

FIRST_GUESS = 24
"""The most stories to begin with."""
SURE = 2.0
"""Joins that gain this much in log posterior are made together, and nothing else is tried."""
SMALLEST = 2
"""Otherwise the best join competes with handing out the reports of each of so many small stories."""
PATIENCE = 25.0
"""The search ends this far below its best log posterior."""
SIDE_ISSUE = 0.15
"""Rival answers that a smaller share of the answering reports give are not what the dispute is about."""
LONG_ODDS = 0.2
"""A report has no share in a story that fits it worse than this beside its best."""


@dataclass(frozen=True)
class Division:
    """Shares in each story. Those of a report that may be off the topic add up to less than 1."""

    reports: Floats  # (reports, stories)
    statements: Floats  # (statements, stories): what a report relays goes to the story that it comes from
    sided: Floats  # per report: 1 if it takes a side, or if there are no sides to take
    lead: float  # the log odds of the best division that the search found, against a single story


def divide(counts: Counts, reports: Reports, topic: Topic) -> Division:
    """Divide the reports on a topic into stories."""
    best = search(counts)
    story, pinned = parted(counts, best.story)
    found = Partition(counts, story)
    each, odds = np.eye(len(found)), np.exp(found.fits - found.fits.max(axis=1, keepdims=True))
    odds *= odds >= LONG_ODDS
    posterior = np.where((found.alone | pinned)[:, None], each[found.story], odds / odds.sum(axis=1, keepdims=True))
    shares = np.zeros((len(reports), len(each)))
    shares[counts.reports] = posterior * topic.reports[counts.reports, None]
    (rival, lent), (row, column) = found.relays, counts.cells
    relayed = (lent[row, column] * (column >= 0))[:, None]
    statements = shares[reports.of]
    statements[counts.statements] = (1 - relayed) * statements[counts.statements] + relayed * each[rival[row]]
    sided = np.ones(len(reports))
    if counts.sided.any():
        sided[counts.reports] = counts.sided | counts.answering & (
            counts.sided.sum() < SIDE_ISSUE * counts.answering.sum()
        )
    told = shares.any(axis=0)
    return Division(shares[:, told], statements[:, told], sided, best.score - Partition(counts, 0 * story).score)


def search(counts: Counts) -> Partition:
    """Return the most probable partition that the search passes."""
    best = current = _settled(counts, Partition(counts, _first_guess(counts)))
    while len(current) > 1 and current.score > best.score - PATIENCE:
        options = {(fewer := Partition(counts, story)).story.tobytes(): fewer for story in _reductions(current)}
        current = _settled(counts, max(options.values(), key=_rounded))
        best = max(current, best, key=_rounded)
    return best


def _rounded(partition: Partition) -> float:
    """So that rounding errors decide no tie."""
    return round(partition.score, 6)


def _first_guess(counts: Counts) -> Ints:
    """Of few reports, group the equal ones. Of many, pick some that resemble all the rest, and group by those."""
    if len(counts.voice) <= FIRST_GUESS:
        return np.array(numbered(row.tobytes() for row in counts.told > 0))
    vectors = counts.directions(counts.told)
    candidates = vectors[:: -(-len(vectors) // 200)]
    likeness, nearest, picked = candidates @ vectors.T, np.zeros(len(vectors)), list[int]()
    for _ in range(FIRST_GUESS):
        picked.append(int((np.maximum(likeness - nearest, 0) ** 2 @ counts.voice).round(6).argmax()))
        nearest = np.maximum(nearest, likeness[picked[-1]])
    story: Ints = likeness[picked].round(6).argmax(axis=0)
    return story


def _settled(counts: Counts, partition: Partition) -> Partition:
    """Move reports to the stories that predict them best. Lone ones stay, since two could only swap places."""
    for _ in range(2):
        story = np.where(partition.alone, partition.story, partition.fits.argmax(axis=1))
        if (story == partition.story).all() or _rounded(moved := Partition(counts, story)) <= _rounded(partition):
            break
        partition = moved
    return partition


def _reductions(partition: Partition) -> list[Ints]:
    """Return the promising ways to do with fewer stories."""
    gains, numbers = partition.joins(), np.arange(len(partition))
    target, used, most = numbers.copy(), set[int](), max(gains.values())
    for pair in sorted(gains, key=lambda pair: -gains[pair]):
        if not used or (gains[pair] > max(SURE, most / 2) and used.isdisjoint(pair) and len(used) <= len(numbers) / 2):
            target[pair[1]] = pair[0]
            used.update(pair)
    found = [target[partition.story]]
    for small in np.argsort(partition.voices, kind="stable")[: SMALLEST if most < SURE else 0]:
        elsewhere = np.where(numbers == small, -np.inf, partition.fits).argmax(axis=1)
        found.append(np.where(partition.story == small, elsewhere, partition.story))
    return found
