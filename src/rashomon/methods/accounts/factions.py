"""Where one source gives several fillers of a role: which role is in dispute, and which of them act together."""

import math
from itertools import combinations, product
from statistics import fmean

from rashomon.focus.reading import Floats, Reading
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import View

MOST_RIVALS = 20
"""How many rival fillers are weighed: those of which most is told."""
ALLIED = 0.4
"""Fillers of the role in dispute are on one side if it is this likely that one story holds them."""


def contenders(view: View, topic: Topic, arguments: list[int]) -> list[int]:
    """Return the fillers of the role in dispute, the most told first.

    Of the roles that take one filler, that is one whose fillers are never told together, then one that the need asks
    about, then the one with many fillers that do much. So two weapons of one attacker are no dispute.
    """
    reading, referee = view.reading, view.referee
    told = {claim: len(reading.at[reading.ends[claim][1]]) for claim in arguments}
    roles: dict[str, list[int]] = {}
    for claim in sorted(arguments, key=lambda claim: -told[claim]):
        if claim in reading.excluded or any(referee.is_among(claim, rule.roles) for rule in referee.of_kind("single")):
            roles.setdefault(reading.role_keys[claim], []).append(claim)

    def standing(claims: list[int]) -> tuple[bool, bool, int]:
        return (
            any(_apart(view, *pair) for pair in combinations(claims[:MOST_RIVALS], 2)),
            any(view.matcher.fit(edge, claims[0]) for edge in topic.seed.frame.edges),
            len(claims) * sum(told[claim] - 1 for claim in claims),
        )

    return max(roles.values(), key=standing, default=[])


def factions(view: View, rivals: list[int], claims: list[int], chances: Floats) -> list[list[int]]:
    """Group the fillers that act together: they are told in one breath, and are affiliated or likely in one story."""
    sides, bonds = [[claim] for claim in rivals], dict[frozenset[int], float]()
    for two in combinations(rivals, 2):
        first, second = map(claims.index, two)
        likely = 1 if _affiliated(view, *two) else (chances[first, second] + chances[second, first]) / 2
        bonds[frozenset(two)] = -math.inf if _apart(view, *two) else likely

    def bond(pair: tuple[list[int], list[int]]) -> float:
        return fmean(bonds[frozenset(two)] for two in product(*pair))

    while len(sides) > 1 and bond(pair := max(combinations(sides, 2), key=bond)) > ALLIED:
        sides = [side + pair[1] if side is pair[0] else side for side in sides if side is not pair[1]]
    return sides


def _apart(view: View, first: int, second: int) -> bool:
    """Tell whether two fillers are never told together, or cannot both hold given what else is said of them."""
    objections = view.referee.draft([*_relations(view.reading, first, second), first]).objections(second)
    return not view.reading.together(first, second) or any(rule.hard for rule in objections)


def _affiliated(view: View, first: int, second: int) -> bool:
    draft, filler = view.referee.draft(_relations(view.reading, first, second)), view.reading.filler
    return bool(draft.sides(filler[first]) & draft.sides(filler[second]))


def _relations(reading: Reading, *claims: int) -> list[int]:
    """Return the claims of the relations in which some claims' fillers stand."""
    subjects = (reading.ends[c][0] for claim in claims for c in reading.at[reading.ends[claim][1]])
    return [c for subject in subjects if reading.kinds[subject] == "relation" for c in reading.at[subject]]


def allowed(view: View, sides: list[list[int]]) -> list[int]:
    """Return the sides that the analyst's decisions leave. The others still claim their events, or a rival would."""
    accepted = [number for number, side in enumerate(sides) if set(side) & set(view.accepted)]
    return accepted or [number for number, side in enumerate(sides) if set(side) - view.vetoed.keys()]
