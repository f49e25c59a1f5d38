"""What counts as a rival account, and who decides where sources are too few to corroborate each other."""

import numpy as np
import pytest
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
    crowd,
    event,
    facts,
    having,
    need,
    payment,
    relation,
    table,
    told,
)

import rashomon
from rashomon.decisions import Trust, Verdict
from rashomon.methods.accounts import mixture
from rashomon.networks.coherence import Coherence

STORY = attack(RED, "mortar") + payment("Amber Bank", RED) + payment(RED, "Ilya Dorn")
OTHER = attack(BLUE, "drone") + payment("Cobalt Trust", BLUE)
REGATTA = [event(f"heat {n}", "Contact.Meet", Participant=["Rowing Club", f"Crew {n}"]) for n in range(5)]


def test_reports_that_share_an_aside_back_the_story_that_they_repeat():
    (only,) = accounts(table(told(crowd("paper", 12), STORY), told("a b", STORY, *REGATTA)))
    assert {"a", "b"} <= set(only.sources)
    assert "Rowing Club" not in cast(only)


def test_reports_that_tell_less_of_a_story_are_no_rival_to_it():
    (only,) = accounts(table(told(crowd("paper", 6), STORY), told(crowd("brief", 5), attack(RED))))
    assert len(only.sources) == 11
    assert len(facts(only)) == len(STORY)


@pytest.mark.parametrize("seed", range(6))
def test_few_reports_that_tell_different_parts_and_contradict_nothing_are_one_story(seed):
    rng = np.random.default_rng(seed)
    parts = [payment(f"Patron {n}", RED) for n in range(5)]
    reports = [told(f"s{n}", attack(RED), *(part for part in parts if rng.random() < 0.6)) for n in range(5)]
    result = rashomon.generate(table(*reports), need())
    assert attackers(result.hypotheses) == [RED]
    assert "No rival account of the event was found." in result.notes


@pytest.mark.parametrize(("confidence", "named"), [(0.95, [RED, BLUE]), (0.45, [RED])])
def test_a_repeated_other_answer_is_a_rival_only_if_it_is_as_sure_as_usual(confidence, named):
    rest = [payment(f"Patron {n}", RED) for n in range(6)] + [payment(BLUE, "Ilya Dorn")]
    slips = [told(f"slip{n}", attack(RED, target=f"shed {n}"), *rest, confidence=0.95) for n in range(4)]
    others = told("a b c d", attack(BLUE), confidence=confidence) + told("a b c d", *rest, confidence=0.95)
    graph = table(told(crowd("r", 30), attack(RED), *rest, confidence=0.95), *slips, others)
    assert attackers(accounts(graph)) == named


def slips():
    """Return reports of the story in which one role each has a wrong filler."""
    wrong = [{"filler": f"Passer-by {n}"} for n in range(len(STORY))]
    return [told(f"slip{n}", STORY[:n], [STORY[n] | wrong[n]], STORY[n + 1 :]) for n in range(2, len(STORY))]


@pytest.fixture
def deaf(monkeypatch):
    """Let the network hear one story in everything, so that only contradictions part it."""

    def one_story(hearing):
        return np.zeros(len(hearing.reports), dtype=int), np.ones((len(hearing.reports), 1))

    monkeypatch.setattr(mixture, "find_stories", one_story)


@pytest.mark.parametrize(("name", "count"), [(RED, 1), ("Red Guarrd", 1), (BLUE, 2)])
def test_in_a_faulty_graph_a_second_cluster_of_one_name_is_no_rival(deaf, tmp_path, name, count):
    twin = [row | {"filler": "twin", "filler_name": name} if row["filler"] == RED else row for row in STORY[:3]]
    both = told(crowd("t", 8), twin, STORY[3:])
    assert len(accounts(aif(tmp_path, told(crowd("r", 20), STORY), both, *slips()))) == count


@pytest.mark.parametrize(("faulty", "count"), [(False, 2), (True, 1)])
def test_two_doubtful_voices_are_a_rival_only_where_other_roles_have_no_slips(deaf, faulty, count):
    doubtful = told("a b", attack(BLUE), confidence=0.7) + told("a b", STORY[2:], confidence=0.9)
    others = [having(rows, confidence=0.9) for rows in (slips()[1:] if faulty else [])]
    assert len(accounts(table(told(crowd("r", 20), STORY, confidence=0.9), doubtful, *others))) == count


@pytest.mark.parametrize(("most", "few", "count"), [(30, 1, 1), (30, 2, 2), (5, 1, 2)])
def test_another_attack_on_the_target_is_left_aside_if_one_report_tells_it_among_many(most, few, count):
    later = told(crowd("b", few), attack(BLUE, name="the second attack"), date="2031-09-01")
    result = rashomon.generate(table(told(crowd("r", most), STORY, date="2031-03-14"), later), need())
    assert len(result.hypotheses) == count
    assert any(note.endswith("were left aside: 1.") for note in result.notes) == (count == 1)


def test_sources_that_give_only_other_answers_add_nothing_to_the_support(deaf):
    stray = told("x", attack("Ilya Dorn"), STORY[3:])
    red, blue = accounts(table(told(crowd("r", 27), STORY), told("a b c", OTHER), stray))
    assert (red.support, blue.support) == pytest.approx((0.9, 0.1), abs=0.001)


def test_reports_of_an_aside_do_not_become_a_story_through_the_one_source_that_mentions_it():
    (only,) = accounts(table(told(crowd("paper", 9), STORY), told("a", STORY, *REGATTA), told("x y", *REGATTA)))
    assert set(only.sources) == {*crowd("paper", 9).split(), "a"}
    assert "Rowing Club" not in cast(only)


def test_a_report_that_tells_the_story_without_the_event_backs_it():
    (only,) = accounts(table(told(crowd("paper", 5), STORY), told("a", STORY[3:])))
    assert "a" in only.sources


@pytest.mark.parametrize(("most", "few"), [(8, 4), (5, 2), (12, 2), (40, 3)])
def test_details_that_differ_neither_split_a_side_nor_hide_its_rival(most, few):
    reds = [told(f"r{n}", attack(RED, f"Launcher {n}")) for n in range(most)]
    found = accounts(table(*reds, told(crowd("b", few), attack(BLUE))))
    assert list(zip(attackers(found), (len(h.sources) for h in found), strict=True)) == [(RED, most), (BLUE, few)]


@pytest.mark.parametrize(("most", "few"), [(4, 2), (5, 3), (6, 6), (20, 3)])
def test_sides_that_name_the_same_weapons_stay_two_whole_sides(most, few):
    sides = (RED, most), (BLUE, few)
    reports = [told(f"{who[0]}{n}", attack(who, f"gun {n}")) for who, count in sides for n in range(count)]
    assert sorted(attackers(accounts(table(*reports)))) == [BLUE, RED]


def test_sources_that_name_only_a_weapon_back_neither_suspect():
    sides = told("a", attack(RED, "rifle")), told("b", attack(BLUE, "drone"))
    first, second, *_ = accounts(table(*sides, told(crowd("s", 10), attack(weapon="mortar"))))
    assert sorted(attackers([first, second])) == [BLUE, RED]
    assert first.support == pytest.approx(second.support, abs=0.02)


def test_sources_that_name_only_a_weapon_of_two_stories_add_to_neither():
    sides = told(crowd("r", 5), STORY), told("a b c", attack(BLUE, "mortar")), told("x y", attack("Ilya Dorn", "drone"))
    found = accounts(table(*sides, told(crowd("s", 12), attack(weapon="mortar"))), need(TARGET, ATTACKER, WEAPON))
    assert [account.support for account in found] == pytest.approx([0.5, 0.3, 0.2], abs=0.02)


@pytest.mark.parametrize(("blaming", "silent"), [(2, 2), (3, 6), (1, 30)])
def test_sources_that_name_only_a_weapon_are_no_rival_to_those_that_name_the_attacker(blaming, silent):
    graph = table(told(crowd("r", blaming), attack(RED)), told(crowd("s", silent), attack(weapon="mortar")))
    assert [cast(account) for account in accounts(graph)] == [{BRIDGE, RED, "mortar"}]


def test_an_event_that_all_tellers_give_stays_though_more_sources_tell_it_alone():
    (only,) = accounts(table(told("a b c", STORY), told(crowd("f", 6), payment("Amber Bank", RED))))
    assert len(facts(only)) == len(STORY)


@pytest.mark.parametrize(("most", "lone"), [(5, 5), (8, 3), (10, 10)])
def test_many_lone_accusations_are_a_dispute(most, lone):
    others = [told(f"x{n}", attack(f"Suspect {n}")) for n in range(lone)]
    assert len(accounts(table(told(crowd("r", most), attack(RED)), *others))) > 1


@pytest.mark.parametrize(("confidence", "silent"), [(0.6, 0), (0.9, 20)])
def test_two_sources_that_each_name_someone_are_a_dispute(confidence, silent):
    sides = told("a", STORY, confidence=0.9), told("b", OTHER, confidence=confidence)
    found = accounts(table(*sides, told(crowd("s", silent), attack(), confidence=0.9)))
    assert {RED, BLUE} <= set(attackers(found))


def test_a_stray_answer_does_not_hide_corroborated_minorities():
    pairs = [told(f"a{n} b{n}", attack(f"Suspect {n}")) for n in range(3)]
    found = accounts(table(told(crowd("r", 40), attack(RED)), *pairs, told("x", attack(BLUE))))
    assert {f"Suspect {n}" for n in range(3)} <= set(attackers(found))


def test_to_reject_the_majority_brings_out_the_lone_answers():
    graph = table(told(crowd("r", 15), attack(RED)), told("x", attack(BLUE)), told("y", attack("Ilya Dorn")))
    claim = claim_of(accounts(graph)[0], RED)
    found = accounts(graph, decisions=[Verdict(claim.subject.id, claim.role, claim.filler.id, False)])
    assert {BLUE, "Ilya Dorn"} <= set(attackers(found))


def test_agreeing_sources_that_each_add_a_detail_are_one_story():
    assert len(accounts(table(*(told(f"s{n}", attack(RED), payment(f"Patron {n}", RED)) for n in range(5))))) == 1


def test_long_documents_that_share_little_leave_no_role_open_that_they_fill():
    def document(name, who):
        asides = [payment(f"Patron {name}{n}", f"Clerk {name}{n}") for n in range(8)]
        return told(name, attack(who, f"drone {name}"), *asides)

    graph = table(*(document(name, RED) for name in "abcd"), *(document(name, BLUE) for name in "xyz"))
    found = accounts(graph, need(TARGET, ATTACKER, WEAPON))
    assert {RED, BLUE} == set(attackers(found))
    assert not any(account.unfilled for account in found)


def test_two_voices_with_another_answer_and_a_story_of_their_own_are_a_rival_to_many():
    assert attackers(accounts(table(told(crowd("paper", 40), STORY), told("a b", OTHER)))) == [RED, BLUE]


@pytest.mark.parametrize(("rescues", "most", "few"), [(15, 10, 2), (15, 60, 3), (50, 100, 8)])
def test_a_minority_survives_however_much_it_shares_with_the_majority(rescues, most, few):
    ground = [
        event(f"rescue {n}", "Movement.Transport", Agent=f"Crew {n}", Passenger=f"Survivor {n}", Origin=BRIDGE)
        for n in range(rescues)
    ]
    found = accounts(table(told(crowd("r", most), attack(RED), *ground), told(crowd("b", few), attack(BLUE), *ground)))
    assert attackers(found) == [RED, BLUE]
    assert [len(account.sources) for account in found] == [most, few]


def test_a_minority_that_names_another_victim_is_a_rival():
    ana, bo = (event("the death", "Life.Die", Victim=victim, Place=BRIDGE) for victim in ("Ana", "Bo"))
    found = accounts(table(told(crowd("r", 30), STORY, ana), told(crowd("b", 5), STORY, bo)))
    assert [cast(account) & {"Ana", "Bo"} for account in found] == [{"Ana"}, {"Bo"}]


@pytest.mark.parametrize("other", [OTHER, attack(BLUE)])
def test_a_crowd_that_names_no_attacker_backs_neither_side(other):
    red, blue = accounts(table(told(crowd("r", 6), STORY), told("a b c", other), told(crowd("silent", 60), attack())))
    assert (red.support, blue.support) == pytest.approx((2 / 3, 1 / 3), abs=0.02)
    assert (len(red.sources), len(blue.sources)) == (6, 3)
    assert len(facts(blue)) == len(other)


@pytest.mark.parametrize("against", [told("x", OTHER), told("x", attack(RED)) + told("x", STORY[3:], stance="denies")])
def test_a_source_never_backs_an_account_that_it_contradicts(against):
    first, *_ = accounts(table(told(crowd("r", 100), STORY), against))
    assert set(first.sources) == set(crowd("r", 100).split())


@pytest.mark.parametrize(("most", "few"), [(6, 5), (30, 5), (3, 9)])
@pytest.mark.parametrize("doubted", [payment("Amber Bank", RED), attack("Amber Bank", target=())])
def test_sources_that_share_the_answer_but_deny_the_rest_have_an_account_of_their_own(doubted, most, few):
    deniers = told(crowd("b", few), attack(RED), having(doubted, stance="denies"))
    found = accounts(table(told(crowd("r", most), attack(RED), doubted), deniers))
    assert sorted(("Amber Bank" in cast(h), len(h.sources)) for h in found) == [(False, few), (True, most)]
    assert all(RED in cast(account) for account in found)


def dated(sources, attacker, day):
    return told(sources, attack(attacker), date=f"2031-03-{day}")


def test_each_account_of_a_table_has_the_date_that_its_own_sources_give():
    found = accounts(table(dated("a b c d", RED, 14), dated("e", RED, 15), dated("x y z", BLUE, 20)))
    assert [claim_of(h, BRIDGE, "Target").subject.time.start_after.day for h in found] == [14, 20]


@pytest.mark.parametrize(("other", "disputed"), [("2031-03-20", True), ("2031-03-14", False), ("2031-03", False)])
def test_a_note_tells_of_dates_that_cannot_both_hold(other, disputed):
    result = rashomon.generate(table(dated("a b c", RED, 14), told("x y", attack(RED), date=other)), need())
    assert any("2031-03-14, and others not before" in note for note in result.notes) == disputed


def test_to_lower_the_trust_in_all_sources_alike_changes_no_account():
    graph = table(told(crowd("r", 12), STORY), told("a b c", OTHER))
    wary = accounts(graph, decisions=[Trust(source, 0.2) for source in f"a b c {crowd('r', 12)}".split()])
    assert [(facts(h), h.support) for h in wary] == [(facts(h), h.support) for h in accounts(graph)]


def accepting(claim):
    return [Verdict(claim.subject.id, claim.role, claim.filler.id, True)]


def test_to_accept_a_lone_answer_brings_its_own_story_first():
    answer = claim_of(accounts(table(told("b", OTHER)))[0], BLUE)
    first, *_ = accounts(table(told(crowd("r", 40), STORY), told("b", OTHER)), decisions=accepting(answer))
    assert (cast(first), set(first.sources)) == ({BRIDGE, BLUE, "drone", "Cobalt Trust"}, {"b"})


@pytest.mark.parametrize("other", [OTHER, attack(BLUE)])
def test_to_accept_an_answer_removes_the_stories_that_give_another(other):
    answer = claim_of(accounts(table(told("b", other)))[0], BLUE)
    graph = table(told(crowd("r", 15), STORY), told("b", other))
    result = rashomon.generate(graph, need(), decisions=accepting(answer))
    assert [(attackers([h]), set(h.sources), h.support) for h in result.hypotheses] == [([BLUE], {"b"}, 1)]
    assert "Accounts that give another answer than the accepted one are not shown." in result.notes
    assert not any(note.startswith("No rival") for note in result.notes)


def test_to_accept_a_weapon_leaves_each_story_its_suspect():
    graph, question = table(told(crowd("r", 6), STORY), told("a b c d", OTHER)), need(TARGET, ATTACKER, WEAPON)
    drone = claim_of(accounts(graph, question)[1], "drone", "Instrument")
    found = accounts(graph, question, decisions=accepting(drone))
    assert attackers(found) == [BLUE, RED]
    assert not any("mortar" in cast(account) for account in found)


def test_an_extra_guest_at_a_meeting_is_no_sign_of_errors():
    guests = [told(f"r{n}", event(f"heat {n}", "Contact.Meet", Participant=f"Guest {n}")) for n in range(4)]
    sides = told(crowd("r", 4), attack(RED), *REGATTA), told("b", attack(BLUE), *REGATTA)
    assert attackers(accounts(table(*sides, *guests))) == [RED, BLUE]


def test_to_accept_one_end_of_a_relation_puts_it_in_every_account():
    graph = table(
        told("a b c", STORY, relation("serves", "Affiliation", Member=RED, Side="Ostland")), told("d e", OTHER)
    )
    found = accounts(graph, decisions=accepting(claim_of(accounts(graph)[0], "Ostland", "Side")))
    assert ["Ostland" in cast(account) for account in found] == [True, True]


def test_no_note_says_that_statements_were_left_out_if_all_were_read():
    rescues = [event(f"rescue {n}", "Movement.Transport", Agent=f"Crew {n}", Origin=BRIDGE) for n in range(15)]
    result = rashomon.generate(table(told(crowd("r", 30), attack(RED), *rescues)), need())
    assert not any("most relevant" in note for note in result.notes)


def chance_of_a_lone_event(monkeypatch, sources, opinion):
    monkeypatch.setattr(Coherence, "probabilities", lambda self, held, seed: np.full(len(STORY) + 2, opinion))
    (only,) = accounts(table(told(crowd("paper", sources), STORY), told("a", STORY, payment("Ilya Dorn", "Clerk"))))
    return max((claim.probability for claim in only.claims if claim.filler.name == "Clerk"), default=0)


def test_the_network_weighs_an_event_that_one_of_few_sources_tells(monkeypatch):
    assert chance_of_a_lone_event(monkeypatch, 2, 0.99) > chance_of_a_lone_event(monkeypatch, 2, 0.01) + 0.1


def test_the_network_has_no_say_among_many_sources(monkeypatch):
    assert chance_of_a_lone_event(monkeypatch, 9, 0.99) == chance_of_a_lone_event(monkeypatch, 9, 0.01)


@pytest.mark.parametrize("opinion", [0.1, 0.9])
def test_the_network_decides_what_others_add_to_the_one_source_on_the_event(monkeypatch, opinion):
    monkeypatch.setattr(Coherence, "probabilities", lambda self, held, seed: np.full(len(STORY) + 2, opinion))
    (only,) = accounts(table(told("wire", STORY), told("a", payment("Ilya Dorn", "Clerk"))))
    assert ("Clerk" in cast(only)) == (opinion > 0.5)
