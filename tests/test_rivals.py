"""What counts as a rival account, and who decides where sources are too few to corroborate each other."""

import numpy as np
import pytest
from newsroom import BLUE, RED, accounts, attack, attackers, cast, crowd, event, facts, payment, table, told

from rashomon.networks.coherence import Coherence

STORY = attack(RED, "mortar") + payment("Amber Bank", RED) + payment(RED, "Ilya Dorn")
REGATTA = [event(f"heat {n}", "Contact.Meet", Participant=["Rowing Club", f"Crew {n}"]) for n in range(5)]


def test_reports_that_share_an_aside_back_the_story_that_they_repeat():
    (only,) = accounts(table(told(crowd("paper", 12), STORY), told("a b", STORY, *REGATTA)))
    assert {"a", "b"} <= set(only.sources)
    assert "Rowing Club" not in cast(only)


def test_reports_that_tell_less_of_a_story_are_no_rival_to_it():
    (only,) = accounts(table(told(crowd("paper", 6), STORY), told(crowd("brief", 5), attack(RED))))
    assert len(only.sources) == 11
    assert len(facts(only)) == len(STORY)


def test_two_voices_with_another_answer_and_a_story_of_their_own_are_a_rival_to_many():
    other = attack(BLUE, "drone") + payment("Cobalt Trust", BLUE)
    assert attackers(accounts(table(told(crowd("paper", 40), STORY), told("a b", other)))) == [RED, BLUE]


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
