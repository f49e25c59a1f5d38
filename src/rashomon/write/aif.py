"""One hypothesis as AIF, in the form of 2018, 2019 or 2020.

NIST's queries lose an edge unless its filler has an informative justification in the document that the edge cites, and
in 2020 unless both ends are prototypes. So every edge joins the first mentions of its groups, and
those gather the evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from rashomon.errors import OutputError
from rashomon.need import Need
from rashomon.result import Claim, Group, Hypothesis, Mention, Span, Statement, Time
from rashomon.write.evidence import SYSTEM, best_spans, justification, private_data
from rashomon.write.turtle import OWN, confidence, double, iri, string
from rashomon.write.vocabulary import Term, Vocabulary

MAX_BYTES = 5 * 1024 * 1024  # NIST's validator skips a larger file
MAX_TEXT = 256  # characters in a name or a value
UNKNOWN_SOURCE = "unknown"


@dataclass(frozen=True)
class _Budget:
    sources: int  # statements of a claim
    details: int  # spans, names and links of a mention
    extras: bool = True  # quotes, and members beside the prototypes


_BUDGETS = (_Budget(3, 50), _Budget(2, 5), _Budget(1, 1, extras=False))


def importances(ranked: Sequence[Hypothesis]) -> list[float]:
    """Return each hypothesis's support, lowered where that is needed to keep the values strictly in order of rank."""
    values: list[float] = []
    for hypothesis in ranked:
        if not values:
            values.append(hypothesis.support if 0 < hypothesis.support <= 1 else 1.0)
        else:
            values.append(hypothesis.support if 0 < hypothesis.support < values[-1] else values[-1] * 0.999)
    return values


def write(
    hypothesis: Hypothesis, need: Need, vocabulary: Vocabulary, name: str, importance: float
) -> tuple[bytes, str]:
    """Return Turtle of less than 5 MiB, and a sentence on what had to be left out for that, if anything."""
    claims, level, trimmed = hypothesis.claims, 0, ""
    while claims:
        turtle = _File(need, vocabulary, _BUDGETS[level]).build(claims, name, importance, trimmed).encode()
        if len(turtle) < MAX_BYTES:
            return turtle, trimmed
        if level + 1 < len(_BUDGETS):
            level += 1
            kept = f"cites at most {_BUDGETS[level].sources} of the sources of each claim"
        else:
            claims = claims[: int(0.97 * len(claims) * MAX_BYTES / len(turtle))]
            kept = f"holds the first {len(claims)} of {len(hypothesis.claims)} claims, each with one source"
        trimmed = f"To stay under 5 MiB it {kept}; hypotheses.json has all."
    raise OutputError(f"{name}.ttl: its first claim alone takes over 5 MiB. Shorten the ids and links in the input.")


@dataclass
class _Cluster:
    """A group, and what the edges written so far need of it."""

    group: Group
    importance: float
    node: str
    mentions: dict[str, Mention]
    types: list[str]
    members: set[str] = field(default_factory=set)
    informative: dict[str, Span] = field(default_factory=dict)  # by document


class _File:
    """The Turtle of one hypothesis under one budget."""

    def __init__(self, need: Need, vocabulary: Vocabulary, budget: _Budget) -> None:
        self.vocabulary, self.year, self.budget = vocabulary, vocabulary.profile, budget
        descriptors = [each for entry in need.entry_points for each in entry.descriptors]
        self.asked = {each.value for each in descriptors if each.kind not in ("name", "kb")}  # document elements
        self.clusters: dict[str, _Cluster] = {}
        self.blocks: list[str] = []
        self.contents: list[str] = []
        self.spans: dict[Span, str] = {}
        self.declarations: set[str] = set()

    def build(self, claims: Sequence[Claim], name: str, importance: float, comment: str) -> str:
        self._edges(claims)
        placed = set(self.clusters)  # the mentions that have a cluster; none may have two
        for number, cluster in enumerate(self.clusters.values(), 1):
            self._cluster(cluster, f"h:cluster-{number}", placed)
        if self.year == "2018":
            weight = f"aida:confidence [ a aida:Confidence ; aida:confidenceValue {double(importance)} ]"
        else:
            weight = f"aida:importance {double(importance)}"
        contents = ",\n  ".join(self.contents)
        return "\n".join(
            [
                (f"# {comment}\n" if comment else "") + self._prefixes(name),
                f"{SYSTEM} a aida:System .",
                *sorted(self.declarations - {""}),
                f"\nh:hypothesis a aida:Hypothesis ; {weight} ; aida:system {SYSTEM} ;",
                "  aida:hypothesisContent h:content .\n",
                *self.blocks,
                *(
                    f"{label} {justification(span, self.year, self.budget.extras)} ."
                    for span, label in self.spans.items()
                ),
                f"\nh:content a aida:Subgraph ; aida:subgraphContains\n  {contents} .\n",
            ]
        )

    def _prefixes(self, name: str) -> str:
        year = self.vocabulary.year
        namespaces = {
            "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
            "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
            "xsd": "http://www.w3.org/2001/XMLSchema#",
            "aida": year.aida,
            "common": f"{year.base}AidaDomainOntologiesCommon#",
            "ont": year.ontology,
            "h": f"{OWN}{name}#",
        }
        return "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in namespaces.items())

    def _edges(self, claims: Sequence[Claim]) -> None:
        by_subject = defaultdict(list)
        for claim in claims:
            by_subject[claim.subject.id].append(claim)
        types = {subject: self.vocabulary.subject_types(own) for subject, own in by_subject.items()}
        slots = len(claims) * self.budget.sources
        for place, claim in enumerate(claims):
            subject, filler = (self._enter(end, 1 - place / slots, types) for end in (claim.subject, claim.filler))
            role = self._term(self.vocabulary.term(claim.subject.kind, types[claim.subject.id][claim.role], claim.role))
            head = (
                f"a rdf:Statement ; rdf:subject {subject.node} ;\n  rdf:predicate {role} ; rdf:object {filler.node} ;\n"
                f"  aida:confidence {confidence(claim.probability)}"
            )
            for repeat, statement in enumerate(islice(_one_per_source(claim.statements), self.budget.sources)):
                # Every claim comes before any repeat, so cutting a hypothesis short by importance drops repeats first.
                importance = self._importance(1 - (repeat * len(claims) + place) / slots)
                evidence = self._evidence(statement, subject, filler)
                self._add(f"h:edge-{place + 1}-{repeat + 1}", f"{head}{importance}{evidence}")

    def _enter(self, group: Group, importance: float, types: dict[str, dict[str, str]]) -> _Cluster:
        if group.id not in self.clusters:
            labels = list(dict.fromkeys(types.get(group.id, {}).values())) or [group.type]
            mentions = {mention.iri: mention for mention in group.mentions}
            self.clusters[group.id] = _Cluster(group, importance, iri(group.id), mentions, labels)
        return self.clusters[group.id]

    def _evidence(self, statement: Statement, subject: _Cluster, filler: _Cluster) -> str:
        """Return the statement's justification, and note what its two ends need so that queries find it."""
        spans = self._cited(statement)
        for cluster, end in ((subject, statement.subject), (filler, statement.filler)):
            cluster.members.add(end)
            if spans and (document := spans[0].document) not in cluster.informative:
                mention = cluster.mentions.get(end)
                own = [span for span in mention.spans if span.document == document] if mention else []
                cluster.informative[document] = best_spans([*own, *spans], self.year, 1)[0]
        hedged = None if statement.stance == "asserted" else statement.stance
        voice = private_data({"stance": hedged, "speaker": statement.speaker, "outlet": statement.outlet})
        if not spans:
            return voice
        return (
            f" ;\n  aida:justifiedBy [ a aida:CompoundJustification ; aida:containedJustification "
            f"{self._spans(spans)} ; aida:confidence {confidence(statement.confidence)} ]{voice}"
        )

    def _cited(self, statement: Statement) -> list[Span]:
        """Return one or two spans of a single document, or none if the statement has no source."""
        spans = [span for span in statement.spans if span.document == statement.source] or statement.spans
        if spans:
            return best_spans((span for span in spans if span.document == spans[0].document), self.year, 2)
        return [Span("text", statement.source, statement.source, statement.confidence)] if statement.source else []

    def _cluster(self, cluster: _Cluster, name: str, placed: set[str]) -> None:
        group = cluster.group
        prototype = cluster.mentions.get(group.id) or Mention(group.id)
        if not cluster.informative:
            spans = [span for mention in group.mentions for span in mention.spans]
            span = best_spans(spans or [Span("text", UNKNOWN_SOURCE, UNKNOWN_SOURCE)], self.year, 1)[0]
            cluster.informative[span.document] = span
        label = "" if self.year == "2018" else f" ; aida:handle {string(group.handle[:MAX_TEXT])}"
        if group.kind != "entity":
            label += self._importance(cluster.importance)
        on_cluster, on_prototype = ("", label) if self.year == "2020" else (label, "")
        if self.year != "2018":
            on_prototype += f" ;\n  aida:informativeJustification {self._spans(cluster.informative.values())}"
            on_prototype += _time(group.time, self.year) if group.time and group.kind != "entity" else ""
        self.blocks.append(f"\n{name} a aida:SameAsCluster ; aida:prototype {cluster.node}{on_cluster} .")
        if self.year != "2018":  # whose subgraphs may not list clusters
            self.contents.append(name)
        self._member(cluster, name, 1, _speaking_for(prototype, group), on_prototype)
        if self.budget.extras:
            for number, mention in enumerate(self._members(cluster, placed), 2):
                self._member(cluster, name, number, mention)

    def _members(self, cluster: _Cluster, placed: set[str]) -> Iterable[Mention]:
        """Yield the mentions that the written edges joined in the input, and those that the need points at."""
        for mention in cluster.group.mentions:
            asked = self.asked and any(span.element in self.asked for span in mention.spans)
            if (asked or mention.iri in cluster.members) and mention.iri not in placed:
                placed.add(mention.iri)
                yield mention

    def _member(self, cluster: _Cluster, name: str, number: int, mention: Mention, more: str = "") -> None:
        """Write a mention, its types and its membership. All members take the cluster's types."""
        kind, node, most = cluster.group.kind, iri(mention.iri), self.budget.details
        types = [self.vocabulary.term(kind, label) for label in cluster.types]
        self._add(node, f"a aida:{kind.title()}{more}{_texts(mention, types[0], most) if kind == 'entity' else ''}")
        spans = mention.spans
        if len(spans) > most:
            spans = tuple(sorted(spans, key=lambda span: span.element not in self.asked))
        evidence = self._spans(best_spans(spans or cluster.informative.values(), self.year, most if spans else 1))
        for place, term in enumerate(types, 1):
            self._add(
                f"{name}-type-{number}-{place}",
                f"a rdf:Statement ; rdf:subject {node} ; rdf:predicate rdf:type ; rdf:object {self._term(term)} ;\n"
                f"  aida:confidence {confidence(mention.confidence)} ; aida:justifiedBy {evidence}",
            )
        self._add(
            f"{name}-member-{number}",
            f"a aida:ClusterMembership ; aida:cluster {name} ; aida:clusterMember {node} ;\n"
            f"  aida:confidence {confidence(mention.confidence)}",
        )

    def _add(self, node: str, properties: str) -> None:
        self.blocks.append(f"{node} {properties} .")
        self.contents.append(node)

    def _term(self, term: Term) -> str:
        self.declarations.add(term.declaration)
        return term.turtle

    def _spans(self, spans: Iterable[Span]) -> str:
        return ", ".join([self.spans.setdefault(span, f"_:span-{len(self.spans) + 1}") for span in spans])

    def _importance(self, value: float) -> str:
        return "" if self.year == "2018" else f" ; aida:importance {double(value)}"


def _one_per_source(statements: Iterable[Statement]) -> Iterable[Statement]:
    seen = set()
    for statement in statements:
        if statement.source not in seen:
            seen.add(statement.source)
            yield statement


def _speaking_for(prototype: Mention, group: Group) -> Mention:
    """Return the prototype with the names, values and links of all its group, since not every member is written."""
    links: dict[str, float] = {}
    for mention in group.mentions:
        for target, value in mention.links:
            links[target] = max(links.get(target, 0.0), value * mention.confidence)
    return replace(
        prototype,
        names=tuple(dict.fromkeys(name for mention in group.mentions for name in mention.names)),
        values=tuple(dict.fromkeys(value for mention in group.mentions for value in mention.values)),
        links=tuple(sorted(links.items(), key=lambda link: -link[1])),
    )


def _texts(mention: Mention, entity_type: Term, most: int) -> str:
    """Return an entity's links, and such of its names and values as its type allows."""
    parts = [f" ; aida:hasName {string(name[:MAX_TEXT])}" for name in mention.names[:most] if entity_type.named]
    parts += [f" ; aida:textValue {string(value[:MAX_TEXT])}" for value in mention.values[:most] if entity_type.valued]
    parts += [
        f" ;\n  aida:link [ a aida:LinkAssertion ; aida:linkTarget {string(target)} ;"
        f" aida:confidence {confidence(value)} ]"
        for target, value in mention.links[:most]
    ]
    return "".join(parts)


def _time(time: Time, year: str) -> str:
    """Return the ldcTime. 2020 wants all four bounds, with or without a date; 2019 takes those that are known."""
    parts = []
    for end, after, before in (
        ("start", time.start_after, time.start_before),
        ("end", time.end_after, time.end_before),
    ):
        bounds = {"AFTER": after, "BEFORE": before}
        if year == "2019":
            known = {"ON": after} if after == before else bounds
            bounds = {kind: day for kind, day in known.items() if day} or {"UNKNOWN": None}
        parts += [
            f' ;\n    aida:{end} [ a aida:LDCTimeComponent ; aida:timeType "{kind}"{_day(day)} ]'
            for kind, day in bounds.items()
        ]
    return f" ;\n  aida:ldcTime [ a aida:LDCTime{''.join(parts)} ]"


def _day(day: date | None) -> str:
    if day is None:
        return ""
    return (
        f' ; aida:year "{day.year:04}"^^xsd:gYear ; aida:month "--{day.month:02}"^^xsd:gMonth ;'
        f' aida:day "---{day.day:02}"^^xsd:gDay'
    )
