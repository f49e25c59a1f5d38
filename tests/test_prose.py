import subprocess
import sys
from dataclasses import replace

import pytest
from harbour import ATTACK, NEED, TARGET, backing, blamed, claim, event, ferry, result_of, thing
from hypothesis import given
from hypothesis import strategies as st

from rashomon.need import Descriptor, Edge, EntryPoint, Frame
from rashomon.result import Group
from rashomon.write.points import find_points
from rashomon.write.prose import common_claims, headline, headlines, percent, question, sentences
from rashomon.write.wording import clause, plain


def worded(type, **fillers):
    subject = event("e", type)
    return plain(clause([claim(subject, role, filler, "A") for role, filler in fillers.items()]))


def test_the_question_is_put_in_words():
    assert question(ferry()) == "The attack on the Heron: who did it, with what, and who was behind it?"


def test_an_entry_point_given_as_a_span_goes_by_the_name_of_what_it_matched():
    entry = EntryPoint("?ferry", (Descriptor("text", "DOC1", offsets=(0, 4)),))
    assert question(replace(ferry(), need=replace(NEED, entry_points=(entry,)))).startswith("The attack on the Heron:")


def test_a_question_across_several_kinds_of_event_names_none_of_them():
    frames = tuple(Frame(type, (Edge(type, "?e", f"{type}_vessel", "?ferry"),)) for type in ("fire", "collision"))
    assert question(replace(ferry(), need=replace(NEED, frames=frames))) == "What happened involving the Heron?"


def test_accounts_that_agree_on_the_attacker_are_headed_by_what_divides_them():
    result = ferry()
    assert [headline(hypothesis, result) for hypothesis in result.hypotheses] == [
        "Attack by Reef Smugglers, backed by Tern Shipping",
        "Attack by Reef Smugglers, backed by Harbour Guild",
        "Attack by Northern Navy",
    ]


def test_a_difference_two_steps_away_reaches_the_headline():
    def employed_by(employer):
        job = event(employer, "employment", kind="relation")
        return [blamed("Divers", "A"), claim(job, "employee", "Divers", "A"), claim(job, "employer", employer, "A")]

    assert headlines(result_of(employed_by("the Guild"), employed_by("the Navy"))) == {
        1: "Attack by Divers, who worked for the Guild",
        2: "Attack by Divers, who worked for the Navy",
    }


@given(st.lists(st.lists(st.tuples(st.sampled_from(["Attacker", "Place", "odd"]), st.sampled_from("abc"))), max_size=6))
def test_no_two_headlines_are_the_same(accounts):
    result = result_of(*([claim(ATTACK, *pair, "A", answers="who") for pair in set(held)] for held in accounts))
    assert len(set(headlines(result).values())) == len(accounts)


def test_an_account_opens_on_the_deed():
    result = result_of([*backing("the Guild", "A"), blamed("Divers", "A"), TARGET])
    assert sentences(result.hypotheses[0], result, 1) == ["In this account, Divers attacked the Heron."]


def test_an_account_is_told_as_an_account():
    result = ferry()
    assert sentences(result.hypotheses[0], result, 2) == [
        "In this account, Reef Smugglers attacked the Heron with a mine.",
        "Tern Shipping backed the attack.",
    ]


@pytest.mark.parametrize(
    ("type", "fillers", "text"),
    [
        ("Life.Die.Drowning", {"Victim": "the cook", "Place": thing("Skerry", "GPE")}, "the cook died in Skerry"),
        ("Life.Die", {"Killer": "pirates", "Victim": "the cook"}, "pirates killed the cook"),
        ("Conflict.Attack", {"Place": "the pier"}, "the attack took place at the pier"),
        ("payment", {"giver": "A", "recipient": "B", "broker": "C"}, "A paid B, with C as broker"),
        (
            "oil spill",
            {"polluter": "A", "CleanUpCrew": "B"},
            "the oil spill involved A as polluter and B as clean up crew",
        ),
    ],
)
def test_any_ontology_gives_a_clause(type, fillers, text):
    assert worded(type, **fillers) == text


def test_a_nameless_node_goes_by_its_type_and_number():
    nameless = Group("https://example.org/kb#E0035", "entity", "", "PER", ())
    assert worded("Conflict.Attack", Attacker=nameless) == "person #E0035 carried out an attack"


def test_a_stray_filler_is_not_put_beside_a_well_attested_one():
    assert plain(clause([blamed("Divers", *"ABCDEF"), blamed("the cook", "G")])).startswith("Divers and 1 other")


def test_a_long_list_of_fillers_is_counted():
    claims = [claim(ATTACK, "Target", name, "A") for name in "ABCDEF"]
    assert plain(clause(claims)) == "there was an attack on A, B, C and 3 others"


def test_rival_answers_tell_more_than_silence_and_agreement_tells_nothing():
    points = find_points(ferry())
    assert [point.title for point in points if point.weight] == ["Attacker", "Sponsor", "Instrument", "Meeting"]
    assert not any(point.weight for point in find_points(result_of([blamed("Navy", "A")], [blamed("Navy", "B")])))


def test_accounts_are_compared_even_where_their_events_have_other_ids():
    other = claim(event("other", "Conflict.Attack.Bombing"), "Attacker", "Navy", "B", answers="who")
    attacker = find_points(result_of([blamed("Smugglers", "A"), TARGET], [other]))[0]
    assert (attacker.title, list(attacker.claims)) == ("Attacker", [1, 2])


def test_accounts_agree_on_an_answer_even_where_their_events_have_other_ids():
    other = claim(event("other", "Conflict.Attack"), "Target", "the Heron", "B", answers="target")
    assert common_claims(result_of([blamed("Navy", "A"), TARGET], [other])) == {TARGET.id, other.id}


def test_little_support_is_not_shown_as_none():
    assert [percent(share) for share in (0, 0.001, 0.5)] == ["0%", "under 1%", "50%"]


def test_the_terminal_does_not_pay_for_templates():
    code = "import sys, rashomon.write.prose; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
