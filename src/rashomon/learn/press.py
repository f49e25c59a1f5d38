"""Variations that make a simulated dispute look like real news: uneven, many-sided, and poorly linked."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Bools, Ints
from rashomon.learn.newsrooms import Newsroom
from rashomon.networks.chorus import ASKED, ENTITY, ENTRY, GIVEN, RELATION, SETTING


class Press:
    def __init__(self, rng: Generator) -> None:
        self._rng = rng

    def _once(self, chance: float) -> bool:
        return self._rng.random() < chance

    def _some(self, among: Ints, chance: float, most: float, least: float = 0) -> Bools:
        """With this `chance`, draw a rate, and at that rate mark the entries that have the same number."""
        rate = self._rng.uniform(least, most) * self._once(chance)
        return (self._rng.random(among.max() + 1) < rate)[among]

    def _rambling(self, room: Newsroom) -> Newsroom:
        """Make a few events and roles famous and a few reports long. Some on the topic take in whole other ones."""
        c, rng, central = room.chorus, self._rng, room.central[room.chorus.claim]
        fame, length = rng.random(len(c.groups)) ** rng.uniform(0, 3), rng.random(len(room.story)) ** rng.random()
        heed = fame[c.subject[c.claim]] * length[c.report] * rng.choice([1, 2, 5])
        strands = rng.choice([1, 1, 2, 3])  # and each report dwells on one part of its story
        strand, beat = rng.integers(strands, size=len(c.groups)), rng.integers(strands, size=len(room.story))
        heed *= np.where(strand[c.subject[c.claim]] == beat[c.report], strands**0.5, 0.3)
        least = np.select([c.roles[:, GIVEN], c.roles[:, ASKED], c.groups[c.subject, RELATION]], [0.7, 0.4, 1], 0.1)
        salience = least + (1 - least) * (rng.random(c.slot.max() + 1) ** rng.random())[c.slot]
        told = central | (rng.random(c.telling.max() + 1)[c.telling] < heed)
        room = room.having(told & (rng.random(len(c.claim)) < salience[c.claim]))
        c, on_topic = room.chorus, room.topical[room.story[room.chorus.report]]
        if not on_topic.any() or self._once(0.4):
            return room
        taken = np.where(on_topic, self._some(c.report, 1, 0.1), self._some(c.report, 1, 1))
        taken &= ~np.isin(c.report, c.report[room.central[c.claim]])
        hosts = rng.choice(np.unique(c.report[on_topic]), len(room.story))
        return replace(room, chorus=replace(c, report=np.where(taken, hosts[c.report], c.report)))

    def _surveying(self, room: Newsroom) -> Newsroom:
        """Let some reports go through the rival stories, each in brief and in a mention of the event of its own."""
        c, rng = room.chorus, self._rng
        tellers = np.flatnonzero(c.tells & room.topical[room.story[: len(c.tells)]])
        moved = self._some(np.arange(len(room.story)), 0.8, 0.55)
        if not len(hosts := tellers[~moved[tellers]]):
            return room
        moved = np.isin(c.report, tellers[moved[tellers]])
        host = hosts[(len(hosts) * rng.random(len(room.story)) ** rng.uniform(1, 3)).astype(np.intp)]
        room = replace(room, chorus=replace(c, report=np.where(moved, host[c.report], c.report)))
        return room.having(~moved | room.central[c.claim] | self._some(c.telling, 1, 1))

    def _unlinked(self, room: Newsroom) -> Newsroom:
        """Give many mentions of events and entities a group of their own, which no other report has."""
        c, central = room.chorus, room.central[room.chorus.claim]
        event, filler, slot = c.subject[c.claim], c.filler[c.claim], c.slot[c.claim]
        mention = c.telling.max() + 1 + np.unique(c.report * len(c.groups) + filler, return_inverse=True)[1]
        own = ~central & self._some(c.telling, 1, 1.1, 0.5) & self._some(event, 1, 1.2, 0.6)
        lone = np.where(central, self._some(mention, 1, 0.3), self._some(mention, 1, 1))
        lone &= c.groups[filler, ENTITY] & ~c.groups[filler, ENTRY]
        groups = np.zeros((mention.max() + 1, c.groups.shape[1]), dtype=bool)
        groups[c.telling, ENTITY:], groups[mention, ENTITY:] = c.groups[event, ENTITY:], c.groups[filler, ENTITY:]
        roles, new = c.roles[c.claim], own | lone
        roles[own, :SETTING] = False
        own_slot = len(c.slot) + np.unique(c.telling * len(c.slot) + slot, return_inverse=True)[1]
        chorus = replace(
            c,
            claim=np.where(new, len(c.slot) + np.cumsum(new) - 1, c.claim),
            subject=np.r_[c.subject, np.where(own, len(c.groups) + c.telling, event)[new]],
            filler=np.r_[c.filler, np.where(lone, len(c.groups) + mention, filler)[new]],
            slot=np.r_[c.slot, np.where(own, own_slot, slot)[new]],
            roles=np.r_[c.roles, roles[new]],
            groups=np.r_[c.groups, groups],
        )
        origin = np.r_[np.arange(len(c.slot)), c.claim[new]]
        return Newsroom(chorus, room.story, room.fact[origin], room.holds[:, origin])
