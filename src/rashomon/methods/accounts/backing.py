"""What speaks against a hypothesis: the denials of its answer, and the sources that cannot be said to back it."""

from functools import partial

from rashomon.focus.reading import Reading
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.compose import fellows
from rashomon.methods.accounts.reports import Reports
from rashomon.rules.referee import Draft

DENIAL = 0.5
"""What a voice that denies a story's answer takes from its support, beside one that tells it."""


def denials(draft: Draft, seed: Seed, reports: Reports) -> float:
    """Return the voices that deny the most denied claim of the answer."""
    reading = draft.referee.reading
    claims = (claim for held, _ in _roles(draft, seed.claims) for claim in held)
    voice = reports.weight * reading.area.denied
    return max((float(reports.loudest(voice, reading.statements[claim]).sum()) for claim in claims), default=0.0)


def despite(voices: float, denied: float) -> float:
    """Return the share of their support that so many voices keep against the denials."""
    return voices / max(voices + DENIAL * denied, 1e-9)


def opponents(draft: Draft, seed: Seed) -> set[str]:
    """Return the sources that only deny one of the claims, or that fill a role of the answer only in other ways."""
    sources = partial(_sources, draft.referee.reading)
    deniers = (sources([claim], deny=True) - sources([claim]) for claim in draft.claims)
    return set().union(*deniers, *(sources(others) - sources(held) for held, others in _roles(draft, seed.claims)))


def strangers(draft: Draft, seed: Seed) -> set[str]:
    """Return the opponents of the first answer. One that differs only on the weapon still backs the suspect."""
    reading = draft.referee.reading
    edges = (edge for edge in seed.frame.edges if edge.id in seed.filled and edge.object not in reading.area.entries)
    first = [seed.filled[edge.id] for edge in edges][:1]
    return set().union(*(_sources(reading, others) - _sources(reading, held) for held, others in _roles(draft, first)))


def _sources(reading: Reading, claims: list[int], *, deny: bool = False) -> set[str]:
    area = reading.area
    return {area.sources[s] for claim in claims for s in reading.statements[claim] if area.denied[s] == deny}


def _roles(draft: Draft, answer: list[int]) -> list[tuple[list[int], list[int]]]:
    """Return, for each role of the answer, the claims held in it, and the others that the analyst has not ruled out."""
    roles = ([claim, *fellows(draft.referee.reading, claim)] for claim in answer)
    return [
        ([c for c in own if c in draft], [c for c in own if c not in draft and c not in draft.vetoed]) for own in roles
    ]
