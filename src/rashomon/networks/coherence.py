"""Our network at work: does a claim belong with those already held?"""

from pathlib import Path

import numpy as np

from rashomon.errors import LimitError
from rashomon.focus.reading import Bools, Floats, Ints, Story
from rashomon.networks.blocks import blocks, frontier, marked
from rashomon.networks.features import Layout
from rashomon.networks.model import open_model

# Every two blocks are compared, and every two names.
MOST_CLAIMS = 5000
MOST_BLOCKS = 1000


class Coherence:
    """The network, ready for one story. `merged` marks the groups at which several stories are thought to meet."""

    def __init__(self, story: Story, merged: Bools, model: str | Path | None = None) -> None:
        opened = open_model(model)
        self._run = opened.run("coherence", "network")
        self._story = story
        if len(story.roles) > MOST_CLAIMS or blocks(story, merged).max(initial=0) >= MOST_BLOCKS:
            raise LimitError(
                f"The network weighs at most {MOST_CLAIMS:,} claims in {MOST_BLOCKS:,} separate pieces, "
                f"and this part of the graph ({len(story.roles):,} claims) has more. Ask with fewer hops."
            )
        words = opened.words if opened.networks["coherence"].get("text", True) else None
        self._layout = Layout(story, merged, words) if story.roles else None

    def probabilities(self, held: Ints, seed: Ints) -> Floats:
        """Return, per claim, the probability that it belongs with the held claims; NaN off their frontier.

        `seed` is the claims that the hypothesis started from. They count as held. To decline is to admit no claim
        whose probability is under a half.
        """
        count = len(self._story.roles)
        seeded = marked(seed, count)
        holding = marked(held, count) | seeded
        near = frontier(self._story, holding)
        if self._layout is None or not near.any():
            return np.full(count, np.nan)
        (odds,) = self._run(*self._layout.inputs(holding, seeded))
        return np.where(near, (1 + np.tanh(odds.astype(np.float64) / 2)) / 2, np.nan)
