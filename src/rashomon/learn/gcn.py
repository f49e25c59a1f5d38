"""The graph convolutional network of Cheng et al. (2019), section 3.2, and its training by expansion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rashomon.learn.batches import end_to_end, sum_by
from rashomon.learn.measures import MOST_STEPS
from rashomon.learn.salads import Salad
from rashomon.networks.blocks import marked, touched
from rashomon.networks.expansion import KINDS, describe
from rashomon.networks.words import Words

BARRED = -1e4  # a score that softmax turns into 0


class Convolution(nn.Module):
    """Equations 1 and 2. Each group has one typing statement, or none; it hears nothing from its group."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.group, self.statement, self.from_type = (nn.Linear(width, width) for _ in range(3))
        self.to_groups, self.to_claims = (nn.Linear(width, 2 * width) for _ in range(2))  # as subject, as object

    def forward(
        self, groups: Tensor, types: Tensor, typed: Tensor, claims: Tensor, ends: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Update the groups first, and the statements from the new groups."""
        count, width = groups.shape
        to_subject, to_object = self.to_groups(claims).relu().split(width, dim=1)
        heard = sum_by(to_subject, ends[0], count) + sum_by(to_object, ends[1], count)
        groups = self.group(groups).relu() + heard + self.from_type(types).relu() * typed
        as_subject, as_object = self.to_claims(groups).relu().split(width, dim=1)
        claims = (
            self.statement(claims).relu() + as_subject.index_select(0, ends[0]) + as_object.index_select(0, ends[1])
        )
        return groups, self.statement(types).relu(), claims


class Encoder(nn.Module):
    """Two layers, then every linear map that does not depend on the hypothesis: all that is computed once a graph."""

    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.name, self.label = nn.Linear(words + len(KINDS), width), nn.Linear(words, width)
        self.typing = nn.Parameter(torch.zeros(width))
        self.layers = nn.ModuleList(Convolution(width) for _ in range(2))
        self.dropout = nn.Dropout(dropout)
        self.ask = nn.Linear(width, 3 * width)
        self.claim_memory, self.group_memory = (nn.Linear(width, 2 * width, bias=False) for _ in range(2))

    def forward(self, names: Tensor, types: Tensor, labels: Tensor, ends: Tensor) -> tuple[Tensor, ...]:
        """Return, per claim, its own term, its two queries, its key and its value; per group, its key and value."""
        typed = (types != 0).any(dim=1, keepdim=True)
        groups, types, claims = self.name(names), self.label(types) + self.typing, self.label(labels)
        for layer in self.layers:
            groups, types, claims = layer(self.dropout(groups), types, typed, self.dropout(claims), ends)
        outputs = torch.cat([self.ask(claims), self.claim_memory(claims)], dim=1), self.group_memory(groups)
        return tuple(part for output in outputs for part in output.split(claims.shape[1], dim=1))


class Affinity(nn.Module):
    """Equation 3. Its matrix is already in the queries and keys: W[a; b] is the sum of a map of a and a map of b."""

    def __init__(self, width: int, bilinear: bool) -> None:
        super().__init__()
        self.probe = None if bilinear else nn.Parameter(torch.randn(width) / width**0.5)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """Score (..., claims, width) against (..., held, width), giving (..., held, claims)."""
        if self.probe is None:
            return keys @ queries.mT / math.sqrt(queries.shape[-1])
        return (queries.unsqueeze(-3) + keys.unsqueeze(-2)).tanh_() @ self.probe


class Chooser(nn.Module):
    """Scores a candidate from itself and its two contexts, through one tanh layer whose matrix is in the values."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.probe = nn.Parameter(torch.randn(width) / width**0.5)

    def forward(self, own: Tensor, to_claims: Tensor, claims: Tensor, to_groups: Tensor, groups: Tensor) -> Tensor:
        """Take the candidates' affinities to the held claims and groups, and the values of those."""
        attention = torch.cat([to_claims.softmax(-2), to_groups.softmax(-2)], dim=-2)
        return (own + attention.mT @ torch.cat([claims, groups], dim=-2)).tanh_() @ self.probe


class Gcn(nn.Module):
    """The four parts, each of which is exported alone so that a step computes only what it changes."""

    def __init__(self, words: int, width: int, *, bilinear: bool, dropout: float) -> None:
        super().__init__()
        self.encoder = Encoder(words, width, dropout)
        self.to_claims, self.to_groups = Affinity(width, bilinear), Affinity(width, bilinear)
        self.chooser = Chooser(width)


@dataclass(frozen=True)
class Example:
    """A salad made ready for this network. Its vectors are looked up batch by batch, to save memory."""

    salad: Salad
    words: Words

    def __len__(self) -> int:
        return len(self.salad.story.roles)


class _Memory:
    """The held claims, or the held groups, of a batch. Each is compared with all claims once, when it is added."""

    def __init__(self, affinity: Affinity, queries: Tensor, keys: Tensor, values: Tensor, first: Tensor) -> None:
        self._affinity, self._queries, self._items = affinity, queries, torch.cat([keys, values], dim=-1)
        self.held = torch.zeros_like(first)
        self.affinities, self.values = queries.mT[:, :0], values[:, :0]
        self.add(first)

    def add(self, members: Tensor) -> None:
        new = members & ~self.held
        self.held = self.held | new
        real, places = new.float().topk(int(new.sum(dim=1).max()), dim=1)
        items = self._items.gather(1, places[:, :, None].expand(-1, -1, self._items.shape[2]))
        keys, values = items.chunk(2, dim=-1)
        affinities = self._affinity(self._queries, keys) + BARRED * (1 - real[:, :, None])
        self.affinities = torch.cat([self.affinities, affinities], dim=1)
        self.values = torch.cat([self.values, values], dim=1)


def expand(
    network: Gcn, examples: Sequence[Example], rng: Generator, forcing: float = 0, random_gold: bool = False
) -> tuple[Tensor, Tensor]:
    """Grow a hypothesis in each salad. Return the mean loss, and the mean precision of the network's own choices.

    With probability `forcing` a step admits a target claim: the best scored, or with `random_gold` any.
    """
    device = network.chooser.probe.device
    salads = [example.salad for example in examples]
    parts = [rng.integers(len(salad.seeds)) for salad in salads]
    seeds = [marked(salad.seeds[part], len(salad.story.roles)) for salad, part in zip(salads, parts, strict=True)]

    def padded(arrays: Sequence[np.ndarray]) -> Tensor:
        return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True).to(device)

    own, claim_queries, group_queries, *memories = _encode(network, examples, device)
    claims = _Memory(network.to_claims, claim_queries, memories[0], memories[1], padded(seeds))
    first = padded([touched(salad.story, seed) for salad, seed in zip(salads, seeds, strict=True)])
    groups = _Memory(network.to_groups, group_queries, memories[2], memories[3], first)
    subject, filler = padded([s.story.subject for s in salads]), padded([s.story.filler for s in salads])
    real = padded([np.ones_like(seed) for seed in seeds])
    target = padded([salad.owners[part] for salad, part in zip(salads, parts, strict=True)])
    steps = (target & ~claims.held).sum(dim=1).clamp(1, MOST_STEPS)
    losses, hits = own.new_zeros(len(salads)), own.new_zeros(len(salads))
    for step in range(int(steps.max())):
        candidates = (groups.held.gather(1, subject) | groups.held.gather(1, filler)) & real & ~claims.held
        gold = candidates & target
        scores = network.chooser(own, claims.affinities, claims.values, groups.affinities, groups.values)
        scores, gold_scores = scores.masked_fill(~candidates, BARRED), scores.masked_fill(~gold, BARRED)
        live = gold.any(dim=1) & (step < steps)
        losses = losses + (scores.logsumexp(1) - gold_scores.logsumexp(1)) * live
        chosen = scores.argmax(1, keepdim=True)
        hits = hits + gold.gather(1, chosen)[:, 0] * live
        teacher = gold * own.new_tensor(rng.uniform(1, 2, gold.shape)) if random_gold else gold_scores
        forced = live & (own.new_tensor(rng.random(len(salads))) < forcing)
        chosen = torch.where(forced[:, None], teacher.argmax(1, keepdim=True), chosen)
        claims.add(claims.held.scatter(1, chosen, True))
        groups.add(groups.held.scatter(1, torch.cat([subject.gather(1, chosen), filler.gather(1, chosen)], 1), True))
    return (losses / steps).mean(), (hits / steps).mean()


def _encode(network: Gcn, examples: Sequence[Example], device: torch.device) -> list[Tensor]:
    """Encode all salads as one sparse graph, then give each its own padded row."""
    names, types, labels, ends = zip(*(describe(each.salad.story, each.words) for each in examples), strict=True)
    claims, groups = [len(each) for each in labels], [len(each) for each in names]
    arrays = *map(np.concatenate, (names, types, labels)), end_to_end(ends, groups)
    outputs = network.encoder(*(torch.from_numpy(array).to(device) for array in arrays))
    return [_rows(output, counts) for output, counts in zip(outputs, [claims] * 5 + [groups] * 2, strict=True)]


def _rows(flat: Tensor, counts: list[int]) -> Tensor:
    """Cut into one row for each count. A short row is padded with its last member."""
    places = end_to_end([np.arange(max(counts)).clip(max=count - 1) for count in counts], counts)
    return flat.index_select(0, torch.from_numpy(places).to(flat.device)).reshape(len(counts), max(counts), -1)
