"""The inputs of the coherence network. They are counts and similarities, so they mean the same in any ontology."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rashomon.focus.reading import Bools, Ints, Story
from rashomon.networks.blocks import blocks, frontier, touched
from rashomon.networks.words import Singles, Words, centred, unit

CLAIM_FEATURES = 47
PAIR_FEATURES = 35
KINDRED_TEXT = 0.3  # a cosine that unrelated texts seldom reach
SAME_TEXT = 0.97  # a cosine above which two texts count as one

Array = TypeVar("Array")  # NumPy's here, and torch's in training


class Inputs(NamedTuple, Generic[Array]):
    """One state of one hypothesis, in the order of the network's arguments."""

    claims: Array  # (claims, CLAIM_FEATURES)
    ends: Array  # (2, claims): subject and filler
    block: Array  # (claims,)
    pairs: Array  # (1, blocks, blocks, PAIR_FEATURES)
    taken: Array  # (1, blocks): the share of each block that is held
    crossing: Array  # (claims,): 1 where nothing of the claim's block is held
    degree: Array  # (groups,)


class Layout:
    """All that the features take from a story before any claim is held. Without `words`, text is left out."""

    def __init__(self, story: Story, merged: Bools, words: Words | None) -> None:
        self.story, self.merged = story, merged
        self.ends = np.stack([story.subject, story.filler])
        self.block = blocks(story, merged)
        self.sizes = np.bincount(self.block)
        self.degree = np.bincount(self.ends.ravel(), minlength=len(merged)).clip(1).astype(np.float32)
        self._slot = _numbered(list(zip(story.subject.tolist(), story.roles, strict=True)))
        self._entity = np.array([kind == "entity" for kind in story.kinds])
        names, types, roles = (
            words.embed(texts) if words else np.zeros((len(texts), 1), dtype=np.float32)
            for texts in (story.names, story.types, story.roles)
        )
        # A merged group's name says nothing on which of the stories that meet there a claim is from.
        own_names = names * ~merged[:, None]
        types, roles = unit(types), unit(roles)
        labels = unit(types[story.subject] + roles)
        self._texts = np.stack([unit(centred(own_names)[self.ends].sum(axis=0)), labels]).astype(np.float16)
        touches = np.zeros((len(self.sizes), len(merged)), dtype=np.float32)
        np.add.at(touches, (self.block, self.ends), 1)
        self._claims = self._describe_claims(names, touches)
        pairs = [
            *self._compare_wholes(names, types, roles, touches),
            *self._compare_texts(own_names, types, touches),
            *self._compare_meetings(roles, types[story.subject], touches),
        ]
        self._pairs = np.stack(pairs, axis=-1).astype(np.float16)

    def inputs(self, held: Bools, seed: Bools) -> Inputs[NDArray[Any]]:
        """Describe every claim in the light of the held claims, among which are the seed's."""
        taken = np.bincount(self.block, held) / self.sizes
        crossing = taken[self.block] == 0
        held_at = np.bincount(self.ends[:, held].ravel(), minlength=len(self.merged))
        texts = self._texts.astype(np.float32)
        centres = unit(np.stack([held, seed, crossing]).astype(np.float32) @ texts)
        columns = [
            held,
            seed,
            crossing,
            frontier(self.story, held),
            taken[self.block],
            np.bincount(self.block, seed)[self.block] > 0,
            np.bincount(self._slot, held)[self._slot] > held,  # another filler has the role
            np.full(len(held), np.log1p(held.sum()) / 2),
            np.full(len(held), held.mean()),
            *np.log1p(held_at)[self.ends],
            *(held_at / self.degree)[self.ends],
            *touched(self.story, seed)[self.ends],
            *(centres @ texts.transpose(0, 2, 1)).reshape(-1, len(held)) * 2,
        ]
        return Inputs(
            np.concatenate([self._claims, np.array(columns, dtype=np.float32)]).T.copy(),
            self.ends,
            self.block,
            self._pairs[None].astype(np.float32),
            taken[None].astype(np.float32),
            crossing.astype(np.float32),
            self.degree,
        )

    def _describe_claims(self, names: Singles, touches: Singles) -> Singles:
        story, merged = self.story, self.merged
        is_relation = np.array([kind == "relation" for kind in story.kinds])
        meetings = np.minimum(touches[:, merged], 1)
        rarity = np.linalg.norm(names, axis=1)
        columns = [
            *merged[self.ends],
            *self._entity[self.ends],
            *is_relation[self.ends],
            *rarity[self.ends],
            np.log1p((touches > 0) @ (rarity * ~merged))[self.block] / 2,
            *np.array([bool(label) for label in story.types])[self.ends],
            *np.log(self.degree)[self.ends] / 2,
            *np.log(touches[self.block, self.ends]) / 2,
            *np.log(np.count_nonzero(touches, axis=0)[self.ends]) / 2,
            np.log(np.bincount(self._slot))[self._slot],
            np.log(self.sizes)[self.block] / 2,
            (self.sizes / len(self.block))[self.block] * 3,
            np.log1p(meetings.sum(axis=1))[self.block],
            meetings.sum(axis=1)[self.block] / max(merged.sum(), 1),
            (names[story.subject] * names[story.filler]).sum(axis=1),
            *(np.full(len(self.block), np.log1p(n) / 3) for n in (len(self.block), len(self.sizes), merged.sum())),
        ]
        return np.array(columns, dtype=np.float32)

    def _compare_wholes(self, names: Singles, types: Singles, roles: Singles, touches: Singles) -> list[Any]:
        """For each two blocks, how alike their words are in sum, and whether they resemble the same merged groups."""
        own = ~self.merged[:, None]
        sums = (touches > 0) @ np.stack([names * own, centred(names * own), centred(types * own)])
        usage = np.zeros_like(sums[0])
        np.add.at(usage, self.block, centred(roles))
        wholes = unit(np.stack([*sums, usage]))
        to_merged = wholes[1] @ centred(names)[self.merged].T
        return [*wholes @ wholes.transpose(0, 2, 1) * 2, to_merged @ to_merged.T * 4]

    def _compare_texts(self, names: Singles, types: Singles, touches: Singles) -> list[Any]:
        """For each two blocks, how alike their entities, their events and their types are."""
        inside = (touches > 0) & ~self.merged
        kinds_of_text = names * self._entity[:, None], names * ~self._entity[:, None], types * ~self._entity[:, None]
        features = []
        for vectors in kinds_of_text:
            block, group = np.nonzero(inside & vectors.any(axis=1))
            features += _likeness(centred(vectors[group]), block, len(self.sizes))
        return features

    def _compare_meetings(self, roles: Singles, types: Singles, touches: Singles) -> list[Any]:
        """For each two blocks, at how many merged groups they meet, and how alike their roles there are."""
        meetings = np.minimum(touches[:, self.merged], 1)
        count = meetings @ meetings.T
        end, claim = np.nonzero(self.merged[self.ends])
        group = self.ends[end, claim]
        by_role, by_type = roles[claim] @ roles[claim].T, types[claim] @ types[claim].T
        same_role, same_type = by_role > SAME_TEXT, by_type > SAME_TEXT
        alike = np.stack([by_role, by_type, same_role, same_type, same_role & same_type]) * (group[:, None] == group)
        owner = (np.arange(len(self.sizes))[:, None] == self.block[claim]).astype(np.float32)
        share = owner / touches[self.block[claim], group]
        slot = np.where(end == 0, self._slot[claim], np.nan)
        return [
            np.log1p(count),
            count / meetings.sum(axis=1, keepdims=True).clip(1),
            *share @ alike @ share.T / count.clip(1) * 2,
            *np.log1p(owner @ alike[2:] @ owner.T),
            np.minimum(owner @ (slot[:, None] == slot) @ owner.T, 1),  # they are rivals for one role
            np.eye(len(self.sizes)),
        ]


def _likeness(vectors: Singles, block: Ints, count: int) -> list[Any]:
    """Compare the texts of each two of `count` blocks. `block` gives each text's block, in rising order."""
    features = np.zeros((6, count, count), dtype=np.float32)
    if len(block):
        present, starts, sizes = np.unique(block, return_index=True, return_counts=True)
        centres = unit(np.add.reduceat(vectors, starts))
        directions = unit(vectors)
        best = np.maximum.reduceat(
            directions @ directions.T, starts
        )  # (blocks, texts): each text's nearest in each block
        mean_best = np.add.reduceat(best, starts, axis=1) / sizes
        features[:, present[:, None], present] = [
            centres @ centres.T * 2,
            np.maximum.reduceat(best, starts, axis=1) * 2,
            mean_best * 2,
            mean_best.T * 2,
            np.log1p(np.add.reduceat((best - KINDRED_TEXT).clip(0), starts, axis=1)),
            np.log1p(np.add.reduceat(best > SAME_TEXT, starts, axis=1, dtype=np.float32)),
        ]
    return list(features)


def _numbered(keys: list[Any]) -> Ints:
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
