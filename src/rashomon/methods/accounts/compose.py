"""From weighed claims to a consistent hypothesis that answers the need."""

import math

import numpy as np

from rashomon.focus.identity import sigmoid
from rashomon.focus.reading import Reading
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.stories import OWN, Account
from rashomon.methods.task import View
from rashomon.need import Frame
from rashomon.rules.referee import Draft

HELD = 0.45
"""The least probability of a claim in a hypothesis."""
COMPATIBLE = 2.0
"""The prior log odds that two fillers of one role can both hold, before the penalties of soft rules."""
BLEND = 0.1
"""How often reports state two rivals together, as a share of how often they would if both held."""


def compose(
    account: Account, reports: Reports, given: list[int], frame: Frame
) -> list[tuple[Draft, dict[int, float], float]]:
    """Return the story as a hypothesis, and once more for each of its answers that a hard rule sets against another.

    With each come its claims' probabilities and its share of the story's support.

    The claims that tie the event to the entry points are `given` by the question, unless the story disputes them.
    """
    view, told = account.view, account.claims
    given = [c for c in given if told[c] > 0.5 or all(account.probability[o] < HELD for o in fellows(view.reading, c))]
    draft, probability = _grow(account, reports, given)
    versions, weights = [(draft, probability)], [1.0]
    for claim in draft.barred:
        held = filter(draft.__contains__, fellows(view.reading, claim))
        opposed = [other for other in held if any(rule.hard for rule in view.referee.clashes(claim, other))]
        if opposed and any(view.matcher.fit(edge, claim) for edge in frame.edges):
            version = _grow(account, reports, [*given, claim])
            if claim in version[0]:
                versions.append(version)
                weights.append(min(1.0, told[claim] / max(told[opposed].max(), 1e-9)))
    return [(*version, weight / sum(weights)) for version, weight in zip(versions, weights, strict=True)]


def is_overruled(account: Account, frame: Frame) -> bool:
    """Tell whether the analyst has accepted a rival of a story's first answer. Another weapon leaves it its suspect."""
    view, held = account.view, np.flatnonzero(account.probability >= HELD)
    held = held[np.isin(view.reading.subject[held], account.central)].tolist()
    given = ([claim for claim in held if view.matcher.fit(edge, claim)] for edge in view.asked(frame))
    first = next(filter(None, given), list[int]())
    return bool(first) and all(c in view.vetoed and set(fellows(view.reading, c)) & set(view.accepted) for c in first)


def _grow(account: Account, reports: Reports, first: list[int]) -> tuple[Draft, dict[int, float]]:
    """Admit claims from the likeliest down, each given the rules and the fillers that its role already has."""
    draft, told = account.view.draft(first), account.claims
    probability = dict.fromkeys(draft.claims, 1.0)
    for claim in np.lexsort((-told, -account.probability.round(2))).tolist():
        chance = float(account.probability[claim])
        if chance < HELD or claim in draft:
            continue
        soft = [rule for rule in draft.objections(claim) if not rule.hard and rule.kind != "single"]
        chance = sigmoid(math.log(chance / max(1 - chance, 1e-6)) - sum(rule.penalty for rule in soft))
        if soft and chance < HELD:
            draft.barred[claim] = soft[0].name
        elif (chance := chance * _compatibility(account, reports, draft, claim)) < HELD:
            draft.barred[claim] = "told as a rival of a better supported filler"
        elif draft.admit(claim):
            probability[claim] = chance
    _complete_relations(account, draft, probability)
    draft.finish()
    return draft, probability


def fellows(reading: Reading, claim: int) -> list[int]:
    """Return the other claims that fill the same role of the same event."""
    subject, role = reading.ends[claim][0], reading.role_keys[claim]
    return [
        c for c in reading.at[subject] if c != claim and reading.ends[c][0] == subject and reading.role_keys[c] == role
    ]


def _compatibility(account: Account, reports: Reports, draft: Draft, claim: int) -> float:
    """Whether two fillers are rivals shows in whether reports state them together."""
    reading, lowest = account.view.reading, 1.0
    subject = reading.ends[claim][0]
    for other in filter(draft.__contains__, fellows(reading, claim)):
        penalty = sum(rule.penalty for rule in draft.referee.clashes(claim, other) if rule.kind == "single")
        if penalty == math.inf:  # it is for the draft to refuse it, and to name the rule
            continue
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
        expected = account.claims[claim] * account.claims[other] / max(account.events[subject], 1e-9)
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
