"""Small results made by hand, about an invented attack on a ferry."""

from dataclasses import replace
from datetime import date

from hypothesis import strategies as st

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


@st.composite
def results(draw):
    """Any result that the types allow, with awkward text wherever a user's text can stand."""
    words = st.text(max_size=6) | st.sampled_from(['"""', "a b", "a_b", "x> . <y", "\\", "%zz#a#b", "PER", "😀", "A."])
    documents, share, number = st.sampled_from(["D1", "D2", 'D"\n3']), st.floats(0, 1), st.integers(0, 999)

    def some(strategy, least=0):
        return st.lists(strategy, min_size=least, max_size=3).map(tuple)

    offset, day = st.none() | number.map(float), st.none() | st.dates()
    kinds = st.sampled_from(["text", "image", "key_frame", "shot", "video", "audio"])
    box, maybe = st.none() | st.tuples(*[number] * 4), st.none() | words
    spans = some(st.builds(Span, kinds, documents, words, share, offset, offset, box, maybe, maybe, maybe))
    groups = []
    for place, kind in enumerate(["event", "relation", "entity", "entity"]):
        iris = [f"{draw(st.sampled_from([KB, '', 'x:']))}{draw(words)}{place}{member}" for member in range(2)]
        details = (share, some(words), some(words), some(words), some(st.tuples(words, share)), spans)
        mentions = tuple(Mention(iri, *map(draw, details)) for iri in iris)
        time = draw(st.none() | st.builds(Time, day, day, day, day))
        groups.append(Group(iris[0], kind, draw(words), draw(words), mentions, time))
    claims = []
    for place in range(draw(st.integers(1, 4))):
        subject, filler = draw(st.sampled_from(groups[:2])), draw(st.sampled_from(groups))
        role = f"{draw(words)}{place}"
        ends = [st.sampled_from([mention.iri for mention in end.mentions]) for end in (subject, filler)]
        predicate = st.sampled_from([role, f"A.B_{role}", f"A_{role}", f"{subject.type}_{role}"])
        source = documents | st.just("")
        statement = st.builds(Statement, words, ends[0], predicate, ends[1], source, share, speaker=maybe, spans=spans)
        claims.append(Claim(role, subject, role, filler, draw(share), draw(some(statement, 1)), draw(some(statement))))
    ontology = draw(st.sampled_from(["", "https://example.org/own#", *(year.ontology for year in YEARS.values())]))
    return result(
        claims, claims[:1], year=draw(st.sampled_from(list(YEARS))), ontology=ontology, notes=draw(some(words))
    )
