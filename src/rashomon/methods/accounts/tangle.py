"""Divides the events of a merged graph among rival stories, by our network and a random walk. See docs/methods.md."""

from pathlib import Path

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints, Story
from rashomon.methods.accounts.compose import HELD
from rashomon.networks.blocks import blocks, crop, marked
from rashomon.networks.coherence import Coherence

ONWARD = 0.9
"""The chance that the walk goes on from an entity."""
CLOSE = 0.8
"""A story keeps an event only if its chance is at least this share of the best claimant's."""
SUREST = 0.997

# The log odds of a step, from an entity of a story's cast to another of its events. They were set on simulated salads
# and on salads of the corpora's dev splits.
BASE = -5.5
NETWORK = (0.5, 0.7)  # of the network's log odds, with the graph cut at the hubs alone and at every shared entity
HOME = 3.0  # times the chance that the walk from the event ends at this story's answer
HUB = 4.0  # or at a hub
LOYAL = 3.5  # times this story's share of the walks that end at any answer
KNOWN = 7.0  # times the share of the entity's events that the story holds already

SMALL = 2
"""A piece with no more claims that hangs on the entry points alone is most likely common ground."""
COMMON = 0.6
LARGE = 10
"""Such a piece with this many claims is as likely off the topic as on it."""


class Tangle:
    """Some claims round a disputed event. That event and the entry points are the hubs, where all stories meet.

    What is judged is the knot: an event or relation with all its claims, or one argument of the disputed event.
    """

    def __init__(self, reading: Story, claims: Ints, event: int, entries: set[int], model: Path | None) -> None:
        story, groups = crop(reading, claims)
        hubs, arguments = np.isin(groups, [event, *entries]), groups[story.subject] == event
        self._claims, self._filler = claims, story.filler
        self._knot = np.unique(np.where(arguments, -1 - np.arange(len(claims)), story.subject), return_inverse=True)[1]
        ends = np.zeros((self._knot.max() + 1, len(groups)), dtype=bool)
        ends[self._knot, story.subject] = ends[self._knot, story.filler] = True
        self._cast, self._at_hub = ends & ~hubs, ends[:, hubs].any(axis=1)
        self._degree = self._cast.sum(axis=0)
        self._piece, self._arguments = blocks(story, hubs), arguments
        roles = np.unique(story.roles, return_inverse=True)[1]
        self._contested = arguments & (np.bincount(roles, arguments)[roles] > 1)
        self._networks = [Coherence(story, merged, model) for merged in (hubs, hubs | (self._degree > 1))]

    def divide(self, starts: list[list[int]], given: list[int], strays: bool) -> tuple[Floats, Floats]:
        """Return each story's chance of holding each claim, and how many claims it is expected to reach from its start.

        Every story holds the `given` claims. Without `strays`, each claim is taken to belong to some story.
        """
        agreed = np.isin(self._claims, given)
        seeds = np.array([np.isin(self._claims, start) for start in starts]) & ~agreed
        taken = marked(self._knot[seeds.any(axis=0) | agreed], len(self._cast))
        grown = [
            self._grow(seed | agreed, odds, taken, HELD if strays else 0.0)
            for seed, odds in zip(seeds, self._walk(seeds), strict=True)
        ]
        chances, opinions = (np.array(part)[:, self._knot] for part in zip(*grown, strict=True))
        chances *= chances >= CLOSE * chances.max(axis=0)
        loose = ~np.isin(self._piece, self._piece[seeds.any(axis=0) | agreed])
        substance = (chances * ~agreed).sum(axis=1)
        chances[:, loose] = self._deal(opinions)[:, loose]
        return chances if strays else chances / chances.max(axis=0).clip(1e-300), substance

    def _walk(self, seeds: Bools) -> Floats:
        """Return, per story and knot, the log odds from where a walk along shared entities ends."""
        owns = np.array([marked(self._filler[seed], len(self._degree)) for seed in seeds])
        answers, shared = owns.any(axis=0), self._cast & (self._degree > 1)
        ways = (shared.sum(axis=1) + self._at_hub).clip(1)[:, None]
        onward = ONWARD * (shared * ~answers / ways) @ (self._cast / self._degree.clip(1)).T
        stops = np.column_stack([shared.astype(float) @ np.vstack([owns, answers]).T, self._at_hub]) / ways
        ended = np.linalg.solve(np.eye(len(onward)) - onward, stops).T
        home, answered, hub = ended[:-2], ended[-2], ended[-1]
        odds: Floats = BASE + HOME * home + HUB * hub + LOYAL * home / answered.clip(1e-300)
        return odds

    def _grow(self, seed: Bools, odds: Floats, taken: Bools, floor: float) -> tuple[Floats, Floats]:
        """Grow a story in waves; a knot's chance is that of the entity that leads to it, times that of the step.

        Also return the network's opinion of each knot, given the whole story.
        """
        chance = marked(self._knot[seed], len(odds)).astype(float)
        while True:
            held = chance > 0
            opinion = self._opinion(held[self._knot], seed)
            reached = (self._cast * (self._cast * chance[:, None]).max(axis=0)).max(axis=1)
            known = (self._cast * (self._cast[held].sum(axis=0) / self._degree.clip(1))).max(axis=1)
            step = reached / (1 + np.exp(-(odds + opinion + KNOWN * known)))
            fresh = (step > floor) & ~held & ~taken
            if not fresh.any():
                return chance, opinion
            chance[fresh] = step[fresh]

    def _opinion(self, held: Bools, seed: Bools) -> Floats:
        """Return the network's log odds for each knot: a mean over its claims that touch the story."""
        asked = [network.probabilities(np.flatnonzero(held), np.flatnonzero(seed)) for network in self._networks]
        chances: Floats = np.clip(asked, 1 - SUREST, SUREST)
        return _means(self._knot, NETWORK @ np.log(chances / (1 - chances)), ~np.isnan(chances.sum(axis=0)))

    def _deal(self, opinions: Floats) -> Floats:
        """Return each story's chance of each claim, were its piece joined to the stories at the hubs alone."""
        piece, at_hub = self._piece, self._at_hub.take(self._knot)
        liking = np.exp([_means(piece, opinion, at_hub) for opinion in opinions])
        size = np.bincount(piece)
        common = COMMON * np.minimum(1, SMALL / size) * (np.bincount(piece, self._contested) == 0)
        topical = np.where(np.bincount(piece, self._arguments) > 0, 1, LARGE / (LARGE + size))
        chances: Floats = topical * (common + (1 - common) * liking / liking.sum(axis=0))
        return chances[:, piece]


def _means(labels: Ints, values: Floats, counted: Bools) -> Floats:
    return np.bincount(labels, np.where(counted, values, 0)) / np.bincount(labels, counted).clip(1)
