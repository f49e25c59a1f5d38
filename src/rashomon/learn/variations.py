"""Variations on a simulated dispute, so that the `chorus` network learns no habit of the simulator."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from rashomon.focus.reading import Bools, Ints
from rashomon.networks.chorus import ASKED, CENTRAL, ENTITY, ENTRY, FOR_ONE, GIVEN, NAMED, RELATION, SETTING, Chorus

PRESS = 0.2
"""The share of disputes that are made to look like real news, in which few events are told twice."""
TYPED = 0.15
"""And like a table that someone has typed, in which many sources have the same few rows."""


@dataclass(frozen=True)
class Newsroom:
    """Reports with the truth behind them."""

    chorus: Chorus
    story: Ints  # per report
    fact: Ints  # per claim; failures of coreference make several claims of one
    holds: Bools  # per story and claim

    @property
    def central(self) -> Bools:
        """Per claim, whether it is about the disputed event."""
        return self.chorus.groups[self.chorus.subject, CENTRAL]

    @property
    def topical(self) -> Bools:
        """Per story, whether it is about the disputed event."""
        return np.any(self.holds & self.central, axis=1)

    def stated(self) -> Bools:
        """Return `holds` with one claim for each fact, the most told. An account gains nothing by the others."""
        order = np.argsort(-np.bincount(self.chorus.claim, minlength=len(self.fact)), kind="stable")
        return self.holds & np.isin(np.arange(len(order)), order[np.unique(self.fact[order], return_index=True)[1]])

    def having(self, kept: Bools) -> "Newsroom":
        """Keep some statements, unless none of those tells the disputed event."""
        c = self.chorus
        if not self.central[c.claim[kept]].any():
            return self
        said = {name: getattr(c, name)[kept] for name in ("report", "claim", "telling", "share", "cues")}
        return replace(self, chorus=replace(c, **said))


class Variations:
    def __init__(self, rng: Generator) -> None:
        self._rng = rng

    def of(self, room: Newsroom) -> Newsroom:
        if self._once(TYPED):
            return self._relabelled(self._slipping(self._typed(room)))
        press = self._once(PRESS)
        room = self._thinned(room, 0.2 if press else 0.5)
        room = self._relabelled(self._mingled(self._shortened(self._forked(room) if self._once(0.25) else room)))
        return self._unlinked(self._rambling(room)) if press else room

    def _once(self, chance: float) -> bool:
        return self._rng.random() < chance

    def _some(self, among: Ints, chance: float, most: float, least: float = 0) -> Bools:
        """With this `chance`, draw a rate, and at that rate mark the entries that have the same number."""
        rate = self._rng.uniform(least, most) * self._once(chance)
        return (self._rng.random(among.max() + 1) < rate)[among]

    def _thinned(self, room: Newsroom, chance: float) -> Newsroom:
        """Withhold reports: of all stories alike, of minorities, or all of a story's."""
        rng, topical, stories = self._rng, room.topical, np.arange(len(room.holds))
        kept = np.exp(-rng.uniform(0, 1.6) * self._once(chance)) * np.ones(len(stories))
        if self._once(0.25):
            kept = np.exp(-rng.uniform(0, 3, len(stories)) * rng.integers(2, size=len(stories)))
        kept = np.maximum(kept, 1.7 / np.bincount(room.story)) * ~self._some(stories, 0.15, 0.4, 0.4)
        if self._once(0.5):
            kept[~topical] = self._once(0.85)
        return room.having((rng.random(len(room.story)) < kept[room.story])[room.chorus.report])

    def _forked(self, room: Newsroom) -> Newsroom:
        """Make some events of each story a story of their own, off the topic but with the same cast."""
        c, stories = room.chorus, len(room.holds)
        moved = (room.holds.sum(axis=0) == 1) & ~np.isin(c.subject, c.subject[room.holds.sum(axis=0) > 1])
        moved &= ~room.central & ~c.groups[c.filler, CENTRAL] & self._some(c.subject, 1, 0.6, 0.2)
        mine = room.holds[room.story[c.report], c.claim] & moved[c.claim]
        leaves = room.topical[room.story] & (np.bincount(c.report, mine, len(room.story)) > 0)
        leaves &= self._some(np.arange(len(leaves)), 1, 0.5, 0.1)
        aside = np.isin(c.subject, c.subject[moved & room.holds[room.topical].any(axis=0)])[c.claim]
        kept = np.where(leaves[c.report], aside, ~aside | self._some(c.telling, 0.7, 0.15))
        holds = room.holds & (moved & room.topical[:, None])
        forked = Newsroom(c, room.story + stories * leaves, room.fact, np.r_[room.holds & ~holds, holds])
        return forked.having(kept) if room.central[c.claim[kept]].any() else room

    def _shortened(self, room: Newsroom) -> Newsroom:
        """Leave out events and claims. So other stories come to be elsewhere, and to be told in any part."""
        c, some, central = room.chorus, self._some, room.central[room.chorus.claim]
        event, story = c.subject[c.claim], self._rng.integers(1 + room.topical.sum())
        other = ~np.isin(event, c.subject[room.holds[room.topical].any(axis=0)])
        private = room.holds[room.topical][story : story + 1].any(axis=0) & (room.holds.sum(axis=0) == 1)
        lost = ~central & (some(event, 0.3, 0.6) | some(c.telling, 0.1, 0.5))
        lost |= ~central & np.isin(event, c.subject[private]) & some(event, 0.4, 0.9, 0.3)
        lost |= other & np.isin(event, c.subject[c.groups[c.filler, ENTRY]]) & some(event, 0.7, 2, 0.5)
        lost |= (other & some(c.telling, 0.65, 0.7)) | (central & some(c.telling, 0.1, 0.25))
        lost |= some(c.claim, 0.3, 0.35) & ~c.groups[event, RELATION] & ~c.roles[c.claim, GIVEN]
        return room.having(~lost)

    def _mingled(self, room: Newsroom) -> Newsroom:
        """Give the other stories some of the dispute's cast, and move passages of theirs into its reports."""
        c, rng, numbers = room.chorus, self._rng, np.arange(len(room.chorus.groups))
        on_topic = room.topical[room.story[c.report]]
        cast = c.filler[room.holds[room.topical].any(axis=0) & c.groups[c.filler, ENTITY]]
        if not on_topic.any() or not len(cast):
            return room
        recast = (
            self._some(numbers, 0.6, 0.5) & c.groups[:, ENTITY] & ~np.isin(numbers, [*cast, *c.filler[room.central]])
        )
        filler = np.where(recast, rng.choice(cast, len(numbers)), numbers)[c.filler]
        moved = ~on_topic & ~room.central[c.claim] & self._some(c.telling, 0.5, 0.25) & self._some(c.report, 1, 1, 0.3)
        report = np.where(moved, rng.choice(c.report[on_topic], len(room.story))[c.report], c.report)
        return replace(room, chorus=replace(c, filler=filler, report=report))

    def _relabelled(self, room: Newsroom) -> Newsroom:
        """Change the question, blur what is known of claims and groups, and mistake some entities for others."""
        c, rng, once = room.chorus, self._rng, self._once
        cues, roles, groups, numbers = c.cues.copy(), c.roles.copy(), c.groups.copy(), np.arange(len(c.groups))
        cues[:, 0] = 0 if once(0.3) else rng.permutation(cues[:, 0]) if once(0.12) else cues[:, 0]
        cues[:, 1:] = 1 if once(0.12) else cues[:, 1:]
        share = c.share * (np.minimum(1, rng.uniform(0.1, 2, len(room.story)))[c.report] if once(0.06) else 1)
        roles[:, ASKED] &= ~self._some(c.slot, 0.4, 0.4, 0.4)
        roles[:, [FOR_ONE, SETTING]] &= rng.random(2) > (0.1, 0.05)
        agreed = room.central & room.holds[room.topical].all(axis=0) & ~roles[:, GIVEN] & ~roles[:, FOR_ONE]
        if agreed.any() and once(0.35):
            claim = rng.choice(np.flatnonzero(agreed))
            roles[claim, GIVEN] = groups[c.filler[claim], ENTRY] = True
            roles[c.slot == c.slot[claim], ASKED] = False
        if once(0.2):
            groups[:, NAMED] = groups[:, ENTITY] & self._some(numbers, 1, 1.6)
        groups[:, RELATION] &= once(0.85)
        host = rng.choice(c.filler, len(numbers))
        mistaken = self._some(numbers, 0.35, 0.3) & groups[:, ENTITY] & groups[host, ENTITY]
        filler = np.where(mistaken & ~np.isin(numbers, c.filler[room.central]), host, numbers)[c.filler]
        return replace(room, chorus=replace(c, cues=cues, share=share, roles=roles, groups=groups, filler=filler))

    def _typed(self, room: Newsroom) -> Newsroom:
        """Tell a few events of a few stories anew, nearly whole and without errors."""
        c, rng, some = room.chorus, self._rng, self._some
        stories = np.flatnonzero(
            np.where(room.topical, rng.random(len(room.holds)) < 0.7, some(np.arange(len(room.holds)), 0.4, 0.4))
        )
        holds = (
            room.stated()
            & (room.central | some(c.subject, 1, 0.5) & ~some(c.slot, 0.5, 0.3))
            & (c.roles[:, GIVEN] | ~some(c.slot, 0.7, 0.6))
        )
        story = stories.repeat(np.exp(rng.uniform(0, rng.uniform(1, 4.5), len(stories))).astype(np.intp))
        if not holds[story][:, room.central].any():
            return room
        numbers = np.arange(len(story))
        asides = holds[rng.choice(stories, len(story))] & some(numbers, 0.3, 0.25)[:, None]
        report, claim = np.nonzero(holds[story] | asides)
        telling = np.unique(report * len(c.groups) + c.subject[claim], return_inverse=True)[1]
        lost = (
            some(np.arange(len(claim)), 0.3, 0.3)
            | some(report, 0.25, 0.9)
            | some(telling, 0.4, 0.5) & ~room.central[claim]
        )
        cues = np.tile([0.0, 1, 1], (len(claim), 1))
        chorus = replace(c, report=report, claim=claim, telling=telling, share=np.ones(len(claim)), cues=cues)
        return Newsroom(chorus, story, room.fact, holds).having(~lost | c.roles[claim, GIVEN] & room.central[claim])

    def _slipping(self, room: Newsroom) -> Newsroom:
        """Let some reports give a filler of their own: now and then anywhere, or nearly always in one role."""
        c = room.chorus
        wrong = self._some(np.arange(len(c.claim)), 0.4, 0.04) | self._some(c.slot[c.claim], 0.15, 0.3)
        wrong &= ~c.roles[c.claim, GIVEN]
        old, fresh = c.claim[wrong], np.arange(wrong.sum())
        chorus = replace(
            c,
            claim=np.where(wrong, len(c.slot) + np.cumsum(wrong) - 1, c.claim),
            filler=np.r_[c.filler, len(c.groups) + fresh],
            groups=np.r_[c.groups, c.groups[c.filler[old]] & (np.arange(c.groups.shape[1]) >= ENTITY)],
            **{name: np.r_[getattr(c, name), getattr(c, name)[old]] for name in ("subject", "slot", "roles")},
        )
        return Newsroom(
            chorus, room.story, np.r_[room.fact, len(c.slot) + fresh], np.pad(room.holds, ((0, 0), (0, len(old))))
        )

    def _rambling(self, room: Newsroom) -> Newsroom:
        """Make a few events famous and a few reports long, and let reports on the topic take in whole other ones."""
        c, rng, central = room.chorus, self._rng, room.central[room.chorus.claim]
        fame, length = rng.random(len(c.groups)) ** rng.uniform(0, 3), rng.random(len(room.story)) ** rng.random()
        heed = fame[c.subject[c.claim]] * length[c.report] * rng.choice([1, 2, 5])
        answers = c.roles[c.claim, GIVEN] | ~self._some(np.arange(len(c.claim)), 1, 0.6)
        room = room.having(np.where(central, answers, rng.random(c.telling.max() + 1)[c.telling] < heed))
        c, on_topic = room.chorus, room.topical[room.story[room.chorus.report]]
        if not on_topic.any() or self._once(0.4):
            return room
        taken = np.where(on_topic, self._some(c.report, 1, 0.1), self._some(c.report, 1, 1))
        taken &= ~np.isin(c.report, c.report[room.central[c.claim]])
        hosts = rng.choice(np.unique(c.report[on_topic]), len(room.story))
        return replace(room, chorus=replace(c, report=np.where(taken, hosts[c.report], c.report)))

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
