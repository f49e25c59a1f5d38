"""The search for stories, against trying every division."""

import numpy as np
import pytest

from rashomon.methods.accounts.counts import Counts
from rashomon.methods.accounts.likelihood import Items
from rashomon.methods.accounts.mixture import search
from rashomon.methods.accounts.partition import Partition


def counts_of(told, voice=1.0):
    told = told[:, told.any(axis=0)] * voice
    rows, columns = told.shape
    kinds, each = np.tile([[0.6], [0.1], [0.2], [0.1]], columns), np.ones(columns)
    items = Items(kinds, 2 * each, each, each, stray=0.01, most=2 * rows)
    cells = np.nonzero(told)
    trials = np.full_like(told, voice)
    unused = dict.fromkeys(("denied", "disputes", "noise", "sided", "answering", "together", "named", "rejected"))
    return Counts(items, np.arange(rows), trials[:, 0], told, trials, statements=cells[0], cells=cells, **unused)


def divisions(length):
    found = [[0]]
    for _ in range(length - 1):
        found = [[*start, story] for start in found for story in range(max(start) + 2)]
    return map(np.array, found)


def test_the_search_usually_finds_the_best_of_all_divisions_and_otherwise_comes_close():
    gaps = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        stories = rng.random((rng.integers(1, 4), 24)) < 0.3
        counts = counts_of(stories[rng.integers(len(stories), size=6)] & (rng.random((6, 24)) < 0.75))
        gaps.append(max(Partition(counts, story).score for story in divisions(6)) - search(counts).score)
    assert sorted(gaps)[-2] < 0.01
    assert max(gaps) < 2


def test_the_score_does_not_depend_on_how_stories_are_numbered():
    counts = counts_of(np.random.default_rng(0).random((5, 12)) < 0.5)
    first, second = (Partition(counts, np.array(story)) for story in ([0, 0, 1, 2, 1], [7, 7, 3, 0, 3]))
    assert first.score == pytest.approx(second.score)


def test_echoes_that_share_one_voice_are_one_story():
    assert len(search(counts_of(np.ones((20, 5), dtype=bool), voice=0.05))) == 1
