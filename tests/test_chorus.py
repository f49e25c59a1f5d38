"""The `chorus` network: what it is given, and what may not change its verdict."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rashomon.learn.newsrooms import newsroom
from rashomon.learn.variations import Variations
from rashomon.methods.accounts.grouping import find_stories
from rashomon.networks.chorus import CENTRAL
from rashomon.networks.hearing import Hearing, Verdict

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def rooms():
    return [newsroom(seed) for seed in (1, 3, 5)]


def hear(chorus):
    return Hearing(chorus, chorus.concerned())


def varied(rooms, seed):
    return Variations(np.random.default_rng(seed)).of(rooms[seed % len(rooms)])


@given(seed=seeds)
def test_a_hearing_has_each_mention_once_and_every_teller_of_the_event(rooms, seed):
    chorus = varied(rooms, seed).chorus
    hearing, expected, tellers = hear(chorus), set(), set()
    for report, claim in zip(chorus.report, chorus.claim, strict=True):
        if report in hearing.reports:
            expected |= {(report, chorus.subject[claim]), (report, chorus.filler[claim])}
            expected.add((report, len(chorus.groups) + claim))
        if chorus.groups[chorus.subject[claim], CENTRAL]:
            tellers.add(report)
    inputs = hearing.inputs(np.ones((len(hearing.reports), 1), dtype=bool), settled=True)
    assert sorted(zip(hearing.reports[inputs[4]], hearing.items[inputs[5]], strict=True)) == sorted(expected)
    assert tellers <= set(hearing.reports[hearing.tells])
    assert all(np.isfinite(array).all() for array in inputs)


@given(seed=seeds)
def test_a_variation_credits_each_fact_of_a_story_once(rooms, seed):
    room = varied(rooms, seed)
    for held, stated in zip(room.holds, room.stated(), strict=True):
        assert len(set(room.fact[stated])) == stated.sum()
        assert set(room.fact[stated]) <= set(room.fact[held])


def test_the_verdict_depends_neither_on_the_order_of_reports_nor_on_that_of_lines(rooms):
    room = rooms[0]
    chorus, reports = room.chorus, room.chorus.concerned()
    lines = room.story[reports, None] == np.unique(room.story[reports])
    plain = Hearing(chorus, reports).verdict(lines, settled=True)
    last = chorus.report.max()
    mirrored = Hearing(replace(chorus, report=last - chorus.report), last - reports[::-1])
    other = mirrored.verdict(lines[::-1, ::-1], settled=True)
    assert other.tells[::-1, ::-1] == pytest.approx(plain.tells, abs=1e-3)
    assert other.holds[:, ::-1] == pytest.approx(plain.holds, abs=1e-3)


def stories_given(same):
    everyone = np.ones(len(same))
    verdict = Verdict(np.array(same), everyone, None)
    leads = np.arange(len(same))
    return find_stories(
        SimpleNamespace(
            reports=leads,
            voice=everyone,
            tells=everyone > 0,
            answers=everyone > 0,
            leads=lambda most: leads,
            verdict=lambda *_, **__: verdict,
        )
    )


@pytest.mark.parametrize(("chance", "count"), [(0.45, 2), (0.1, 3)])
def test_a_report_that_could_tell_either_story_is_no_third_one(chance, count):
    first, second = [1, 1, 0, 0, chance], [0, 0, 1, 1, chance]
    story, _ = stories_given([first, first, second, second, [chance] * 4 + [1]])
    assert story[0] == story[1] != story[2] == story[3]
    assert len(set(story)) == count


def test_rehearsal_lowers_the_loss_and_a_batch_is_its_lessons(rooms):
    torch = pytest.importorskip("torch", reason="training needs the extra `train`")
    from rashomon.learn.chorus import ChorusNetwork
    from rashomon.learn.rehearsal import collate, lesson, loss, rehearse

    torch.manual_seed(0)
    network, rng = ChorusNetwork(16), np.random.default_rng(0)
    lessons = [lesson(room, 4, rng, settled=False) for room in rooms]
    before = loss(network, collate(lessons)).item()
    assert before == pytest.approx(np.mean([loss(network, collate([own])).item() for own in lessons]), rel=1e-4)
    rehearse(network, rooms, 25, rng)
    assert loss(network, collate(lessons)).item() < 0.8 * before
