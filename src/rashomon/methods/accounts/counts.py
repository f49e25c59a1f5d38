"""The reports on a topic as a table: which items each tells, and which it had the occasion to tell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.likelihood import Items
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic, ties
from rashomon.methods.task import View

MOST_ITEMS = 300
"""Of each sort. The rest are told too seldom to say who agrees with whom."""
FEW = 30
"""Up to this many reports, an item counts although one report alone tells it."""
STRAY, STRAY_BY_NOISE = 0.005, 0.035
"""The rate at which reports tell an item that their story lacks: in a faultless graph, and its rise with `_noise`."""
BLUR = 4.0
"""The fall of the weight of all evidence with `_noise`. Faults of coreference make many items disagree at once."""
ENOUGH = 200
"""However many reports there are, they count as at most so many, or every habit of telling would become a story."""
# For each sort of item: the prior of its being junk, private, shared or common; the beta of its rate; its weight.
EVENT = (0.1, 0.58, 0.1, 0.22), (2.0, 1.0), 1.8
MEMBER = (0.1, 0.26, 0.2, 0.44), (2.0, 1.0), 0.45  # an entity of several events, whichever of them a report tells
CLAIM = (0.15, 0.15, 0.15, 0.55), (4.0, 0.6), 0.9
ANSWER = (0.05, 0.33, 0.2, 0.42), (5.0, 0.6), 0.9  # a claim that the need asks for, or another of the topic's events
GIVEN = (0.01, 0.01, 0.13, 0.85), (2.5, 0.5), 0.65  # what the question takes for granted and the reports were chosen by
DISPUTED = 2.6
"""A claim weighs so much more if it is an answer in a role for one filler, or if its rivals are never told with it."""
ATTESTED = 2.5
"""In voices."""


@dataclass(frozen=True)
class Counts:
    items: Items
    reports: Ints  # the report of each row
    voice: Floats  # per row
    told: Floats  # (rows, items)
    trials: Floats  # for a claim, whether the report fills its role; otherwise by the report's length
    disputes: list[Ints]  # for each role of the answer that should have one filler, the items that fill it
    together: Callable[[int, int], bool]  # whether two such items are, as a habit, stated in one breath
    statements: Ints  # those that were counted
    cells: tuple[Ints, Ints]  # for each of them, its row and its most specific item, or -1

    def directions(self, told: Floats) -> Floats:
        """Return rows of counts as vectors of length 1, in which rare items weigh more."""
        vectors = told * np.log(2 * len(self.voice) / (self.told > 0).sum(axis=0)) * self.items.weight
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def count(view: View, reports: Reports, topic: Topic) -> Counts:
    """Tabulate the events, the cast and the claims of the reports that are on a topic."""
    reading = view.reading
    on_topic = ~reading.area.denied & (topic.reports[reports.of] > 0.3) & (topic.off_topic > -2)
    said = np.union1d(np.flatnonzero(on_topic), topic.statements)
    rows, row = np.unique(reports.of[said], return_inverse=True)
    claim = reading.claim_of[said]
    subject, filler = reading.subject[claim], reading.filler[claim]
    # Answers to one edge of the need compete, even if each hangs on a relation of its own.
    slots = zip(reading.subject.tolist(), reading.role_keys, strict=True)
    slot = np.array(numbered(topic.answers.get(number, slot) for number, slot in enumerate(slots)))

    def table(item: Ints, columns: Ints) -> Floats:
        distinct, repeats = np.unique(columns, return_inverse=True)
        told = np.zeros((len(rows), len(distinct) + 1))
        np.maximum.at(told, (row, _place(item, distinct)), reports.weight[said])
        return told[:, repeats]

    def commonest(item: Ints, first: Ints | list[int]) -> Ints:
        items, tellers = np.unique(np.unique(item * len(rows) + row) // len(rows), return_counts=True)
        kept = np.argsort(-tellers - len(rows) * np.isin(items, first), kind="stable")[:MOST_ITEMS]
        return np.sort(items[kept[tellers[kept] >= min(1 + (len(rows) > FEW), tellers.max())]])

    asked = np.union1d(reading.claim_of[topic.statements], list(topic.answers)).astype(np.intp)
    events, cast, claims = commonest(subject, topic.events), commonest(filler, []), commonest(claim, asked)
    groups = len(reading.kinds)
    cast = cast[np.bincount(np.unique(filler * groups + subject) // groups)[cast] > 1]
    claims = claims[(table(slot[claim], slot[claims]) > 0).sum(axis=0) > 1]  # a lone filler has nothing to agree with
    told = np.hstack([table(subject, events), table(filler, cast), table(claim, claims)])
    filled, voice = table(slot[claim], slot[claims]), reports.loudest(reports.weight, said)[rows]
    lengths = (told[:, : len(events)] > 0).sum(axis=1) + 1
    exposure = (voice * np.clip(lengths / lengths.mean(), 0.3, 1.3))[:, None]
    trials = np.maximum(told, np.hstack([exposure.repeat(len(events) + len(cast), axis=1), filled]))

    given = ties(view, topic.seed)
    sorts = [GIVEN if event in topic.events else EVENT for event in events] + [MEMBER] * len(cast)
    sorts += [GIVEN if c in given else ANSWER if answers else CLAIM for c, answers in zip(claims, np.isin(claims, asked), strict=True)]
    kinds, rates, weights = (np.array(column) for column in zip(*sorts, strict=True))
    single = tuple(role for rule in view.referee.of_kind("single") for role in rule.roles)
    contested = {slot[c] for c in np.intersect1d(claims, asked).tolist() if view.referee.is_among(c, single)}
    roles = {role: np.flatnonzero(slot[claims] == role) + len(events) + len(cast) for role in set(slot[claims])}
    disputes = [roles[role] for role in sorted(contested)]
    exclusive = [items for items in roles.values() if _are_rivals(told[:, items])]
    weights[[item for items in (*disputes, *exclusive) for item in items]] *= DISPUTED
    noise = _noise(claim, slot, row)
    items = Items(
        kinds.T,
        rates[:, 0],
        rates[:, 1],
        weights / (1 + BLUR * noise) / (1 + voice.sum() / ENOUGH),
        STRAY + STRAY_BY_NOISE * noise,
        2 * trials.sum(axis=0).max(),
    )
    column = _place(claim, claims)
    column = np.where(column < 0, _place(subject, events), column + len(events) + len(cast))

    def together(*pair: int) -> bool:
        return reading.together(*claims[np.array(pair) - len(events) - len(cast)])

    return Counts(items, rows, voice, told, trials, disputes, together, said, (row, column))


def _are_rivals(told: Floats) -> bool:
    """Tell whether a role has two well-attested fillers, and no report gives it more than one."""
    return bool((told.sum(axis=0) >= ATTESTED).sum() > 1 and (told > 0).sum(axis=1).max() == 1)


def _noise(claim: Ints, slot: Ints, row: Ints) -> float:
    """Return the share of fillers that no other report gives, in the roles that many reports fill."""
    stated = np.unique(claim * (row.max() + 1) + row) // (row.max() + 1)
    busy = stated[np.bincount(slot[stated])[slot[stated]] >= 4]
    return float((np.bincount(stated)[busy] == 1).sum() + 0.2) / (len(busy) + 10)


def _place(values: Ints, among: Ints) -> Ints:
    """Return where each value stands in a sorted array, or -1."""
    return np.where(np.isin(values, among), np.searchsorted(among, values), -1)
