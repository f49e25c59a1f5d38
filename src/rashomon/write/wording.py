"""Claims as English clauses, whatever the ontology. Verbs are in the past tense, which fits one name or many."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from rashomon.result import Claim, Group

NAMES_IN_A_LIST = 3
LONGEST_NAME = 56  # characters, in a sentence

# A pattern for the type, and a clause whose slots list the roles that can fill them. The first that fits is used.
CLAUSES = (
    ("", "{attacker} attacked {target|victim}"),
    ("", "{attacker} carried out an attack"),
    ("attack", "there was an attack on {target|victim}"),
    ("die|death|kill", "{killer|agent|attacker} killed {victim}"),
    ("die|death|kill", "{victim} died"),
    ("injur", "{injurer|agent} injured {victim}"),
    ("injur", "{victim} came to harm"),
    ("", "{destroyer} destroyed {artifact|target}"),
    ("", "{damager|damagerdestroyer} damaged {artifact|target}"),
    ("", "{sponsor|backer} backed {actororevent|entity|event|actor|beneficiary|recipient|sponsored}"),
    ("hir|startposition", "{employer|placeofemployment} took on {employee}"),
    ("", "{employee|employeemember} worked for {employer|organization|placeofemployment|placeofemploymentmembership}"),
    ("", "{member} belonged to {organization|organisation|group|placeofmembership}"),
    ("", "{leader} led {organization|organisation|group|country|governmentbodyorgpe|militarypoliceorg}"),
    ("", "{founder} founded {organization|organisation}"),
    ("", "{owner} owned {artifact|asset|property|thing|owned}"),
    ("", "{subsidiary|part} formed part of {parent|whole}"),
    ("", "{resident} lived in {place}"),
    ("", "{citizen|artifact} came from {nationality}"),
    ("", "{organization} belonged to {nationality}"),
    ("affiliation", "{affiliate|person|organization} had ties to {affiliation|entityorfiller}"),
    ("locatednear", "{entityorfiller|entity} could be found at or near {place}"),
    ("count", "{entityorfiller} numbered {measurement}"),
    ("measurement", "the figure for {entityorfiller} was {measurement}"),
    ("", "{entityorfiller} bore the make {brand}"),
    ("", "{manufacturer|manufacturerassembler} made {artifact}"),
    ("", "{demonstrator} demonstrated"),
    ("", "{jailer} detained {detainee}"),
    ("investigat", "{investigator} investigated {defendant|suspect|crime|target}"),
    ("charge", "{prosecutor} charged {defendant}"),
    ("convict", "{adjudicator|judgecourt} convicted {defendant}"),
    ("sentence", "{adjudicator|judgecourt} sentenced {defendant}"),
    ("", "{observer} observed {observedentity}"),
    (r"\.hide", "{transporter} hid {artifact|passenger}"),
    ("transport", "{transporter|agent} moved {artifact|passenger|person|passengerartifact|cargo}"),
    ("transport", "{vehicle} carried {artifact|passenger|person|passengerartifact|cargo}"),
    ("transport", "there was a movement of {artifact|passenger|person|passengerartifact|cargo}"),
    ("", "{holder} called {hoaxfraud} a hoax"),
    ("money|pay", "{giver|payer} paid {money|amount} to {recipient|payee}"),
    ("money|pay", "{giver|payer} paid {recipient|payee}"),
    ("", "{giver|supplier|seller} supplied {artifact|thing|goods} to {recipient|buyer}"),
    ("", "{recipient|buyer} obtained {artifact|thing|goods}"),
    ("claimresponsibility", "{entityresponsible} claimed responsibility for {event}"),
    ("blame", "{entityresponsible} got the blame for {event}"),
    ("", "{person} held the post of {title|jobrole}"),
    ("", "{communicator} addressed {recipient|audience}"),
    ("collaborate", "{participant} worked together"),
    ("meet", "{participant} met"),
    ("contact", "{participant} made contact"),
)

# Roles that read as a phrase after any clause, in the order in which English puts them.
PREPOSITIONS = {
    "instrument": "with",
    "weapon": "with",
    "explosivedevice": "with",
    "origin": "from",
    "destination": "to",
    "place": "at",
    "location": "at",
    "hidingplace": "at",
    "time": "on",
    "date": "on",
}
REST = {"with": "more", "at": "elsewhere", "from": "elsewhere", "to": "elsewhere", "on": "other dates"}

# Levels of a type that are verbs or codes, as nouns.
NOUNS = {
    "accident crash": "crash",
    "apora": "affiliation",
    "arrest jail detain": "arrest",
    "assign blame": "blame",
    "claim responsibility": "claim of responsibility",
    "collaborate": "collaboration",
    "convict": "conviction",
    "damage destroy": "damage",
    "demonstrate": "demonstration",
    "die": "death",
    "elect": "election",
    "employment membership": "employment or membership",
    "fire explosion": "fire or explosion",
    "injure": "injury",
    "investigate": "investigation",
    "located near": "location",
    "manufacture assemble": "manufacture",
    "meet": "meeting",
    "member origin religion ethnicity": "affiliation",
    "more": "affiliation",
    "organization political religious affiliation": "affiliation",
    "sensory observe": "observation",
    "start position": "appointment",
    "transfer money": "payment",
    "transfer ownership": "handover",
    "transport artifact": "transport",
    "transport person": "journey",
}

# The codes among the types of entities.
KINDS = {
    "COM": "commodity",
    "FAC": "facility",
    "GPE": "polity",
    "GeopoliticalEntity": "polity",
    "LOC": "location",
    "MON": "money",
    "ORG": "organization",
    "PER": "person",
    "SID": "side",
    "VAL": "value",
    "VEH": "vehicle",
    "WEA": "weapon",
}


class Piece(NamedTuple):
    """A run of text, with the claim that it stands for if it names a filler."""

    text: str
    claim: Claim | None = None


@cache
def words(label: str) -> str:
    """Spell out a type or a role: "PlaceOfEmployment" gives "place of employment"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label).lower().split())


@cache
def slot(role: str) -> str:
    """The role as the tables above spell it."""
    return words(role).replace(" ", "")


@cache
def noun(type_label: str) -> str:
    """What to call an event or a relation. Of a dotted type's levels, the second is the everyday word."""
    level = words(type_label.split(".")[:2][-1])
    return NOUNS.get(level, level) or "event"


def name(group: Group) -> str:
    """What to call a group in a sentence. An event's one-word name is a trigger such as "fired", so is passed over."""
    if group.kind != "entity":
        return shorten(group.name, LONGEST_NAME) if " " in group.name else f"the {noun(group.type)}"
    if group.name:
        return shorten(group.name, LONGEST_NAME)
    kind, _, number = group.handle.rpartition(" ")
    return f"{KINDS.get(kind) or words(kind)} #{number}"


def shorten(text: str, length: int) -> str:
    """Cut a text to `length` characters, between words if it can, and show that it was cut."""
    if len(text) <= length:
        return text
    kept = text[:length].rpartition(" ")[0]
    return (kept.rstrip(" ,;:") if 2 * len(kept) > length else text[: length - 1]) + "…"


def capital(text: str) -> str:
    """Start with a capital, unless the first word has its own ("eBay")."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def count(number: int, thing: str) -> str:
    """Give "1 source" or "2 sources"."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], limit: int = 1000) -> str:
    """Give "a, b and c" or, past the limit, "a, b and 7 others"."""
    if len(items) > limit:
        items = [*items[:limit], count(len(items) - limit, "other")]
    return plain(_joined([[Piece(item)] for item in items]))


def plain(pieces: Iterable[Piece]) -> str:
    """The text of a clause."""
    return "".join(piece.text for piece in pieces)


def by_subject(claims: Iterable[Claim]) -> list[list[Claim]]:
    """Gather the claims about each event or relation, keeping their order."""
    gathered: dict[str, list[Claim]] = {}
    for claim in claims:
        gathered.setdefault(claim.subject.id, []).append(claim)
    return list(gathered.values())


def clause(claims: Sequence[Claim]) -> list[Piece]:
    """Say the claims about one event or relation in one clause, with no capital and no full stop."""
    subject = claims[0].subject
    roles: dict[str, list[Claim]] = {}
    for claim in claims:
        roles.setdefault(slot(claim.role), []).append(claim)
    pieces: list[Piece] = []
    for position, part in enumerate(_pattern(subject.type, frozenset(roles))):
        pieces += _fillers(roles.pop(part)) if position % 2 else [Piece(part)]
    setting = [
        piece
        for role in PREPOSITIONS
        if role in roles
        for piece in (
            Piece(f" {preposition(roles[role][0])} "),
            *_fillers(roles.pop(role), 2, REST.get(PREPOSITIONS[role], "")),
        )
    ]
    others = _joined([[*_fillers(held), Piece(f" as {words(held[0].role)}")] for held in roles.values()])
    if pieces:
        return [*pieces, *setting, Piece(", with "), *others] if others else pieces + setting
    if others:
        return [Piece(name(subject)), *setting, Piece(" involved "), *others]
    return [Piece(f"{name(subject)} took place"), *setting]


def reads_well(claims: Sequence[Claim]) -> bool:
    """Whether the claims about one event or relation fill a clause of their own, rather than the fallback."""
    return bool(_pattern(claims[0].subject.type, frozenset(slot(claim.role) for claim in claims)))


def preposition(claim: Claim) -> str:
    """The word that brings in a filler whose role is in `PREPOSITIONS`: at a building, but in a town."""
    word = PREPOSITIONS[slot(claim.role)]
    region = claim.filler.type.lower().startswith(("gpe", "geopolitical", "city", "town", "country", "region"))
    return "in" if word == "at" and region else word


@cache
def _pattern(type_label: str, roles: frozenset[str]) -> tuple[str, ...]:
    """Return text and roles by turns for the first clause that fits, or nothing."""
    for wanted, template in CLAUSES:
        parts = re.split("[{}]", template)
        filled = [next((role for role in choices.split("|") if role in roles), "") for choices in parts[1::2]]
        if all(filled) and re.search(wanted, type_label.lower()):
            parts[1::2] = filled
            return tuple(parts)
    return ()


def _fillers(claims: Sequence[Claim], limit: int = NAMES_IN_A_LIST, others: str = "") -> list[Piece]:
    """List the fillers of one role. A stray one is only counted, so that it does not read like the first's equal."""
    named: dict[str, Claim] = {}
    for claim in claims:
        named.setdefault(name(claim.filler), claim)
    least = len(claims[0].statements) / 3
    items = [[Piece(text, claim)] for text, claim in named.items() if len(claim.statements) >= least][:limit]
    if left := len(named) - len(items):
        items.append([Piece(others or count(left, "other"))])
    return _joined(items)


def _joined(items: Sequence[list[Piece]]) -> list[Piece]:
    pieces: list[Piece] = []
    for position, item in enumerate(items):
        if position:
            pieces.append(Piece(" and " if position == len(items) - 1 else ", "))
        pieces += item
    return pieces
