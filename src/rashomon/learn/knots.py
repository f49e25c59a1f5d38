"""The network over pairs of knots. Each pair looks at the ways between its two through every third knot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rashomon.learn.salads import Salad, tangle_of
from rashomon.networks.knots import KNOT_FEATURES, PAIR_FEATURES
from rashomon.networks.words import Words

LAYERS = 6
ROLE_WIDTH = 6  # too narrow to remember documents by, and wide enough to tell a place from a defendant
ELSEWHERE = 0.7  # in the loss, of all pairs beside the answers' pairs: they are never asked about, but teach for free


class Layer(nn.Module):
    """One round in which what is known of (a, b) and (b, c) bears on (a, c)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        half = (width + 1) // 2
        self.norm = nn.LayerNorm(width)
        self.sides = nn.Linear(width, 2 * half)
        self.ways = nn.Linear(half, width, bias=False)
        self.own = nn.Linear(width, width)
        self.knots = nn.Sequential(nn.Linear(width + 2 * half, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2 * width))
        self.out = nn.Linear(width, width)

    def forward(self, pairs: Tensor, present: Tensor, same: Tensor) -> Tensor:
        """Return what to add to `pairs`, which is (salads, knots, knots, width). `same` marks the diagonal."""
        pairs = self.norm(pairs)
        scores, values = self.sides(pairs).permute(0, 3, 1, 2).contiguous().chunk(2, dim=1)
        attention = torch.softmax(scores + (present - 1) * 1e4, dim=-1)
        ways = self.ways((attention @ values).permute(0, 3, 2, 1))
        sums = torch.cat([(attention * values).sum(dim=-1), (values.relu() * present).sum(dim=-1).log1p()], dim=1)
        first, second = self.knots(torch.cat([(pairs * same).sum(dim=2), sums.transpose(1, 2)], -1)).chunk(2, dim=-1)
        change: Tensor = self.out(torch.relu(self.own(pairs) + ways + first[:, :, None] + second[:, None]))
        return change


class KnotsNetwork(nn.Module):
    """Gives each two knots the log odds that a story which holds the first holds the second."""

    def __init__(self, width: int, word_width: int) -> None:
        super().__init__()
        self.knots = nn.Sequential(nn.Linear(KNOT_FEATURES, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2 * width))
        self.pairs = nn.Linear(PAIR_FEATURES, width)
        self.roles = nn.Linear(word_width, ROLE_WIDTH)
        self.meetings = nn.Linear(2 * ROLE_WIDTH, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(LAYERS))
        self.odds = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(self, knots: Tensor, pairs: Tensor, roles: Tensor, member: Tensor, meets: Tensor) -> Tensor:
        """Take `Tangle.inputs`, each with a first axis over salads and padded with zeros."""
        same = pairs[..., :1]
        present = same.sum(dim=1).transpose(1, 2)[:, None]
        roles = torch.tanh(2 * self.roles(roles)).transpose(1, 2)
        mine = ((member[:, None] * roles[:, :, None]) @ meets[:, None]).permute(0, 2, 3, 1)
        yours = mine.transpose(1, 2)  # the roles that the two knots give the entities which they share
        first, second = self.knots(knots).chunk(2, dim=-1)
        state = self.pairs(pairs) + first[:, :, None] + second[:, None]
        state = state + self.meetings(torch.cat([mine * yours, (mine - yours).abs()], dim=-1)) * (1 - same)
        for layer in self.layers:
            state = state + layer(state, present, same)
        odds: Tensor = self.odds(state)[..., 0]
        return odds


@dataclass(frozen=True)
class Example:
    """The inputs of the network, then the truth for each pair and its weight in the loss."""

    arrays: list[NDArray[np.float16]]

    def __len__(self) -> int:
        return len(self.arrays[0])


def example(salad: Salad, words: Words) -> Example:
    """Make a dispute ready for this network."""
    tangle = tangle_of(salad)
    owners, answers = salad.owners @ tangle.means.T, tangle.means @ tangle.answers
    together = owners.T @ owners / owners.sum(axis=0)[:, None]
    weight = np.outer(answers / answers.sum(), 1 + 2 * answers) + ELSEWHERE * (1 + 2 * answers) / len(answers)
    return Example([array.astype(np.float16) for array in (*tangle.inputs(words), together, weight / len(answers))])


def collate(examples: Sequence[Example], device: torch.device) -> list[Tensor]:
    """Stack each of the examples' arrays, padded with zeros."""
    batch = []
    for arrays in zip(*(each.arrays for each in examples), strict=True):
        stacked = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), dtype=np.float32)
        for at, array in enumerate(arrays):
            stacked[at, : array.shape[0], : array.shape[1]] = array
        batch.append(torch.from_numpy(stacked).to(device))
    return batch


def loss(network: KnotsNetwork, batch: Sequence[Tensor]) -> Tensor:
    """Binary cross-entropy. No weight depends on the label, so the odds stay true."""
    *inputs, target, weight = batch
    return binary_cross_entropy_with_logits(network(*inputs), target, weight, reduction="sum") / len(target)
