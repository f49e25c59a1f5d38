"""The 2019 network at work: which claim should a hypothesis take next?"""

from pathlib import Path

import numpy as np

from rashomon.focus.reading import Floats, Ints, Story
from rashomon.networks.blocks import frontier, marked, touched
from rashomon.networks.model import Run, open_model
from rashomon.networks.words import Singles, Words, unit

KINDS = ("entity", "event", "relation")
LOUDNESS = 4  # brings the parts of unit word vectors near the scale that torch's initial weights expect


def describe(story: Story, words: Words) -> tuple[Singles, Singles, Singles, Ints]:
    """Return the encoder's inputs: per group its kind and name, and its type; per claim its label, and its ends."""
    kinds = np.array(story.kinds)[:, None] == np.array(KINDS)
    types = unit(words.embed(story.types)) * LOUDNESS
    labels = (types[story.subject] + unit(words.embed(story.roles)) * LOUDNESS) / 2
    return (
        np.hstack([words.embed(story.names) * LOUDNESS, kinds]),
        types,
        labels,
        np.stack([story.subject, story.filler]),
    )


class _Attention:
    """The affinity of all claims to held claims, or to held groups. Each column is computed once, when first held."""

    def __init__(self, run: Run, queries: Singles, keys: Singles, values: Singles) -> None:
        self._run, self._queries, self._keys, self._values = run, queries, keys, values
        self._columns: dict[int, Singles] = {}

    def between(self, candidates: Ints, held: Ints) -> tuple[Singles, Singles]:
        """Return the affinities (held, candidates) and the values of the held."""
        for member in held.tolist():
            if member not in self._columns:
                self._columns[member] = self._run(self._queries, self._keys[member, None])[0][0]
        return np.array([self._columns[member] for member in held.tolist()])[:, candidates], self._values[held]


class Expansion:
    """The network, ready for one story. The story is encoded once, whatever the number of hypotheses and steps."""

    def __init__(self, story: Story, model: str | Path | None = None) -> None:
        opened = open_model(model)
        self._story = story
        self._own, to_claims, to_groups, *memories = opened.run("gcn", "encoder")(*describe(story, opened.words))
        self._claims = _Attention(opened.run("gcn", "to_claims"), to_claims, *memories[:2])
        self._groups = _Attention(opened.run("gcn", "to_groups"), to_groups, *memories[2:])
        self._choose = opened.run("gcn", "chooser")

    def scores(self, held: Ints) -> Floats:
        """Return, per claim, its score as the next to admit; NaN off the frontier of the held claims."""
        holding = marked(held, len(self._own))
        candidates = np.flatnonzero(frontier(self._story, holding))
        scores = np.full(len(holding), np.nan)
        if len(candidates):
            claims = self._claims.between(candidates, np.flatnonzero(holding))
            groups = self._groups.between(candidates, np.flatnonzero(touched(self._story, holding)))
            (scores[candidates],) = self._choose(self._own[candidates], *claims, *groups)
        return scores
