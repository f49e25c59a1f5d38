"""One source says everything, so the stories must be told apart by how their claims hang together."""

import random
from itertools import pairwise

import numpy as np
import pytest
from aif_text import member
from newsroom import (
    ATTACKER,
    BLUE,
    BRIDGE,
    RED,
    TARGET,
    WEAPON,
    accounts,
    aif,
    attack,
    attackers,
    cast,
    claim_of,
    event,
    facts,
    fillers,
    mention,
    need,
    payment,
    relation,
    table,
    told,
)

import rashomon
from rashomon.decisions import Verdict
from rashomon.evaluate.metrics import evaluate
from rashomon.evaluate.simulator import simulate
from rashomon.networks.knots import Tangle
from rashomon.read.need import read_need


def purchase(buyer, seller, goods):
    return event(f"{buyer} buys", "Transaction.TransferOwnership", Recipient=buyer, Giver=seller, Artifact=goods)


def arrest(detainee):
    return event(f"{detainee} is held", "Justice.ArrestJailDetain", Detainee=detainee, Jailer="Harbour Police")


def chain(start, length):
    """Return payments that lead ever further from someone."""
    names = [start, *(f"Agent {number} of {start}" for number in range(length))]
    return [payment(giver, recipient) for recipient, giver in pairwise(names)]


RED_STORY = [payment("Orsk Holdings", RED), purchase(RED, "Orsk Holdings", "mortar"), payment(RED, "Ilya Dorn")]
BLUE_STORY = [payment("Tessaly Trust", BLUE), purchase(BLUE, "Mira Voss", "drone")]
SALAD = [attack([RED, BLUE], ["mortar", "drone"]), *RED_STORY, *BLUE_STORY]


def salad(*events):
    return table(told("wire", *events))


def article(folder, first, second, *events):
    """Return one source that mentions the attack twice, each time with an attacker and a weapon."""
    tellings = attack(*first, name="first"), attack(*second, name="second")
    same = "".join(member(mention("wire", name), mention("cluster", "attack")) for name in ("first", "second"))
    return aif(folder, told("wire", *tellings, *events), clustered=False, more=same)


def test_each_rival_gets_its_own_story_and_weapon_and_the_fuller_comes_first():
    red, blue = accounts(salad(*SALAD))
    assert cast(red) == {BRIDGE, RED, "Orsk Holdings", "mortar", "Ilya Dorn"}
    assert cast(blue) == {BRIDGE, BLUE, "Tessaly Trust", "Mira Voss", "drone"}
    assert (fillers(red, "Instrument"), fillers(blue, "Instrument")) == ({"mortar"}, {"drone"})
    assert red.support > blue.support


def test_stories_that_meet_at_the_police_stay_two():
    red, blue = accounts(salad(*SALAD, arrest(RED), arrest(BLUE)))
    assert "Harbour Police" in cast(red) & cast(blue)
    assert BLUE not in cast(red)
    assert RED not in cast(blue)


def test_a_death_at_the_entry_point_is_common_ground():
    death = event("the death", "Life.Die", Victim="toll keeper", Place=BRIDGE)
    assert ["toll keeper" in cast(account) for account in accounts(salad(*SALAD, death))] == [True, True]


def test_a_long_story_merged_in_at_a_minor_figure_is_left_out():
    stray = [payment("Ferry Union", "Ilya Dorn"), *(payment("Ferry Union", f"Clerk {n}") for n in range(10))]
    red, _ = accounts(salad(*SALAD, *stray))
    assert "Ilya Dorn" in cast(red)
    assert not any(name.startswith("Clerk") for name in cast(red))


def test_chances_fall_along_the_path_from_the_answer():
    red, _ = accounts(salad(*SALAD, *chain(RED, 2)))
    near, far = (claim_of(red, f"Agent {number} of {RED}", "Giver").probability for number in range(2))
    assert claim_of(red, RED).probability == 1 > near > far


def test_one_story_is_kept_whole_however_far_it_goes():
    events = [attack(RED, ["mortar", "drone"]), *RED_STORY, *chain(RED, 12)]
    (only,) = accounts(salad(*events), need(TARGET, ATTACKER, WEAPON), hops=20)
    assert len(only.claims) == sum(map(len, events))


@pytest.mark.parametrize(
    "tie",
    [
        [event("the talks", "Contact.Meet", Participant=[RED, BLUE])],
        [relation(f"{who} serves", "Affiliation", Member=who, Side="Upland League") for who in (RED, BLUE)],
    ],
)
def test_attackers_who_are_otherwise_linked_acted_together(tie):
    found = accounts(salad(attack([RED, BLUE]), *RED_STORY, payment("Tessaly Trust", BLUE), *tie))
    assert attackers(found) == [f"{BLUE} and {RED}"]


def test_attackers_of_opposed_sides_are_rivals_although_they_met():
    sides = [relation(f"{who} serves", "Affiliation", Member=who, Side=f"{who}'s state") for who in (RED, BLUE)]
    found = accounts(salad(attack([RED, BLUE]), event("the talks", "Contact.Meet", Participant=[RED, BLUE]), *sides))
    assert sorted(attackers(found)) == [BLUE, RED]


def test_an_article_that_relays_two_accounts_gives_both_whole(tmp_path):
    events = *RED_STORY, *chain(RED, 6), *BLUE_STORY, arrest(RED), arrest(BLUE)
    red, blue = accounts(article(tmp_path, (RED, "rifle"), (BLUE, "mine"), *events), hops=20)
    assert {RED, "rifle", f"Agent 5 of {RED}"} <= cast(red)
    assert {BLUE, "mine", "Mira Voss"} <= cast(blue)
    assert cast(red) & cast(blue) == {BRIDGE, "Harbour Police"}


def test_two_accounts_that_differ_in_the_weapon_share_the_attackers_story(tmp_path):
    first, second = accounts(article(tmp_path, (RED, "rifle"), (RED, "mine"), *RED_STORY))
    assert cast(first) ^ cast(second) == {"rifle", "mine"}
    assert {RED, "Ilya Dorn"} <= cast(first)


@pytest.mark.parametrize(("accept", "left"), [(True, RED), (False, BLUE)])
def test_a_verdict_on_an_answer_leaves_one_story_as_it_was(accept, left):
    graph = salad(*SALAD)
    before = accounts(graph)
    claim = claim_of(before[0], RED)
    (after,) = accounts(graph, decisions=[Verdict(claim.subject.id, "Attacker", claim.filler.id, accept)])
    assert facts(after) == facts(before[attackers(before).index(left)])


@pytest.mark.parametrize("rows", [told("wire", *SALAD) + told("x", attack()), told("wire x", *SALAD, outlet="Wire")])
def test_a_bare_mention_or_a_copy_leaves_the_stories_apart(rows):
    assert list(map(facts, accounts(table(rows)))) == list(map(facts, accounts(salad(*SALAD))))


def test_denial_and_low_confidence_count_against_the_fuller_story():
    denied = table(told("wire", *SALAD), told("x y z", attack(RED, target=()), stance="denies"))
    rest = told("wire", attack(BLUE), *RED_STORY, *BLUE_STORY)
    doubted = table(rest, told("wire", attack(RED, target=()), confidence=0.05))
    assert attackers(accounts(denied)) == attackers(accounts(doubted)) == [BLUE, RED]


def test_the_order_of_the_rows_changes_nothing():
    rows = told("wire", *SALAD, arrest(RED), arrest(BLUE), *chain(BLUE, 3))
    assert accounts(table(rows)) == accounts(table(random.Random(0).sample(rows, len(rows))))


def test_a_crowd_of_rivals_is_cut_to_the_most_told_and_the_result_says_so():
    result = rashomon.generate(salad(attack([*(f"Suspect {n}" for n in range(30)), RED]), *RED_STORY), need())
    assert attackers(result.hypotheses)[0] == RED
    assert "20 rival answers at most" in " ".join(result.notes)


@pytest.mark.parametrize("favourite", [RED, BLUE])
def test_the_network_decides_an_event_that_both_stories_reach_alike(monkeypatch, favourite):
    def opinion(tangle, model):
        names = np.array(tangle.story.names)[tangle.story.filler]
        return np.where((names == favourite)[:, None] & ~tangle.answers, 0.9, 0.1)

    monkeypatch.setattr(Tangle, "chances", opinion)
    found = accounts(
        salad(attack([RED, BLUE]), event("the talks", "Contact.Meet", Participant=[RED, BLUE], Place="inn"))
    )
    assert attackers(account for account in found if "inn" in cast(account)) == [favourite]


def test_simulated_salads_are_mostly_recovered(tmp_path):
    scores = []
    for seed in range(6):
        made = simulate(tmp_path / str(seed), "salad", seed)
        scores.append(evaluate(rashomon.generate(rashomon.open_graph(made.graph), read_need(made.need)), made.truth))
    assert np.mean([score.f1 for score in scores]) > 0.75
    assert np.mean([score.edge_coherence for score in scores]) > 0.8
