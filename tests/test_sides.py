"""Tables as a journalist types them: who is counted for which answer."""

import pytest
from newsroom import table

import rashomon
from rashomon.write.summary import summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def says(name, count, **roles):
    """Return the rows of so many sources on a fire at the mill. A value may be a filler and more columns."""
    rows = []
    for number in range(count):
        for role, value in {"place": "Mill", **roles}.items():
            filler, more = value if isinstance(value, tuple) else (value, {})
            row = {"source": f"{name}{number}", "event": "the fire", "event_type": "fire", "filler": filler}
            rows.append(row | {"role": role.rstrip("2"), "speaker": None, "stance": None} | more)
    return rows


def ask(*rows):
    graph = table(*rows)
    return rashomon.generate(graph, rashomon.ask(graph, "Mill"))


def shares(result, role):
    return {"+".join(c.filler.name for c in h.claims if c.role == role): h.support for h in result.hypotheses}


@pytest.mark.parametrize("role", ["cause", "trigger"])
@pytest.mark.parametrize(("first", "second"), [(2, 1), (10, 2), (20, 2), (300, 300), (930, 70)])
def test_rival_answers_get_their_shares_in_any_role_and_at_any_size(role, first, second):
    result = ask(says("a", first, **{role: "Wiring"}), says("b", second, **{role: "Landlord"}))
    expected = {"Wiring": first / (first + second), "Landlord": second / (first + second)}
    assert shares(result, role) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("papers", [1, 2, 3, 6, 20])
def test_papers_that_quote_two_speakers_give_two_equal_accounts(papers):
    result = ask(
        says("paper", papers, cause=("Wiring", {"speaker": "Police"}), cause2=("Landlord", {"speaker": "Union"}))
    )
    assert shares(result, "cause") == pytest.approx({"Wiring": 0.5, "Landlord": 0.5}, abs=0.03)


def test_a_cause_that_every_paper_has_from_the_police_is_kept():
    assert shares(ask(says("paper", 20, cause=("Wiring", {"speaker": "Police"}))), "cause") == {"Wiring": 1}


def test_sources_that_take_no_side_do_not_decide_the_ranking():
    sides = says("a", 4, cause="Wiring"), says("b", 1, cause="Landlord"), says("c", 1, cause="Landlord", victim="Ana")
    result = ask(*sides, says("neutral", 12, victim="Ana"))
    assert shares(result, "cause") == pytest.approx({"Wiring": 2 / 3, "Landlord": 1 / 3}, abs=0.03)


def test_reports_that_pick_from_one_list_of_victims_are_one_story():
    ana, boris = says("a", 3, cause="Wiring", victim="Ana"), says("b", 2, cause="Wiring", victim="Boris")
    (only,) = ask(ana, boris, says("c", 1, cause="Wiring", victim="Ana", victim2="Boris")).hypotheses
    assert {claim.filler.name for claim in only.claims} == {"Mill", "Wiring", "Ana", "Boris"}


def test_an_allegation_that_most_deny_is_shown_with_its_deniers_and_not_in_their_name():
    result = ask(says("a", 2, cause="Landlord"), says("denier", 6, cause=("Landlord", {"stance": "denies"})))
    assert shares(result, "cause") == {"Landlord": 1}
    assert set(result.hypotheses[0].sources) == {"a0", "a1"}
    assert "Sources that deny its answer: 6." in " ".join(summarise(result).split())


def test_an_answer_too_rare_for_an_account_is_counted():
    result = ask(says("a", 60, cause="Wiring"), says("b", 1, cause="Landlord"))
    assert list(shares(result, "cause")) == ["Wiring"]
    assert any(note.endswith("but that are in no account: 1.") for note in result.notes)
