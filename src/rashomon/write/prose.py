"""The question and the accounts in plain English, for the report and the terminal.

Everything is worded as what an account says, never as what happened.
"""

from collections import Counter
from collections.abc import Sequence
from math import log1p

from rashomon.need import Edge
from rashomon.result import Claim, Hypothesis, Result
from rashomon.write.points import DOERS, Point, find_points, open_edges, parts_of, wording_of
from rashomon.write.wording import (
    PREPOSITIONS,
    Piece,
    by_subject,
    capital,
    clause,
    listed,
    name,
    plain,
    preposition,
    slot,
    words,
)

QUESTIONS_SHOWN = 4
HEADLINE_PARTS = 3

QUESTIONS = {
    **dict.fromkeys(DOERS, "who did it"),
    **dict.fromkeys(("instrument", "weapon"), "with what"),
    **dict.fromkeys(("place", "location"), "where"),
    **dict.fromkeys(("time", "date"), "when"),
    "cause": "what caused it",
    "victim": "who suffered",
}

# How a filler follows the noun for its event: "attack on the ferry".
LINKS = {**PREPOSITIONS, **dict.fromkeys(DOERS, "by"), "target": "on", "victim": "of", "cause": "caused by"}

Part = tuple[Point, list[Claim]]


def question(result: Result) -> str:
    """Word the need: "The attack on the ferry: who did it, with what and who was behind it?"."""
    edges = [edge for frame in result.need.frames for edge in frame.edges]
    given = [(edge, named) for edge in edges if (named := _entry_name(edge.object, result))]
    if not given:
        return "What happened?"
    topic = parts_of(given[0][0])[0]
    if any(parts_of(edge)[0] != topic for edge, _ in given):
        return f"What happened involving {listed(list(dict.fromkeys(named for _, named in given)))}?"
    links: dict[str, str] = {}
    for edge, named in given:
        link = LINKS.get(slot(parts_of(edge)[1]), "involving")
        links[named] = link if links.get(named, link) == link else "involving"
    about = " ".join(f"{link} {named}" for named, link in links.items())
    asked = list(dict.fromkeys(_ask_about(edge) for edge in open_edges(result.need)))
    asked.sort(key=lambda text: text != "who did it")
    return f"The {topic} {about}: {listed(asked[:QUESTIONS_SHOWN]) or 'what happened'}?"


def _ask_about(edge: Edge) -> str:
    """Word one edge of the need as a short question, without its question mark."""
    topic, role = parts_of(edge)
    if backing := _backing(topic, role):
        return {"paid": "who paid", "backed": "who was behind it"}[backing]
    return QUESTIONS.get(slot(role), f"who or what was the {words(role)}")


def headline(hypothesis: Hypothesis, result: Result) -> str:
    """Say what sets an account apart from the others. For many accounts, `headlines` is quicker."""
    return headlines(result)[hypothesis.rank]


def headlines(result: Result, points: Sequence[Point] | None = None) -> dict[int, str]:
    """Return a headline for each rank. No two are the same."""
    points = find_points(result) if points is None else points
    ranks = [hypothesis.rank for hypothesis in result.hypotheses]
    positions = [{rank: point.says(rank) for rank in point.claims} for point in points]
    seen: Counter[str] = Counter()
    written = {}
    for rank in ranks:
        text = _headline_text(_telling_parts(rank, set(ranks) - {rank}, points, positions))
        seen[text] += 1
        written[rank] = text if seen[text] == 1 else f"{text} (version {seen[text]})"
    return written


def sentences(hypothesis: Hypothesis, result: Result, limit: int = 4) -> list[str]:
    """Tell an account in at most `limit` sentences: its main event, then what not every account says."""
    return [plain(pieces) for pieces in tell(hypothesis, common_claims(result), limit)]


def tell(hypothesis: Hypothesis, common: set[str], limit: int) -> list[list[Piece]]:
    """Return `sentences` in pieces that point to their claims. `common` holds the ids that all accounts share."""
    facts = by_subject(hypothesis.claims)
    facts[1:] = sorted(facts[1:], key=lambda claims: (len(claims) == 1, all(claim.id in common for claim in claims)))
    told: dict[str, list[Piece]] = {}
    for claims in facts:
        if len(told) >= limit:
            break
        pieces = clause(claims)
        told.setdefault(plain(pieces), sentence(pieces if told else [Piece("in this account, "), *pieces]))
    return list(told.values())


def sentence(pieces: Sequence[Piece]) -> list[Piece]:
    """Give a clause its capital and its full stop."""
    first, *rest = (piece for piece in pieces if piece.text)
    stop = [] if plain(pieces).endswith(".") else [Piece(".")]
    return [first._replace(text=capital(first.text)), *rest, *stop]


def common_claims(result: Result) -> set[str]:
    """The ids of the claims that every account holds."""
    held = [{claim.id for claim in hypothesis.claims} for hypothesis in result.hypotheses]
    return set.intersection(*held) if held else set()


def percent(share: float) -> str:
    """Give a share in whole percent, without rounding a small one to nothing."""
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _backing(topic: str, role: str) -> str:
    """The verb for a role that stands behind a deed, and nothing for other roles."""
    if topic == "payment" and slot(role) in ("giver", "payer"):
        return "paid"
    return "backed" if slot(role) in ("sponsor", "backer") else ""


def _entry_name(variable: str, result: Result) -> str:
    """The name that the need gives an entry point, failing that the name of what it matched. Empty for others."""
    descriptors = [d for entry in result.need.entry_points if entry.variable == variable for d in entry.descriptors]
    if not descriptors:
        return ""
    edges = {edge.id for frame in result.need.frames for edge in frame.edges if edge.object == variable}
    matched = (name(c.filler) for h in result.hypotheses for c in h.claims if edges.intersection(c.answers))
    return next((d.value for d in descriptors if d.kind == "name"), "") or next(matched, variable.lstrip("?"))


def _telling_parts(
    rank: int, rivals: set[int], points: Sequence[Point], positions: Sequence[dict[int, frozenset[tuple[str, str]]]]
) -> list[Part]:
    """Pick the account's main answer, then the few well-attested claims that the accounts which share it lack."""
    options: list[tuple[Part, set[int], float]] = []  # with the ranks that say the same, and the part's worth
    for point, position in zip(points, positions, strict=True):
        for claims in point.answers(rank):
            said = {wording_of(claim) for claim in claims}
            worth = point.interest * log1p(min(len(claim.statements) for claim in claims))
            options.append(((point, claims), {other for other in position if said <= position[other]}, worth))
    if not options:
        return []
    doers = (option for option in options if slot(option[0][0].role) in DOERS)
    part, sharing, _ = next(doers, None) or next((option for option in options if option[0][0].asked), options[0])
    parts = [part]
    while (rivals := rivals & sharing) and len(parts) < HEADLINE_PARTS:
        part, sharing, _ = max(options, key=lambda option: len(rivals - option[1]) * option[2])
        if rivals <= sharing:
            break
        parts.append(part)
    return parts


def _headline_text(parts: Sequence[Part]) -> str:
    if not parts:
        return "An account with no claims"
    roles: dict[tuple[str, str], list[Claim]] = {}
    for point, claims in parts:
        if point.role:
            roles.setdefault((point.topic, slot(point.role)), []).extend(claims)
    phrases: list[str] = []
    for (topic, role), claims in roles.items():
        names = listed([name(claim.filler) for claim in claims])
        link = preposition(claims[0]) if role in PREPOSITIONS else LINKS.get(role)
        if backing := _backing(topic, role):
            phrases.append(f"{backing} by {names}")
        elif link and not (phrases and role == "victim"):
            phrases.append(f"{link} {names}" if phrases else f"{topic} {link} {names}")
        else:
            phrases.append(f"{names} as {words(claims[0].role)}")
    facts = [plain(clause(claims)) for point, claims in parts if not point.role]
    return capital("; ".join(filter(None, [", ".join(phrases), *facts])))
