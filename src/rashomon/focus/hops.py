"""The k-hop walk from the entry points, bounded at hubs by relevance.

By NIST's definition coreferent nodes are no hop apart and a role edge is half a hop. Types, which are one hop from
their node, are always kept, since an edge between untyped nodes is not valid output.
"""

from collections.abc import Callable, Collection

import polars as pl

from rashomon.graph.store import Graph

DEFAULT_HOPS = 4.0
CORE = 0.2
"""The relevance from which an edge is taken to be on the topic."""
CORE_EDGES, OTHER_EDGES = 6_000, 250
"""How many edges of each sort one half hop may add."""
MAX_EDGES = 30_000
MAX_FRONTIER = 50_000
DECAY = 0.85
BY_SOURCE = 0.849
"""A little less, so that where a bound bites, an event's own edges come before all else that its sources tell."""
FEW_EVENTS, HUB, LARGE_CLUSTER = 3, 12, 200
MAX_KIN, FEW_KIN = 100_000, 20
"""How many coreferents one look-up reads in all, unless that leaves fewer than this for each cluster or name."""
WEAK = 0.1
"""A membership below this ties nothing together."""

relevance = pl.col("relevance")


def walk(
    graph: Graph, start: pl.Series, hops: float, is_asked: Callable[[str], bool], dropped: Collection[str]
) -> tuple[pl.DataFrame, bool, set[str]]:
    """Return the edges within `hops` of the mentions in `start`, whether a bound left any out, and the `dropped` met.

    An edge is relevant if it leaves a relevant node, or if its source reports an event that the need asks about.
    """
    frontier = pl.DataFrame({"mention": start}).with_columns(relevance=1.0)
    seen, edges = start.clear(), graph.rows("edges", "subject", [])
    cut = edges.select("edge", "source")  # left out by a bound, though a later half hop may take them
    topical = pl.DataFrame(schema={"source": pl.String, "topical": pl.Float64})
    core = start.clear()  # the mentions that relevant edges lead to
    met: set[str] = set()
    for step in range(int(2 * hops)):
        core = pl.concat([core, frontier.filter(relevance >= CORE)["mention"]])
        frontier = _with_coreferents(graph, frontier, seen, core, whole=step == 0)
        seen = pl.concat([seen, frontier["mention"]])
        found = _edges_at(graph, frontier).filter(~_among("edge", edges["edge"]))
        if dropped:
            met |= set(found["source"].unique()).intersection(dropped)
            found = found.filter(~pl.col("source").is_in(dropped))
        if step == 0:
            found = _rate_matches(graph, found, is_asked)
        found = found.join(topical, on="source", how="left").with_columns(
            relevance=pl.max_horizontal(relevance, "topical")
        )
        kept = _bound(found.drop("topical"), MAX_EDGES - edges.height)
        if cut.height <= MAX_EDGES:
            cut = pl.concat([cut, found.select(cut.columns).join(kept, on=cut.columns, how="anti")]).unique()
        if step < 2:
            rated = kept.filter(pl.col("source") != "").select("source", topical=relevance * BY_SOURCE)
            topical = pl.concat([topical, rated]).group_by("source").max()
        edges = pl.concat([edges, kept.select(edges.columns)])
        ends = pl.concat(kept.select(relevance * DECAY, mention=end) for end in ("subject", "object"))
        frontier = ends.filter(~_among("mention", seen)).group_by("mention").max()
        if frontier.is_empty():
            break
    return edges, cut.join(edges, on=cut.columns, how="anti").height > 0, met


def _among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode())


def _with_coreferents(
    graph: Graph, frontier: pl.DataFrame, seen: pl.Series, core: pl.Series, whole: bool
) -> pl.DataFrame:
    """Add the mentions that share a cluster, a KB id or a name with the frontier.

    They inherit relevance by the share of them that are in the `core`, which is high for a story's own cast
    and low for a country. The entry points' coreferents are `whole`: they inherit all of it.
    """
    strong = pl.col("confidence") >= WEAK
    ways = [
        ("memberships", "cluster", strong),
        ("links", "target", strong & ~pl.col("target").str.contains("NIL", literal=True)),
        ("names", "key", pl.col("key").str.len_bytes() > 1),
    ]
    found = [frontier.select("mention", relevance)]
    for table, key, usable in ways:
        own = graph.rows(table, "mention", frontier["mention"]).filter(usable)
        if own.is_empty():
            continue
        best = own.join(frontier, on="mention").group_by(key).agg(relevance.max())
        kin = (
            graph.rows(table, key, best[key], MAX_FRONTIER if whole else max(FEW_KIN, MAX_KIN // best.height))
            .filter(usable)
            .join(best, on=key)
        )
        share = (2 * _among("mention", core).mean().over(key)).clip(upper_bound=1)
        if whole:  # but one stray member does not make a large cluster the entry point
            kin, share = kin.filter((share >= 0.1) | (pl.len().over(key) <= LARGE_CLUSTER)), pl.lit(1.0)
        found.append(kin.select("mention", relevance * share ** pl.when(pl.len().over(key) > HUB).then(2).otherwise(1)))
    merged = pl.concat(found).filter(~_among("mention", seen)).group_by("mention").max()
    most = MAX_FRONTIER if whole else min(CORE_EDGES, merged.filter(relevance >= CORE).height + 4 * OTHER_EDGES)
    return merged.top_k(most, by=["relevance", "mention"]) if merged.height > most else merged


def _edges_at(graph: Graph, frontier: pl.DataFrame) -> pl.DataFrame:
    found = pl.concat(
        graph.rows("edges", end, frontier["mention"]).join(frontier, left_on=end, right_on="mention")
        for end in ("subject", "object")
    )
    return found.sort("relevance", descending=True).unique(["edge", "source"], keep="first")


def _rate_matches(graph: Graph, found: pl.DataFrame, is_asked: Callable[[str], bool]) -> pl.DataFrame:
    """Rate the entry points' edges: those that the need asks about, by how often their event is reported."""
    asked = pl.col("predicate").is_in([label for label in found["predicate"].unique() if is_asked(label)])
    clusters = graph.rows("memberships", "mention", found.filter(asked)["subject"].unique())
    clusters = (
        clusters.sort("confidence", "cluster").unique("mention", keep="last").select("cluster", subject="mention")
    )
    rated = found.join(clusters, on="subject", how="left").with_columns(event=pl.coalesce("cluster", "subject"))
    events = rated.filter(asked).group_by("event").agg(reports=pl.len())
    # Beside the most reported event, a few others can matter. If no event spans reports, any of them can.
    share, rank = pl.col("reports") / pl.col("reports").max(), pl.col("reports").rank("max", descending=True)
    crowding = pl.when(pl.col("reports").max() <= 3).then(1).otherwise((FEW_EVENTS / rank).clip(upper_bound=1))
    events = events.select("event", rating=(share * crowding) ** 2)
    rating = pl.when(asked).then("rating").otherwise(CORE / pl.len())
    return rated.join(events, on="event", how="left").with_columns(relevance=rating).select(found.columns)


def _bound(found: pl.DataFrame, room: int) -> pl.DataFrame:
    core = min(found.filter(relevance >= CORE).height, CORE_EDGES)
    most = max(0, min(core + OTHER_EDGES, room))
    if found.height <= most:
        return found
    # Ties go by source, so that reports stay whole, but not by the alphabet, which could erase one outlet's story.
    return found.top_k(most, by=["relevance", pl.col("source").hash(), "subject", "predicate", "object", "confidence"])
