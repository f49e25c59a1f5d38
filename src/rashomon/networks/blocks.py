"""The shape of a story: its frontier, and its blocks, the pieces left when it is cut at the merged groups."""

import numpy as np

from rashomon.focus.reading import Bools, Ints, Story


def marked(indices: Ints, length: int) -> Bools:
    """Turn indices into a mask."""
    mask = np.zeros(length, dtype=bool)
    mask[indices] = True
    return mask


def touched(story: Story, held: Bools) -> Bools:
    """Mark the groups at either end of a held claim."""
    return marked(np.concatenate([story.subject[held], story.filler[held]]), len(story.kinds))


def frontier(story: Story, held: Bools) -> Bools:
    """Mark the claims that are not held, and share a group with one that is."""
    groups = touched(story, held)
    return (groups[story.subject] | groups[story.filler]) & ~held


def crop(story: Story, claims: Ints) -> tuple[Story, Ints]:
    """Return the story of these claims alone, and the old number of each of its groups."""
    groups, ends = np.unique(np.stack([story.subject[claims], story.filler[claims]]), return_inverse=True)
    kinds, names, types = ([texts[at] for at in groups.tolist()] for texts in (story.kinds, story.names, story.types))
    return Story(kinds, names, types, ends[0], [story.roles[at] for at in claims.tolist()], ends[1]), groups


def blocks(story: Story, merged: Bools) -> Ints:
    """Number each claim's block. Claims are in one block if a path joins them that passes no merged group."""
    claims = np.arange(len(story.roles))
    ends = np.stack([story.subject, story.filler])
    block = claims
    while True:
        lowest = np.full(len(merged), len(claims))
        np.minimum.at(lowest, ends.ravel(), np.tile(block, 2))
        lowest[merged] = len(claims)
        joined = np.minimum(block, lowest[ends].min(axis=0))
        if (joined == block).all():
            return np.unique(block, return_inverse=True)[1]
        block = joined[joined]
