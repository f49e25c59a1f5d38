"""What a graph holds, in figures. Density is the number of argument statements for each entity."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from rashomon.graph.store import Graph
from rashomon.result import Result

LISTED_SOURCES = 100


def describe(graph: Graph) -> dict[str, Any]:
    """Return the dialect, counts, types, roles, sources, density and problems of a graph. This reads whole tables."""
    mentions, edges = graph.scan("mentions"), graph.scan("edges")
    entities = mentions.filter(pl.col("kind") == "entity").select("mention")
    surest = graph.scan("memberships").sort("confidence", "cluster").unique("mention", keep="last")
    groups = entities.join(surest, on="mention", how="left").select(pl.coalesce("cluster", "mention").n_unique())
    adjacent = edges.join(entities, left_on="object", right_on="mention", how="semi").select(pl.col("edge").n_unique())
    by_source = edges.filter(pl.col("source") != "").group_by("source").len().collect()
    entity_count, adjacent_count = groups.collect().item(), adjacent.collect().item()
    return {
        "profile": graph.profile,
        "dialect": graph.dialect,
        "ontology": graph.ontology,
        "rows": graph.counts,
        "mentions": _tally(mentions.group_by("kind").len().collect()),
        "stances": _tally(edges.group_by("stance").len().collect()),
        "entities": entity_count,
        "density": adjacent_count / entity_count if entity_count else 0.0,
        "types": graph.types,
        "roles": graph.predicates,
        "source_count": len(by_source),
        "sources": _tally(by_source, LISTED_SOURCES),
        "problems": graph.problems,
    }


def describe_results(results: Sequence[Result]) -> dict[str, Any]:
    """Return the size and density of each hypothesis, counting a claim once however many sources state it."""
    hypotheses: list[dict[str, Any]] = []
    for result in results:
        for hypothesis in result.hypotheses:
            fillers = [claim.filler.id for claim in hypothesis.claims if claim.filler.kind == "entity"]
            hypotheses.append(
                {
                    "need": result.need.id,
                    "rank": hypothesis.rank,
                    "claims": len(hypothesis.claims),
                    "entities": len(set(fillers)),
                    "density": len(fillers) / max(len(set(fillers)), 1),
                }
            )
    entities = sum(row["entities"] for row in hypotheses)
    density = sum(row["density"] * row["entities"] for row in hypotheses) / max(entities, 1)
    return {"density": density, "hypotheses": hypotheses}


def _tally(counts: pl.DataFrame, limit: int | None = None) -> dict[str, int]:
    ranked = counts.sort("len", counts.columns[0], descending=[True, False])
    return dict(ranked[:limit].iter_rows())
