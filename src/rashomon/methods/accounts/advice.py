"""What the coherence network makes of the events that too few sources tell to vouch for."""

from pathlib import Path

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints, Story
from rashomon.networks.blocks import crop
from rashomon.networks.coherence import Coherence

MOST_CLAIMS = 600
WAVES = 4
SUREST = 0.99


def advise(reading: Story, claims: Ints, sure: Bools, events: Ints, entries: list[int], model: Path | None) -> Floats:
    """Return, per group, the log odds that it belongs with the `sure` ones of some claims; NaN if it was not judged.

    The story starts at the disputed `events`, and takes in what the network approves of, wave by wave.
    """
    subject, chances = reading.subject[claims], np.full(len(claims), np.nan)
    seed = np.isin(subject, events)
    held = seed | sure
    if seed.any() and not held.all() and len(claims) <= MOST_CLAIMS:
        story, groups = crop(reading, claims)
        network = Coherence(story, np.isin(groups, [*events, *entries]), model)
        for _ in range(WAVES):
            chances = np.where(held, chances, network.probabilities(np.flatnonzero(held), np.flatnonzero(seed)))
            if not (fresh := np.isin(subject, subject[chances > 0.5]) & ~held).any():
                break
            held |= fresh
    judged = ~np.isnan(chances)
    chances = chances[judged].clip(1 - SUREST, SUREST)
    counts = np.bincount(subject[judged], minlength=len(reading.kinds))
    totals = np.bincount(subject[judged], np.log(chances / (1 - chances)), len(counts))
    return totals / np.where(counts, counts, np.nan)
