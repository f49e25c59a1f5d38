"""Whether an item belongs to a story: an event, or given the event, a claim.

If it belongs, the story's reports tell it at one of several rates. If not, they tell it only by relaying a rival,
by wandering off the topic, or in error. The frequencies of all this are estimated from the reports, by EM.
"""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Floats, Ints

ITERATIONS = 8


@dataclass(frozen=True)
class Level:
    """What we expect before seeing the reports. EM moves away from it as far as the evidence warrants."""

    rates: tuple[float, ...]  # at which an item that belongs is told
    shares: tuple[float, ...]  # of the items at each rate
    size: float  # items that belong to one holder
    junk: float  # stray items in one trial
    pool: float  # from how many items the stray ones are drawn
    relay: float  # the chance that a trial relays a given rival


EVENTS = Level((0.06, 0.15, 0.3, 0.5, 0.75, 0.95), (0.04, 0.12, 0.26, 0.3, 0.2, 0.08), 12, 0.8, 300, 0.06)
CLAIMS = Level((0.2, 0.45, 0.7, 0.92), (0.04, 0.12, 0.42, 0.42), 2.3, 0.15, 80, 0.06)


@dataclass(frozen=True)
class Evidence:
    """One entry for each item that a story's reports tell. A holder is a story, or an event within a story."""

    holder: Ints
    told: Floats  # by the story's reports
    trials: Floats  # in which it might have been
    rival: Floats  # the highest rate at which another story's reports tell it
    stray: Floats  # the rate at which the background does
    hint: Floats  # log odds from anything else
    relevance: Floats  # how surely its holder is real; the estimates weigh it by this


def belonging(evidence: Evidence, level: Level) -> Floats:
    """Return the probability that each item belongs."""
    told, trials, weight = evidence.told, np.maximum(evidence.trials, evidence.told), evidence.relevance
    rates, shares = np.array(level.rates), np.array(level.shares)
    # Less than one voice is still one observation: its weakness enters through the hint.
    scale = 1 / np.minimum(told, 1)
    told, trials = told * scale, trials + told * (scale - 1)
    at_rate = _log_binomial(told[:, None], trials[:, None], rates)
    seen_at_rate = 1 - (1 - rates) ** trials[:, None]
    first = np.unique(evidence.holder, return_index=True)[1]
    holders, exposure = weight[first].sum(), weight[first] @ trials[first]
    known = np.minimum(1, 4 * evidence.rival)  # how far another story vouches for it
    size, junk, relay, shared = level.size, level.junk, level.relay, 0.4
    for _ in range(ITERATIONS):
        by_rate = at_rate + np.log(shares)
        if_held = np.logaddexp.reduce(by_rate, axis=1)
        prior = (1 - known) * size / level.pool + known * shared
        noise = np.minimum(junk / level.pool + junk * evidence.stray + relay * evidence.rival, 0.5)
        log_odds = np.log(prior / (1 - prior)) + if_held - _log_binomial(told, trials, noise) + evidence.hint
        belongs = 0.5 + 0.5 * np.tanh(log_odds / 2)
        held, loose = weight * belongs, weight * (1 - belongs) * told
        expected = held @ (np.exp(by_rate - if_held[:, None]) / seen_at_rate)  # those never told included
        shares = (expected + 10 * np.array(level.shares)) / (expected.sum() + 10)
        size = min((expected.sum() + level.size) / (holders + 1), level.pool / 3)
        junk = (loose @ (1 - known) + 5 * level.junk) / (exposure + 5)
    return belongs


def _log_binomial(told: Floats, trials: Floats, rate: Floats) -> Floats:
    """Without the coefficient, which cancels."""
    return told * np.log(rate) + (trials - told) * np.log1p(-rate)
