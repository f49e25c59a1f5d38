"""Our network: claims talk to their groups and blocks, and blocks compare themselves with each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rashomon.focus.reading import Bools
from rashomon.learn.batches import end_to_end, sum_by
from rashomon.learn.salads import Salad
from rashomon.networks.blocks import frontier, marked
from rashomon.networks.features import CLAIM_FEATURES, PAIR_FEATURES, Inputs, Layout

LAYERS = 3
PAIR_WIDTH = 32
HEADS = 2  # of attention over the held blocks, and as many over the others
FAR_WEIGHT = 0.2  # in the loss, of a claim beyond the frontier: it is never asked about, but teaches for free


class Layer(nn.Module):
    """One round of messages."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.sides = nn.Linear(width, 2 * PAIR_WIDTH)
        self.pair = nn.Linear(PAIR_WIDTH, PAIR_WIDTH)
        self.heads = nn.Linear(PAIR_WIDTH, 2 * HEADS)
        self.block = nn.Sequential(nn.Linear(width + 2 * HEADS * PAIR_WIDTH, width), nn.ReLU())
        self.update = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, claims: Tensor, pairs: Tensor, bias: Tensor, sizes: Tensor, given: Inputs[Tensor]) -> Tensor:
        """Return what to add to `claims`. `pairs` is (salads, blocks, blocks, PAIR_WIDTH)."""
        claims = self.norm(claims)
        subject, filler = given.ends[0], given.ends[1]
        count = given.degree.shape[0]
        groups = (sum_by(claims, subject, count) + sum_by(claims, filler, count)) / given.degree[:, None]
        blocks = (sum_by(claims, given.block, sizes.shape[0]) / sizes).reshape(pairs.shape[0], pairs.shape[1], -1)
        mine, yours = self.sides(blocks).split(PAIR_WIDTH, dim=-1)
        seen = torch.relu(self.pair(pairs) + mine[:, :, None] + yours[:, None])
        attention = torch.softmax(self.heads(seen).transpose(2, 3) + bias, dim=-1)
        blocks = self.block(torch.cat([blocks, (attention @ seen).flatten(2)], dim=-1)).flatten(0, 1)
        around = [groups.index_select(0, subject), groups.index_select(0, filler), blocks.index_select(0, given.block)]
        change: Tensor = self.update(torch.cat([claims, *around], dim=-1))
        return change


class CoherenceNetwork(nn.Module):
    """Gives each claim the log odds that it belongs with the held claims."""

    calibration: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.claims = nn.Sequential(nn.Linear(CLAIM_FEATURES, width), nn.ReLU(), nn.Linear(width, width))
        self.pairs = nn.Sequential(nn.Linear(PAIR_FEATURES, PAIR_WIDTH), nn.ReLU())
        self.layers = nn.ModuleList(Layer(width) for _ in range(LAYERS))
        self.odds = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # scale and shift of the log odds of crossings

    def forward(self, *tensors: Tensor) -> Tensor:
        """Take the fields of `Inputs`. In a batch, salads lie end to end, and a padding block is taken -1."""
        given = Inputs(*tensors)
        claims, pairs = self.claims(given.claims), self.pairs(given.pairs)
        sizes = sum_by(torch.ones_like(given.crossing)[:, None], given.block, given.taken.numel()).clamp(min=1)
        share = torch.stack([given.taken] * HEADS + [1 - given.taken] * HEADS, dim=1)
        bias = torch.where(given.taken[:, None] < 0, -1e4, torch.log(share.abs() + 1e-4))[:, None]
        for layer in self.layers:
            claims = claims + layer(claims, pairs, bias, sizes, given)
        odds = self.odds(claims)[:, 0]
        return torch.where(given.crossing > 0, odds * self.calibration[0] + self.calibration[1], odds)


@dataclass(frozen=True)
class Example:
    """A salad made ready for this network."""

    salad: Salad
    layout: Layout

    def __len__(self) -> int:
        return len(self.layout.sizes)


@dataclass(frozen=True)
class Batch:
    """One state of each of several salads."""

    inputs: Inputs[Tensor]
    target: Tensor
    weight: Tensor
    crossings: Tensor


def gold_prefix(example: Example, part: int, rng: Generator) -> Bools:
    """Hold a random connected share of the part, grown from its seed by single claims or by whole blocks."""
    salad, block = example.salad, example.layout.block
    target, held = salad.owners[part], marked(salad.seeds[part], len(block))
    by_blocks = rng.random() < 0.6
    for _ in range(rng.geometric(0.4) if by_blocks else rng.integers(6)):
        if by_blocks and (rest := (np.bincount(block, held)[block] > 0) & target & ~held).any():
            held |= rest
        elif len(near := np.flatnonzero(frontier(salad.story, held) & target)):
            held[rng.choice(near, 1 if by_blocks else 1 + len(near) // 3)] = True
    return held


def collate(examples: Sequence[Example], rng: Generator, device: torch.device) -> Batch:
    """Draw a target and a state for each salad, and lay them end to end."""
    most = max(map(len, examples))
    pairs = np.zeros((len(examples), most, most, PAIR_FEATURES), dtype=np.float32)
    taken = np.full((len(examples), most), -1, dtype=np.float32)
    states, labels = [], []
    for at, example in enumerate(examples):
        salad, size = example.salad, len(example)
        part = int(rng.integers(len(salad.seeds)))
        held = gold_prefix(example, part, rng)
        states.append(state := example.layout.inputs(held, marked(salad.seeds[part], len(held))))
        pairs[at, :size, :size], taken[at, :size] = state.pairs[0], state.taken[0]
        near = frontier(salad.story, held)
        labels.append([salad.owners[part], np.where(near, 1, FAR_WEIGHT) * ~held, near * state.crossing])
    arrays = Inputs(
        np.concatenate([state.claims for state in states]),
        end_to_end([state.ends for state in states], [len(state.degree) for state in states]),
        end_to_end([state.block for state in states], [most] * len(states)),
        pairs,
        taken,
        np.concatenate([state.crossing for state in states]),
        np.concatenate([state.degree for state in states]),
    )
    target, weight, crossings = torch.tensor(np.concatenate(labels, axis=1), dtype=torch.float32, device=device)
    return Batch(Inputs(*(torch.from_numpy(array).to(device) for array in arrays)), target, weight, crossings > 0)


def loss(network: CoherenceNetwork, batch: Batch) -> Tensor:
    """Binary cross-entropy on the claims not yet held. No weight depends on the label, so the odds stay true."""
    losses = binary_cross_entropy_with_logits(network(*batch.inputs), batch.target, batch.weight, reduction="sum")
    return losses / batch.weight.sum().clamp(min=1)


def calibrate(network: CoherenceNetwork, batches: Sequence[Batch]) -> None:
    """Fit the scale and shift of crossings (Platt's method) on salads of documents that training has not seen."""
    with torch.no_grad():
        odds = torch.cat([network(*batch.inputs)[batch.crossings] for batch in batches])
    target = torch.cat([batch.target[batch.crossings] for batch in batches])
    start = network.calibration.clone()
    fitted = nn.Parameter(start.clone())
    optimiser = torch.optim.LBFGS([fitted], line_search_fn="strong_wolfe")

    def cost() -> Tensor:
        optimiser.zero_grad()
        misfit = binary_cross_entropy_with_logits(odds * fitted[0] + fitted[1], target, reduction="sum")
        total = (misfit + 10 * (fitted - start).square().sum()) / (len(odds) + 1)  # few crossings change little
        torch.autograd.backward(total)
        return total

    optimiser.step(cost)  # type: ignore[no-untyped-call]
    network.calibration.copy_(fitted.detach())
