"""The part of a graph that bears on a need, in memory, with mentions and statements numbered from 0.

Mentions are in the order of their IRIs and statements in that of their content, so that nothing
downstream depends on the order of the input.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rashomon.decisions import Decision, Trust
from rashomon.focus.entry import resolve
from rashomon.focus.hops import DEFAULT_HOPS, WEAK, walk
from rashomon.focus.likeness import alike_names
from rashomon.focus.reading import Floats, Ints
from rashomon.graph.names import sound
from rashomon.graph.store import Graph
from rashomon.need import Need
from rashomon.result import Time
from rashomon.rules.vocabulary import Vocabulary

HEDGED = 0.5
"""What a hedged statement counts for."""
SPARE_MEMBERS = 12
"""Of each cluster, this many members are read for their names and evidence even if they have no edge here."""


class Name(NamedTuple):
    text: str
    form: str  # name, value or label
    heard: str  # empty for a pronoun


@dataclass(frozen=True)
class Neighbourhood:
    vocabulary: Vocabulary
    entries: dict[str, dict[int, float]]  # for each variable, the score of each candidate mention
    notes: tuple[str, ...]
    dropped: frozenset[str]  # sources that the analyst trusts not at all, and whose statements are not here
    # Per mention.
    ids: pl.Series
    iris: list[str]
    kinds: list[str]
    names: Mapping[int, Sequence[Name]]
    types: Mapping[int, Sequence[str]]  # the surest first
    links: Mapping[int, Sequence[tuple[str, float]]]
    times: Mapping[int, Sequence[Time]]
    memberships: Mapping[int, Sequence[tuple[int, float]]]  # cluster and confidence, the surest first
    # Per name as heard.
    alike: dict[str, dict[str, float]]
    common_nouns: frozenset[str]
    # Per statement.
    statements: pl.DataFrame  # rows of the `edges` table
    subject: Ints
    filler: Ints
    predicates: list[str]
    roles: list[str]  # as `Vocabulary.role` gives them
    sources: list[str]
    tellings: list[int]  # statements of one source's one mention of an event have the same number
    dates: Mapping[int, Sequence[Time]]  # those that its source gives its subject
    weight: Floats  # confidence, hedging and the analyst's trust
    trust: Floats
    denied: NDArray[np.bool_]
    spans: pl.DataFrame  # rows of the `spans` table
    exclusions: list[tuple[int, int, int]]  # exclusion, alternative, statement


def gather(
    graph: Graph, need: Need, vocabulary: Vocabulary, hops: float | None = None, decisions: Sequence[Decision] = ()
) -> Neighbourhood:
    """Find the need's entry points, and read what lies within `hops` of them."""
    entries = {entry.variable: resolve(graph, entry, vocabulary, need.origin or need.id) for entry in need.entry_points}
    trust = {decision.source: decision.weight for decision in decisions if isinstance(decision, Trust)}
    asked = {edge.predicate for frame in need.frames for edge in frame.edges}
    reach = next(value for value in (hops, need.hops, DEFAULT_HOPS) if value is not None)
    edges, cut, dropped = walk(
        graph,
        pl.concat(found["mention"] for found in entries.values()).unique(),
        reach,
        lambda predicate: any(vocabulary.matches(wanted, predicate) for wanted in asked),
        [source for source, weight in trust.items() if weight <= 0],
    )
    usable = edges.filter(~pl.col("stance").is_in(["irrealis", "generic"]))
    notes = []
    if unreal := edges.height - usable.height:
        notes.append(f"Hypothetical or generic statements, which assert nothing, were left out: {unreal:,}.")
    if cut:
        notes.append(f"Of the statements within {reach:g} hops, the {edges.height:,} most relevant were read.")
    return _load(graph, usable, entries, vocabulary, trust, tuple(notes), frozenset(dropped))


def _load(
    graph: Graph,
    edges: pl.DataFrame,
    entries: dict[str, pl.DataFrame],
    vocabulary: Vocabulary,
    trust: dict[str, float],
    notes: tuple[str, ...],
    dropped: frozenset[str],
) -> Neighbourhood:
    mentions = graph.rows("mentions", "mention", _with_members(graph, edges)).sort("iri")
    ids = mentions["mention"]
    number = pl.DataFrame({"mention": ids}).with_row_index("number")

    def rows(table: str) -> pl.DataFrame:
        return graph.rows(table, "mention", ids).join(number, on="mention")

    for end in ("subject", "object"):
        edges = edges.join(number.rename({"mention": end, "number": f"{end}_number"}), on=end)
    edges = edges.sort(
        "source", "subject_number", "predicate", "object_number", "iri", "confidence", "stance", "speaker", "telling"
    )
    trusted = np.array([trust.get(source, 1.0) for source in edges["source"]])
    hedging = np.where((edges["stance"] == "hedged").to_numpy(), HEDGED, 1.0)
    names = rows("names").sort("number", "name", "form")
    pronouns = [name for name in names["name"].unique() if vocabulary.is_pronoun(name)]
    names = names.with_columns(
        heard=pl.when(pl.col("name").is_in(pronouns)).then(pl.lit("")).otherwise(sound(pl.col("key")))
    )
    memberships = rows("memberships").filter(pl.col("confidence") >= WEAK)
    exclusions = graph.rows("exclusions", "edge", edges["edge"]).join(edges.with_row_index(), on="edge")
    predicates = edges["predicate"].to_list()
    times = rows("times").sort(*Time.__annotations__)
    return Neighbourhood(
        vocabulary=vocabulary,
        entries={
            v: dict(sorted(e.join(number, on="mention").select("number", "score").rows())) for v, e in entries.items()
        },
        notes=notes,
        dropped=dropped,
        ids=ids,
        iris=mentions["iri"].to_list(),
        kinds=mentions["kind"].to_list(),
        names=_collect(names, lambda row: Name(*row), "name", "form", "heard"),
        types=_collect(_surest_first(rows("types"), "label"), lambda row: row[0], "label"),
        links=_collect(_surest_first(rows("links"), "target"), tuple, "target", "confidence"),
        times=_times(times.drop("source").unique(maintain_order=True)),
        memberships=_collect(_surest_first(memberships, "cluster"), tuple, "cluster", "confidence"),
        alike=alike_names(names.filter(pl.col("heard") != "")["key"]),
        common_nouns=frozenset(names.filter(pl.col("name").str.contains(r"^\P{Lu}*\p{Ll}\P{Lu}*$"))["heard"]),
        statements=edges,
        subject=edges["subject_number"].to_numpy().astype(np.intp),
        filler=edges["object_number"].to_numpy().astype(np.intp),
        predicates=predicates,
        roles=[vocabulary.role(predicate) for predicate in predicates],
        sources=edges["source"].to_list(),
        tellings=numbered(edges.select("source", "subject", "telling").rows()),
        dates=_dates(edges, times),
        weight=edges["confidence"].to_numpy().clip(1e-3, 1) * hedging * trusted,
        trust=trusted,
        denied=(edges["stance"] == "negated").to_numpy(),
        spans=graph.rows("spans", "owner", edges["edge"].unique()),
        exclusions=sorted(exclusions.select("exclusion", "alternative", "index").rows()),
    )


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """Give equal keys equal numbers, from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _with_members(graph: Graph, edges: pl.DataFrame) -> pl.Series:
    """Return the ends of the edges, and those of their clusters' members that are likely to hold names."""
    ends = pl.concat([edges["subject"], edges["object"]]).unique()
    own = graph.rows("memberships", "mention", ends).filter(pl.col("confidence") >= WEAK)
    members = graph.rows("memberships", "cluster", own["cluster"].unique(), SPARE_MEMBERS)
    few = members.filter(pl.col("prototype") | (pl.col("mention").rank().over("cluster") <= SPARE_MEMBERS))
    return pl.concat([ends, few["mention"]]).unique()


def _surest_first(rows: pl.DataFrame, value: str) -> pl.DataFrame:
    return rows.sort("number", "confidence", value, descending=[False, True, False])


def _times(rows: pl.DataFrame) -> dict[int, list[Time]]:
    return _collect(rows, lambda row: Time(*row), *Time.__annotations__)


def _dates(edges: pl.DataFrame, times: pl.DataFrame) -> dict[int, list[Time]]:
    """Join each statement to its subject's times: those of its own source, and those of no source."""
    stated = edges.select("source", mention="subject").with_row_index("number")
    own = stated.join(times, on=["mention", "source"], maintain_order="right")
    general = stated.join(times.filter(pl.col("source").is_null()), on="mention", maintain_order="right")
    return _times(general) | _times(own)


def _collect(rows: pl.DataFrame, make: Callable[[tuple[Any, ...]], Any], *columns: str) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for number, row in zip(rows["number"].to_list(), rows.select(columns).rows(), strict=True):
        found[number].append(make(row))
    return dict(found)
