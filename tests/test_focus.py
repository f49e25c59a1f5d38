"""The neighbourhood, coreference and seeds."""

from dataclasses import replace
from datetime import date

import polars as pl
import pytest
from aif_text import member
from hypothesis import given, settings
from hypothesis import strategies as st
from newsroom import (
    ALL_METHODS,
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
    frame_of,
    having,
    mention,
    need,
    payment,
    table,
    text_of,
    told,
)

import rashomon
from rashomon.errors import InputError, NoAnswerError
from rashomon.focus import hops
from rashomon.need import Edge, Frame, Window

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def within(edges, clusters, start, half_hops):
    """NIST's definition, slowly: coreferent nodes are no hop apart, and a role edge is half a hop."""
    reached, taken = {start}, set()
    for _ in range(half_hops):
        reached |= {node for node in clusters if clusters[node] in {clusters[n] for n in reached if n in clusters}}
        taken = {edge for edge in edges if reached & set(edge)}
        reached |= {node for edge in taken for node in edge}
    return taken


@settings(max_examples=12)
@given(
    edges=st.sets(st.tuples(st.integers(0, 6), st.integers(7, 14)), min_size=5, max_size=16),
    clusters=st.dictionaries(st.integers(0, 14), st.integers(0, 2), max_size=6),
)
def test_the_walk_reaches_what_the_definition_of_hops_says(tmp_path_factory, edges, clusters):
    rows = [event(f"n{subject}", "Contact.Meet", Participant=f"n{filler}") for subject, filler in sorted(edges)]
    more = "".join(member(mention("s", f"n{node}"), f":cluster{cluster}") for node, cluster in clusters.items())
    graph = aif(tmp_path_factory.mktemp("walk"), told("s", *rows), clustered=False, more=more)
    listed = graph.scan("mentions").select("mention", "iri").collect().rows()
    number = {id: int(iri.rsplit("/n", 1)[1]) for id, iri in listed}
    start = min(edges)[1]
    ids = pl.Series([id for id in number if number[id] == start], dtype=pl.UInt64)
    for half_hops in (1, 2, 3, 6):
        found, cut, _ = hops.walk(graph, ids, half_hops / 2, lambda predicate: True, [])
        pairs = sorted(
            (number[subject], number[filler]) for subject, filler in found.select("subject", "object").rows()
        )
        assert (pairs, cut) == (sorted(within(edges, clusters, start, half_hops)), False)


@pytest.fixture(scope="module")
def chain():
    return table(told("a b", attack(RED), payment("Amber Bank", RED), payment("Jade Shipping", "Amber Bank")))


@pytest.mark.parametrize("method", ALL_METHODS)
def test_half_a_hop_reads_only_the_edges_of_the_entry_point(chain, method):
    (only,) = accounts(chain, method=method, hops=0.5)
    assert (cast(only), only.unfilled) == ({BRIDGE}, ("who",))


@pytest.mark.parametrize("method", ALL_METHODS)
def test_one_hop_reaches_the_other_arguments_of_its_events(chain, method):
    assert [cast(hypothesis) for hypothesis in accounts(chain, method=method, hops=1)] == [{BRIDGE, RED}]


def test_hops_come_from_the_need_unless_they_are_given(chain):
    near = replace(need(), hops=2)
    assert cast(accounts(chain, near)[0]) == {BRIDGE, RED, "Amber Bank"}
    assert cast(accounts(chain, near, hops=3)[0]) == {BRIDGE, RED, "Amber Bank", "Jade Shipping"}


@pytest.mark.parametrize("hub", [BRIDGE, "Port Ombra"])
def test_a_hub_is_bounded_and_costs_no_part_of_the_story(hub):
    place = event("the attack", "Conflict.Attack", Place="Port Ombra")
    red, blue = attack(RED) + place + payment("Amber Bank", RED), attack(BLUE) + place + payment("Cobalt Trust", BLUE)
    visits = [told(f"z{n}", event(f"visit {n}", "Contact.Meet", Place=hub)) for n in range(7000)]
    result = rashomon.generate(table(told("a b c", red), told("d e", blue), *visits), need())
    assert [cast(h) - {BRIDGE, "Port Ombra"} for h in result.hypotheses] == [
        {RED, "Amber Bank"},
        {BLUE, "Cobalt Trust"},
    ]
    assert any("most relevant" in note for note in result.notes)


@pytest.mark.parametrize("method", ALL_METHODS)
@pytest.mark.parametrize("attribute", ["Negated", "Irrealis", "Generic"])
def test_what_is_not_asserted_is_in_no_hypothesis(tmp_path, method, attribute):
    graph = aif(
        tmp_path, told("a", attack(RED)), told("b c d", attack(), having(attack(BLUE, target=()), attribute=attribute))
    )
    found = accounts(graph, method=method)
    assert fillers(found[0]) == {RED}
    assert not any(BLUE in cast(hypothesis) for hypothesis in found)


def test_unusable_input_is_counted_in_the_result(tmp_path):
    dangling = "[] a rdf:Statement ; rdf:subject :nothing ; rdf:predicate ont:Conflict.Attack_Place ; rdf:object :nil ."
    result = rashomon.generate(aif(tmp_path, told("a b", attack(RED)), more=dangling), need())
    assert any(note.startswith("In the input") and "(1)" in note for note in result.notes)


def names_of(group):
    return {name for own in group.mentions for name in own.names}


def assert_apart(hypotheses):
    assert set(attackers(hypotheses[:2])) == {RED, BLUE}
    assert not any({RED, BLUE} <= names_of(claim.filler) for h in hypotheses for claim in h.claims)


@pytest.mark.parametrize("method", ALL_METHODS)
def test_a_weak_membership_never_fuses_two_actors(tmp_path, method):
    weak = member(mention("a", RED), mention("cluster", BLUE), 0.05)
    assert_apart(accounts(aif(tmp_path, told("a b", attack(RED)), told("c d", attack(BLUE)), more=weak), method=method))


@pytest.mark.parametrize("clustered", [True, False])
@pytest.mark.parametrize("alias", ["the Patriots", "they"])
def test_two_militias_that_share_an_alias_stay_two(tmp_path, alias, clustered):
    bearers = [mention(source, who) for source, who in zip("abcd", (RED, RED, BLUE, BLUE), strict=True)]
    more = "".join(f'{node} aida:hasName "{alias}" .\n' for node in bearers)
    reports = told("a b", attack(f"{RED}:ORG")), told("c d", attack(f"{BLUE}:ORG"))
    assert_apart(accounts(aif(tmp_path, *reports, clustered=clustered, more=more)))


def test_a_wrong_member_of_a_cluster_is_left_out(tmp_path):
    reports = told("a b c d e", attack(RED)), told("f g h", attack(BLUE))
    places = [(s, RED, ":red") for s in "abcde"] + [("f", BLUE, ":red"), ("g", BLUE, ":blue"), ("h", BLUE, ":blue")]
    more = "".join(member(mention(source, who), cluster, 0.7) for source, who, cluster in places)
    assert_apart(accounts(aif(tmp_path, *reports, clustered=False, more=more)))


@pytest.mark.parametrize(("target", "accounts_left"), [("KB:7", 1), ("NIL7", 2), ("LDC2019E43:NIL7", 2)])
def test_a_kb_id_links_two_names_unless_it_is_nil(tmp_path, target, accounts_left):
    bearers = [mention(source, who) for source, who in zip("abcd", (RED, RED, BLUE, BLUE), strict=True)]
    more = "".join(f'{node} aida:link [ aida:linkTarget "{target}" ] .\n' for node in bearers)
    graph = aif(tmp_path, told("a b", attack(RED)), told("c d", attack(BLUE)), clustered=False, more=more)
    assert len(accounts(graph)) == accounts_left


def test_unjoined_files_are_linked_across_scripts_with_a_confidence(tmp_path):
    latin, cyrillic = attack("Nicolás Maduro:PER"), attack("Николас Мадуро:PER")
    (only,) = accounts(aif(tmp_path, told("a b", latin), told("c", cyrillic), clustered=False))
    (claim,) = [claim for claim in only.claims if claim.role == "Attacker"]
    assert (claim.filler.name, sorted(claim.sources), len(claim.subject.mentions)) == ("Nicolás Maduro", list("abc"), 3)
    assert 0.5 < min(own.confidence for own in claim.filler.mentions) < 1


def test_two_clusters_with_one_name_in_the_same_roles_are_one_entity_and_no_rivals(tmp_path):
    deeds = (attack(who) + event("the march", "Movement.Transport", Agent=who) for who in ("militia", "militia."))
    first, second = deeds
    split_name = told("a", payment("Amber Bank", "militia"), payment("Amber Bank.", "militia"))
    (only,) = accounts(aif(tmp_path, told("a b c d", first), told("e f g", second), split_name))
    (claim,) = [claim for claim in only.claims if claim.role == "Attacker"]
    assert len(claim.sources) == 7


@pytest.mark.parametrize("pair", [("Ostrian army", "Postrian army"), ("Ombra", "South Ombra")])
def test_rivals_with_similar_names_are_not_joined_by_their_role(pair):
    assert attackers(accounts(table(told("a b c d e", attack(pair[0])), told("w x y z", attack(pair[1]))))) == list(
        pair
    )


def test_events_of_different_types_are_not_linked_by_their_arguments(tmp_path):
    meeting = event("the meeting", "Contact.Meet", Participant=RED, Place=BRIDGE)
    (only,) = accounts(aif(tmp_path, told("a b c", attack(RED), meeting), clustered=False))
    assert {frozenset(m.iri.rsplit("/", 1)[1] for m in claim.subject.mentions) for claim in only.claims} == {
        frozenset(["the%20attack"]),
        frozenset(["the%20meeting"]),
    }


@pytest.mark.parametrize("pair", [("Unit 53", "Unit 54"), ("North Ombra Guard", "South Ombra Guard"), ("Iran", "Iraq")])
def test_fillers_that_a_table_spells_differently_stay_apart(pair):
    assert attackers(accounts(table(told("a b c", attack(pair[0])), told("d e", attack(pair[1]))))) == list(pair)


def test_events_that_a_table_gives_two_texts_stay_two():
    pays = [event(name, "Transaction.TransferMoney", Giver="Amber Bank", Recipient=RED) for name in ("fee", "bonus")]
    found = accounts(table(told("a b", attack(RED), pays[0]), told("c d", attack(RED), pays[1])))
    assert {subject for hypothesis in found for subject, _, _ in facts(hypothesis)} == {"the attack", "fee", "bonus"}


def typed(label, attacker, name):
    return event(name, label, Target=BRIDGE, Attacker=attacker)


def test_a_type_matches_its_subtypes():
    graph = table(told("a b", typed("Conflict.Attack.Bombing", RED, "the attack")))
    (only,) = accounts(graph)
    assert (fillers(only), only.unfilled) == ({RED}, ())


@pytest.mark.parametrize("exact", [RED, BLUE])
def test_a_coarser_type_matches_at_a_cost_and_a_sibling_type_not_at_all(tmp_path, exact):
    coarse = RED if exact == BLUE else BLUE
    bombed = need(*(edge.replace("Attack_", "Attack.Bombing_") for edge in (TARGET, ATTACKER)))
    kinds = {exact: "Conflict.Attack.Bombing", coarse: "Conflict.Attack", GREEN: "Conflict.Attack.Stabbing"}
    graph = table(told("a b", *(typed(label, who, f"deed of {who}") for who, label in kinds.items())))
    found = accounts(graph, bombed, "sampler")
    assert [text_of(c.filler) for h in found[:2] for c in h.claims if "who" in c.answers] == [exact, coarse]
    assert not any(claim.answers for h in found for claim in h.claims if text_of(claim.filler) == GREEN)


@pytest.mark.parametrize("method", ALL_METHODS)
@pytest.mark.parametrize("written", ["attack_{}", "Conflict.Attack_{}", "ATTACK_{}"])
def test_a_need_fits_a_table_of_plain_words(method, written):
    rows = [event("the attack", "attack", target=BRIDGE, attacker=who) for who in (RED, BLUE)]
    question = need(f"?attack {written.format('Target')} ?bridge", f"?attack {written.format('attacker')} ?who")
    found = accounts(table(told("a b c", rows[0]), told("d e", rows[1])), question, method)
    assert [fillers(hypothesis, "attacker") for hypothesis in found[:2]] == [{RED}, {BLUE}]


def test_words_that_no_ontology_knows_serve_as_well():
    rows = [event("the spill", "chemical spill", **{"polluted river": "Ombra", "at fault": who}) for who in (RED, BLUE)]
    graph = table(told("a b c", rows[0]), told("d e", rows[1]))
    found = accounts(graph, rashomon.ask(graph, "Ombra", "chemical spill"))
    assert [fillers(hypothesis, "at fault", "the spill") for hypothesis in found] == [{RED}, {BLUE}]


@pytest.mark.parametrize(("wanted", "first"), [("PER", "Oskar Vell"), ("ORG", RED)])
def test_the_type_asked_of_an_object_ranks_the_answers(wanted, first):
    edges = (*frame_of("F", TARGET).edges, Edge("who", *ATTACKER.split(), object_type=wanted))
    graph = table(told("a b", attack(f"{RED}:Organization")), told("c d", attack("Oskar Vell:Person")))
    for method in ALL_METHODS:
        assert attackers(accounts(graph, replace(need(), frames=(Frame("F", edges),)), method))[0] == first, method


@pytest.mark.parametrize("method", ALL_METHODS)
def test_an_edge_that_nothing_fills_is_reported(method):
    best = accounts(table(told("a b", attack(RED))), need(TARGET, ATTACKER, WEAPON), method)[0]
    assert (fillers(best), best.unfilled) == ({RED}, ("weapon",))


@pytest.mark.parametrize("method", ALL_METHODS)
def test_a_frame_without_a_whole_match_is_answered_by_facet(method):
    died = "?death Life.Die_Place ?bridge", "?death Life.Die_Victim ?victim", "?death Life.Die_Killer ?who"
    edges = tuple(Edge(str(n), *edge.split()) for n, edge in enumerate((TARGET, ATTACKER, *died)))
    death = event("the death", "Life.Die", Place=BRIDGE, Victim="Mirela Tosk", Killer=BLUE)
    graph = table(told("a b", attack(RED)), told("c d", death))
    found = accounts(graph, replace(need(), frames=(Frame("F", edges),)), method)
    assert {text_of(c.filler) for h in found for c in h.claims if c.answers} == {BRIDGE, RED, BLUE, "Mirela Tosk"}


@pytest.mark.parametrize("method", ALL_METHODS)
def test_each_frame_gets_its_answers(method):
    collapse = event("the collapse", "Disaster.Collapse", Structure=BRIDGE, Cause="thin steel")
    accident = frame_of("accident", "?fall Disaster.Collapse_Structure ?bridge", "?fall Disaster.Collapse_Cause ?why")
    question = replace(need(), frames=(frame_of("attack", TARGET, ATTACKER), accident))
    found = accounts(table(told("a b c", attack(RED)), told("d e", collapse)), question, method)
    assert {h.frame for h in found} == {"attack", "accident"}
    assert [h.rank for h in found] == list(range(1, len(found) + 1))


@pytest.mark.parametrize("method", ALL_METHODS)
def test_ranking_favours_new_answers(method):
    weapons = [told(crowd(f"{weapon}", 6), attack(RED, weapon)) for weapon in ("mortar", "drone")]
    found = accounts(
        table(*weapons, told("a b c d e", attack(BLUE, "mine"))), need(TARGET, ATTACKER, WEAPON), method, top=3
    )
    assert set(attackers(found)) == {RED, BLUE}


@pytest.mark.parametrize("method", ALL_METHODS)
def test_a_window_of_dates_picks_the_event(method):
    earlier = told("a b c d", attack(BLUE, name="the raid"), date="2029-06-01")
    graph = table(earlier, told("e f", attack(RED), date="2031"))
    march = replace(need(), windows=(Window("?attack", date(2031, 3, 1), date(2031, 3, 31)),))
    found = accounts(graph, march, method)
    assert {text_of(c.filler) for h in found for c in h.claims if "who" in c.answers} == {RED}
    assert claim_of(found[0], RED).subject.time.end_before == date(2031, 12, 31)
    with pytest.raises(NoAnswerError, match="dates"):
        accounts(graph, replace(march, windows=(Window("?attack", date(2040, 1, 1), None),)), method)


@pytest.mark.parametrize("slip", ["Conflict.Attack_Atacker", "Conflict.Atack_Attacker", "Conflict.Attack_Attakcer"])
def test_a_misspelt_role_is_named_with_the_nearest_valid_one(chain, slip):
    with pytest.raises(InputError, match=f"edge who.*'{slip}'.*Did you mean 'Conflict.Attack_Attacker'"):
        accounts(chain, need(TARGET, f"?attack {slip} ?who"))


def test_a_need_about_roles_that_the_graph_lacks_says_so(chain):
    with pytest.raises(NoAnswerError, match=r"no role 'Government\.Vote_Place'"):
        accounts(chain, need("?vote Government.Vote_Place ?bridge"))
