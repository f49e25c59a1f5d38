"""Which reports tell the same story, and how many stories there are.

A report tells part of one story and may relay part of one rival. The search starts from too many stories and joins
them while the likelihood rises. Reports then move to the story whose other reports predict them best. A story is given
up if its reports are explained about as well without it, or if it says nothing that another does not.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.counts import Counts
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic

FIRST_GUESS = 24
"""The most stories to begin with."""
NEW_STORY, PULL = 25.0, 0.6
"""The prior on divisions is a Chinese restaurant process in which the large pull less, so that a minority survives."""
RELAYERS, RELAYED = 0.2, 0.6
"""The share of reports that relay a rival, and how much of it they tell beside what its own reports do."""
REFUND = 0.7
"""How much of a relay's prior cost is saved by joining the two stories. Chance overlaps pass for relays too."""
ASTRAY = 10.0
"""The log odds against a story of which no report tells the topic's events, if its reports are surely on the topic."""
RIVAL_VOICES, RIVAL_SHARE = 2.9, 0.08
"""An answer with this many voices, and this share of its role's, is no slip of the story's own."""
SMALL = 6
"""A story of this many reports cannot predict them well, so it is given up only beside larger ones."""
WORTH = 0.1
"""What a story must add to the log likelihood of each of its reports."""
LACKING, OWN = 0.3, 0.7
"""A story lacks an item that it tells at under this share of another's rate. It needs so many of its own a report."""


@dataclass(frozen=True)
class Division:
    """Shares in each story. Those of a report that may be off the topic add up to less than 1."""

    reports: Floats  # (reports, stories)
    statements: Floats  # (statements, stories): what a report relays goes to the story that it comes from

    def regrouped(self, into: Floats) -> "Division":
        """Return the division into new stories, given as a matrix with a row for each old one."""
        return Division(self.reports @ into, self.statements @ into)


def divide(counts: Counts, reports: Reports, topic: Topic) -> Division:
    """Divide the reports on a topic into stories."""
    search = _Search(counts, topic)
    story = search.first_guess()
    for _ in range(FIRST_GUESS):
        before = story.max()
        story = search.give_up(search.move(search.join(story)))
        if story.max() == before:
            break
    story, pinned = search.split(story)
    each, logs = np.eye(story.max() + 1), search.fits(story)
    posterior = np.where((_alone(story) | pinned)[:, None], each[story], np.exp(logs - logs.max(axis=1, keepdims=True)))
    shares = np.zeros((len(reports), len(each)))
    shares[counts.reports] = posterior / posterior.sum(axis=1, keepdims=True) * topic.reports[counts.reports, None]
    (rival, lent), (row, column) = search.relays(story), counts.cells
    relayed = (lent[row, column] * (column >= 0))[:, None]
    statements = shares[reports.of]
    statements[counts.statements] = (1 - relayed) * statements[counts.statements] + relayed * each[rival[row]]
    return Division(shares, statements)


class _Search:
    """Steps that take and return the story of each report."""

    def __init__(self, counts: Counts, topic: Topic) -> None:
        self._counts, self._items, self._voice = counts, counts.items, counts.voice
        self._is_teller, self._on_topic = topic.relevance[counts.reports] > 0, topic.reports[counts.reports]

    def first_guess(self) -> Ints:
        """Pick reports that between them resemble all the rest, and give each report to the nearest."""
        if len(self._voice) <= FIRST_GUESS:
            return np.arange(len(self._voice))
        vectors = self._vectors(self._counts.told)
        candidates = vectors[:: -(-len(vectors) // 200)]
        likeness, nearest, picked = candidates @ vectors.T, np.zeros(len(vectors)), list[int]()
        for _ in range(FIRST_GUESS):
            picked.append(int((np.maximum(likeness - nearest, 0) ** 2 @ self._voice).round(6).argmax()))
            nearest = np.maximum(nearest, likeness[picked[-1]])
        return self.move(_renumbered(likeness[picked].round(6).argmax(axis=0)))

    def join(self, story: Ints) -> Ints:
        """Join pairs of stories while that makes the reports likelier, the surest pairs first."""
        while stories := story.max() + (story.max() > 0):
            rival, lent = self.relays(story)
            told, trials = self._totals(story, self._counts.chances, rival, lent)
            vectors, voices = self._vectors(told), np.bincount(story, self._voice)
            nearest = np.argsort(-(vectors @ vectors.T).round(6), kind="stable")[
                :, : 4 if stories > 10 else 10
            ].tolist()
            pairs = [(a, b) for a, b in combinations(range(stories), 2) if a in nearest[b] or b in nearest[a]]
            first, second = np.array(pairs).T
            terms = self._items.terms(told, trials)
            joined = self._items.terms(told[first] + told[second], trials[first] + trials[second])
            whole, common = terms.sum(axis=0), self._items.common(told, trials)
            gains = self._items.score(whole - terms[first] - terms[second] + joined, common)
            gains -= self._items.score(whole, common)
            gains += [_company_prior(voices[a], voices[b]) for a, b in pairs]
            relays = np.bincount(story * stories + rival, self._voice, stories**2).reshape(stories, stories)
            gains += (relays + relays.T)[first, second] * math.log((stories - 1) / RELAYERS) * REFUND
            if gains.max() <= 0:
                break
            target, used = np.arange(stories), set[int]()
            for pair in np.argsort(-gains.round(6), kind="stable"):
                if gains[pair] > gains.max() / 2 and not used.intersection(pairs[pair]) and len(used) <= stories / 2:
                    target[second[pair]] = first[pair]
                    used.update(pairs[pair])
            story = _renumbered(target[story])
        return story

    def move(self, story: Ints) -> Ints:
        """Two lone reports that fit each other would only swap places, so it is left to `join` to unite them."""
        for _ in range(3):
            moved = np.where(_alone(story), story, self.fits(story).argmax(axis=1))
            if (moved == story).all():
                break
            story = _renumbered(moved)
        return story

    def give_up(self, story: Ints) -> Ints:
        """Try to do without each story, the smallest first, by handing its reports to the others."""
        whole, fits = self._evidence(story), self.fits(story)
        for first in np.unique(story, return_index=True)[1][np.argsort(np.bincount(story, self._voice), kind="stable")]:
            own = story == story[first]
            astray = not self._is_teller[own].any()
            if own.all() or (not astray and np.bincount(story, self._is_teller).max() <= SMALL):
                continue
            options, trial = fits[own], story.copy()
            options[:, story[first]] = -np.inf
            trial[own] = options.argmax(axis=1)
            trial = _renumbered(trial)
            evidence = self._evidence(trial)
            if whole - evidence < WORTH * self._voice[own].sum() + (
                ASTRAY * self._on_topic[own].min() ** 4 if astray else -1
            ):
                story, whole, fits = trial, evidence, self.fits(trial)
        while story.max() and (pair := self._part_and_whole(story)):
            story = _renumbered(np.where(story == pair[0], pair[1], story))
        return story

    def split(self, story: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        """Part the reports of a story that give rival answers to the need, and tell which reports those are.

        Real reports differ in so much else that the likelihood can overlook the one difference that was asked about.
        """
        story, pinned = story.copy(), np.zeros(len(story), dtype=bool)
        for number in range(story.max() + 1):
            for items in self._counts.disputes:
                told = self._counts.told[:, items] * (story == number)[:, None]
                leader, *others = np.argsort(-told.sum(axis=0), kind="stable")
                enough = max(RIVAL_VOICES, RIVAL_SHARE * told.max(axis=1).sum())
                for other in others:
                    leaving = (told[:, other] > 0) & (told[:, leader] == 0) & (story == number)
                    if told[leaving, other].sum() >= max(enough, 0.6 * told[:, other].sum()):
                        story[leaving] = story.max() + 1
                        pinned |= leaving | (told[:, leader] > 0)
        return story, pinned

    def fits(self, story: Ints) -> Floats:
        """Return each report's log posterior of telling each story, up to a constant."""
        return _either(*self._likelihoods(story, self._counts.trials)[:2]) + PULL * np.log(self._company(story))

    def relays(self, story: Ints) -> tuple[Ints, Floats]:
        """Return the rival that each report relays (its own story if none), and how far each item is that rival's."""
        plain, relaying, rates, own = self._likelihoods(story, self._counts.trials)
        index = np.arange(len(story))
        odds = relaying[index, story] - plain[index, story, None] + math.log(RELAYERS / max(story.max(), 1))
        rival = np.where((odds.max(axis=1) > 0) & ~_alone(story), odds.argmax(axis=1), story)
        extra = RELAYED * np.maximum(rates[rival] - own, 0) * (rival != story)[:, None]
        return rival, extra / (own + extra)

    def _part_and_whole(self, story: Ints) -> tuple[int, int] | None:
        """Find a story that says nothing that another does not. A report tells part of a story, so it is no rival."""
        told, trials = self._totals(story, self._counts.trials, *self.relays(story))
        rates, voices = told / np.maximum(trials, 1e-9), np.bincount(story, self._voice)
        firm = told * (told >= np.minimum(1.5, 0.6 * voices)[:, None]) * (rates > 0.2) * self._items.weight
        lacked = (rates[None] < LACKING * rates[:, None]) & (trials[None] > 0)
        own = np.einsum("pi,pwi->pw", firm, lacked) / np.maximum(voices, 1)[:, None]
        own[np.eye(len(own), dtype=bool) | (voices[None] < 0.4 * voices[:, None])] = np.inf
        part, whole = np.unravel_index(own.argmin(), own.shape)
        # Only a story of several reports can be seen to hold all that another does.
        return (
            (int(part), int(whole)) if own[part, whole] < OWN * min(1.0, float(voices[whole]) / SMALL - 0.6) else None
        )

    def _evidence(self, story: Ints) -> float:
        """Return the log likelihood of the reports, each predicted from the others as a mixture of the stories."""
        company, fits = self._company(story), _either(*self._likelihoods(story, self._counts.chances)[:2])
        return float(self._voice @ np.logaddexp.reduce(fits + np.log(company / company.sum(axis=1)[:, None]), axis=1))

    def _company(self, story: Ints) -> Floats:
        """Return, for each report and story, the prior weight of the story: its other voices."""
        return np.maximum(np.bincount(story, self._voice) - self._voice[:, None] * np.eye(story.max() + 1)[story], 1)

    def _totals(self, story: Ints, trials: Floats, rival: Ints, lent: Floats) -> tuple[Floats, Floats]:
        """Return each story's counts and trials, with what is relayed given back to the story that it is from."""
        told, each = self._counts.told, np.eye(story.max() + 1)
        member, relayer = each[story].T, each[rival].T * (rival != story)
        returned = (relayer - member) @ (told * lent)
        return member @ told + returned, member @ trials + returned + relayer @ (trials - told) * RELAYED / 2

    def _likelihoods(self, story: Ints, trials: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return each report's log likelihood under each story, alone and relaying each other, and the rates behind it.

        A report is left out of its own story, or it would vouch for itself. The rates so found come last.
        """
        items, told, index, stories = self._items, self._counts.told, np.arange(len(story)), story.max() + 1
        member = np.eye(stories)[story].T
        all_told, all_trials = member @ told, member @ trials
        spread = items.spread(all_told, all_trials)
        rates = items.rates(all_told, all_trials, spread)
        own = items.rates(all_told[story] - told, all_trials[story] - trials, spread)
        weight = items.weight / self._voice[:, None]
        hits, misses = told * weight, (trials - told) * weight
        both = (rates[:, None] + RELAYED * np.maximum(rates[None] - rates[:, None], 0)).reshape(stories**2, -1)
        relaying = (hits @ np.log(both).T + misses @ np.log1p(-both).T).reshape(-1, stories, stories)
        plain = relaying[:, np.arange(stories), np.arange(stories)]
        plain[index, story] = (hits * np.log(own) + misses * np.log1p(-own)).sum(axis=1)
        for rival in range(stories):
            both = own + RELAYED * np.maximum(rates[rival] - own, 0)
            relaying[index, story, rival] = (hits * np.log(both) + misses * np.log1p(-both)).sum(axis=1)
        relaying[index, :, story] = plain
        return plain, relaying, rates, own

    def _vectors(self, told: Floats) -> Floats:
        tellers = (self._counts.told > 0).sum(axis=0)
        vectors = told * np.log(2 * len(self._voice) / tellers) * self._items.weight
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _either(plain: Floats, relaying: Floats) -> Floats:
    """Sum out whether a report relays a rival, and which."""
    top = relaying.max(axis=2)
    relayed = top + np.log(np.exp(relaying - top[..., None]).mean(axis=2))
    return np.logaddexp(math.log(1 - RELAYERS) + plain, math.log(RELAYERS) + relayed)


def _company_prior(first: float, second: float) -> float:
    """Return the log prior odds that two sets of voices tell one story rather than two."""
    first, second = max(first, 1), max(second, 1)
    return PULL * (math.lgamma(first + second) - math.lgamma(first) - math.lgamma(second)) - math.log(NEW_STORY)


def _alone(story: Ints) -> NDArray[np.bool_]:
    return np.bincount(story)[story] == 1


def _renumbered(story: Ints) -> Ints:
    return np.unique(story, return_inverse=True)[1]
