"""Which reports tell the same story.

A report picks a story, or the background. Each event that it tells comes from that story, or is relayed from another,
and each filler is the story's or an error. What a story holds is drawn from a hierarchical Dirichlet process: it is
likely to repeat its own events and cast, less so to share another story's, and least to bring in something new.
The fit is collapsed variational Bayes: each report is scored by how well the *other* reports of a story predict it.
"""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints, Reading
from rashomon.methods.accounts.reports import Reports, once_each

BACKGROUND = 0
FIRST_GUESS = 24
"""The most stories to begin with. Those that no report needs die out."""
SWEEPS = 6
ASIDE, WRONG = 0.15, 0.1
"""The shares of a report's events that are not its story's, and of its fillers that are wrong."""
NEW_EVENT, NEW_FILLER, NEW_MEMBER, NEW_STORY = 12.0, 0.4, 12.0, 0.5
"""Concentrations: how readily a story has an event, a filler or a cast member that none of its reports has told."""
TEMPER = 0.7
"""The parts of a report are not as independent as the model has them."""
CONTAINED = 0.8
"""A story with this share of its corroborated claims in a larger one, and no dispute with it, is part of that one."""


@dataclass(frozen=True)
class _Tokens:
    """Observations of items, each once a report."""

    item: Ints
    report: Ints
    weight: Floats

    def counts(self, shares: Floats) -> Floats:
        """Return each item's count in each story, given each report's share in each."""
        stories = shares.shape[1]
        cells = self.item[:, None] * stories + np.arange(stories)
        weights = self.weight[:, None] * shares[self.report]
        return np.bincount(cells.ravel(), weights.ravel(), (self.item.max() + 1) * stories).reshape(-1, stories)

    def others(self, shares: Floats) -> Floats:
        """Return, for each token and story, its item's count in the other reports."""
        return np.maximum(self.counts(shares)[self.item] - self.weight[:, None] * shares[self.report], 0)

    def exposure(self, shares: Floats) -> Floats:
        """Return, for each token and story, the count of all items in the other reports."""
        own = np.bincount(self.report, self.weight, len(shares))[:, None] * shares
        return (own.sum(axis=0) - own)[self.report]


class Mixture:
    """The reports of a reading. `shares` has a row for each report, and a column for the background and each story."""

    def __init__(self, reading: Reading, reports: Reports) -> None:
        area, self._size = reading.area, len(reports)
        said = np.flatnonzero(~area.denied)
        claim, report, weight = reading.claim_of[said], reports.of[said], reports.weight[said]
        self._slot = np.array(numbered(zip(reading.subject.tolist(), reading.role_keys, strict=True)))

        def tokens(item: Ints) -> tuple[_Tokens, Ints]:
            first, weights = once_each(item, report, weight)
            return _Tokens(item[first], report[first], weights), first

        def place(among: _Tokens, item: Ints) -> Ints:
            """Find, for each claim token, the token of the same report for its event, slot or filler."""
            keys = among.item * self._size + among.report
            return np.searchsorted(keys, item[self._claims.item] * self._size + self._claims.report)

        self._claims, self._events = tokens(claim)[0], tokens(reading.subject[claim])[0]
        self._slots, self._cast = tokens(self._slot[claim])[0], tokens(reading.filler[claim])[0]
        self._event_of, self._slot_of = place(self._events, reading.subject), place(self._slots, self._slot)
        self._member_of = place(self._cast, reading.filler)
        self._repeats = np.bincount(self._member_of)[self._member_of]
        self.voice = np.zeros(self._size)
        """How much of an independent voice each report is."""
        np.maximum.at(self.voice, report, weight)

    def fit(self, tellers: Ints) -> Floats:
        """Return the shares. Every story begins from one of `tellers`, the reports of the events that are asked about."""
        shares = np.zeros((self._size, 1 + min(len(tellers), FIRST_GUESS)))
        shares[:, BACKGROUND] = 1
        shares[tellers, BACKGROUND] = 0
        shares[tellers, 1 + self._first_guess(tellers)] = 1
        while True:
            for _ in range(SWEEPS):
                shares = self._prune(0.3 * shares + 0.7 * self._assign(shares))
            merged = self._merge(shares)
            if merged.shape == shares.shape:
                return self._prune(self._assign(shares))
            shares = merged

    def _first_guess(self, tellers: Ints) -> Ints:
        """Pick reports that between them resemble all the rest, and give each teller to the nearest."""
        if len(tellers) <= FIRST_GUESS:
            return np.arange(len(tellers))
        told = np.isin(self._claims.report, tellers)
        items, column, counts = np.unique(self._claims.item[told], return_inverse=True, return_counts=True)
        vectors = np.zeros((len(tellers), len(items)), dtype=np.float32)
        vectors[np.searchsorted(tellers, self._claims.report[told]), column] = np.log(2 * len(tellers) / counts)[column]
        vectors = vectors[:, counts > 1]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
        likeness, picked, nearest = vectors @ vectors.T, list[int](), np.zeros(len(tellers))
        for _ in range(FIRST_GUESS):
            gains = np.maximum(likeness - nearest, 0) ** 2 @ self.voice[tellers]
            picked.append(int(gains.round(4).argmax()))
            nearest = np.maximum(nearest, likeness[picked[-1]])
        return likeness[picked].round(4).argmax(axis=0)

    def _assign(self, shares: Floats) -> Floats:
        """Return each report's posterior over the stories, given where the other reports are."""
        events, members = self._predict(self._events, shares, NEW_EVENT), self._predict(self._cast, shares, NEW_MEMBER)
        # A story's cast is told anew at each of its events, so a filler counts once in a report.
        members = members[self._member_of]
        members = members.mean(axis=1, keepdims=True) * (members / members.mean(axis=1, keepdims=True)) ** (
            1 / self._repeats[:, None]
        )
        stated, filled = self._claims.others(shares), self._slots.others(shares)[self._slot_of]
        elsewhere = (_held(stated).sum(axis=1, keepdims=True) + members) / (
            _held(filled).sum(axis=1, keepdims=True) + 1
        )
        fillers = (stated + NEW_FILLER * elsewhere) / (filled + NEW_FILLER)
        fillers = (1 - WRONG) * fillers + WRONG * elsewhere.mean(axis=1, keepdims=True)
        tellings = np.log(events) + _sum_by(self._event_of, np.log(fillers), len(events))
        tellings = np.exp(tellings - tellings.max(axis=1, keepdims=True))
        tellings = (1 - ASIDE) * tellings + ASIDE * tellings.mean(axis=1, keepdims=True)
        voices = self.voice[:, None] * shares
        prior = np.maximum(voices.sum(axis=0) - voices, 0) + NEW_STORY * shares + 1e-3
        logs = np.log(prior) / 2 + TEMPER * _sum_by(self._events.report, np.log(tellings), self._size)
        posterior = np.exp(logs - logs.max(axis=1, keepdims=True))
        return posterior / posterior.sum(axis=1, keepdims=True)

    def _predict(self, tokens: _Tokens, shares: Floats, concentration: float) -> Floats:
        """Return each token's probability in each story, backing off to the number of stories that hold its item."""
        counts, told = tokens.others(shares), _held(tokens.counts(shares)).sum(axis=0)
        # The background is many stories, of which one holds the item.
        weights = np.minimum(1, told[1:].mean() / np.maximum(told, 1)) if len(told) > 1 else np.ones(1)
        weights[1:] = 1
        total = told @ weights
        base = (_held(counts) @ weights + total / (4 * max(tokens.item.max(), 50))) / (1.25 * total)
        return (counts + concentration * base[:, None]) / (tokens.exposure(shares) + concentration)

    def _prune(self, shares: Floats) -> Floats:
        alive = shares.max(axis=0) > 0.1
        alive[BACKGROUND] = True
        kept = shares[:, alive] + 1e-12
        return kept / kept.sum(axis=1, keepdims=True)

    def _merge(self, shares: Floats) -> Floats:
        """Join each story to a larger one that it is only a part of: a report tells part of a story, not all of it."""
        counts, sizes = self._claims.counts(shares), self.voice @ shares
        slot = self._slot[: len(counts)]
        filled = _sum_by(slot, counts, slot.max() + 1)[slot]
        rates, order = counts / np.maximum(sizes, 1e-9), [int(k) for k in np.argsort(-sizes) if k != BACKGROUND]
        merged, hosts = shares.copy(), list[int]()
        for story in order:
            # With several reports, only what more than one of them says is the story's.
            own = counts[:, story] * (counts[:, story] >= min(1.5, 0.6 * sizes[story]))
            best, host = CONTAINED, None
            for other in hosts:
                has = rates[:, other] >= 0.25 * rates[:, story]
                disputes = (own >= 0.6 * filled[:, story]) & (counts[:, other] < 0.15 * filled[:, other])
                disputes &= (own >= 0.5 * sizes[story]) & (filled[:, other] >= 0.4 * sizes[other])
                contained = (own @ has + 1e-9) / (own.sum() + 2e-9)
                if contained > best and not disputes.any():
                    best, host = contained, other
            if host is None:
                hosts.append(story)
            else:
                merged[:, host] += merged[:, story]
        return merged[:, [BACKGROUND, *hosts]]


def _held(counts: Floats) -> Floats:
    """Whether a story holds an item, softly."""
    return np.minimum(counts, 1)


def _sum_by(rows: Ints, values: Floats, length: int) -> Floats:
    width = values.shape[1]
    return np.bincount((rows[:, None] * width + np.arange(width)).ravel(), values.ravel(), length * width).reshape(
        -1, width
    )
