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
NEW_STORY = 5.0
"""The concentration of the Chinese restaurant process that is the prior on divisions."""
RELAYERS, RELAYED = 0.2, 0.5
"""The share of reports that relay a rival, and how much of it they tell beside what its own reports do."""
PULL = 0.5
FEW, GU, PW, JO = 8, 1, 0, 1
LACKING, OWN = 0.3, 0.4
WORTH, LONE_WORTH = 0.1, -1.0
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
        # A report tells a connected part of its story, so its silence on an event says little unless it comes near.
        groups, tellers = np.arange(len(reading.kinds)), (told[0] > 0).sum(axis=0)
        present = (table(filler, groups) + table(subject, groups) > 0).astype(np.float32)
        inside = np.isin(subject, events)
        touches = np.zeros((len(events), len(groups)), dtype=np.float32)
        np.add.at(touches, (np.searchsorted(events, subject[inside]), filler[inside]), 1)
        near = present @ (touches >= 0.25 * tellers[:, None]).T > 0
        far = min(1.0, FEW / len(self._reports))
        reach = np.hstack([np.where(near, 1, far) * exposure, far * np.repeat(exposure, len(cast), axis=1), filled])
        self._chances = np.maximum(self._told, reach)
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

    def _counts(self, story: Ints, trials: Floats) -> tuple[Floats, Floats, Floats]:
        member = np.eye(story.max() + 1)[story].T
        return member @ self._told, member @ trials, member @ self._voice

    def _join(self, story: Ints) -> Ints:
        """Join pairs of stories while that makes the reports likelier, the surest pairs first."""
        while story.max():
            told, trials, voices = self._counts(story, self._chances if JO else self._trials)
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
        """Try to do without each story, the smallest first, by handing its reports to the others."""
        whole, fits = self._evidence(story), self._fits(story)
        for first in np.unique(story, return_index=True)[1][np.argsort(np.bincount(story, self._voice), kind="stable")]:
            own = story == story[first]
            if own.all():
                break
            options = fits[own]
            options[:, story[first]] = -np.inf
            trial = story.copy()
            trial[own] = options.argmax(axis=1)
            trial = _renumbered(trial)
            evidence = self._evidence(trial)
            if whole - evidence < LONE_WORTH + WORTH * (self._voice[own].sum() - 1) or not self._is_teller[own].any():
                story, whole, fits = trial, evidence, self._fits(trial)
        while story.max() and (part := self._part_and_whole(story)):
            story = _renumbered(np.where(story == part[0], part[1], story))
        return story

    def _evidence(self, story: Ints) -> float:
        """Return the log likelihood of the reports, each predicted from the others as a mixture of the stories."""
        company = self._company(story, story.max() + 1)
        fits = _either(*self._likelihoods(story, self._chances if GU else self._trials))
        return float(self._voice @ np.logaddexp.reduce(fits + np.log(company / company.sum(axis=1)[:, None]), axis=1))

    def _part_and_whole(self, story: Ints) -> tuple[int, int] | None:
        """Find a story that says nothing that another does not. A report tells part of a story, so it is no rival."""
        told, trials, voices = self._counts(story, self._chances if PW else self._trials)
        rates = told / np.maximum(trials, 1e-9)
        firm = told * (told >= np.minimum(1.5, 0.6 * voices)[:, None]) * (rates > 0.2) * self._items.weight
        lacked = (rates[None] < LACKING * rates[:, None]) & (trials[None] > 0)
        own = np.einsum("pi,pwi->pw", firm, lacked) / np.maximum(voices, 1)[:, None]
        own[np.arange(len(own)), np.arange(len(own))] = np.inf
        own[voices[None] < 0.4 * voices[:, None]] = np.inf
        part, whole = np.unravel_index(own.argmin(), own.shape)
        return (int(part), int(whole)) if own[part, whole] < OWN else None

    def _company(self, story: Ints, stories: int) -> Floats:
        """Return, for each report and story, the prior weight of the story: its other voices."""
        others = np.bincount(story, self._voice, stories) - self._voice[:, None] * np.eye(stories)[story]
        return np.maximum(others, 1)

    def _fits(self, story: Ints) -> Floats:
        return _either(*self._likelihoods(story, self._trials)) + PULL * np.log(self._company(story, story.max() + 1))

    def _likelihoods(self, story: Ints, chances: Floats) -> tuple[Floats, Floats]:
        """Return each report's log likelihood under each story, alone and relaying each other story.

        A report is left out of its own story, or it would vouch for itself.
        """
        told, trials, _ = self._counts(story, chances)
        items, index, stories = self._items, np.arange(len(story)), len(told)
        spread = items.spread(items.terms(told, trials).sum(axis=0))
        rates = items.rates(told, trials, spread)
        own = items.rates(told[story] - self._told, trials[story] - chances, spread)
        weight = items.weight / self._voice[:, None]
        hits, misses = self._told * weight, (chances - self._told) * weight
        both = (rates[:, None] + RELAYED * np.maximum(rates[None] - rates[:, None], 0)).reshape(stories**2, -1)
        relaying = (hits @ np.log(both).T + misses @ np.log1p(-both).T).reshape(-1, stories, stories)
        plain = relaying[:, np.arange(stories), np.arange(stories)]
        leave_out = (hits * np.log(own) + misses * np.log1p(-own)).sum(axis=1) - plain[index, story]
        plain[index, story] += leave_out
        relaying[index, story] += leave_out[:, None]
        relaying[index, :, story] = plain
        return plain, relaying


def _either(plain: Floats, relaying: Floats) -> Floats:
    """Sum out whether a report relays a rival, and which."""
    top = relaying.max(axis=2)
    relayed = top + np.log(np.exp(relaying - top[..., None]).mean(axis=2))
    return np.logaddexp(math.log(1 - RELAYERS) + plain, math.log(RELAYERS) + relayed)


def _seating(voices: float) -> float:
    """The log prior of one story. Half the usual pull of the large on the small lets a minority keep its own."""
    return math.log(NEW_STORY) + PULL * math.lgamma(max(voices, 1))


def _renumbered(story: Ints) -> Ints:
    return np.unique(story, return_inverse=True)[1]
