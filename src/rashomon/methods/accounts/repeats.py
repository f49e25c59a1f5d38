"""Which stories only repeat another. One that gives no other answer is a rival only if it is plainly another story."""

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.methods.accounts.scattered import is_scattered
from rashomon.networks.chorus import ASKED, NAMED, Chorus

DETAIL = 2
"""So many claims that one report alone tells do not make another story."""
DOUBT = 0.6
"""Nor does anything but an answer, if the story's reports are this share as likely to tell the other as their own, or
if they are scattered."""


def without_repeats(chorus: Chorus, story: Ints, holds: Bools, leanings: Floats, contested: Bools) -> Ints:
    """Give the reports of each repeat to the story that it repeats, or leave them open if it repeats rivals.

    `leanings` are each report's chances of telling the stories that were found before any was parted.
    """
    numbers = np.unique(story[story >= 0])
    lines, story, scattered = story[:, None] == numbers, story.copy(), is_scattered(chorus)
    tellers, sizes = chorus.tellers(lines), lines.sum(axis=0)
    bonds = (lines / sizes).T @ np.pad(leanings, ((0, 0), (0, numbers[-1] + 1)))[:, numbers]
    kept = np.ones(len(numbers), dtype=bool)
    for at in np.argsort(sizes, kind="stable"):
        told, corroborated = holds[:, at] & (tellers[:, at] > 0), tellers[:, at] > 1
        answers = told & chorus.roles[:, ASKED]
        # A nameless filler that one report gives may be anyone.
        definite = answers & (corroborated | chorus.groups[chorus.filler, NAMED])
        added = told[:, None] & ~holds
        slight = (added.sum(axis=0) <= DETAIL) & ~(corroborated @ added & answers.any())
        hosts = ~((definite if definite.any() else answers) @ added) & (
            slight | (bonds[at] > DOUBT * bonds[at, at]) | scattered
        )
        hosts &= kept & (numbers != numbers[at])
        if hosts.any() and not contested[lines[:, at]].any():
            alike = len(np.unique(holds[chorus.roles[:, ASKED]][:, hosts], axis=1).T) == 1
            story[story == numbers[at]] = numbers[hosts][bonds[at, hosts].round(4).argmax()] if alike else -1
            kept[at] = False
    return story
