"""How likely the reports are under a given division into stories.

An *item* is an event, or a claim given that its role is filled. It is private to few stories, shared by most,
common to all, or stray: an aside or an error that any report may repeat. A story that holds it has its reports tell it
at a rate of its own; any other story's reports tell it rarely. Rates and holdings are summed out, so a story pays for
itself only if its reports agree.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rashomon.focus.reading import Floats

SPREADS = np.array([0.07, 0.82, 0.98, 0.0])
"""The share of stories that hold an item of each kind. The last two kinds are told at one rate by all reports."""
STRAY_RATE = 0.5, 12.0
"""The beta distribution of that rate for a stray item."""
STEPS = 20
"""Counts are rounded to this fraction of a voice, for a table of log-gamma."""


@dataclass(frozen=True)
class Items:
    """Arrays over items. Counts have items along their last axis."""

    kinds: Floats  # (kinds, items): the prior of each of `SPREADS`
    hits: Floats  # the two parameters of the beta distribution of its rate
    misses: Floats
    weight: Floats  # below 1 where it repeats what other items say
    stray: float  # the rate at which reports tell an item that their story lacks
    most: float  # no count exceeds this

    @cached_property
    def _log_gamma(self) -> Floats:
        steps = int(STEPS * (self.most + (self.hits + self.misses).max() + sum(STRAY_RATE))) + 3
        return np.array([math.lgamma(max(step, 1) / STEPS) for step in range(steps)])

    def _log_beta(self, a: Floats | float, b: Floats | float) -> Floats:
        first, second = (np.rint(x * STEPS).astype(np.intp) for x in (a, b))
        return self._log_gamma[first] + self._log_gamma[second] - self._log_gamma[first + second]

    def _at_one_rate(self, told: Floats, trials: Floats, hits: Floats | float, misses: Floats | float) -> Floats:
        return self._log_beta(hits + told, misses + np.maximum(trials - told, 0)) - self._log_beta(hits, misses)

    def _if_held_or_not(self, told: Floats, trials: Floats) -> tuple[Floats, Floats]:
        lacked = told * math.log(self.stray) + np.maximum(trials - told, 0) * math.log1p(-self.stray)
        return self._at_one_rate(told, trials, self.hits, self.misses), lacked

    def terms(self, told: Floats, trials: Floats) -> Floats:
        """Return, for each story, the log likelihood of its counts and of its silence: (stories, 2, kinds, items)."""
        held, lacked = self._if_held_or_not(np.stack([told, 0 * told], axis=1), trials[:, None])
        top = np.maximum(held, lacked)[:, :, None]
        spreads = SPREADS[:2, None]
        return top + np.log(spreads * np.exp(held[:, :, None] - top) + (1 - spreads) * np.exp(lacked[:, :, None] - top))

    def common(self, told: Floats, trials: Floats) -> Floats:
        """Return the summed `terms` of the last two kinds, which no division changes: (2, 2, items)."""
        told, trials = np.stack([told.sum(axis=0), 0 * told[0]]), trials.sum(axis=0)
        return np.stack([self._at_one_rate(told, trials, *beta) for beta in ((self.hits, self.misses), STRAY_RATE)], 1)

    def _by_kind(self, summed: Floats, common: Floats) -> Floats:
        """We see only the items that somebody tells, so each kind's likelihood is conditioned on that."""
        terms = np.concatenate([summed, np.broadcast_to(common, (*summed.shape[:-3], *common.shape))], axis=-2)
        return np.log(self.kinds) + terms[..., 0, :, :] - np.log(-np.expm1(np.minimum(terms[..., 1, :, :], -1e-9)))

    def score(self, summed: Floats, common: Floats) -> Floats:
        """Return the log likelihood of all reports, given `terms` summed over the stories."""
        by_kind = self._by_kind(summed, common)
        top = by_kind.max(axis=-2)
        return (top + np.log(np.exp(by_kind - top[..., None, :]).sum(axis=-2))) @ self.weight

    def spread(self, told: Floats, trials: Floats) -> Floats:
        """Return the expected share of stories that hold each item."""
        by_kind = self._by_kind(self.terms(told, trials).sum(axis=0), self.common(told, trials))
        posterior = np.exp(by_kind - by_kind.max(axis=0))
        return np.clip(SPREADS @ posterior / posterior.sum(axis=0), 0.03, 0.98)

    def rates(self, told: Floats, trials: Floats, spread: Floats) -> Floats:
        """Return the chance that one more report of a story tells each item."""
        told = np.maximum(told, 0)
        held, lacked = self._if_held_or_not(told, trials)
        holds = 0.5 + 0.5 * np.tanh((np.log(spread / (1 - spread)) + held - lacked) / 2)
        return (
            holds * (told + self.hits) / (np.maximum(trials, told) + self.hits + self.misses) + (1 - holds) * self.stray
        )
