"""A need built from names alone, and the check of a written need against the graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rashomon.errors import InputError, NoAnswerError, suggest
from rashomon.focus.identity import cluster, weigh_memberships
from rashomon.focus.linking import Linker
from rashomon.focus.neighbourhood import gather
from rashomon.focus.reading import Reading, commonest, reduce
from rashomon.graph.store import Graph
from rashomon.need import Descriptor, Edge, EntryPoint, Frame, Need
from rashomon.rules.vocabulary import Vocabulary, plain, split_predicate

OPEN_ROLES = 4
"""How many roles a built question asks about."""


def check(graph: Graph, need: Need, vocabulary: Vocabulary) -> None:
    """Refuse a graph without edges, and a role that is surely misspelt. A role that is only absent stays open."""
    _require_edges(graph)
    origin = need.origin or need.id
    edges = [edge for frame in need.frames for edge in frame.edges]
    absent = [edge for edge in edges if not any(vocabulary.matches(edge.predicate, p) for p in graph.predicates)]
    for edge in absent:
        meant = vocabulary.respelt(edge.predicate, graph.predicates)
        if meant or len(absent) == len(edges):
            hint = f" Did you mean {meant!r}?" if meant else suggest(edge.predicate, graph.predicates)
            raise (InputError if meant else NoAnswerError)(
                f"{origin}, edge {edge.id}: the graph has no role {edge.predicate!r}."
                + (hint or " `rashomon inspect` lists what it has.")
            )


def _require_edges(graph: Graph) -> None:
    if not graph.predicates:
        raise NoAnswerError(
            "The graph has no edges: it says what things are, but not who did what, so no account can be built. "
            "Add files whose events or relations have arguments."
        )


def build(graph: Graph, about: Sequence[str], event: str | None, vocabulary: Vocabulary) -> Need:
    """Ask about the most reported and most disputed event at some names, through the roles that sources give it."""
    _require_edges(graph)
    names = list(dict.fromkeys(name.strip() for name in about))
    if not names or not all(names):
        raise InputError("A question needs a name. Say whom or what it is about.")
    asked = [label for label in graph.predicates if not event or vocabulary.fit(event, split_predicate(label)[0])]
    if event and not asked:
        types = {split_predicate(label)[0] for label in graph.predicates}
        raise InputError(f"The graph has no event of type {event!r}.{suggest(event, types)} See `rashomon inspect`.")
    entries = tuple(EntryPoint(f"?about{n}", (Descriptor("name", name),)) for n, name in enumerate(names, 1))
    anything = Frame("", tuple(Edge("", "?event", label, "?any") for label in asked))
    area = gather(graph, Need("the question", (anything,), entries), vocabulary, hops=1)
    clustered = cluster(area, weigh_memberships(area))
    reading = reduce(area, Linker(area, clustered).link(clustered))
    named = {int(reading.group_of[m]): variable for variable, scores in area.entries.items() for m in scores}
    entries = tuple(entry for entry in entries if entry.variable in named.values())  # two names of one thing are one
    events: dict[int, list[int]] = defaultdict(list)
    for claim in sorted(reading.support.nonzero()[0].tolist(), key=lambda claim: -reading.support[claim]):
        if not event or any(vocabulary.fit(event, split_predicate(p)[0]) for p in reading.predicates[claim]):
            events[reading.ends[claim][0]].append(claim)
    interest = {group: _interest(reading, claims, named) for group, claims in events.items()}
    if not interest or not max(interest.values())[0]:
        raise NoAnswerError(f"No {event or 'event'} in the graph involves {' or '.join(names)}. Try another name.")
    edges = _edges(reading, events[max(interest, key=interest.__getitem__)], named)
    used = {variable for edge in edges for variable in (edge.subject, edge.object)}
    for entry in (entry for entry in entries if entry.variable not in used):
        edges += _edges(reading, _best_for(entry, events, interest, reading, named), named, len(edges))
    return Need("Q1", (Frame("Q1_F1", tuple(edges)),), entries, origin="the question")


def _interest(reading: Reading, claims: list[int], named: dict[int, str]) -> tuple[int, float]:
    """Return how many of the names an event involves, and its support, with a dispute counting thrice."""
    involved = {named[group] for claim in claims for group in reading.ends[claim] if group in named}
    leading: dict[str, int] = {}
    weight = 0.0
    for claim in claims:
        first = leading.setdefault(reading.role_keys[claim], claim)
        weight += reading.support[claim] * (1 if first == claim or reading.together(first, claim) else 3)
    return len(involved), weight * (1 if reading.kinds[reading.ends[claims[0]][0]] == "event" else 0.2)


def _best_for(
    entry: EntryPoint,
    events: dict[int, list[int]],
    interest: dict[int, tuple[int, float]],
    reading: Reading,
    named: dict[int, str],
) -> list[int]:
    """Return the claims of the best event of a name that the main event does not involve."""
    own = [
        g
        for g, claims in events.items()
        if any(named.get(end) == entry.variable for c in claims for end in reading.ends[c])
    ]
    if not own:
        raise NoAnswerError(f"{entry.descriptors[0].value!r} takes part in no such event. Ask without it.")
    return events[max(own, key=interest.__getitem__)]


def _edges(reading: Reading, claims: list[int], named: dict[int, str], before: int = 0) -> list[Edge]:
    subject = named.get(reading.ends[claims[0]][0], f"?the_event{before or ''}")
    labels = commonest(split_predicate(predicate)[0] for claim in claims for predicate in reading.predicates[claim])
    general = ".".join(labels[0].split(".")[:2])
    if not all(reading.area.vocabulary.fit(general, label) for label in labels[1:] if "." not in label):
        general = ""  # sources differ on what kind of event it was, and any of them may answer
    roles: dict[str, str] = {}  # of each variable
    support: Counter[str] = Counter()
    for claim in claims:
        role, filler = reading.roles[claim], reading.ends[claim][1]
        if filler in named:
            roles.setdefault(named[filler], role)
        support[role] += reading.support[claim]
    open_roles = [role for role, _ in support.most_common() if role not in roles.values()][:OPEN_ROLES]
    roles |= {f"?{plain(role)}{before or ''}": role for role in open_roles}
    return [
        Edge(f"Q1_F1_{number}", subject, f"{general}_{role}".lstrip("_"), variable)
        for number, (variable, role) in enumerate(roles.items(), before + 1)
    ]
