"""Teaches the `chorus` network on variations of simulated disputes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rashomon.focus.reading import Bools, Ints
from rashomon.learn.batches import end_to_end
from rashomon.learn.chorus import ChorusNetwork
from rashomon.learn.export import Part
from rashomon.learn.variations import Newsroom, Variations
from rashomon.networks.hearing import Hearing

BATCH, RATE = 4, 0.002
SETTLED = 0.3  # the share of lessons that have a line for each story, and not one for each lead
LINES = {True: (5,), False: (8, 8, 8, 16)}
ELSEWHERE, GROUPS, EARLIER = 0.15, 0.3, 0.15  # in the loss: stories off the topic, groups, and layers before the last


class Lesson(NamedTuple):
    inputs: list[NDArray[Any]]
    truth: list[NDArray[Any]]  # of the reports, and their weights in the loss; then the same of the items


def lesson(room: Newsroom, count: int, rng: Generator, *, settled: bool) -> Lesson:
    """Hear a dispute with so many lines. Where there are too few, some are repeated."""
    c, hearing = room.chorus, Hearing(room.chorus, room.chorus.concerned())
    story = room.story[hearing.reports]
    if settled:
        stories = rng.permutation(np.unique(story[room.topical[story] | ~room.topical[story].any()]))[:count]
        lines = _roughly(story, stories, rng)
    else:
        leads = hearing.leads(count)
        stories, lines = story[leads], np.arange(len(story))[:, None] == leads
    repeated = np.arange(count) % len(stories)
    stories, lines = stories[repeated], lines[:, repeated]
    holds = room.stated()[stories].T
    cast = np.zeros((len(c.groups), count), dtype=bool)
    np.logical_or.at(cast, np.r_[c.subject, c.filler], np.r_[holds, holds])
    heed = np.where(room.topical[stories], 1, ELSEWHERE)
    heed /= heed.sum()
    truth = [
        np.stack([story[:, None] == stories, room.topical[story, None].repeat(count, axis=1)], axis=-1),
        np.outer(hearing.voice / hearing.voice.sum(), heed)[..., None] * [1, GROUPS],
        np.r_[cast, holds][hearing.items],
        np.outer(np.where(hearing.items < len(cast), GROUPS, 1), heed) / math.sqrt(30 * len(hearing.claims)),
    ]
    return Lesson(hearing.inputs(lines, settled=settled), [array.astype(np.float32) for array in truth])


def _roughly(story: Ints, stories: Ints, rng: Generator) -> Bools:
    """Return lines as a first hearing would leave them: some reports are missing, and a few are misplaced."""
    sure = ((story[:, None] == stories) * rng.uniform(1, 2, (len(story), 1))).argmax(axis=0)
    placed = np.where(rng.random(len(story)) < rng.uniform(0.6, 1.3), story, -1)
    placed = np.where(rng.random(len(story)) < rng.uniform(0, 0.06), rng.choice(stories, len(story)), placed)
    placed[sure] = stories
    return np.equal.outer(placed, stories)


def batch(rooms: Sequence[Newsroom], size: int, rng: Generator) -> list[Tensor]:
    """Draw some lessons of one sort."""
    settled = rng.random() < SETTLED
    count, vary = int(rng.choice(LINES[settled])), Variations(rng).of
    drawn = (vary(rooms[at]) for at in rng.integers(len(rooms), size=size))
    return collate([lesson(room, count, rng, settled=settled) for room in drawn])


def collate(lessons: Sequence[Lesson]) -> list[Tensor]:
    """Lay lessons end to end as one graph: its inputs, then its truth."""
    inputs, truth = (list(zip(*part, strict=True)) for part in zip(*lessons, strict=True))
    reports, items, graphs = ([len(array) for array in inputs[at]] for at in (1, 2, -1))
    indices = map(end_to_end, inputs[4:], (reports, items, items, graphs, graphs, graphs))
    arrays = *map(np.concatenate, inputs[:4]), *indices, *map(np.concatenate, truth)
    return [torch.from_numpy(array) for array in arrays]


def loss(network: ChorusNetwork, tensors: Sequence[Tensor]) -> Tensor:
    """Binary cross-entropy, so that the odds come to be those of the simulated world, given the reports."""
    *inputs, tells, of_reports, holds, of_items = tensors
    *earlier, last = (
        binary_cross_entropy_with_logits(reports, tells, of_reports, reduction="sum")
        + binary_cross_entropy_with_logits(items, holds, of_items, reduction="sum")
        for reports, items in network.rounds(*inputs)
    )
    return (last + EARLIER * sum(earlier)) / len(inputs[-1])


def rehearse(network: ChorusNetwork, rooms: Sequence[Newsroom], steps: int, rng: Generator) -> None:
    """Train, with a rate that falls to nothing. No lesson comes twice, so there is nothing to stop early for."""
    matrices = {own for own in network.layers.parameters() if own.ndim == 2 and min(own.shape) >= 12}
    optimisers: tuple[torch.optim.Optimizer, ...] = (
        torch.optim.Muon([own for own in network.parameters() if own in matrices], adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam([own for own in network.parameters() if own not in matrices]),
    )
    for step in range(steps):
        network.zero_grad()
        torch.autograd.backward(loss(network, batch(rooms, BATCH, rng)))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 40, 1, (1 - step / steps) / 0.7)
            optimiser.step()


def for_export(network: ChorusNetwork, room: Newsroom) -> Part:
    inputs = lesson(room, 7, np.random.default_rng(0), settled=False).inputs
    axes = ["reports lines -", "reports -", "items -", "mentions -", "mentions", "mentions", "- items"]
    return Part(network, inputs, [*axes, "reports", "items", "-"])
