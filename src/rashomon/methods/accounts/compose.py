"""From weighed claims to a consistent hypothesis that answers the need."""

import math

import numpy as np

from rashomon.focus.identity import sigmoid
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.stories import OWN, Account
from rashomon.methods.task import View
from rashomon.rules.referee import Draft

HELD = 0.45
"""The least probability of a claim in a hypothesis."""
COMPATIBLE = 2.0
"""The prior log odds that two fillers of one role can both hold, before the penalties of soft rules."""
BLEND = 0.1
"""How often reports state two rivals together, as a share of how often they would if both held."""


def compose(account: Account, reports: Reports, given: list[int]) -> tuple[Draft, dict[int, float]]:
    """Admit claims from the likeliest down, each given the rules and the fillers that its role already has."""
    draft = account.view.draft(given)
    probability = dict.fromkeys(draft.claims, 1.0)
    for claim in np.lexsort((-account.claims[:, account.story], -account.probability.round(2))).tolist():
        chance = float(account.probability[claim])
        if chance < HELD or claim in draft:
            continue
        chance *= _compatibility(account, reports, draft, claim)
        if chance < HELD:
            draft.barred[claim] = "told as a rival of a better supported filler"
        elif draft.admit(claim):
            probability[claim] = chance
    _complete_relations(account, draft, probability)
    draft.finish()
    return draft, probability


def _compatibility(account: Account, reports: Reports, draft: Draft, claim: int) -> float:
    """Whether two fillers are rivals shows in whether reports state them together."""
    reading, lowest = account.view.reading, 1.0
    subject = reading.ends[claim][0]
    for other in draft.at.get(subject, ()):
        if reading.ends[other][0] != subject or reading.role_keys[other] != reading.role_keys[claim]:
            continue
        penalty = sum(rule.penalty for rule in draft.referee.clashes(claim, other) if not rule.hard)
        # Where one filler is the rule, only one mention of the event can say "both": a report may relay each in turn.
        units = reading.area.tellings if penalty else reports.of
        first, second = (
            {
                units[s]: account.shares[s] * reports.weight[s]
                for s in reading.statements[c]
                if not reading.area.denied[s] and account.shares[s] >= OWN
            }
            for c in (claim, other)
        )
        both = sum(min(first[unit], second[unit]) for unit in first.keys() & second.keys())
        expected = (
            account.claims[claim, account.story]
            * account.claims[other, account.story]
            / max(account.events[subject, account.story], 1e-9)
        )
        expected = max(expected, both)
        lowest = min(lowest, sigmoid(COMPATIBLE - penalty - both * math.log(BLEND) - (1 - BLEND) * expected))
    return lowest


def _complete_relations(account: Account, draft: Draft, probability: dict[int, float]) -> None:
    """A relation that is held has a second argument, so the likeliest of those told is taken."""
    reading = account.view.reading
    for subject in [group for group in draft.at if reading.kinds[group] == "relation"]:
        held = [claim for claim in draft.at[subject] if reading.ends[claim][0] == subject]
        if len(held) == 1:
            options = [c for c in reading.at[subject] if reading.ends[c][0] == subject and c not in draft]
            options = [c for c in options if reading.role_keys[c] != reading.role_keys[held[0]]]
            best = max(options, key=lambda claim: account.probability[claim], default=None)
            if (
                best is not None
                and account.probability[best] + probability[held[0]] > 2 * HELD + 0.2
                and draft.admit(best)
            ):
                probability[best] = float(account.probability[best])


def answers(view: View, draft: Draft) -> list[Seed]:
    """Return the ways in which a hypothesis answers the need, the best first."""
    return view.matcher.seeds([draft.at.get(group, ()) for group in range(len(view.reading.kinds))])
