"""Several graphs as one batch."""

from collections.abc import Sequence, Sized
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from torch import Tensor

from rashomon.focus.reading import Ints

BATCH = 32

Example = TypeVar("Example", bound=Sized)


def batched(examples: Sequence[Example], rng: Generator) -> list[list[Example]]:
    """Cut into batches of like size, to save on padding, and shuffle those."""
    order = np.argsort(np.array([len(example) for example in examples]) * rng.uniform(1, 1.3, len(examples)))
    starts = rng.permutation(np.arange(0, len(order), BATCH))
    return [[examples[at] for at in order[start : start + BATCH]] for start in starts]


def end_to_end(indices: Sequence[Ints], counts: Sequence[int]) -> Ints:
    """Join arrays of indices, each into its own `count` things, into one array of indices into all the things."""
    starts = np.cumsum([0, *counts[:-1]])
    return np.concatenate([index + start for index, start in zip(indices, starts, strict=True)], axis=-1)


def sum_by(rows: Tensor, index: Tensor, count: int) -> Tensor:
    """Add each row to the one of `count` totals that `index` names."""
    index = index.view(-1, *[1] * (rows.ndim - 1)).expand_as(rows)
    return rows.new_zeros(count, *rows.shape[1:]).scatter_add(0, index, rows)
