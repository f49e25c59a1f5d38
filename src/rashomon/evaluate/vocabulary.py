"""What invented stories are made of: types and roles of the 2019 ontology, and names that belong to nobody."""

from dataclasses import dataclass
from random import Random

ACTOR = ("PER", "PER", "ORG", "ORG", "GPE")  # a repeat makes a class likelier
PLACE = ("FAC", "GPE", "LOC")
BODY = ("ORG", "ORG", "GPE")
ARMS = ("WEA", "WEA", "VEH")
PERSON = ("PER",)
EVENT = "event"


@dataclass(frozen=True)
class Schema:
    """A type of event or relation. Its first two roles are always filled, and its subtypes have the same roles."""

    kind: str
    type: str
    subtypes: tuple[str, ...]
    roles: dict[str, tuple[str, ...]]  # the classes that may fill each


def _event(label: str, subtypes: str, **roles: tuple[str, ...]) -> Schema:
    return Schema("event", label, tuple(subtypes.split()), roles | {"Place": PLACE} if "Origin" not in roles else roles)


def _relation(label: str, subtypes: str, **roles: tuple[str, ...]) -> Schema:
    return Schema("relation", label, tuple(subtypes.split()), roles)


ATTACK = _event(
    "Conflict.Attack",
    "Bombing FirearmAttack AirstrikeMissileStrike SetFire",
    Attacker=("PER", "PER", "ORG"),
    Target=("PER", "PER", "FAC", "VEH"),
    Instrument=ARMS,
)
SPONSORSHIP = _relation(
    "GeneralAffiliation.Sponsorship", "AdvisePlanOrganize HelpSupport", ActorOrEvent=(EVENT, "ORG"), Sponsor=ACTOR
)
EMPLOYMENT = _relation(
    "OrganizationAffiliation.EmploymentMembership", "", EmployeeMember=PERSON, PlaceOfEmploymentMembership=BODY
)
_ROUTE = {"Destination": PLACE, "Origin": PLACE, "Vehicle": ("VEH",)}
SCHEMAS = (
    ATTACK,
    SPONSORSHIP,
    EMPLOYMENT,
    _relation("OrganizationAffiliation.Leadership", "", Leader=PERSON, Organization=BODY),
    _relation("PartWhole.Subsidiary", "", Subsidiary=("ORG",), Parent=BODY),
    _relation("Physical.LocatedNear", "", EntityOrFiller=("PER", "FAC", "VEH", "WEA"), Place=PLACE),
    _relation("GeneralAffiliation.MemberOriginReligionEthnicity", "", Person=PERSON, EntityOrFiller=("GPE",)),
    _relation(
        "GeneralAffiliation.ArtifactPoliticalOrganizationReligiousAffiliation",
        "",
        Artifact=("FAC", "VEH", "WEA"),
        EntityOrFiller=ACTOR,
    ),
    _event("ArtifactExistence.DamageDestroy", "", Artifact=("FAC", "VEH"), DamagerDestroyer=ACTOR, Instrument=ARMS),
    _event("Conflict.Demonstrate", "MarchProtestPoliticalGathering", Demonstrator=("PER", "ORG")),
    _event("Contact.CommandOrder", "Correspondence Meet", Communicator=ACTOR, Recipient=ACTOR),
    _event("Contact.MediaStatement", "Broadcast", Communicator=ACTOR, Recipient=ACTOR),
    _event("Contact.ThreatenCoerce", "Broadcast Correspondence", Communicator=ACTOR, Recipient=ACTOR),
    _event("Inspection.SensoryObserve", "", Observer=ACTOR, ObservedEntity=("PER", "FAC", "VEH")),
    _event("Justice.Investigate", "", Investigator=("PER", "ORG"), Defendant=ACTOR),
    _event(
        "Justice.InitiateJudicialProcess",
        "ChargeIndict TrialHearing",
        Defendant=("PER", "ORG"),
        Prosecutor=ACTOR,
        Crime=("CRM",),
    ),
    _event("Life.Die", "", Victim=PERSON),
    _event("Life.Injure", "", Victim=PERSON, Injurer=ACTOR),
    _event("Movement.TransportArtifact", "SendSupplyExport SmuggleExtract", Artifact=ARMS, Transporter=ACTOR, **_ROUTE),
    _event("Movement.TransportPerson", "EvacuationRescue SmuggleExtract", Passenger=PERSON, **_ROUTE),
    _event("Personnel.StartPosition", "Hiring", Employee=PERSON, PlaceOfEmployment=BODY),
    _event("Transaction.TransferMoney", "PayForService BorrowLend", Giver=ACTOR, Recipient=ACTOR, Money=("MON",)),
    _event("Transaction.TransferOwnership", "Purchase BorrowLend", Recipient=ACTOR, Artifact=ARMS, Giver=ACTOR),
)
_BY_TYPE = {schema.type: schema for schema in SCHEMAS}

# Each type's patterns of names, in which * is an invented word. One without a * is a common noun.
NAMES = {
    "PER": "* *|* *|* * *|residents|witnesses|two men|civilians",
    "PER.Combatant": "* *|gunmen|fighters|militants",
    "PER.Combatant.Sniper": "snipers|gunmen",
    "PER.MilitaryPersonnel": "Colonel * *|soldiers|troops",
    "PER.Police": "Inspector * *|police|officers",
    "PER.Politician": "* *|Minister * *|officials",
    "PER.ProfessionalPosition.Journalist": "* *|reporters",
    "PER.Protester": "* *|protesters|activists",
    "ORG.CommercialOrganization": "* Holdings|* Shipping Company|* * Trading",
    "ORG.Government.Agency": "* Security Bureau|Ministry of *|authorities",
    "ORG.MilitaryOrganization": "* Guard|* Liberation Front|* Brigade|the army",
    "ORG.PoliticalOrganization.Party": "* Unity Party|League of *|the opposition",
    "GPE.Country.Country": "*|Republic of *",
    "GPE.UrbanArea.City": "*|Port *|New *",
    "FAC.Building": "Hotel *|* Hall|* Hospital|the building",
    "FAC.Installation": "* Airfield|* Station|the base",
    "FAC.Structure": "* Square|* Bridge|* Market",
    "LOC.Position": "* Valley|* Heights|the border",
    "VEH.Aircraft": "drone|helicopter|* Flight",
    "VEH.Watercraft": "MV *|boat",
    "VEH.WheeledVehicle": "truck|van|bus|car",
    "WEA.Bomb": "bomb|explosives|grenades",
    "WEA.Gun": "rifles|pistol|* rifle",
    "WEA.MissileSystem": "missile|rockets|* launcher",
    "MON": "",
    "CRM": "",
}
_PATTERNS = {label: patterns.split("|") for label, patterns in NAMES.items()}
_ONSETS = ["b", "br", "ch", "d", "dr", "f", "g", "h", "k", "l", "m", "n", "p", "r", "s", "st", "t", "th", "v", "z"]
_SYLLABLES = [onset + vowel for onset in _ONSETS for vowel in ("a", "e", "i", "o", "u", "ae")]
_STARTS = [first.capitalize() + second for first in _SYLLABLES for second in _SYLLABLES]
_ENDS = ["", "l", "n", "r", "sk", "th", "x", "dor", "lin", "mar", "nek", "ria", "sen", "tov", "vik", "wyn"]


def class_of(label: str) -> str:
    """Return the first level of a type: "PER" for "PER.Police"."""
    return label.partition(".")[0]


def schema_of(label: str) -> Schema:
    """Return the schema of an event's or a relation's type."""
    return _BY_TYPE[".".join(label.split(".")[:2])]


def draw_type(rng: Random, entity_class: str) -> str:
    """Return an entity type of the class."""
    return rng.choice([label for label in NAMES if label.startswith(entity_class)])


def draw_name(rng: Random, label: str, proper: bool = False) -> str:
    """Return a name or a common noun for an entity type. With `proper`, a name, if the type has any."""
    patterns = _PATTERNS[label]
    name = rng.choice([pattern for pattern in patterns if "*" in pattern] or patterns if proper else patterns)
    while "*" in name:
        name = name.replace("*", rng.choice(_STARTS) + rng.choice(_ENDS), 1)
    return name


def is_proper(name: str) -> bool:
    """Tell a name from a common noun."""
    return name != name.lower()


FORMS = ("missing", "pronoun", "short", "capitals", "typo")
_TITLES = frozenset(word for patterns in NAMES.values() for word in patterns.replace("|", " ").split())


def garble(rng: Random, name: str, label: str, form: str) -> str:
    """Return `name` in one of the `FORMS` in which extraction gives it, or unchanged for any other form."""
    if form == "missing" or not name:
        return ""
    if form == "pronoun":
        return rng.choice(("he", "she", "they") if class_of(label) == "PER" else ("it", "they"))
    if form == "short":
        words = name.split()
        if len(words) > 2 and class_of(label) == "ORG":
            return "".join(word[0] for word in words if is_proper(word))
        return ([word for word in words if word not in _TITLES] or words)[-1]
    if form == "typo":
        at = rng.randrange(1, len(name))
        return name[:at] + rng.choice(("", "a", "e", "i", name[at] * 2)) + name[at + 1 :]
    return name.upper() if form == "capitals" else name
