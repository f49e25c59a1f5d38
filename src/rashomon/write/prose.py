"""The question and the accounts in plain English, for the report and the terminal.

Everything is worded as what an account says, never as what happened.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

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
    noun,
    plain,
    preposition,
    reads_well,
    slot,
    words,
)

QUESTIONS_SHOWN = 4
HEADLINE_PARTS = 3
LETTERS_A_SENTENCE = 65  # where names are long, an account gets fewer sentences
EVENTS_WEIGHED = 12  # an account's most important, from which its sentences are picked

QUESTIONS = {
    **dict.fromkeys(DOERS, "who did it"),
    **dict.fromkeys(("instrument", "weapon"), "with what"),
    **dict.fromkeys(("place", "location"), "where"),
    **dict.fromkeys(("time", "date"), "when"),
    "cause": "what caused it",
    "victim": "who suffered",
    "target": "against whom or what",
    "entityresponsible": "who got the blame",
}

# How a filler follows the noun for its event: "attack on the ferry".
LINKS = {**PREPOSITIONS, **dict.fromkeys(DOERS, "by"), "target": "on", "victim": "of", "cause": "caused by"}


class _Part(NamedTuple):
    """Something that a headline could say."""

    point: Point
    claims: list[Claim]
    sharing: set[int]  # the ranks that say the same
    worth: float


def question(result: Result) -> str:
    """Word the need: "The attack on the ferry: who did it, with what, and who was behind it?"."""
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
    asked = list(dict.fromkeys(ask_about(edge) for edge in open_edges(result.need)))
    asked.sort(key=lambda text: text != "who did it")
    *first, last = asked[:QUESTIONS_SHOWN] or ["what happened"]
    return f"The {topic} {about}: {', '.join([*first, f'and {last}']) if first else last}?"


def ask_about(edge: Edge) -> str:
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
    parts = {each.rank: _telling_parts(each, set(ranks), points, positions) for each in result.hypotheses}
    short = {rank: _headline_text(parts[rank][: HEADLINE_PARTS - 1]) for rank in ranks}
    usage = Counter(short.values())
    seen: Counter[str] = Counter()
    written = {}
    for rank in ranks:
        text = short[rank] if usage[short[rank]] == 1 else _headline_text(parts[rank])
        seen[text] += 1
        written[rank] = text if seen[text] == 1 else f"{text} (version {seen[text]})"
    return written


def sentences(hypothesis: Hypothesis, result: Result, limit: int = 4) -> list[str]:
    """Tell an account in at most `limit` sentences: its main event, then what not every account says."""
    return [plain(pieces) for pieces in tell(hypothesis, common_claims(result), limit)]


def tell(hypothesis: Hypothesis, common: set[str], limit: int) -> list[list[Piece]]:
    """Return `sentences` in pieces that point to their claims. `common` holds the ids that all accounts share."""
    facts = by_subject(deed_first(hypothesis))
    doers = _doers(hypothesis)
    told: dict[str, list[Piece]] = {}
    topics: set[str] = set()

    def dullness(claims: Sequence[Claim]) -> tuple[bool, ...]:
        roles = {slot(claim.role) for claim in claims}
        thin = "measurement" in roles or (len(roles) == 1 and not reads_well(claims))
        central = any(claim.answers or claim.filler.id in doers for claim in claims)
        repeats = noun(claims[0].subject.type) in topics
        return thin, all(claim.id in common for claim in claims), repeats, not central, not reads_well(claims)

    while facts and len(told) < limit and sum(map(len, told)) < LETTERS_A_SENTENCE * limit:
        claims = min(facts[:EVENTS_WEIGHED], key=dullness) if told else facts[0]
        facts = [other for other in facts if other is not claims]
        topics.add(noun(claims[0].subject.type))
        pieces = clause(claims)
        told.setdefault(plain(pieces), sentence(pieces if told else [Piece("in this account, "), *pieces]))
    return list(told.values())


def deed_first(hypothesis: Hypothesis) -> list[Claim]:
    """An account's claims, led by who did the deed in question, so that every account opens on the same event."""
    return sorted(hypothesis.claims, key=lambda claim: not _names_doer(claim))


def sentence(pieces: Sequence[Piece]) -> list[Piece]:
    """Give a clause its capital and its full stop."""
    first, *rest = (piece for piece in pieces if piece.text)
    stop = [] if plain(pieces).endswith((".", "…")) else [Piece(".")]
    return [first._replace(text=capital(first.text)), *rest, *stop]


def common_claims(result: Result) -> set[str]:
    """The ids of the claims that every account holds. Like answers count, even where their events were not joined."""
    holders: dict[object, set[int]] = defaultdict(set)
    keys = []
    for hypothesis in result.hypotheses:
        for claim in hypothesis.claims:
            for key in [claim.id, *((edge, wording_of(claim)) for edge in claim.answers)]:
                holders[key].add(hypothesis.rank)
                keys.append((key, claim.id))
    return {claim for key, claim in keys if len(holders[key]) == len(result.hypotheses)}


def percent(share: float) -> str:
    """Give a share in whole percent, without rounding a small one to nothing."""
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _doers(hypothesis: Hypothesis) -> set[str]:
    """The groups that did the deed in question. What is said of them tells most about an account."""
    return {claim.filler.id for claim in hypothesis.claims if _names_doer(claim)}


def _names_doer(claim: Claim) -> bool:
    return bool(claim.answers) and slot(claim.role) in DOERS


def _core(claims: Sequence[Claim]) -> Sequence[Claim]:
    """An event without its place, time and means, if a clause is left."""
    core = [claim for claim in claims if slot(claim.role) not in PREPOSITIONS]
    return core if core and reads_well(core) else claims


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
    hypothesis: Hypothesis,
    ranks: set[int],
    points: Sequence[Point],
    positions: Sequence[dict[int, frozenset[tuple[str, str]]]],
) -> list[_Part]:
    """Pick the account's main answer and its backer, then well-attested claims that the accounts which agree lack."""
    options, doers = [], _doers(hypothesis)
    for point, position in zip(points, positions, strict=True):
        for place, claims in enumerate(point.answers(hypothesis.rank)[:2]):
            said = {wording_of(claim) for claim in _core(claims)}
            worth = point.interest * log1p(min(len(claim.statements) for claim in claims))
            if not point.role:
                worth *= (1 if reads_well(claims) else 0.1) * (6 if any(c.filler.id in doers for c in claims) else 1)
            elif place:
                worth /= 3
            options.append(_Part(point, claims, {other for other in position if said <= position[other]}, worth))
    if not options:
        return []
    parts = [max(options, key=lambda part: (slot(part.point.role) in DOERS, part.point.asked))]
    parts += [part for part in options if _backing(part.point.topic, part.point.role) and part is not parts[0]][:1]
    while len(parts) < HEADLINE_PARTS:
        agreeing = ranks.intersection(*(part.sharing for part in parts))
        best = max(options, key=lambda part: len(agreeing - part.sharing) * part.worth)
        if agreeing <= best.sharing:
            break
        parts.append(best)
    return parts


def _headline_text(parts: Sequence[_Part]) -> str:
    """Put parts together: "Attack by the navy with a mine, backed by the guild; the guild paid the pilot"."""
    roles: dict[tuple[str, str], list[Claim]] = {}
    for part in parts:
        if part.point.role:
            roles.setdefault((part.point.topic, slot(part.point.role)), []).extend(part.claims)
    opening, asides = "", []
    for (topic, role), claims in roles.items():
        names = listed([name(claim.filler) for claim in claims])
        link = preposition(claims[0]) if role in PREPOSITIONS else LINKS.get(role)
        if backing := _backing(topic, role):
            asides.append(f"{backing} by {names}")
        elif role == "entityresponsible":
            asides.append(f"blamed on {names}")
        elif link and (not opening or (opening.startswith(topic) and link != "of")):
            opening = f"{opening or topic} {link} {names}"
        else:
            asides.append(f"{names} as {words(claims[0].role)}")
    text = ", ".join(filter(None, [opening, *asides]))
    for part in (part for part in parts if not part.point.role):
        first, *rest = (piece for piece in clause(_core(part.claims)) if piece.text)
        if first.claim and text.endswith(f" by {first.text}") and not rest[0].text.startswith((",", " and ")):
            text += f", who{plain(rest)}"
        else:
            text += ("; " if text else "") + plain([first, *rest])
    return capital(text) or "An account that adds nothing to the question"
