"""The steps that put AIF's small parts together and send them to their owners: confidences, spans, links and times."""

import polars as pl

from rashomon.graph.exchange import Post
from rashomon.read import aif_times
from rashomon.read.aif_facts import CORNERS, SPAN_KINDS, STANCES, TERMS, Facts, local_name, numbers, records, term_as

_CITATIONS = ("justifiedBy", "informativeJustification", "containedJustification")
_STANCE_OF = {stance.title(): rank for rank, stance in enumerate(STANCES) if rank} | {
    "Other": STANCES.index("irrealis")
}


def send_leaves(post: Post) -> None:
    """Answer for the parts that have no parts of their own.

    Owners ask for confidences instead of coming to them, because one confidence may serve a whole graph.
    """
    facts = Facts(post.take("leaves"))
    values = facts.of("confidenceValue", "realisValue", *CORNERS).select("term", "text", other="node")
    found = post.take("leaves wanted").join(values, on="other", maintain_order="right")
    post.send("leaves found", found.drop("asker"), to=found["asker"])
    post.send("bounds", aif_times.bounds(post, facts), to="node")
    options = facts.ids("alternativeGraph").join(facts.ids("subgraphContains"), on="node", suffix="_edge")
    post.send("options", options.select(node="other", edge="other_edge"), to="node")


def send_parts(post: Post) -> None:
    """Send spans, links, times and alternatives to their owners."""
    found = post.take("leaves found").unique(maintain_order=True)
    leaves = post.take("pointers").select("node", "other").join(found, on="other", maintain_order="left")
    facts = Facts(post.take("evidence"), leaves)
    confidences = read_confidences(post, facts)
    spans = send_spans(post, facts, confidences)
    post.keep("confidences", confidences.join(spans, on="node", how="anti"))
    post.keep("stances", _stances(facts))
    post.keep("labels", facts.of("prefLabel").join(spans, on="node", how="anti"))
    post.keep("other citations", facts.of(*_CITATIONS).join(spans, on="node", how="anti").drop("text"))

    links = facts.ids("link").join(facts.texts("linkTarget"), on="node").join(confidences, on="node", how="left")
    links = links.select(mention="other", target="text", confidence=pl.col("confidence").fill_null(1))
    post.send("node links", links, to="mention")
    post.send("node times", aif_times.times(post, post.take("bounds"), facts.ids("ldcTime")), to="mention")
    options = facts.ids("alternative").join(post.take("options"), on="node")
    post.send("excluded", options.select("edge", exclusion="other", alternative="node"), to="edge")


def send_spans(post: Post, facts: Facts, confidences: pl.DataFrame) -> pl.DataFrame:
    """Send each span to all that cite it, and return the spans."""
    spans = _spans(post, facts).join(confidences, on="node", how="left")
    cited = facts.of(*_CITATIONS).select("node", "term", owner="other").join(spans, on="node").drop("node")
    within = pl.col("term") == TERMS["containedJustification"]
    post.send("contained", cited.filter(within).drop("term"), to="owner")
    _cite(post, "cited", cited.filter(~within).with_columns(weight="confidence"))
    return spans


def open_compounds(post: Post) -> None:
    """Send the spans of compound justifications on to the owners of those."""
    citations = post.take("other citations")
    contained = post.take("contained").rename({"owner": "node"})
    post.report("justifications that lead to no span", len(citations.join(contained, on="node", how="anti")))
    weights = post.peek("confidences").rename({"confidence": "weight"})
    cited = citations.join(weights, on="node", how="left").join(contained, on="node").rename({"other": "owner"})
    _cite(post, "cited within", cited.drop("node").with_columns(pl.col("weight").fill_null(pl.col("confidence"))))


def _cite(post: Post, channel: str, spans: pl.DataFrame) -> None:
    """Send spans to their owners. `weight` is the confidence of the justification as a whole."""
    informative = pl.col("term") == TERMS["informativeJustification"]
    spans = spans.with_columns(pl.col("confidence").fill_null(1), informative=informative).drop("term")
    post.send(channel, spans, to="owner")


def read_confidences(post: Post, facts: Facts) -> pl.DataFrame:
    """Return (node, confidence), the highest where there are several."""
    values = numbers(post, facts.texts("confidenceValue", name="number"))
    post.report(
        "confidences outside 0 to 1, read as the nearer of those", int((~values["number"].is_between(0, 1)).sum())
    )
    return values.group_by("node").agg(confidence=pl.col("number").max().clip(0, 1).cast(pl.Float32))


def _stances(facts: Facts) -> pl.DataFrame:
    """Return (node, stance) for what is not plainly asserted. A stance is a place in STANCES."""
    stance = local_name(pl.col("text")).replace_strict(_STANCE_OF, default=None, return_dtype=pl.UInt8)
    marks = facts.texts("attributes", "realisValue").select("node", stance=stance)
    return marks.drop_nulls().group_by("node").max()


def _spans(post: Post, facts: Facts) -> pl.DataFrame:
    spans = records(
        post,
        facts.of(*SPAN_KINDS).drop("other", "text"),
        facts.texts("sourceDocument", name="document"),
        facts.texts("source", name="element"),
        facts.texts("keyFrame", "shot", name="frame"),
        facts.ids("ID", name="alias"),
        numbers(post, facts.texts("startOffset", "startTimestamp", name="start")),
        numbers(post, facts.texts("endOffsetInclusive", "endTimestamp", name="end")),
        *(numbers(post, facts.texts(term, name=corner)) for term, corner in CORNERS.items()),
    )
    spans = spans.filter(pl.any_horizontal(pl.col("term", "document", "element").is_not_null()))
    quotes = facts.texts("prefLabel").group_by("node").agg(quote=pl.col("text").min())
    return (
        spans.with_columns(
            pl.col(*CORNERS.values()).cast(pl.Int32, strict=False),
            kind=term_as(SPAN_KINDS).fill_null("text"),
            document=pl.coalesce("document", "element", pl.lit("")),
            element=pl.coalesce("element", "document", pl.lit("")),
        )
        .drop("term")
        .join(quotes, on="node", how="left")
    )
