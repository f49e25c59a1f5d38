"""The inputs of the `chorus` network, and its verdict.

An *item* is a group or a claim, and a *mention* joins a report to an item. The network takes some *lines*, each a few
reports that are known to tell one story. For each line, it judges which reports and items are of that story too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.networks.chorus import MATCHING, Chorus, kinds, once_each, pair, voice_of
from rashomon.networks.model import open_model

REPORT_FEATURES, ITEM_FEATURES, MENTION_FEATURES = 5, 19, 8
LOUDEST = 150
"""More voices than this are as many."""
CANDIDATES, TELLING = 300, 1000
"""Leads are picked from at most so many reports, by so many of the most told items."""


class Verdict(NamedTuple):
    """Probabilities."""

    tells: Floats  # (reports, lines): that the report tells the line's story
    topical: Floats  # per report: that it tells any story of the disputed event
    holds: Floats  # (claims, lines): that the claim belongs to the line's story


class Hearing:
    """Some reports of a chorus, and the items that they mention. The other reports are only counted."""

    def __init__(self, chorus: Chorus, reports: Ints) -> None:
        c, groups = chorus, len(chorus.groups)
        item = np.r_[c.subject[c.claim], c.filler[c.claim], groups + c.claim]
        said, voice = np.tile(np.arange(len(c.claim)), 3), voice_of(c.share, c.cues[:, 0])
        first, _ = once_each(item, c.report[said], (voice + 1e-3 * c.cues[:, 0])[said])
        item, said = item[first], said[first]
        heard = np.isin(c.report[said], reports)
        self.reports = reports
        self.items, self._item = np.unique(item[heard], return_inverse=True)
        self.claims = self.items[self.items >= groups] - groups
        self._report = np.searchsorted(reports, c.report[said[heard]])
        self._mentions = np.column_stack([voice, *_cues(c)])[said[heard]]
        self._ends, self._items = self._describe(c, np.bincount(item, voice[said] * ~heard)[self.items])
        self.voice = np.zeros(len(reports))
        np.maximum.at(self.voice, self._report, self._mentions[:, 0])
        self.tells = c.tells[reports]
        self.answers = self.tells | (np.bincount(self._report, self._items[self._item, MATCHING]) > 0)
        lengths = np.bincount(self._report, self.items[self._item] >= groups)
        whole = [np.full(len(reports), _tame(total)) for total in (self.voice @ self.tells, lengths.mean())]
        self._reports = np.column_stack([self.voice, self.tells, _tame(lengths), *whole])

    def _describe(self, c: Chorus, elsewhere: Floats) -> tuple[Ints, Floats]:
        """Return each item's subject, filler and slot, which for a group are itself, and then its features."""
        own, is_claim = np.arange(len(self.items) - len(self.claims)), self.items >= len(c.groups)
        subject, filler = (np.r_[own, np.searchsorted(self.items, end[self.claims])] for end in (c.subject, c.filler))
        slot = np.r_[own, len(own) + np.unique(c.slot[self.claims], return_inverse=True)[1]]
        sorts = np.pad(c.groups[self.items[own]], ((0, len(self.claims)), (0, 0)))
        roles = np.pad(c.roles[self.claims], ((len(own), 0), (0, 0)))
        voices, _, doubt, *certainty, _, _, listed = (np.bincount(self._item, cue) for cue in self._mentions.T)
        tellers, in_role = np.bincount(self._item), voices / np.bincount(slot, voices)[slot]
        means = [total / tellers for total in (doubt, *certainty, listed)]
        features = [sorts, roles, is_claim, in_role, *map(_tame, (voices, tellers, elsewhere)), *means]
        return np.stack([subject, filler, slot]), np.column_stack(features)

    def leads(self, most: int) -> Ints:
        """Pick reports such that every other resembles one of them. Rare items count more, and lone ones little.

        A report that tells no event which fits the question is picked only if there is room for all that do.
        """
        if len(eligible := np.flatnonzero(self.answers)) <= most:
            return np.argsort(~self.answers, kind="stable")[:most]
        tellers = np.bincount(self._item)
        rank = np.minimum(np.argsort(np.argsort(-tellers, kind="stable")), TELLING)
        weight = np.log(2 * len(self.reports) / tellers) * np.where(tellers == 1, 0.3, 1)
        vectors = np.zeros((len(self.reports), rank.max() + 1))
        vectors[self._report, rank[self._item]] = weight[self._item]
        vectors = vectors[:, :TELLING] / np.sqrt(np.bincount(self._report, weight[self._item] ** 2))[:, None]
        eligible = eligible[:: -(-len(eligible) // CANDIDATES)]
        likeness, nearest, picked = vectors[eligible] @ vectors.T, np.zeros(len(vectors)), list[int]()
        voice = self.voice * np.where(self.tells, 1, 0.2)
        for _ in range(most):
            picked.append(int((np.maximum(likeness - nearest, 0) ** 2 @ voice).round(6).argmax()))
            nearest = np.maximum(nearest, likeness[picked[-1]])
        return eligible[np.unique(picked)]

    def verdict(self, lines: Bools, *, settled: bool) -> Verdict:
        """Take the reports of each line. If the lines are `settled`, there is one for each story."""
        odds = open_model().run("chorus", "network")(*self.inputs(lines, settled=settled))
        reports, items = (0.5 + 0.5 * np.tanh(own.astype(float).clip(-12, 12) / 2) for own in odds)
        return Verdict(reports[..., 0], reports[..., 1].mean(axis=1), items[len(items) - len(self.claims) :])

    def inputs(self, lines: Bools, *, settled: bool) -> list[NDArray[np.float32] | Ints]:
        """Return what the network takes. The last three arrays number the graphs of a batch."""
        taken = lines.any(axis=1, keepdims=True) & ~lines
        known = np.stack([lines, taken & settled, np.full(lines.shape, settled)], axis=-1)
        floats = [array.astype(np.float32) for array in (known, self._reports, self._items, self._mentions)]
        graphs = [np.zeros(length, dtype=np.intp) for length in (len(self.reports), len(self.items), 1)]
        return [*floats, self._report, self._item, self._ends, *graphs]


def _cues(c: Chorus) -> list[Floats | Bools]:
    """Return what is known of each statement, besides its voice."""
    return [
        c.share,
        2 * c.cues[:, 0].clip(-1.5),
        3 * (1 - c.cues[:, 1:]),
        kinds(pair(c.report, c.subject[c.claim]), c.telling) > 1,  # its report tells the event more than once
        kinds(pair(c.report, c.slot[c.claim]), c.claim) > 1,  # or gives the role several fillers
        kinds(pair(c.telling, c.slot[c.claim]), c.claim) > 1,  # and does so in one breath
    ]


def _tame(count: ArrayLike) -> Floats:
    return np.log1p(np.minimum(count, LOUDEST)) / 2
