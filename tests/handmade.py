"""Small results made by hand, about an invented attack on a ferry."""

from dataclasses import replace
from datetime import date

from rashomon.decisions import Identity, Trust, Verdict
from rashomon.need import Descriptor, Edge, EntryPoint, Frame, Need, Window
from rashomon.result import Claim, Conflict, Group, Hypothesis, Mention, Result, Span, Statement, Time
from rashomon.write.vocabulary import YEARS

KB = "https://example.org/kb/"
NEED = Need(
    "FERRY",
    (Frame("FERRY_F1", (Edge("e1", "?attack", "Conflict.Attack_Target", "?ferry"),)),),
    (EntryPoint("?ferry", (Descriptor("name", "Aurora"),)),),
    (Window("?attack", date(2031, 1, 1), None),),
)


def text(document, start=10, end=19):
    return Span("text", document, f"{document}T", 0.9, float(start), float(end))


def group(key, label, name="", kind="entity", documents=("D1", "D2"), **more):
    mentions = tuple(
        Mention(f"{KB}{key}-{document}", 0.8, (name,) if name else (), types=(label,), spans=(text(document),))
        for document in documents
    )
    return Group(mentions[0].iri, kind, name, label, mentions, **more)


def claim(subject, predicate, filler, documents=("D1", "D2"), spans=None, **more):
    role = predicate.rpartition("_")[2]
    key = f"{subject.id.removeprefix(KB)}-{role}-{filler.id.removeprefix(KB)}"
    statements = tuple(
        Statement(
            f"{KB}{key}-{document}",
            subject.id.replace("-D1", f"-{document}"),
            predicate,
            filler.id.replace("-D1", f"-{document}"),
            document,
            0.7,
            spans=(text(document, 5, 40),) if spans is None else spans,
        )
        for document in documents
    )
    return Claim(key, subject, role, filler, 0.9, statements, **more)


def result(*accounts, year="2019", **more):
    hypotheses = tuple(
        Hypothesis(rank, "FERRY_F1", 1 / (rank + 1), tuple(claims), {"D1": 0.9}, score={"fit": -1.5})
        for rank, claims in enumerate(accounts, 1)
    )
    return replace(Result(NEED, hypotheses, "accounts", 0, year, YEARS[year].ontology), **more)


ATTACK = group(
    "attack", "Conflict.Attack", kind="event", time=Time(date(2031, 3, 4), date(2031, 3, 4), date(2031, 3, 5))
)


def ferry(year="2019", **more):
    """Two accounts that agree on the target and differ on the attacker."""
    vehicle, organization = ("Vehicle", "Organization") if year == "2018" else ("VEH.Watercraft", "ORG")
    target = claim(ATTACK, "Conflict.Attack_Target", group("ferry", vehicle, "Aurora"), answers=("e1",))
    guard = claim(ATTACK, "Conflict.Attack_Attacker", group("guard", organization, "Harbour Guard"))
    smugglers = claim(ATTACK, "Conflict.Attack_Attacker", group("gang", organization, "Соляная банда"), ["D2"])
    denial = replace(guard.statements[0], id=f"{KB}denial", source="D3", stance="negated", speaker="The guard")
    guard = replace(guard, denials=(denial,), conflicts=(Conflict(smugglers.id, (2,), "one attacker"),))
    decisions = (Trust("D3", 0.5), Verdict(ATTACK.id, "Target", target.filler.id, True), Identity("a", "b", False))
    return result([target, guard], [target, smugglers], year=year, decisions=decisions, **more)
