"""Which reports tell the same story, and how many stories there are.

The search starts from too many stories and joins them while the likelihood rises. Reports then move to the story whose
other reports predict them best, where a report may also relay one rival. A story is given up if its reports are
explained about as well without it: they only relay others, or dwell on one part of another.
"""

import math
from itertools import combinations

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints, Reading
from rashomon.methods.accounts.likelihood import Items
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic

FIRST_GUESS = 32
"""The most stories to begin with."""
MOST_ITEMS = 400
# For each sort of item: the prior of its being junk, private, shared or common; the beta of its rate; its weight.
EVENT = (0.15, 0.45, 0.2, 0.2), (2.0, 1.5), 0.8
ANSWER = (0.1, 0.5, 0.2, 0.2), (3.0, 0.6), 1.0  # a filler of the topic's own event
CLAIM = (0.15, 0.1, 0.1, 0.65), (3.0, 0.6), 0.7
MEMBER = (0.1, 0.4, 0.2, 0.3), (2.0, 1.5), 0.3  # an entity of several events, whichever of them a report tells
NEW_STORY = 1.0
"""The concentration of the Chinese restaurant process that is the prior on divisions."""
RELAYERS, RELAYED = 0.2, 0.5
"""The share of reports that relay a rival, and how much of it they tell beside what its own reports do."""
WORTH = 0.6
"""What a story of several reports must add to the log likelihood of each."""


class Mixture:
    """The reports on a topic, as counts and trials of items."""

    def __init__(self, reading: Reading, reports: Reports, topic: Topic) -> None:
        said = np.flatnonzero(~reading.area.denied & (topic.reports[reports.of] > 0.3) & (topic.off_topic > -2))
        said = np.union1d(said, topic.statements)
        self._topic = topic
        self._reports, report = np.unique(reports.of[said], return_inverse=True)
        self._is_teller = topic.relevance[self._reports] > 0
        self._voice = reports.loudest(reports.weight, said)[self._reports]
        claim, weight = reading.claim_of[said], reports.weight[said]
        slot = np.array(numbered(zip(reading.subject.tolist(), reading.role_keys, strict=True)))

        def table(item: Ints, columns: Ints) -> Floats:
            """Return how far each report tells each of some items."""
            place = np.full(max(item.max(), columns.max(initial=0)) + 1, len(columns))
            distinct, repeats = np.unique(columns, return_inverse=True)
            place[distinct] = np.arange(len(distinct))
            told = np.zeros((len(self._reports), len(columns) + 1))
            np.maximum.at(told, (report, place[item]), weight)
            return told[:, repeats]

        def commonest(item: Ints) -> Ints:
            """With many reports, an item that only one of them tells says little about who agrees with whom."""
            items, counts = np.unique(
                np.unique(item * len(self._reports) + report) // len(self._reports), return_counts=True
            )
            kept = np.argsort(-counts, kind="stable")[:MOST_ITEMS]
            return np.sort(items[kept[counts[kept] >= min(1 + (len(self._reports) > FIRST_GUESS), counts.max())]])

        subject, filler = reading.subject[claim], reading.filler[claim]
        events, claims, cast = commonest(subject), commonest(claim), commonest(filler)
        cast = cast[np.bincount(np.unique(filler * len(slot) * 2 + subject) // (len(slot) * 2))[cast] > 1]
        filled = table(slot[claim], slot[claims])
        contested = (filled > 0).sum(axis=0) > 1  # a role that one report fills has nothing to agree with
        claims, filled = claims[contested], filled[:, contested]
        told = [table(subject, events), table(filler, cast), table(claim, claims)]
        lengths = (told[0] > 0).sum(axis=1) + 1
        exposure = (self._voice * np.clip(lengths / lengths.mean(), 0.3, 1.3))[:, None]
        self._told = np.hstack(told)
        self._trials = np.maximum(self._told, np.hstack([np.repeat(exposure, len(events) + len(cast), axis=1), filled]))
        answers = np.isin(reading.subject[claims], topic.events)
        sorts = [EVENT] * len(events) + [MEMBER] * len(cast) + [ANSWER if answer else CLAIM for answer in answers]
        kinds, rates, weights = (np.array(column) for column in zip(*sorts, strict=True))
        self._items = Items(kinds.T, rates[:, 0], rates[:, 1], weights, self._trials.sum(axis=0).max())

    def fit(self) -> Floats:
        """Return each report's share in each story. Those of a report that may be off the topic add up to less than 1."""
        story = self._first_guess()
        if len(story) > FIRST_GUESS:
            story = self._move(story)
        for _ in range(FIRST_GUESS):
            stories = story.max()
            story = self._give_up(self._move(self._join(story)))
            if story.max() == stories:
                break
        logs = self._fits(story)
        alone = np.bincount(story)[story] == 1
        posterior = np.where(
            alone[:, None], np.eye(story.max() + 1)[story], np.exp(logs - logs.max(axis=1, keepdims=True))
        )
        shares = np.zeros((len(self._topic.reports), story.max() + 1))
        shares[self._reports] = posterior / posterior.sum(axis=1, keepdims=True)
        return shares * self._topic.reports[:, None]

    def _first_guess(self) -> Ints:
        """Pick reports that between them resemble all the rest, and give each report to the nearest."""
        if len(self._reports) <= FIRST_GUESS:
            return np.arange(len(self._reports))
        vectors = self._vectors(self._told)
        candidates = vectors[:: -(-len(vectors) // 400)]
        likeness, nearest, picked = candidates @ vectors.T, np.zeros(len(vectors)), list[int]()
        for _ in range(FIRST_GUESS):
            picked.append(int((np.maximum(likeness - nearest, 0) ** 2 @ self._voice).round(6).argmax()))
            nearest = np.maximum(nearest, likeness[picked[-1]])
        return _renumbered(likeness[picked].round(6).argmax(axis=0))

    def _vectors(self, told: Floats) -> Floats:
        vectors = told * np.log(2 * len(self._told) / (self._told > 0).sum(axis=0)) * self._items.weight
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def _counts(self, story: Ints) -> tuple[Floats, Floats, Floats]:
        member = np.eye(story.max() + 1)[story].T
        return member @ self._told, member @ self._trials, member @ self._voice

    def _join(self, story: Ints) -> Ints:
        """Join pairs of stories while that makes the reports likelier, the surest pairs first."""
        while story.max():
            told, trials, voices = self._counts(story)
            vectors = self._vectors(told)
            nearest = np.argsort(-(vectors @ vectors.T).round(6), axis=1, kind="stable")[
                :, : 4 if len(told) > 12 else 12
            ]
            pairs = [(a, b) for a, b in combinations(range(len(told)), 2) if a in nearest[b] or b in nearest[a]]
            first, second = np.array(pairs).T
            terms = self._items.terms(told, trials)
            joined = self._items.terms(told[first] + told[second], trials[first] + trials[second])
            whole = terms.sum(axis=0)
            gains = self._items.score(whole - terms[first] - terms[second] + joined) - self._items.score(whole)
            gains += [_seating(voices[a] + voices[b]) - _seating(voices[a]) - _seating(voices[b]) for a, b in pairs]
            if gains.max() <= 0:
                break
            target, used = np.arange(len(told)), set[int]()
            for pair in np.argsort(-gains.round(6), kind="stable"):
                if gains[pair] > gains.max() / 2 and not used.intersection(pairs[pair]) and len(used) <= len(told) / 2:
                    target[second[pair]] = first[pair]
                used.update(pairs[pair] if target[second[pair]] == first[pair] else ())
            story = _renumbered(target[story])
        return story

    def _move(self, story: Ints) -> Ints:
        for _ in range(3):
            # Two lone reports that fit each other would only swap places. It is for `_join` to unite them.
            moved = np.where(np.bincount(story)[story] == 1, story, self._fits(story).argmax(axis=1))
            if (moved == story).all():
                break
            story = _renumbered(moved)
        return story

    def _give_up(self, story: Ints) -> Ints:
        """Hand the reports of the least needed story to the others, if it is not needed."""
        stories = story.max() + 1
        if stories == 1:
            return story
        fits, voices = self._fits(story, prior=False), np.bincount(story, self._voice)
        choices, worth = story.copy(), np.full(stories, np.inf)
        for candidate in np.flatnonzero(np.bincount(story) > 2):
            own = np.flatnonzero(story == candidate)
            without = self._fits(story, own, candidate, prior=False)
            choices[own] = without.argmax(axis=1)
            worth[candidate] = self._voice[own] @ (fits[own, candidate] - without.max(axis=1)) / voices[candidate]
        return _renumbered(np.where(story == worth.argmin(), choices, story)) if worth.min() < WORTH else story

    def _fits(self, story: Ints, rows: Ints | None = None, without: int | None = None, prior: bool = True) -> Floats:
        """Return the log likelihood of some reports under each story, each report being left out of its own."""
        rows = np.arange(len(story)) if rows is None else rows
        told, trials, voices = self._counts(story)
        items, own, index = self._items, story[rows], np.arange(len(rows))
        spread = items.spread(items.terms(told, trials).sum(axis=0))
        rates = items.rates(told, trials, spread)
        own_rates = items.rates(told[own] - self._told[rows], trials[own] - self._trials[rows], spread)
        voice = self._voice[rows, None]
        hits, misses = self._told[rows] / voice * items.weight, (self._trials - self._told)[rows] / voice * items.weight

        def fit(rates: Floats) -> Floats:
            return hits @ np.log(rates).T + misses @ np.log1p(-rates).T

        plain = fit(rates)
        leave_out = (hits * np.log(own_rates) + misses * np.log1p(-own_rates)).sum(axis=1) - plain[index, own]
        stories = len(rates)
        both = rates[:, None] + RELAYED * np.maximum(rates[None] - rates[:, None], 0)
        relaying = fit(both.reshape(stories**2, -1)).reshape(len(rows), stories, stories)
        relaying[index, :, own] = -np.inf  # or a report could vouch for itself
        if without is not None:
            relaying[:, :, without] = -np.inf
        logs = np.logaddexp(
            math.log(1 - RELAYERS) + plain, math.log(RELAYERS / stories) + np.logaddexp.reduce(relaying, axis=2)
        )
        logs[index, own] += leave_out
        if without is not None:
            logs[:, without] = -np.inf
        return logs + prior * np.log(np.maximum(voices - voice * np.eye(stories)[own], 1)) / 2


def _seating(voices: float) -> float:
    """The log prior of one story. Half the usual pull of the large on the small lets a minority keep its own."""
    return math.log(NEW_STORY) + math.lgamma(max(voices, 1)) / 2


def _renumbered(story: Ints) -> Ints:
    return np.unique(story, return_inverse=True)[1]
