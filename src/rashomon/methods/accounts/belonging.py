"""Whether an item belongs to a story: an event, or given the event, a claim.

If it belongs, the story's reports tell it at one of several rates. If not, they tell it only by relaying a rival,
by wandering off the topic, or in error. The frequencies of all this are estimated from the reports, by EM.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Floats, Ints

UNRELAYED = -2.0
"""The log odds that a story's reports never relay an item, however often its rivals tell it."""
ITERATIONS = 10
LOGITS = np.linspace(-4.5, 4.5, 13)
RATES = 1 / (1 + np.exp(-LOGITS))
"""The rates at which an item that belongs may be told. Their logits are normally distributed."""


@dataclass(frozen=True)
class Level:
    """What we expect before seeing the reports. EM moves away from it as far as the evidence warrants."""

    mean: float  # of the logit of the rate at which an item that belongs is told
    spread: float  # the most that its standard deviation may be; more would pass stray items off as rarely told ones
    size: float  # items that belong to one holder
    junk: float  # stray items in one trial
    pool: float  # from how many items the stray ones are drawn
    relay: float  # the chance that a trial relays a rival


EVENTS = Level(mean=0.0, spread=1.0, size=12, junk=0.8, pool=300, relay=0.15)
CLAIMS = Level(mean=1.3, spread=1.0, size=2.3, junk=0.15, pool=80, relay=0.12)


@dataclass(frozen=True)
class Evidence:
    """One entry for each item that a story may hold. The holder of an event is 0, and that of a claim is its event."""

    holder: Ints
    told: Floats  # by the story's reports
    trials: Floats  # in which it might have been
    rival: Floats  # the mean rate at which the other stories' reports tell it
    vouched: Floats  # the prior that it belongs, given how many of them hold it
    hint: Floats  # log odds from anything else
    relevance: Floats  # how surely its holder is real; the estimates weigh it by this


def belonging(stories: Sequence[Evidence], level: Level) -> list[Floats]:
    """Return, for each story, the probability that each item belongs. The stories share their rates of error."""
    columns = {name: np.concatenate([getattr(story, name) for story in stories]) for name in Evidence.__annotations__}
    lengths = [len(story.told) for story in stories]
    columns["holder"] = columns["holder"] * len(stories) + np.repeat(np.arange(len(stories)), lengths)
    possible = (columns["told"] > 0.02) | (columns["vouched"] > 0.2)
    belongs = np.zeros(len(possible))
    belongs[possible] = _fit(Evidence(**{name: column[possible] for name, column in columns.items()}), level)
    return np.split(belongs, np.cumsum(lengths)[:-1])


def _fit(evidence: Evidence, level: Level) -> Floats:
    told, trials, weight = evidence.told, np.maximum(evidence.trials, evidence.told), evidence.relevance
    at_rate = _log_binomial(told[:, None], trials[:, None], RATES)
    seen_at_rate = 1 - (1 - RATES) ** trials[:, None]
    first = np.unique(evidence.holder, return_index=True)[1]
    holders, exposure = weight[first].sum(), weight[first] @ trials[first]
    mean, spread, size, junk = level.mean, level.spread, level.size, level.junk
    for _ in range(ITERATIONS):
        shares = -0.5 * ((LOGITS - mean) / spread) ** 2
        by_rate = at_rate + shares - np.logaddexp.reduce(shares)
        if_held = np.logaddexp.reduce(by_rate, axis=1)
        prior = np.maximum(size / level.pool, evidence.vouched)
        astray = junk / level.pool
        noise = np.minimum(astray + level.relay * evidence.rival, 0.5)
        if_lacked = np.logaddexp(_log_binomial(told, trials, noise), _log_binomial(told, trials, astray) + UNRELAYED)
        log_odds = np.log(prior / (1 - prior)) + if_held - if_lacked + evidence.hint
        belongs = 0.5 + 0.5 * np.tanh(log_odds / 2)
        # The items that belong at each rate, those never told included.
        expected = (weight * belongs * np.minimum(told, 1)) @ (
            np.exp(by_rate - if_held[:, None]) / np.maximum(seen_at_rate, 0.2)
        )
        mean = (expected @ LOGITS + 3 * level.mean) / (expected.sum() + 3)
        spread = np.sqrt((expected @ (LOGITS - mean) ** 2 + 3 * level.spread**2) / (expected.sum() + 3))
        spread = float(np.clip(spread, 0.6, level.spread))
        size = min((expected.sum() + level.size) / (holders + 1), level.pool / 3)
        junk = ((weight * (1 - belongs) * told) @ np.minimum(astray / noise, 1) + 5 * level.junk) / (exposure + 5)
    return belongs


def _log_binomial(told: Floats, trials: Floats, rate: Floats | float) -> Floats:
    """Without the coefficient, which cancels."""
    return told * np.log(rate) + (trials - told) * np.log1p(-rate)
