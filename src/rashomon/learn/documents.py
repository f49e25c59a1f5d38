"""A graph taken apart into what each of its sources says."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from rashomon.focus.reading import Story
from rashomon.graph.store import Graph
from rashomon.networks.blocks import crop
from rashomon.rules.vocabulary import split_predicate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Document:
    """What one source says. Documents about one incident never land in different splits."""

    name: str
    incident: str
    story: Story


def documents_of(graph: Graph, incidents: Mapping[str, str]) -> list[Document]:
    """Return one document for each source, in order of name. A source that `incidents` lacks is an incident alone."""
    members = _members(graph)
    groups = _describe(graph, members)
    number = members.join(groups.with_row_index("number"), on="group").select("mention", "number")
    edges = graph.scan("edges").collect()
    stated = edges.filter(pl.col("source") != "", pl.col("stance") != "negated")
    if left_out := len(edges) - len(stated):
        log.warning(f"{left_out:,} statements are denied or have no source, and go into no salad.")
    ends = pl.col("subject", "object").replace_strict(number["mention"], number["number"], return_dtype=pl.Int64)
    claims = stated.select("source", ends, "predicate").unique().sort("source", "subject", "predicate", "object")
    kinds, names, types = (groups[column].to_list() for column in ("kind", "name", "label"))
    roles = [split_predicate(predicate)[1] for predicate in claims["predicate"]]
    whole = Story(kinds, names, types, claims["subject"].to_numpy(), roles, claims["object"].to_numpy())
    rows = claims.with_row_index().group_by("source", maintain_order=True).agg("index").rows()
    return [Document(source, incidents.get(source, source), crop(whole, np.array(own))[0]) for source, own in rows]


def _members(graph: Graph) -> pl.DataFrame:
    """Put each mention in its surest cluster. A group goes by the first IRI of that cluster, never by an id."""
    mentions = graph.scan("mentions")
    clustered = graph.scan("memberships").join(mentions, on="mention")
    groups = _first(clustered.with_columns(group=pl.col("iri").min().over("cluster")), "mention", "confidence", "group")
    joined = mentions.join(groups, on="mention", how="left")
    return joined.select("mention", "kind", group=pl.coalesce("group", "iri")).collect()


def _describe(graph: Graph, members: pl.DataFrame) -> pl.DataFrame:
    """Give each group its kind, its fullest name and its surest type."""
    lazy = members.lazy()
    # An event's label may be its id, which would tell the documents of a salad apart.
    names = (
        graph.scan("names").join(lazy, on="mention").filter((pl.col("form") == "name") | (pl.col("kind") == "entity"))
    )
    fullness = pl.col("name").str.len_chars() + (pl.col("form") == "name") * 10**6
    name = _first(names.with_columns(fullness=fullness), "group", "fullness", "name")
    label = _first(graph.scan("types").join(lazy, on="mention"), "group", "confidence", "label")
    kinds = lazy.group_by("group").agg(pl.col("kind").max())
    return (
        kinds.join(name, on="group", how="left")
        .join(label, on="group", how="left")
        .fill_null("")
        .sort("group")
        .collect()
    )


def _first(rows: pl.LazyFrame, owner: str, merit: str, value: str) -> pl.LazyFrame:
    """For each owner, the value of greatest merit; of equals, the first in the alphabet."""
    return rows.group_by(owner).agg(pl.col(value).sort_by(merit, value, descending=[True, False]).first())
