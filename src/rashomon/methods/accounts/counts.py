"""The reports on a topic as a table: which items each tells, and which it had the occasion to tell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.methods.accounts.likelihood import Items
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic, ties
from rashomon.methods.task import View

MOST_ITEMS = 300
"""Of each sort. The rest are told too seldom to say who agrees with whom."""
FEW = 30
"""Up to this many reports, an item counts although one report alone tells it."""
STRAY, STRAY_BY_NOISE = 0.016, 0.022
"""The rate at which reports tell an item that their story lacks: in a faultless graph, and its rise with `_noise`."""
# For each sort of item: the prior of its being private, shared, common or stray; the beta of its rate; its weight.
EVENT = (0.65, 0.08, 0.22, 0.05), (1.5, 2.2), 1.3
MEMBER = (0.46, 0.12, 0.35, 0.07), (1.9, 0.5), 0.26  # an entity of several events, whichever of them a report tells
CLAIM = (0.08, 0.07, 0.77, 0.08), (7.3, 0.45), 0.9
ANSWER = (0.39, 0.4, 0.17, 0.04), (1.35, 0.6), 0.65  # a claim that the need asks for, or another of the topic's events
GIVEN = (0.01, 0.12, 0.86, 0.01), (2.75, 0.5), 0.45  # what the question takes for granted and reports were chosen by
# What changes an item's weight. Items are not independent, and some are likelier than others to be errors or asides.
DISPUTED = 2.6
"""A claim weighs so much more if it is an answer in a role for one filler, or if its rivals are never told with it."""
LISTED = 0.4
"""And so much less in any other role that some report gives several fillers, since reports pick from such a list."""
BLUR = 5.2
"""A claim's weight falls with `_noise` at this rate."""
SILENT = 0.5
"""The weight of an item that is told only by reports without the central event."""
REDUNDANT, SHORT = 0.7, 4.5
"""Weights fall with this power of the events in a report beyond so many, and of a filler's tellers over a claim's.
Shorter reports gain no weight, or those that each tell one event of a story would be divided by event."""
VOICES, TEMPER, LONE = (7, 12, 60, 300), (4.0, 2.8, 2.45, 2.05), (1.0, 0.4, 0.4, 0.4)
"""At so many voices, the weight of all items, and of one that a single report tells. Both fall as voices grow, or every
habit of telling would become a story. That ends, since the prior does not fall."""


@dataclass(frozen=True)
class Counts:
    items: Items
    reports: Ints  # the report of each row
    voice: Floats  # per row
    told: Floats  # (rows, items)
    trials: Floats  # for a claim, whether the report fills its role; otherwise by the report's length
    denied: Floats  # (rows, items): the voices against a claim
    disputes: list[Ints]  # for each role of the answer whose fillers are rivals, the items that fill it
    noise: float
    sided: Bools  # per row, whether it gives one of several rival answers
    answering: Bools  # per row, whether it gives any answer beyond what the question gave
    together: Callable[[int, int], bool]  # whether two such items are, as a habit, stated in one breath
    named: set[int]  # the claims among the items whose filler has a proper name
    rejected: set[int]  # and those that the analyst has ruled out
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

    first = len(events) + len(cast)  # the column of the first claim
    is_given, is_asked = np.isin(claims, ties(view, topic.seed)), np.isin(claims, asked)
    sorts = [GIVEN if [event] == topic.events else EVENT for event in events] + [MEMBER] * len(cast)
    sorts += [GIVEN if given else ANSWER if answer else CLAIM for given, answer in zip(is_given, is_asked, strict=True)]
    kinds, rates, weights = (np.array(column) for column in zip(*sorts, strict=True))
    emphasis, disputes, sided = _rivalries(view, claims, slot[claims], is_asked, told[:, first:] > 0)
    noise, tellers = _noise(claim, slot, row), (told > 0).sum(axis=0)
    mentioned = (table(filler, reading.filler[claims]) > 0).sum(axis=0)
    weights[first:] *= emphasis * np.exp(-BLUR * noise) * (tellers[first:] / mentioned) ** REDUNDANT
    weights *= np.where(tellers == 1, np.interp(voice.sum(), VOICES, LONE), 1)
    weights *= SILENT ** ((topic.relevance[rows] == 0) @ told / told.sum(axis=0))
    items = Items(
        kinds.T,
        rates[:, 0],
        rates[:, 1],
        weights * np.interp(voice.sum(), VOICES, TEMPER) / max(lengths.mean(), SHORT) ** REDUNDANT,
        STRAY + STRAY_BY_NOISE * noise,
        2 * trials.sum(axis=0).max(),
    )
    column = _place(claim, claims)
    column = np.where(column < 0, _place(subject, events), column + first)

    def together(*pair: int) -> bool:
        return reading.together(*claims[np.array(pair) - first])

    named = {first + at for at, claim in enumerate(claims) if reading.is_named(reading.filler[claim])}
    vetoed = {first + at for at, claim in enumerate(claims) if claim in view.vetoed}
    disputes = [first + own for own in disputes]
    open_edges = [edge for edge in topic.seed.frame.edges if edge.object not in reading.area.entries]
    replies = [c for c in asked.tolist() if any(view.matcher.fit(edge, c) for edge in open_edges)]
    answering = np.bincount(row, np.isin(claim, replies)) > 0
    denied = np.hstack([np.zeros((len(rows), first)), _denials(view, reports, rows, claims)])
    cells = row, column
    return Counts(
        items,
        rows,
        voice,
        told,
        trials,
        denied,
        disputes,
        noise,
        sided,
        answering,
        together,
        named,
        vetoed,
        said,
        cells,
    )


def _denials(view: View, reports: Reports, rows: Ints, claims: Ints) -> Floats:
    denials = np.flatnonzero(view.reading.area.denied)
    cells = _place(reports.of[denials], rows), _place(view.reading.claim_of[denials], claims)
    voices = np.zeros((len(rows) + 1, len(claims) + 1))
    np.maximum.at(voices, cells, reports.weight[denials])
    return voices[:-1, :-1]


def _rivalries(view: View, claims: Ints, slots: Ints, asked: Bools, told: Bools) -> tuple[Floats, list[Ints], Bools]:
    """Return a factor for each claim's weight, the claims of each disputed answer, and the reports that take a side."""
    single = tuple(role for rule in view.referee.of_kind("single") for role in rule.roles)
    emphasis, disputes, sided = np.ones(len(claims)), [], np.zeros(len(told), dtype=bool)
    for slot in np.unique(slots):
        own = np.flatnonzero(slots == slot)
        stated, answers = told[:, own], asked[own].any()
        for_one = answers and any(view.referee.is_among(claim, single) for claim in claims[own].tolist())
        if for_one or _are_rivals(stated, 2 if answers else 3):
            emphasis[own] = DISPUTED
            if answers:
                disputes.append(own)
        elif (stated.sum(axis=1) > 1).any():
            emphasis[own] = LISTED
        if answers and len(own) > 1 and (for_one or _are_rivals(stated, 1)):
            sided |= stated.any(axis=1)
    return emphasis, disputes, sided


def _are_rivals(stated: Bools, reports: int) -> bool:
    """Tell whether a role has two fillers that so many reports give each, while hardly any gives more than one."""
    runner_up = np.sort(np.append(stated.sum(axis=0), 0))[-2]
    return bool(runner_up >= reports and (stated.sum(axis=1) > 1).sum() <= 0.1 * runner_up)


def _noise(claim: Ints, slot: Ints, row: Ints) -> float:
    """Return the share of fillers that no other report gives, in the roles that many reports fill."""
    stated = np.unique(claim * (row.max() + 1) + row) // (row.max() + 1)
    busy = stated[np.bincount(slot[stated])[slot[stated]] >= 4]
    return float((np.bincount(stated)[busy] == 1).sum() + 0.2) / (len(busy) + 10)


def _place(values: Ints, among: Ints) -> Ints:
    """Return where each value stands in a sorted array, or -1."""
    return np.where(np.isin(values, among), np.searchsorted(among, values), -1)
