"""A disputed event's surroundings as knots, and the network that tells which knots one story holds together.

A *knot* is an event or relation with all its claims, or one argument of the disputed event.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints, Story
from rashomon.networks.blocks import blocks
from rashomon.networks.features import SAME_TEXT
from rashomon.networks.model import open_model
from rashomon.networks.words import Singles, Words, centred, unit

KNOT_FEATURES, PAIR_FEATURES = 18, 19
HELD = 0.35
"""The least chance of a claim that a story holds. For the best F1 it is about half of that F1."""
ONWARD = 0.9
"""The chance that a random walk along shared entities takes another step."""


@dataclass(frozen=True)
class Tangle:
    """Stories that were merged into one graph. They all meet at the hubs: the event, and what is given of it."""

    story: Story
    answers: Bools  # per claim: the fillers of the role in dispute
    hubs: Bools  # per group

    @cached_property
    def arguments(self) -> Bools:
        """Mark the claims of the disputed event."""
        return np.isin(self.story.subject, self.story.subject[self.answers])

    @cached_property
    def knot(self) -> Ints:
        """Number each claim's knot."""
        keys = np.where(self.arguments, -1 - np.arange(len(self.answers)), self.story.subject)
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def means(self) -> Singles:
        """The matrix that turns values of claims into each knot's mean."""
        member = np.arange(self.knot.max() + 1)[:, None] == self.knot
        return np.asarray(member / member.sum(axis=1, keepdims=True), dtype=np.float32)

    def chances(self, model: Path | None = None) -> Floats:
        """Return, for each two claims, the probability that a story which holds the first holds the second."""
        opened = open_model(model)
        (odds,) = opened.run("knots", "network")(*(part[None] for part in self.inputs(opened.words)))
        chances: Floats = (1 + np.tanh(odds[0].astype(np.float64) / 2)) / 2
        return chances[self.knot][:, self.knot]

    def inputs(self, words: Words) -> list[Singles]:
        """Describe each knot, and each two. Labels enter through their words, so any ontology will do."""
        story, means = self.story, self.means
        touches = np.zeros((len(means), len(self.hubs)), dtype=np.float32)
        touches[self.knot, story.subject] = touches[self.knot, story.filler] = 1
        cast, at_hubs = touches * ~self.hubs, touches * (self.hubs & ~np.isin(range(len(self.hubs)), self._event))
        degree, piece = cast.sum(axis=0).clip(1), blocks(story, self.hubs)
        names, types, roles = (words.embed(texts) for texts in (story.names, story.types, story.roles))
        types, roles, rarity = unit(types), unit(roles), np.linalg.norm(names, axis=1)
        slot = np.unique([f"{s} {r}" for s, r in zip(story.subject, story.roles, strict=True)], return_inverse=True)[1]
        by_claim = [
            self.arguments,
            self.answers,
            self.hubs[story.filler],
            np.array(story.kinds)[story.subject] == "relation",
            np.array(story.kinds)[story.filler] == "entity",
            np.log(np.bincount(slot))[slot],
            np.bincount(slot, self.hubs[story.filler])[slot] > 0,
            np.log(degree)[story.filler],
            rarity[story.filler],
            np.log(np.bincount(self.knot))[self.knot],
            np.log(np.bincount(piece))[piece] / 2,
            np.log1p(np.bincount(piece, self.answers))[piece],
            np.full(len(piece), np.log(len(means)) / 3),
            np.full(len(piece), np.log(self.answers.sum())),
        ]
        sharing = [cast @ (degree > 1), cast @ (degree == 1), at_hubs.sum(axis=1), (cast * degree).max(axis=1)]
        knots = np.vstack([np.array(by_claim) @ means.T, np.log1p(sharing)]).T

        shared = (cast * (degree > 1)) @ cast.T
        step = (cast * (degree > 1) / degree) @ cast.T
        step /= (step + at_hubs.sum(axis=1, keepdims=True) / len(step)).sum(axis=1, keepdims=True).clip(1e-6)
        visits = np.linalg.inv(np.eye(len(step)) - ONWARD * step).clip(0)
        member, meet = np.sign(means), (story.filler[:, None] == story.filler) * ~self.hubs[story.filler]
        by_role, by_type = roles @ roles.T, types[story.subject] @ types[story.subject].T
        entity = np.array(story.kinds) == "entity"
        own = unit(centred(names * (entity & ~self.hubs)[:, None]))[story.filler]
        by_name = own @ own.T * (story.filler[:, None] != story.filler)
        happening = means @ unit(centred(names * ~entity[:, None]))[story.subject]
        pairs = [
            np.eye(len(means)),
            means @ (piece[:, None] == piece) @ means.T,
            shared > 0,
            np.log(shared.clip(1)),
            cast / degree @ cast.T,
            (cast * rarity * (degree > 1)) @ cast.T / shared.clip(1),
            at_hubs @ at_hubs.T,
            *(np.log1p(50 * walk) / 2 for walk in (visits, visits.T)),
            *(member @ (meet * alike) @ member.T / shared.clip(1) for alike in (by_role, by_role > SAME_TEXT)),
            *(means @ alike @ means.T for alike in (by_role, by_type, by_type > SAME_TEXT, slot[:, None] == slot)),
            means @ by_name @ means.T * 3,
            np.log1p(member @ (by_name - 0.3).clip(0) @ member.T * 3),
            happening @ happening.T,
            np.log1p(member @ (story.subject[:, None] == story.filler) @ member.T),
        ]
        arrays = knots, np.stack(pairs, axis=-1), roles, member, meet @ member.T > 0
        return [array.astype(np.float32) for array in arrays]

    @property
    def _event(self) -> Ints:
        return self.story.subject[self.answers]
