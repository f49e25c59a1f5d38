"""Articles that go through several versions of the event, each in a mention of its own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsroom import (
    ATTACKER,
    BLUE,
    BRIDGE,
    GREEN,
    RED,
    TARGET,
    WEAPON,
    accounts,
    attack,
    crowd,
    mention,
    need,
    payment,
    told,
    turtle,
)

import rashomon
from rashomon.methods.accounts.passages import in_passages
from rashomon.networks.chorus import Chorus

VERSIONS = {RED: ("mortar", "Amber Bank"), BLUE: ("drone", "Cobalt Trust"), GREEN: ("barge", "Jade Fund")}


def article(sources, *attackers):
    """Each version has its own weapon and payment."""
    versions = [attack(who, VERSIONS[who][0], name=f"attack {n}") for n, who in enumerate(attackers)]
    return told(sources, *versions, *(payment(VERSIONS[who][1], who) for who in attackers))


def press(folder, *articles):
    """Return AIF in which every mention of an attack is in one cluster."""
    text = turtle(*articles)
    for number in range(1, len(VERSIONS)):
        text = text.replace(mention("cluster", f"attack {number}"), mention("cluster", "attack 0"))
    (folder / "kb.ttl").write_text(text)
    return rashomon.open_graph(folder / "kb.ttl")


def named(account):
    return frozenset(claim.filler.name for claim in account.claims) - {BRIDGE}


def whole(who):
    return frozenset({who, *VERSIONS[who]})


@pytest.mark.parametrize("papers", [2, 5, 20])
def test_papers_that_all_give_every_version_yield_each_one_whole(tmp_path, papers):
    found = accounts(press(tmp_path, article(crowd("paper", papers), RED, BLUE, GREEN)))
    assert sorted(map(named, found), key=sorted) == sorted(map(whole, VERSIONS), key=sorted)
    assert [account.support for account in found] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert all(len(account.sources) == papers for account in found)


def test_a_version_that_is_only_ever_told_beside_another_is_an_account(tmp_path):
    first, second = accounts(press(tmp_path, article(crowd("r", 8), RED), article("a b c d", RED, BLUE)))
    assert (named(first), named(second)) == (whole(RED), whole(BLUE))
    assert second.support == pytest.approx(2 / 12, abs=0.02)
    assert set(second.sources) == set("abcd")


def test_mentions_that_agree_or_name_other_victims_are_one_version(tmp_path):
    mentions = attack(RED, name="attack 0"), attack(weapon="mortar", name="attack 1")
    graph = press(tmp_path, told("a b c", *mentions, attack(RED, target="toll house", name="attack 2")))
    (only,) = rashomon.generate(graph, need()).hypotheses
    assert named(only) == {RED, "mortar", "toll house"}


def test_a_version_without_a_suspect_lends_no_support_to_another_suspect(tmp_path):
    aside = told("a b c", attack(weapon="drone", name="attack 1"))
    found = accounts(
        press(tmp_path, article("a b c", RED), aside, article("x y", BLUE)), need(TARGET, ATTACKER, WEAPON)
    )
    assert [named(account) for account in found] == [whole(RED), whole(BLUE)]
    assert [account.support for account in found] == pytest.approx([0.6, 0.4], abs=0.02)


def chorus_of(rows):
    """A row is a report, a telling and a claim. Claims 0 to 2 name attackers, 3 to 5 weapons, the rest others."""
    report, telling, claim = np.array(sorted(rows)).T
    numbers = np.arange(12)
    roles, groups = np.zeros((12, 4), dtype=bool), np.ones((14, 6), dtype=bool)
    roles[:6, 1:3], groups[1:, 0] = True, False
    return Chorus(
        report=report,
        claim=claim,
        telling=report * 20 + telling + 10 * (claim >= 6),
        share=np.ones(len(claim)),
        cues=np.zeros((len(claim), 3)),
        subject=(numbers >= 6).astype(int),
        filler=2 + numbers % 8,
        slot=numbers // 3,
        roles=roles,
        groups=groups,
    )


@given(st.sets(st.tuples(st.integers(0, 2), st.integers(0, 4), st.integers(0, 11)), min_size=1))
def test_passages_keep_tellings_whole_and_a_report_at_one_vote(rows):
    before = chorus_of(rows)
    after = in_passages(before, 3)
    assert len(set(zip(after.report, before.report, strict=True))) == len(set(after.report))
    assert len(set(zip(after.report, after.telling, strict=True))) == len(set(after.telling))
    assert set(after.report) == set(before.report) | set(range(3, after.report.max() + 1))
    votes = dict(zip(zip(before.report, after.claim, after.report, strict=True), after.share, strict=True))
    for said in set(zip(before.report, before.claim, strict=True)):
        assert sum(share for key, share in votes.items() if key[:2] == said) == pytest.approx(1)
    for report in set(before.report):
        given = {}
        for telling, claim in np.c_[before.telling, before.claim][(before.report == report) & (before.claim < 6)]:
            given.setdefault((claim // 3, telling), set()).add(claim)
        contradicts = any(a[0] == b[0] and not given[a] & given[b] for a in given for b in given)
        assert contradicts or len(set(after.report[before.report == report])) == 1
