"""Corrects a partition by the answers to the need. Reports differ in so much else that the likelihood can miss them."""

from itertools import product

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.methods.accounts.counts import Counts

RIVAL_VOICES, RIVAL_SHARE = 2.9, 0.08
"""An answer with this many voices, and this share of its role's, is no slip of the story's own."""
TWO, FAULTLESS = 1.9, 0.005
"""Two voices are no slip if they give a name, or if so few fillers are lone errors."""
MATCH = 0.6
"""Nor is an answer that several reports give, with this share of the voices that the story's own has."""
UNDECIDED = 0.55
"""A story has no answer of its own if none has this share. Then each that names someone gets a story."""


def parted(counts: Counts, story: Ints) -> tuple[Ints, Bools]:
    """Part the reports of a story that give rival answers or deny what it holds, and tell which reports those are."""
    story, pinned = story.copy(), np.zeros(len(story), dtype=bool)
    for number, items in product(range(story.max() + 1), counts.disputes):
        told = counts.told[:, items] * (story == number)[:, None]
        voices, everyone = told.sum(axis=0), told.max(axis=1).sum()
        leader, *others = np.argsort(-voices, kind="stable")
        rivals = [other for other in others if not counts.together(items[leader], items[other])]
        undecided = voices[leader] < UNDECIDED * everyone or items[leader] in counts.rejected
        apart = ((told[:, rival] * (told[:, leader] == 0), items[rival] in counts.named) for rival in rivals)
        parties = [
            party
            for party, is_named in apart
            if (is_named and party.sum() > (0 if undecided else TWO))
            or _is_attested(party, voices[leader], everyone, counts.noise)
        ]
        if undecided and parties and items[leader] in counts.named:  # or the silent would drown its few voices
            parties.append(told[:, leader])
        for party in parties:
            story[(party > 0) & (story == number)] = story.max() + 1
            pinned |= (party > 0) | (told[:, leader] > 0)
    against = counts.denied * (counts.told == 0) * counts.answering[:, None]
    for number, item in product(range(story.max() + 1), np.flatnonzero(against.any(axis=0))):
        tellers, party = (voices[:, item] * (story == number) for voices in (counts.told, against))
        if tellers.any() and _is_attested(party, tellers.sum(), tellers.sum() + party.sum(), counts.noise):
            story[party > 0] = story.max() + 1
            pinned |= party + tellers > 0
    return story, pinned


def _is_attested(party: Floats, leader: float, everyone: float, noise: float) -> bool:
    matches = np.count_nonzero(party) > 1 and party.sum() >= MATCH * leader
    return bool(matches or party.sum() >= enough_voices(everyone, noise <= FAULTLESS))


def enough_voices(everyone: float, faultless: bool) -> float:
    """Return how many voices must contradict the rest for that to be no slip."""
    return TWO if faultless else max(RIVAL_VOICES, RIVAL_SHARE * everyone)
