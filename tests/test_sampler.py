"""The `sampler` method: sequential Monte Carlo from the seeds outwards."""

import pytest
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
    attackers,
    cast,
    facts,
    fillers,
    need,
    payment,
    table,
    told,
)

import rashomon
from rashomon.evaluate.metrics import evaluate
from rashomon.evaluate.simulator import simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sample(graph, question=None, **settings):
    return accounts(graph, question, "sampler", **settings)


@pytest.fixture(scope="module")
def dispute():
    """Three suspects, each at the end of a chain of five payments."""

    def story(who):
        links = [who, *(f"{who.split()[0]} account {number}" for number in range(1, 6))]
        return attack(who), *map(payment, links[1:], links)

    return table(told("a b c d", *story(RED)), told("e f g", *story(BLUE)), told("h i", *story(GREEN)))


def test_each_answer_comes_once_before_any_comes_twice(dispute):
    assert attackers(sample(dispute)[:3]) == [RED, BLUE, GREEN]


@pytest.mark.parametrize("top", [1, 4, 12])
def test_it_returns_the_best_distinct_samples(dispute, top):
    found = sample(dispute, top=top)
    assert len({frozenset(facts(hypothesis)) for hypothesis in found}) == len(found) == top


def test_the_edges_of_the_frame_come_first_and_all_else_hangs_on_them(dispute):
    for hypothesis in sample(dispute):
        assert {edge for claim in hypothesis.claims[:2] for edge in claim.answers} == {"bridge", "who"}
        reached = {hypothesis.claims[0].subject.id}
        for claim in hypothesis.claims:
            assert reached & {claim.subject.id, claim.filler.id}
            reached |= {claim.subject.id, claim.filler.id}


def test_near_claims_are_admitted_more_often_than_far_ones(dispute):
    casts = [cast(h) for seed in range(3) for h in sample(dispute, top=15, seed=seed, hops=8) if fillers(h) == {RED}]
    near, far = (sum(f"Red account {step}" in held for held in casts) for step in (1, 5))
    assert near > far


def test_a_soft_rule_is_a_weight(dispute, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[rules."one filler per role"]\npenalty = 0')
    free, weighed = (sum(len(fillers(h)) > 1 for h in sample(dispute, top=20, rules=r)) for r in (rules, None))
    assert free > weighed


def test_a_seed_repeats_and_another_draws_other_samples(dispute):
    assert sample(dispute, seed=5) == sample(dispute, seed=5) != sample(dispute, seed=6)


def test_a_graph_of_one_claim_gives_that_claim():
    (only,) = sample(table(told("a", attack())))
    assert (facts(only), only.support) == ({("the attack", "Target", BRIDGE)}, 1)


def test_the_best_answers_keep_each_weapon_with_its_attacker():
    graph = table(told("a b c", attack(RED, "mortar")), told("d e f", attack(BLUE, "drone")))
    found = sample(graph, need(TARGET, ATTACKER, WEAPON), top=2)
    assert sorted(sorted(cast(h) - {BRIDGE}) for h in found) == [[BLUE, "drone"], [RED, "mortar"]]


def test_it_recovers_a_fair_part_of_simulated_stories(tmp_path):
    case = simulate(tmp_path, "clean", 101, stories=3, compress=False)
    result = rashomon.generate(rashomon.open_graph(case.graph), rashomon.read_need(case.need), "sampler")
    scores = evaluate(result, case.truth)
    assert scores.coverage >= 0.5
    assert scores.f1 >= 0.3


def test_mh17_gets_several_answers_to_who_attacked_and_with_what(shared):
    graph = rashomon.open_graph(shared / "data/kbs/ldc-2018-seedling/T101.all.ttl")
    found = sample(graph, rashomon.read_need(shared / "data/needs/mh17.xml"))
    for role in ("Attacker", "Instrument"):
        assert len({c.filler.id for h in found for c in h.claims if c.answers and c.role == role}) >= 3
