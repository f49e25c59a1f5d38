"""One engine of rules for every method, and the file that extends it."""

from itertools import combinations

import pytest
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
    event,
    facts,
    fillers,
    having,
    need,
    relation,
    table,
    text_of,
    told,
)

import rashomon
from rashomon.errors import InputError, NoAnswerError
from rashomon.read.ontology import read_ranges

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ONE_ATTACKER = '[rules."a lone attacker"]\nkind = "single"\nroles = ["Attacker"]\n'
ONTOLOGY = """\
@prefix : <https://example.org/ontology#> .
@prefix schema: <http://schema.org/> .
:Conflict.Attack_Attacker schema:rangeIncludes :PER, :ORG .
"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="rules.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def member_of(who, side):
    label = "GeneralAffiliation.OrganizationPoliticalReligiousAffiliation"
    return relation(f"{who} in {side}", label, Organization=who, EntityOrFiller=side)


def kept_out(hypotheses):
    return {rule for hypothesis in hypotheses for rule, count in hypothesis.removed.items() if count}


@pytest.mark.parametrize("method", ALL_METHODS)
class TestEveryMethod:
    def test_nobody_attacks_himself(self, method):
        found = accounts(table(told("a b c", attack([RED, BRIDGE]))), method=method)
        assert not any(fillers(h) & fillers(h, "Target") for h in found)
        assert fillers(found[0]) == {RED}
        assert "nobody attacks himself" in kept_out(found)

    def test_an_event_has_no_conflicting_types(self, method):
        vote = event("the attack", "Government.Vote", Voter=GREEN)
        found = accounts(table(told("a b c", attack(RED), vote)), method=method)
        assert fillers(found[0]) == {RED}
        assert not any(GREEN in cast(hypothesis) for hypothesis in found)

    def test_a_relation_has_two_arguments(self, method):
        lone = relation("the post", "OrganizationAffiliation.Leadership", Organization=RED)
        found = accounts(table(told("a b c", attack(RED), lone)), method=method)
        assert [cast(hypothesis) for hypothesis in found] == [{BRIDGE, RED}]
        assert not any(subject == "the post" for subject, _, _ in facts(found[0]))

    def test_attackers_share_an_affiliation(self, method):
        sides = member_of(RED, "Northland") + member_of(BLUE, "Southland")
        found = accounts(table(told("a b c", attack([RED, BLUE]), sides)), method=method)
        assert not any(fillers(h) == {RED, BLUE} and {"Northland", "Southland"} <= cast(h) for h in found)

    def test_the_dead_do_not_attack(self, method):
        death = having(event("the death", "Life.Die", Victim=RED), date="2030")
        found = accounts(table(told("a b c", having(attack(RED), date="2031-03"), death)), method=method)
        assert not any(fillers(h) and fillers(h, "Victim", "the death") for h in found)

    def test_what_the_input_calls_alternatives_never_stand_together(self, tmp_path, method):
        edges = [having(attack(who, target=()), iri=iri) for who, iri in ((RED, ":red"), (BLUE, ":blue"))]
        options = ", ".join(f"[ aida:alternativeGraph [ aida:subgraphContains {iri} ] ]" for iri in (":red", ":blue"))
        more = f"[] a aida:MutualExclusion ; aida:alternative {options} ."
        found = accounts(aif(tmp_path, told("a", attack(), *edges), told("b", attack()), more=more), method=method)
        assert set(attackers(found)) - {""} == {RED, BLUE}

    def test_rules_judge_the_hypothesis_and_not_the_graph(self, method):
        """One side's own attack on itself, in another's report, does not bar it from being the attacker."""
        graph = table(told("a b c", attack(RED)), told("d", event("the attack", "Conflict.Attack", Target=RED)))
        assert fillers(accounts(graph, method=method)[0]) == {RED}

    def test_a_users_hard_rule_holds_and_is_named(self, written, method):
        found = accounts(table(told("a b c", attack([RED, BLUE]))), method=method, rules=written(ONE_ATTACKER))
        assert all(len(fillers(hypothesis)) == 1 for hypothesis in found)
        assert "a lone attacker" in kept_out(found)

    def test_an_ontology_gives_the_types_that_may_fill_a_role(self, written, method):
        graph = table(told("a b c", attack("a mortar:Weapon")), told("d e", attack(f"{RED}:ORG.Military")))
        assert "a mortar" in fillers(accounts(graph, method=method)[0])
        found = accounts(graph, method=method, ontology=written(ONTOLOGY, "ontology.ttl"))
        assert fillers(found[0]) == {RED}
        assert not any("a mortar" in fillers(hypothesis) for hypothesis in found)


def test_allies_attack_together_and_a_killer_may_die_afterwards():
    death = having(event("the death", "Life.Die", Victim=RED), date="2031")
    story = having(attack([RED, BLUE]), date="2031-03") + member_of(RED, "North") + member_of(BLUE, "North") + death
    (only,) = accounts(table(told("a b c", story)))
    assert (len(only.claims), only.removed) == (len(story), {})


def test_a_hard_rule_is_the_reason_given_for_a_conflict(written):
    first, _ = accounts(table(told("a b c", attack(RED)), told("d e", attack(BLUE))), rules=written(ONE_ATTACKER))
    assert [conflict.reason for conflict in claim_of(first, RED).conflicts] == ["a lone attacker"]


@pytest.mark.parametrize("change", ["enabled = false", "penalty = 0.1"])
def test_a_default_rule_can_be_switched_off_or_softened(written, change):
    rules = written(f'\ufeff[rules."nobody attacks himself"]\r\n{change}\r\n')
    assert attackers(accounts(table(told("a b", attack(BRIDGE))), rules=rules)) == [BRIDGE]
    assert attackers(accounts(table(told("a b", attack(BRIDGE))))) == [""]


def test_a_file_maps_ones_own_words_to_the_needs(written):
    graph = table(told("a b", event("the attack", "Anschlag", Ziel=BRIDGE, Täter=RED)))
    with pytest.raises(NoAnswerError):
        accounts(graph)
    words = '[types]\nAnschlag = "Conflict.Attack"\n[roles]\nAnschlag_Ziel = "Target"\n"Anschlag_Täter" = "Attacker"'
    (only,) = accounts(graph, rules=written(words))
    assert (fillers(only, "Täter"), only.unfilled) == ({RED}, ())


def test_a_need_of_2019_finds_the_roles_of_2018():
    graph = table(told("a b", event("the death", "Life.Die", Victim="Mirela Tosk", Agent=RED)))
    question = need("?death Life.Die_Victim ?victim", "?death Life.Die_Killer ?who", victim="Mirela Tosk")
    assert claim_of(accounts(graph, question)[0], RED, "Agent").answers == ("who",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[rules", "cannot be read as TOML.*line 1|end of document"),
        ("version = 2", "version 1"),
        ('[rule.mine]\nkind = "single"', "Did you mean 'rules'"),
        ('[rules.mine]\nkind = "singel"', "'mine'.*Did you mean 'single'"),
        ('[rules."nobody attacks him self"]\nenabled = false', "Did you mean 'nobody attacks himself'"),
        ('[rules."nobody attacks himself"]\nenabled = "false"', "enabled"),
        ('[rules.mine]\nkind = "single"', "needs 'roles'"),
        ('[rules.mine]\nkind = "single"\nrole = ["Attacker"]', "Did you mean 'roles'"),
        ('[rules.mine]\nkind = "single"\nroles = "Attacker"', "expected a list"),
        ('[rules.mine]\nkind = "single"\nroles = [1]', "list of names"),
        (ONE_ATTACKER + "penalty = -1", "penalty"),
        (ONE_ATTACKER + "penalty = nan", "penalty"),
        (ONE_ATTACKER + 'penalty = "high"', "penalty"),
        ('[rules.mine]\nkind = "distinct"\npairs = [["Attacker"]]', "two roles"),
        ('[rules.mine]\nkind = "distinct"\npairs = ["Attacker", "Target"]', "expected a list"),
        ('[[rules]]\nkind = "arity"', "rules"),
        ('[rules]\nkind = "arity"', "not understood"),
        ('[types]\nMy.Raid = "Conflict.Attack"', "Quote names that hold dots"),
        ('[vocabulary]\npronoun = ["er"]', "pronoun"),
        ('[vocabulary]\noverlaps = ["PER", "ORG"]', "expected a list"),
    ],
)
def test_a_bad_rules_file_gets_an_error_that_names_it_and_the_cause(written, dispute, text, message):
    with pytest.raises(InputError, match=message) as caught:
        accounts(dispute, rules=written(text))
    assert "rules.toml" in str(caught.value)


@pytest.fixture(scope="module")
def dispute():
    return table(told("a b c", attack(RED)), told("d e", attack(BLUE)))


def test_an_empty_rules_file_changes_nothing(written, dispute):
    assert accounts(dispute, rules=written("")) == accounts(dispute)


@pytest.mark.parametrize("option", ["rules", "ontology"])
@pytest.mark.parametrize("content", [None, b"\xff\xfe\x00", b"<urn:a> <urn:b> <urn:c> ."])
def test_a_missing_or_foreign_file_is_named(tmp_path, dispute, option, content):
    if content:
        (tmp_path / "mine").write_bytes(content)
    with pytest.raises(InputError, match="mine"):
        accounts(dispute, **{option: tmp_path / "mine"})


def test_an_ontology_saved_with_a_byte_order_mark_reads_the_same(written):
    assert read_ranges(written(f"\ufeff{ONTOLOGY}")) == {"Conflict.Attack_Attacker": ("PER", "ORG")}


@pytest.mark.parametrize(
    ("file", "person"),
    [("2018/SeedlingOntology", "Person"), ("2019/LDCOntology", "PER"), ("2020/LDCOntologyM36", "PER")],
)
def test_each_years_ontology_says_who_can_attack(shared, file, person):
    assert person in read_ranges(shared / "data/aif-spec" / file)["Conflict.Attack_Attacker"]


THINGS = st.sampled_from([BRIDGE, RED, BLUE, GREEN, "the raid"])
EVENTS = st.one_of(
    st.builds(attack, st.lists(THINGS, max_size=2), st.lists(THINGS, max_size=1)),
    st.builds(attack, THINGS, target=THINGS, name=st.sampled_from(["the attack", "the raid"])),
    st.builds(event, st.just("the attack"), st.just("Government.Vote"), Voter=THINGS),
    st.builds(member_of, THINGS, st.sampled_from(["North", "South", ()])),
)
REPORTS = st.builds(
    told,
    st.sampled_from(["a", "b", "c", "a b", "d e f"]),
    EVENTS,
    stance=st.sampled_from(["asserts", "asserts", "asserts", "denies"]),
    confidence=st.sampled_from([1.0, 0.5, 0.0]),
    speaker=st.sampled_from([None, "the mayor"]),
)


def breaches(hypothesis):
    """Judge a hypothesis by the plain meaning of the hard rules."""
    for first, second in combinations(hypothesis.claims, 2):
        roles = {first.role, second.role}
        if first.subject.id != second.subject.id:
            continue
        if first.filler.id == second.filler.id and roles in ({"Attacker", "Target"}, {"Attacker", "Instrument"}):
            yield "attacks himself"
        if "Voter" in roles and len(roles) == 2:
            yield "conflicting types"
        if roles == {"Attacker"}:
            sides = [sides_of(hypothesis, claim.filler) for claim in (first, second)]
            if all(sides) and not sides[0] & sides[1]:
                yield "attackers of two sides"
    for claim in hypothesis.claims:
        if claim.subject.kind == "relation" and sum(c.subject.id == claim.subject.id for c in hypothesis.claims) < 2:
            yield "half a relation"
        if not claim.statements or any(statement.stance == "negated" for statement in claim.statements):
            yield "not asserted"


def sides_of(hypothesis, group):
    ties = {c.subject.id for c in hypothesis.claims if c.role == "Organization" and c.filler.id == group.id}
    return {text_of(c.filler) for c in hypothesis.claims if c.role == "EntityOrFiller" and c.subject.id in ties}


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(reports=st.lists(REPORTS, min_size=1, max_size=10), by_name=st.booleans())
def test_any_small_table_gives_lawful_hypotheses_or_our_own_error(reports, by_name):
    graph = table(*reports)
    for method in ALL_METHODS:
        try:
            found = accounts(graph, rashomon.ask(graph, BRIDGE) if by_name else need(TARGET, ATTACKER, WEAPON), method)
        except rashomon.RashomonError:
            continue
        assert [breach for hypothesis in found for breach in breaches(hypothesis)] == [], method
        assert len({frozenset(facts(hypothesis)) for hypothesis in found}) == len(found), method
        assert all(any(claim.answers for claim in hypothesis.claims) for hypothesis in found), method
        assert all(0 <= claim.probability <= 1 for hypothesis in found for claim in hypothesis.claims), method
        assert 0 < sum(hypothesis.support for hypothesis in found) <= 1.001, method
