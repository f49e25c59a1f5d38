"""One way to divide the reports into stories: how probable it is, and which changes would make it more so.

A report tells part of one story and may relay part of one rival. The prior is that of a mixture with an unknown
number of parts, in which a handful of stories is likelier than one or than many.
"""

import math
from functools import cached_property

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.counts import Counts

EVEN = 4.0
"""The parameter of the Dirichlet prior on the stories' shares of the reports."""
ANOTHER, VOICES, EXPECTED = (2.5, 1.7), (7, 12), 5
"""The prior log odds for one more story, at few voices and at many, up to so many stories. Where reports are too few
to show their agreement, to miss a rival is worse than to repeat one."""
RELAYERS, RELAYED = 0.2, 0.6
"""The share of reports that relay a rival, and how much of it they tell beside what its own reports do."""
RELAY_COST = 0.3
"""How much of a relay's prior cost counts. Only the likeliest relay is scored, not the sum of all."""
NEAREST = 3
"""A story may be joined to one of so many that are most like it, itself included."""


class Partition:
    def __init__(self, counts: Counts, story: Ints) -> None:
        self.story: Ints = np.unique(story, return_inverse=True)[1]  # per report, numbered from 0
        self.voices: Floats = np.bincount(self.story, counts.voice).astype(float)  # per story
        self.alone = np.bincount(self.story)[self.story] == 1  # per report
        self._counts, self._items, self._each = counts, counts.items, np.eye(len(self.voices))

    def __len__(self) -> int:
        return len(self.voices)

    @cached_property
    def score(self) -> float:
        """The log posterior, up to a constant."""
        return self._likelihood + _log_prior(self.voices) - float(self._relay_costs.sum())

    @cached_property
    def fits(self) -> Floats:
        """Each report's log posterior of telling each story, up to a constant, given the other reports."""
        plain, relaying = self._predictions
        top = relaying.max(axis=2)
        relayed = top + np.log(np.exp(relaying - top[..., None]).mean(axis=2))
        company = self.voices - self._counts.voice[:, None] * self._each[self.story]
        return np.logaddexp(math.log(1 - RELAYERS) + plain, math.log(RELAYERS) + relayed) + np.log(company + EVEN)

    @cached_property
    def relays(self) -> tuple[Ints, Floats]:
        """The rival that each report relays (its own story if none), and how far each item is that rival's."""
        (plain, relaying), (rates, own), story = self._predictions, self._rates, self.story
        index = np.arange(len(story))
        odds = relaying[index, story] - plain[index, story, None] + math.log(RELAYERS / max(len(self) - 1, 1))
        rival = np.where((odds.max(axis=1) > 0) & ~self.alone, odds.argmax(axis=1), story)
        extra = RELAYED * np.maximum(rates[rival] - own, 0) * (rival != story)[:, None]
        return rival, extra / (own + extra)

    def joins(self) -> dict[tuple[int, int], float]:
        """Return pairs of similar stories, with about how much the score would rise if they were one."""
        told, trials = self._totals
        vectors = self._counts.directions(told)
        nearest = np.argsort(-(vectors @ vectors.T).round(6), kind="stable")[:, :NEAREST].tolist()
        pairs = sorted({(min(a, b), max(a, b)) for a, others in enumerate(nearest) for b in others if a != b})
        first, second = np.array(pairs).T
        joined = self._items.terms(told[first] + told[second], trials[first] + trials[second])
        summed = self._terms.sum(axis=0) - self._terms[first] - self._terms[second] + joined
        gains = self._items.score(summed, self._items.common(told, trials)) - self._likelihood
        gains += (self._relay_costs + self._relay_costs.T)[first, second] - _log_prior(self.voices)
        gains += [_log_prior(np.append(np.delete(self.voices, pair), self.voices[list(pair)].sum())) for pair in pairs]
        return dict(zip(pairs, gains.round(6).tolist(), strict=True))

    @cached_property
    def _likelihood(self) -> float:
        return float(self._items.score(self._terms.sum(axis=0), self._items.common(*self._totals)))

    @cached_property
    def _terms(self) -> Floats:
        return self._items.terms(*self._totals)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        """Each story's counts and trials, with what is relayed given back to the story that it is from."""
        (rival, lent), told, trials = self.relays, self._counts.told, self._counts.trials
        member, relayer = self._each[self.story].T, self._each[rival].T * (rival != self.story)
        returned = (relayer - member) @ (told * lent)
        return member @ told + returned, member @ trials + returned + relayer @ (trials - told) * RELAYED / 2

    @cached_property
    def _relay_costs(self) -> Floats:
        """For each story and rival, the prior cost of the reports of the one that relay the other."""
        relays = (self._each[self.story].T * self._counts.voice) @ self._each[self.relays[0]] * (1 - self._each)
        return relays * math.log(max(len(self) - 1, 1) / RELAYERS) * RELAY_COST

    @cached_property
    def _rates(self) -> tuple[Floats, Floats]:
        """The rates at which each story tells each item, then those of each report's story without that report."""
        items, counts, member = self._items, self._counts, self._each[self.story].T
        told, trials = member @ counts.told, member @ counts.trials
        spread = items.spread(told, trials)
        own = items.rates(told[self.story] - counts.told, trials[self.story] - counts.trials, spread)
        return items.rates(told, trials, spread), own

    @cached_property
    def _predictions(self) -> tuple[Floats, Floats]:
        """Each report's log likelihood under each story: alone, and relaying each other. None vouches for itself."""
        (rates, own), counts, story, stories = self._rates, self._counts, self.story, len(self)
        index, weight = np.arange(len(story)), self._items.weight / counts.voice[:, None]
        hits, misses = counts.told * weight, (counts.trials - counts.told) * weight
        both = (rates[:, None] + RELAYED * np.maximum(rates[None] - rates[:, None], 0)).reshape(stories**2, -1)
        relaying = (hits @ np.log(both).T + misses @ np.log(1 - both).T).reshape(-1, stories, stories)
        plain = relaying[:, np.arange(stories), np.arange(stories)]
        plain[index, story] = (hits * np.log(own) + misses * np.log1p(-own)).sum(axis=1)
        row, item = np.nonzero(counts.trials)  # most reports fill few of the roles
        own, hits, misses = own[row, item], hits[row, item], misses[row, item]
        for rival in range(stories):
            both = own + RELAYED * np.maximum(rates[rival, item] - own, 0)
            relaying[index, story, rival] = np.bincount(
                row, hits * np.log(both) + misses * np.log(1 - both), len(story)
            )
        relaying[index, :, story] = plain
        return plain, relaying


def _log_prior(voices: Floats) -> float:
    """A story with less than one voice is that much of a story, or echoes would each be worth a story of their own."""
    parts = np.minimum(voices, 1)
    shares = parts @ [math.lgamma(max(own, 1) + EVEN) - math.lgamma(EVEN) for own in voices.tolist()]
    stories = max(float(parts.sum()), 1)
    shares += math.lgamma(stories * EVEN) - math.lgamma(stories * EVEN + voices.sum())
    another = np.interp(voices.sum(), VOICES, ANOTHER)
    return float(shares + math.lgamma(stories + 1) + min(stories, EXPECTED) * another)
