"""The default method recovers each rival story whole."""

from statistics import mean, median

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
    aif,
    attack,
    attackers,
    cast,
    claim_of,
    crowd,
    event,
    facts,
    fillers,
    having,
    need,
    payment,
    table,
    told,
)

import rashomon
from rashomon.errors import NoAnswerError
from rashomon.evaluate.metrics import evaluate
from rashomon.evaluate.simulator import simulate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RED_STORY = attack(RED, "mortar") + payment("Amber Bank", RED)
BLUE_STORY = attack(BLUE, "drone") + payment("Cobalt Trust", BLUE)
GREEN_STORY = attack(GREEN, "limpet mine") + payment("Jade Shipping", GREEN)


def whole(story):
    return {(row["event"], row["role"], row["filler"]) for row in story}


def says_no_rival(result):
    return any("no rival" in note.lower() for note in result.notes)


def test_three_stories_come_back_whole_and_in_order_of_support():
    result = rashomon.generate(
        table(told("a b", RED_STORY), told("c d e f", BLUE_STORY), told("g h i", GREEN_STORY)), need()
    )
    assert result.method == "accounts"
    assert [facts(h) for h in result.hypotheses] == [whole(BLUE_STORY), whole(GREEN_STORY), whole(RED_STORY)]
    assert [set(h.sources) for h in result.hypotheses] == [set("cdef"), set("ghi"), set("ab")]
    assert [h.support for h in result.hypotheses] == pytest.approx([4 / 9, 3 / 9, 2 / 9], abs=0.08)
    assert not says_no_rival(result)


def test_two_sources_that_each_name_an_attacker_give_two_accounts():
    assert sorted(attackers(accounts(table(told("a", attack(RED)), told("b", attack(BLUE)))))) == [BLUE, RED]


def test_two_sources_with_one_claim_each_give_two_accounts():
    graph = table(told("a", attack(RED, target=())), told("b", attack(BLUE, target=())))
    assert sorted(attackers(accounts(graph, need(ATTACKER, attack="the attack")))) == [BLUE, RED]


def test_two_sources_with_one_claim_each_that_complete_each_other_give_one_account():
    (only,) = accounts(table(told("a", attack()), told("b", attack(RED, target=()))))
    assert facts(only) == whole(attack(RED))


def test_sources_that_blame_someone_count_though_another_source_named_the_target():
    graph = table(told("a", attack()), told("b c", attack(RED, target=())), told("d e", attack(BLUE, target=())))
    assert sorted(attackers(accounts(graph))) == [BLUE, RED]


@pytest.mark.parametrize("sources", [1, 2, 12])
def test_one_story_gives_one_hypothesis_and_says_that_it_has_no_rival(sources):
    result = rashomon.generate(table(told(crowd("s", sources), RED_STORY)), need())
    (only,) = result.hypotheses
    assert (facts(only), only.support, len(only.sources)) == (whole(RED_STORY), 1, sources)
    assert says_no_rival(result)


def test_asking_for_the_best_account_alone_does_not_deny_that_it_has_rivals():
    result = rashomon.generate(table(told("a b c", RED_STORY), told("d e", BLUE_STORY)), need(), top=1)
    assert attackers(result.hypotheses) == [RED]
    assert not says_no_rival(result)
    assert result.hypotheses[0].support == pytest.approx(0.6, abs=0.1)


def test_parts_of_one_story_are_put_together():
    parts = [attack(RED), attack(RED, "mortar"), attack(weapon="mortar"), attack(RED) + payment("Amber Bank", RED)]
    (only,) = accounts(table(*(told(f"a{n} b{n}", part) for n, part in enumerate(parts))))
    assert facts(only) == whole(RED_STORY)


def test_two_stories_and_ten_near_copies_give_two():
    stories = (RED_STORY, BLUE_STORY)
    copies = [told(f"copy{n}", [row for i, row in enumerate(stories[n % 2]) if i != 2 + n % 3]) for n in range(10)]
    found = accounts(table(told("a", RED_STORY), told("b", BLUE_STORY), *copies))
    assert sorted(map(facts, found), key=sorted) == sorted(map(whole, stories), key=sorted)


def test_rival_stories_share_claims():
    death = event("the death", "Life.Die", Victim="Mirela Tosk", Place=BRIDGE)
    red, blue = attack(RED, "mortar") + death, attack(BLUE, "mortar") + death
    assert [facts(h) for h in accounts(table(told("a b c d", red), told("e f g", blue)))] == [whole(red), whole(blue)]


def test_stories_that_agree_on_the_attacker_and_differ_on_his_paymaster_are_rivals():
    pays = [event("the fee", "Transaction.TransferMoney", Giver=giver, Recipient=RED) for giver in ("Amber", "Cobalt")]
    found = accounts(table(told("a b c d", attack(RED), pays[0]), told("e f g", attack(RED), pays[1])))
    assert [fillers(h, "Giver", "the fee") for h in found] == [{"Amber"}, {"Cobalt"}]


def test_a_detail_that_two_sources_differ_on_does_not_set_the_support_of_fifty():
    red, blue = attack(RED) + payment("Amber Bank", RED), attack(RED) + payment("Cobalt Trust", RED)
    weapons = told("a", red, attack(weapon="mortar")), told("b", blue, attack(weapon="drone"))
    found = accounts(table(told(crowd("s", 40), red), told(crowd("t", 10), blue), *weapons))
    assert [h.support for h in found] == pytest.approx([0.8, 0.2], abs=0.05)


def test_attackers_that_sources_name_together_are_partners():
    assert attackers(accounts(table(told("a b c", attack([RED, BLUE]))))) == [f"{BLUE} and {RED}"]


def test_where_no_answer_prevails_each_named_one_gets_an_account():
    deeds = [event(f"aftermath {n}", "Life.Injure", Victim=f"Passenger {n}", Place=BRIDGE) for n in range(12)]
    suspects = [RED, BLUE, GREEN, "Orsk Holdings", "Ilya Dorn"]
    found = accounts(table(*(told(f"s{n}", attack(who), *deeds) for n, who in enumerate(suspects))))
    assert sorted(attackers(found)) == sorted(suspects)


def test_one_attack_may_have_five_targets():
    targets = [BRIDGE, "toll house", "ferry", "customs shed", "lighthouse"]
    (only,) = accounts(table(told("a b c", attack(RED, target=targets))))
    assert fillers(only, "Target") == set(targets)


def test_a_source_that_relays_both_stories_does_not_merge_them(tmp_path):
    found = accounts(table(told("a b c", RED_STORY), told("d e", BLUE_STORY), told("wire", RED_STORY, BLUE_STORY)))
    assert [facts(h) for h in found] == [whole(RED_STORY), whole(BLUE_STORY)]


def test_what_is_beside_the_point_stays_out():
    wedding = event("the wedding", "Life.Marry", Person=["Benno Larkspur", "Ilse Quay"], Place="Port Ombra")
    in_town = event("the attack", "Conflict.Attack", Place="Port Ombra")
    reports = told("a b c", RED_STORY, in_town), told("d e", BLUE_STORY, in_town), told("a x y z", wedding)
    found = accounts(table(*reports))
    assert attackers(found) == [RED, BLUE]
    assert not any("Benno Larkspur" in cast(h) or set("xyz") & set(h.sources) for h in found)


def test_the_need_decides_which_dispute_is_told():
    raids = [attack(who, target="Corvane Quarry", name="the raid") for who in (RED, GREEN)]
    graph = table(told("a b", RED_STORY), told("c d", BLUE_STORY), told("e f g h", raids[0]), told("i j k", raids[1]))
    assert sorted(attackers(accounts(graph))) == [BLUE, RED]
    assert [fillers(h, of="the raid") for h in accounts(graph, need(bridge="Corvane Quarry"))] == [{RED}, {GREEN}]


def test_a_minority_account_survives_beside_a_dominant_one():
    found = accounts(table(told(crowd("many", 60), RED_STORY), told("a b", BLUE_STORY)))
    assert [facts(h) for h in found] == [whole(RED_STORY), whole(BLUE_STORY)]


@pytest.mark.parametrize("shared_voice", ["quote", "speaker", "outlet"])
def test_twenty_echoes_do_not_beat_three_independent_reports(shared_voice):
    echoes = told(crowd("echo", 20), RED_STORY, **{shared_voice: "The Ministry"})
    independent = [told(source, BLUE_STORY, **{shared_voice: f"Witness {source}"}) for source in "abc"]
    assert attackers(accounts(table(echoes, *independent))) == [BLUE, RED]


def test_twenty_reports_in_their_own_words_beat_three():
    reports = [told(f"s{n}", RED_STORY if n < 20 else BLUE_STORY, quote=f"Wording {n}") for n in range(23)]
    assert attackers(accounts(table(*reports))) == [RED, BLUE]


@pytest.mark.parametrize(("doubted", "other"), [(RED, BLUE), (BLUE, RED)])
class TestBetweenEqualNumbers:
    def test_confidence_decides(self, doubted, other):
        graph = table(told("a b c", attack(doubted), confidence=0.4), told("d e f", attack(other), confidence=0.95))
        first, second = accounts(graph)
        assert attackers([first, second]) == [other, doubted]
        assert first.support > second.support

    def test_hedging_decides(self, tmp_path, doubted, other):
        graph = aif(tmp_path, told("a b c", attack(doubted), attribute="Hedged"), told("d e f", attack(other)))
        assert attackers(accounts(graph)) == [other, doubted]

    def test_denial_decides_and_is_shown(self, doubted, other):
        denial = told("x y", attack(doubted, target=()), stance="denies")
        first, second = accounts(table(told("a b c", attack(doubted)), told("d e f", attack(other)), denial))
        assert attackers([first, second]) == [other, doubted]
        assert first.support > second.support
        claim = claim_of(second, doubted)
        assert (sorted(claim.sources), sorted(s.source for s in claim.denials)) == (list("abc"), list("xy"))
        assert not set("xy") & set(second.sources)


def test_denials_alone_give_no_account():
    with pytest.raises(NoAnswerError, match="asserted"):
        accounts(table(told("a b", attack(RED), stance="denies")))


def test_an_attacker_who_is_only_denied_leaves_the_question_open():
    (only,) = accounts(table(told("a b", attack(), having(attack(RED, target=()), stance="denies"))))
    assert (fillers(only), only.unfilled) == (set(), ("who",))


@pytest.mark.parametrize("size", [3, 555])
def test_a_hypothesis_grows_as_far_as_its_evidence(size):
    deeds = [event(f"deed {n}", "Movement.TransportArtifact", Transporter=RED) for n in range(size)]
    first, second = accounts(table(told("a b c", attack(RED), *deeds), told("d e", BLUE_STORY)))
    assert len(first.claims) == size + 2
    assert facts(second) == whole(BLUE_STORY)


def test_mentions_that_no_one_has_joined_are_read_as_one(tmp_path):
    found = accounts(aif(tmp_path, told("a b c", RED_STORY), told("d e", BLUE_STORY), clustered=False))
    assert [facts(h) for h in found] == [whole(RED_STORY), whole(BLUE_STORY)]
    assert [len(claim_of(h, who).filler.mentions) for h, who in zip(found, (RED, BLUE), strict=True)] == [3, 2]


def test_one_merged_source_is_still_untangled():
    found = accounts(table(told("merged", RED_STORY, BLUE_STORY)), need(TARGET, ATTACKER))
    assert {RED, BLUE} <= {who for h in found for who in fillers(h)}
    for hypothesis in found:
        assert ("Amber Bank" in cast(hypothesis), "Cobalt Trust" in cast(hypothesis)) == (
            RED in fillers(hypothesis),
            BLUE in fillers(hypothesis),
        )


def test_every_score_explains_itself():
    reports = told("a b c", RED_STORY), told("d e", BLUE_STORY)
    red, blue = accounts(table(*(having(rows, quote=f"As {rows[0]['source']} saw it") for rows in reports)))
    assert red.support + blue.support == pytest.approx(1, abs=0.001)
    assert red.score and blue.score
    ours, theirs = claim_of(red, RED), claim_of(blue, BLUE)
    assert 0.5 < ours.probability <= 1
    assert ours.answers == ("who",)
    assert [(s.source, s.spans[0].quote) for s in ours.statements] == [(source, "As a saw it") for source in "abc"]
    assert [(conflict.claim, conflict.hypotheses) for conflict in ours.conflicts] == [(theirs.id, (2,))]
    assert ours.conflicts[0].reason
    shared = claim_of(red, BRIDGE, "Target")
    assert (shared.id, shared.conflicts) == (claim_of(blue, BRIDGE, "Target").id, ())


def test_a_corroborated_claim_is_surer_than_a_lone_one():
    (only,) = accounts(table(told("a b c d", attack(RED)), told("a", attack(weapon="mortar", target=()))))
    assert claim_of(only, RED).probability > claim_of(only, "mortar", "Instrument").probability


def test_the_demo_gives_its_three_accounts_from_either_form():
    demo = rashomon.__path__[0] + "/demo/"
    claims = rashomon.open_graph(demo + "claims.csv")
    for found in (
        accounts(rashomon.open_graph(demo + "kb.ttl"), rashomon.read_need(demo + "need.xml")),
        accounts(claims, rashomon.ask(claims, BRIDGE)),
    ):
        blamed = [{c.filler.name for c in h.claims if c.role.lower() == "attacker" and c.answers} for h in found]
        assert blamed == [{"Greywater Security"}, {"Free Uplands Brigade"}, {"Section Nine"}]
        assert not any(c.filler.name == "Benno Larkspur" for h in found for c in h.claims)


@pytest.mark.parametrize(("regime", "floor"), [("clean", 0.85), ("sparse", 0.68), ("noisy", 0.75), ("salad", 0.75)])
def test_simulated_stories_are_recovered(tmp_path, regime, floor):
    """The floors guard against regressions. The targets, and which are missed, are in docs/benchmarks.md."""
    scores = []
    for seed in (101, 102):
        case = simulate(tmp_path / str(seed), regime, seed, stories=3, compress=False)
        scores.append(
            evaluate(rashomon.generate(rashomon.open_graph(case.graph), rashomon.read_need(case.need)), case.truth)
        )
    assert mean(score.f1 for score in scores) >= floor


def test_one_story_with_many_errors_usually_keeps_most_of_the_support(tmp_path):
    supports = []
    for seed in range(201, 206):
        case = simulate(tmp_path / str(seed), "noisy", seed, stories=1, background=30, compress=False)
        result = rashomon.generate(rashomon.open_graph(case.graph), rashomon.read_need(case.need))
        supports.append(result.hypotheses[0].support)
    assert median(supports) > 0.5


def test_mh17_has_an_account_for_each_side(shared):
    graph = rashomon.open_graph(shared / "data/kbs/ldc-2018-seedling/T101.all.ttl")
    found = accounts(graph, rashomon.read_need(shared / "data/needs/mh17.xml"))

    def ids(group):
        return {mention.iri[-5:] for mention in group.mentions}

    def given(hypothesis, role):
        own = [claim for claim in hypothesis.claims if claim.role == role and "E0064" in ids(claim.subject)]
        return {id for claim in own for id in ids(claim.filler)}

    one_side, other_side = {"E0035", "E0036"}, {"E0047", "E0043"}
    assert any("E0035" in given(h, "Attacker") and "E0084" in given(h, "Instrument") for h in found[:5])
    assert any(other_side & given(h, "Attacker") for h in found[:5])
    assert not any(one_side & given(h, "Attacker") and other_side & given(h, "Attacker") for h in found)
    answers = [(frozenset(given(h, "Attacker")), frozenset(given(h, "Instrument"))) for h in found]
    assert len(set(answers)) == len(found)
    assert any("E0043" in who and "E0045" in weapon for who, weapon in answers[:5])
    for hypothesis in found[:5]:
        assert any("E0064" not in ids(claim.subject) for claim in hypothesis.claims)


def test_a_question_with_three_edges_is_answered_by_each_story():
    found = accounts(table(told("a b c", RED_STORY), told("d e", attack(BLUE))), need(TARGET, ATTACKER, WEAPON))
    assert [(fillers(h), fillers(h, "Instrument"), h.unfilled) for h in found] == [
        ({RED}, {"mortar"}, ()),
        ({BLUE}, set(), ("weapon",)),
    ]
