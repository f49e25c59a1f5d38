"""Small reports for the tests of `generate`: written once, read as a claims table or as AIF."""

from urllib.parse import quote, unquote

import polars as pl
from aif_text import PREFIXES, member, span, statement, sure

import rashomon
from rashomon.methods import METHODS
from rashomon.need import Descriptor, Edge, EntryPoint, Frame, Need

ALL_METHODS = list(METHODS)
BRIDGE, RED, BLUE, GREEN = "Lantern Bridge", "Red Guard", "Blue Legion", "Green Front"
TARGET = "?attack Conflict.Attack_Target ?bridge"
ATTACKER = "?attack Conflict.Attack_Attacker ?who"
WEAPON = "?attack Conflict.Attack_Instrument ?weapon"


def event(name, type, **roles):
    """Return an event's rows. A role has a filler or a list of them; a filler may end in its type, as "Ana:PER"."""
    fillers = [(role, one) for role, given in roles.items() for one in ([given] if isinstance(given, str) else given)]
    return [
        {"event": name, "event_type": type, "role": role, "filler": one.partition(":")[0]}
        | {"filler_type": one.partition(":")[2] or None}
        for role, one in fillers
    ]


def relation(name, type, **roles):
    return having(event(name, type, **roles), event_kind="relation")


def attack(attacker=(), weapon=(), target=BRIDGE, name="the attack"):
    return event(name, "Conflict.Attack", Target=target, Attacker=attacker, Instrument=weapon)


def payment(giver, recipient):
    return event(f"{giver} pays {recipient}", "Transaction.TransferMoney", Giver=giver, Recipient=recipient)


def having(rows, **columns):
    return [row | columns for row in rows]


def told(sources, *events, **columns):
    """Return the rows in which each of some sources, given as "a b c", tells all the events."""
    return [row | {"source": source} | columns for source in sources.split() for rows in events for row in rows]


def crowd(prefix, count):
    return " ".join(f"{prefix}{number}" for number in range(count))


def frame(*reports):
    return pl.DataFrame([row for rows in reports for row in rows], infer_schema_length=None)


def table(*reports):
    return rashomon.open_graph(frame(*reports))


def mention(source, text):
    return f"<https://example.org/{source}/{quote(text)}>"


def turtle(*reports, clustered=True):
    """Return reports as AIF in which each source has mentions of its own, with or without a cluster for each text."""
    rows = [row for rows in reports for row in rows]
    events = {row["event"]: row for row in rows}
    lines = []
    places = sorted(map(repr, rows))  # a row keeps its span wherever it stands in the file
    for row in rows:
        source = row["source"]
        for text in (row["event"], row["filler"]):
            node = mention(source, text)
            if text in events:
                label, about = events[text]["event_type"], f"a aida:{events[text].get('event_kind', 'event').title()}"
            else:
                label, about = row["filler_type"], f'a aida:Entity ; aida:hasName "{row.get("filler_name", text)}"'
            lines.append(f"{node} {about} .\n")
            lines += [statement(node, "rdf:type", f"ont:{label}")] if label else []
            lines += [member(node, mention("cluster", text))] if clustered else []
        evidence = f"aida:justifiedBy {span(source, 10 * places.index(repr(row)))} ; {sure(row.get('confidence', 1))}"
        more = f"{evidence} ; aida:attributes aida:{row['attribute']}" if "attribute" in row else evidence
        ends = mention(source, row["event"]), mention(source, row["filler"])
        lines.append(statement(ends[0], f"ont:{row['event_type']}_{row['role']}", ends[1], more, row.get("iri", "[]")))
    return PREFIXES + "".join(dict.fromkeys(lines))


def aif(folder, *reports, clustered=True, more=""):
    path = folder / "kb.ttl"
    path.write_text(turtle(*reports, clustered=clustered) + more, encoding="utf-8")
    return rashomon.open_graph(path)


def frame_of(name, *edges):
    """Return a frame whose edges, each written "?subject predicate ?object", are named after their objects."""
    return Frame(name, tuple(Edge(edge.split()[2][1:], *edge.split()) for edge in edges))


def need(*edges, **entries):
    """Return a need, by default who attacked the bridge. An entry point is given as a name or a descriptor."""
    described = {v: Descriptor("name", d) if isinstance(d, str) else d for v, d in entries.items()}
    points = [EntryPoint(f"?{v}", (d,)) for v, d in (described or {"bridge": Descriptor("name", BRIDGE)}).items()]
    return Need("N", (frame_of("F", *(edges or (TARGET, ATTACKER))),), tuple(points))


def accounts(graph, question=None, method="accounts", **settings):
    return rashomon.generate(graph, question or need(), method, **settings).hypotheses


def text_of(group):
    """Return the text by which the reports called a group."""
    return unquote(group.id.rsplit("/", 1)[-1])


def facts(hypothesis):
    return {(text_of(claim.subject), claim.role, text_of(claim.filler)) for claim in hypothesis.claims}


def cast(hypothesis):
    return {filler for _, _, filler in facts(hypothesis)}


def fillers(hypothesis, role="Attacker", of="the attack"):
    return {filler for subject, own, filler in facts(hypothesis) if (subject, own) == (of, role)}


def attackers(hypotheses):
    """Return the attackers of each hypothesis, as one text."""
    return [" and ".join(sorted(fillers(hypothesis))) for hypothesis in hypotheses]


def claim_of(hypothesis, filler, role="Attacker"):
    (claim,) = [claim for claim in hypothesis.claims if (claim.role, text_of(claim.filler)) == (role, filler)]
    return claim
