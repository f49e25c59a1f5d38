"""A made-up result for the tests of the pages: three accounts of who sank a ferry that never existed."""

from dataclasses import replace
from datetime import date

from rashomon.need import Descriptor, Edge, EntryPoint, Frame, Need
from rashomon.result import Claim, Conflict, Group, Hypothesis, Mention, Result, Span, Statement, Time

NEED = Need(
    "ferry",
    (
        Frame(
            "F1",
            (
                Edge("target", "?attack", "Conflict.Attack_Target", "?ferry"),
                Edge("who", "?attack", "Conflict.Attack_Attacker", "?who"),
                Edge("how", "?attack", "Conflict.Attack_Instrument", "?how"),
                Edge("backed", "?backing", "GeneralAffiliation.Sponsorship_ActorOrEvent", "?attack"),
                Edge("backer", "?backing", "GeneralAffiliation.Sponsorship_Sponsor", "?backer"),
            ),
        ),
    ),
    (EntryPoint("?ferry", (Descriptor("name", "the Heron"),)),),
)


def thing(name, type="ORG"):
    return Group(f"x:{name}", "entity", name, type, (Mention(f"x:{name}", names=(name,)),))


def event(id, type, day=None, kind="event"):
    return Group(f"x:{id}", kind, "", type, (Mention(f"x:{id}"),), day and Time(day, day, day, day))


def said(source, quote=None, url=None, **details):
    span = Span("text", source, source, quote=quote, url=url)
    return Statement(f"{source}/{quote}", "", "", "", source, spans=(span,), **details)


def claim(subject, role, filler, *sources, answers=None, **details):
    filler = thing(filler) if isinstance(filler, str) else filler
    statements = tuple(
        said(each, f"{each} names {filler.name}.") if isinstance(each, str) else each for each in sources
    )
    id = f"{subject.id} {role} {filler.id}"
    return Claim(id, subject, role, filler, 0.9, statements, answers=(answers,) if answers else (), **details)


def result_of(*accounts, **details):
    """Rank lists of claims as they come."""
    total = len(accounts) * (len(accounts) + 1) / 2
    hypotheses = tuple(
        Hypothesis(rank, "F1", (len(accounts) + 1 - rank) / total, tuple(claims))
        for rank, claims in enumerate(accounts, 1)
    )
    return Result(NEED, hypotheses, "accounts", 0, "2019", **details)


ATTACK = event("attack", "Conflict.Attack", date(2031, 3, 4))
TARGET = claim(ATTACK, "Target", "the Heron", "Gazette", "Courier", "Radio", "Bulletin", answers="target")


def blamed(name, *sources, **details):
    return claim(ATTACK, "Attacker", name, *sources, answers="who", **details)


def backing(name, source):
    relation = event(f"backing {name}", "GeneralAffiliation.Sponsorship", kind="relation")
    return [
        claim(relation, "Sponsor", name, source, answers="backer"),
        claim(relation, "ActorOrEvent", ATTACK, source, answers="backed"),
    ]


def ferry():
    """Two accounts blame the smugglers and differ on who paid; a third blames the navy, which denies it."""
    smugglers = blamed("Reef Smugglers", "Gazette", "Courier", "Radio")
    navy = blamed("Northern Navy", "Bulletin", denials=(said("Navy Office", "No ship of ours sailed."),))
    navy = replace(navy, conflicts=(Conflict(smugglers.id, (1, 2), "no source states both"),))
    smugglers = replace(smugglers, conflicts=(Conflict(navy.id, (3,), "no source states both"),))
    mine = claim(ATTACK, "Instrument", "a mine", "Gazette", "Courier", answers="how")
    meeting = event("meeting", "Contact.Meet", date(2031, 2, 27))
    met = [claim(meeting, "Participant", name, "Gazette") for name in ("Reef Smugglers", "Tern Shipping")]
    result = result_of(
        [smugglers, TARGET, mine, *backing("Tern Shipping", "Gazette"), *met],
        [smugglers, TARGET, mine, *backing("Harbour Guild", "Courier")],
        [navy, TARGET],
        notes=("2 edges had no filler.",),
    )
    last = replace(result.hypotheses[2], unfilled=("how", "backed", "backer"), removed={"self_attack": 2})
    return replace(result, hypotheses=(*result.hypotheses[:2], last))


def crowd(accounts, claims):
    """Many long accounts, each with its own attacker and its own meetings."""

    def account(number):
        guests = [(event(f"meeting {number}.{n // 3}", "Contact.Meet"), f"Guest {n}") for n in range(claims - 2)]
        met = [claim(meeting, "Participant", guest, f"Paper {number}") for meeting, guest in guests]
        return [blamed(f"Crew {number}", f"Paper {number}"), TARGET, *met]

    return result_of(*map(account, range(accounts)))
