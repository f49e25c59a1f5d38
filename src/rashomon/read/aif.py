"""The steps that turn AIF's statements, nodes and clusters into the tables of a graph.

They follow `aif_triples`, which sends the facts, and `aif_evidence`, which gathers the small parts. A step sees only
the ids that are at home in its part, so each join is done where its key lives.
"""

import polars as pl

from rashomon.graph.exchange import Post, Step
from rashomon.graph.names import fold
from rashomon.graph.pack import deliver
from rashomon.read import aif_evidence
from rashomon.read.aif_facts import BLANK, KINDS, NAME_FORMS, RDF, STANCES, Facts, local_name, records, term_as
from rashomon.result import Profile

HEDGED_TYPE = 0.5
"""The factor on the confidence of a hedged type statement."""

_stance = pl.col("stance").fill_null(0)


def profile_of(dialect: str) -> Profile:
    """Return the year whose rules suit a graph with this AIF namespace. Claims tables have none."""
    if not dialect or "/2019/" in dialect:
        return "2019"
    return "2018" if "/2018/" in dialect or dialect.endswith("/aida/interchangeOntology#") else "2020"


def read_statements(post: Post) -> None:
    """Send types and memberships to their nodes. Edges stay here, and ask about their ends."""
    facts, confidences = Facts(post.take("statements")), post.take("confidences")
    _send_members(post, facts, confidences)
    statements = _statements(post, facts).join(confidences, on="node", how="left")
    del facts, confidences  # this is the step that needs the most memory
    cited = pl.concat([post.take("cited"), post.take("cited within")], how="diagonal")
    statements = (
        statements.join(cited.group_by(node="owner").agg(pl.col("weight").max()), on="node", how="left")
        .join(post.peek("stances"), on="node", how="left")
        .with_columns(_stance, confidence=pl.coalesce("confidence", "weight", 1))
    )
    cited = cited.drop("weight")
    post.keep("node spans", cited.drop("alias").join(statements, left_on="owner", right_on="node", how="anti"))
    is_type = pl.col("predicate") == f"{RDF}type"
    _send_types(post, statements.filter(is_type), cited)
    _keep_edges(post, statements.filter(~is_type), cited.drop("alias"))


def read_nodes(post: Post) -> None:
    """Deliver the mentions with all that they own. What is left may belong to a cluster."""
    facts = Facts(post.take("nodes"), post.take("labels"))
    typed, stances = post.take("typed"), post.take("stances").rename({"node": "mention"})
    mentions = _mentions(post, facts, typed, stances)
    deliver(post, "mentions", mentions)
    deliver(post, "types", typed.drop_nulls("label"))
    known = mentions.select("mention").join(stances, on="mention", how="left").with_columns(_stance)
    post.keep("known", known)
    deliver(post, "spans", post.take("node spans").join(known, left_on="owner", right_on="mention", how="semi"))
    deliver(post, "times", _of_known(post, "times of undeclared nodes", post.take("node times"), known))

    names = facts.of(*NAME_FORMS).select(mention="node", name="text", form=term_as(NAME_FORMS))
    for table, rows in (("names", names.with_columns(key=fold(names["name"]))), ("links", post.take("node links"))):
        deliver(post, table, rows.join(known, on="mention", how="semi"))
        post.keep(f"cluster {table}", rows.join(known, on="mention", how="anti").rename({"mention": "cluster"}))

    prototypes = facts.ids("prototype").select(mention="node", cluster="other")
    post.send("prototypes", _of_known(post, "prototypes that are not declared", prototypes, known), to="cluster")
    members = _of_known(post, "memberships of undeclared nodes", post.take("members"), known)
    post.send("cluster members", members, to="cluster")
    aliases = post.take("aliases").join(known, on="mention").join(mentions.drop("kind"), on="mention")
    post.send("known aliases", aliases, to="end")


def read_clusters(post: Post) -> None:
    """Deliver the memberships, and give each cluster's names, links and common stance to its prototypes."""
    pair = ["cluster", "mention"]
    members = post.take("cluster members").group_by(pair).max()
    prototypes = post.take("prototypes").select(pair).unique()
    for table in ("names", "links"):
        rows = post.take(f"cluster {table}")
        deliver(post, table, rows.join(prototypes, on="cluster"))
        post.report(f"{table} of undeclared nodes", len(rows.join(prototypes, on="cluster", how="anti")))
    common = members.group_by("cluster").agg(pl.col("stance").min()).filter(pl.col("stance") > 0)
    post.send("common stances", prototypes.join(common, on="cluster").drop("cluster"), to="mention")

    memberships = members.drop("stance").join(prototypes.with_columns(prototype=True), pair, "full", coalesce=True)
    memberships = memberships.with_columns(pl.col("confidence").fill_null(1), pl.col("prototype").fill_null(False))
    # Named for its content, a blank cluster has the same id in every run and in every copy of its file.
    content = pl.struct("mention", "confidence", "prototype").hash().bitwise_xor().over("cluster")
    named = pl.when(pl.col("cluster") & 1 == 1).then(content).otherwise("cluster")
    deliver(post, "memberships", memberships.with_columns(cluster=named))


def answer_ends(post: Post) -> None:
    """Tell edges which mention each of their ends stands for, with its stance and, if they need it, its source."""
    wanted = post.take("ends wanted")
    known = pl.concat([post.take("known"), post.take("common stances")]).group_by("mention").max()
    aliases = post.take("known aliases").join(known, left_on="end", right_on="mention", how="anti")
    post.report(
        "mention ids that belong to several nodes", aliases.n_unique(["end", "mention"]) - aliases["end"].n_unique()
    )
    aliases = aliases.sort("iri", "source").unique("end", keep="first").drop("iri")
    known = known.with_columns(end="mention", source=pl.lit(None, pl.String))
    if len(unsourced := wanted.filter("unsourced")):
        spans = post.peek("spans").select(mention="owner", source="document")
        sources = spans.join(unsourced, left_on="mention", right_on="end", how="semi").unique()
        known = known.drop("source").join(sources.unique("mention", keep="none"), on="mention", how="left")
    found = wanted.select("end", "asker").unique().join(pl.concat([known, aliases], how="diagonal"), on="end")
    post.send("ends found", found.drop("asker"), to=found["asker"])


def read_edges(post: Post) -> None:
    """Deliver the edges whose ends are known, with their spans and exclusions."""
    ends, stated, spans = post.take("ends found"), post.take("stated edges"), post.take("edge spans")
    subjects = ends.select(telling="end", subject="mention", subject_stance="stance", subject_source="source")
    edges = stated.join(subjects, on="telling").join(ends.select(filler="end", object="mention"), on="filler")
    post.report("edges with an end that is not declared", len(stated) - len(edges))
    deliver(post, "spans", spans.join(edges.select("edge", owner="node"), on="owner").with_columns(owner="edge"))

    excluded = post.take("excluded").rename({"edge": "node"})
    deliver(post, "exclusions", excluded.join(edges.select("node", "edge"), on="node"))
    post.report("mutually exclusive things that are not edges", len(excluded.join(edges, on="node", how="anti")))

    sources = spans.select(node="owner", source="document").unique()
    edges = edges.join(sources, on="node", how="left").with_columns(
        source=pl.coalesce("source", "subject_source", pl.lit("")),
        stance=pl.lit(pl.Series(STANCES)).gather(pl.max_horizontal("stance", "subject_stance")),
    )
    deliver(post, "edges", edges)


STEPS: tuple[Step, ...] = (
    aif_evidence.send_leaves,
    aif_evidence.send_parts,
    aif_evidence.open_compounds,
    read_statements,
    read_nodes,
    read_clusters,
    answer_ends,
    read_edges,
)


def _send_members(post: Post, facts: Facts, confidences: pl.DataFrame) -> None:
    stated = records(post, facts.ids("cluster", name="cluster"), facts.ids("clusterMember", name="mention"))
    members = stated.drop_nulls().join(confidences, on="node", how="left").drop("node")
    post.report("memberships without a cluster or a member", len(stated) - len(members))
    post.send("members", members.with_columns(pl.col("confidence").fill_null(1)), to="mention")


def _statements(post: Post, facts: Facts) -> pl.DataFrame:
    """Return a row for each statement that has a subject, a predicate and an object."""
    rows = records(
        post,
        facts.of("subject").select("node", subject="other", subject_iri="text"),
        facts.of("object").select("node", object="other", object_text="text"),
        facts.texts("predicate", name="predicate"),
        facts.texts("statement", name="iri"),
    )
    whole = rows.drop_nulls()
    classes = facts.texts("class").group_by("node").min()
    direct = rows.filter(pl.col("predicate").is_null()).drop("predicate").drop_nulls().join(classes, on="node")
    post.report("statements without a subject, predicate or object", len(rows) - len(whole) - len(direct))
    return pl.concat([whole, *_as_relations(direct)], how="diagonal")


def _as_relations(direct: pl.DataFrame) -> list[pl.DataFrame]:
    """Early in 2018 a relation was one statement, with its type for a class. Make it a node with two edges."""
    relation = direct.select("node", "text", subject="node", subject_iri="iri", first="subject", second="object")
    forms = [
        {"predicate": pl.lit(f"{RDF}type"), "object_text": pl.col("text"), "kind": pl.lit("relation")},
        {"predicate": pl.col("text") + "_Subject", "object": pl.col("first")},
        {"predicate": pl.col("text") + "_Object", "object": pl.col("second")},
    ]
    return [relation.with_columns(**form).drop("text", "first", "second") for form in forms]


def _labelled(post: Post, tally: str, rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Take the namespace off the IRIs in a column, and count the namespaces."""
    iris = rows[column].value_counts().with_columns(label=local_name(pl.col(column)))
    for iri, count, label in iris.iter_rows():
        post.receipt.tallies[tally][iri.removesuffix(label)] += count
    return rows.with_columns(pl.col(column).replace(iris[column], iris["label"]))


def _send_types(post: Post, statements: pl.DataFrame, cited: pl.DataFrame) -> None:
    """A type statement declares its subject, which also gets its spans and the mention ids that they carry."""
    stance, hedged = pl.col("stance"), STANCES.index("hedged")
    post.report("types that are negated, hypothetical or generic", len(statements.filter(stance > hedged)))
    typed = _labelled(post, "type namespaces", statements, "object_text").select(
        "kind",
        mention="subject",
        iri="subject_iri",
        label=pl.when(stance <= hedged).then("object_text"),
        confidence=pl.col("confidence") * pl.when(stance == hedged).then(HEDGED_TYPE).otherwise(1),
    )
    post.send("typed", typed, to="mention")
    spans = cited.join(statements.select(owner="node", mention="subject"), on="owner")
    deliver(post, "spans", spans.with_columns(owner="mention"))
    post.send("aliases", spans.drop_nulls("alias").select("mention", end="alias", source="document"), to="mention")


def _keep_edges(post: Post, statements: pl.DataFrame, cited: pl.DataFrame) -> None:
    """An edge without an IRI is known by its content, so that saying it twice adds nothing."""
    spans = cited.join(statements, left_on="owner", right_on="node", how="semi")
    edges = _labelled(post, "role namespaces", statements, "predicate").select(
        "node",
        "predicate",
        "confidence",
        "stance",
        iri=pl.when(~pl.col("iri").str.starts_with(BLANK)).then("iri"),
        telling="subject",
        filler="object",
    )
    blank = spans.join(edges.filter(pl.col("iri").is_null()), left_on="owner", right_on="node", how="semi")
    prints = pl.DataFrame({"node": blank["owner"], "evidence": blank.drop("owner").hash_rows()}).unique()
    content = pl.struct("telling", "predicate", "filler", "stance", "evidence").hash()
    edges = edges.join(prints.group_by("node").agg(pl.col("evidence").bitwise_xor()), on="node", how="left")
    edges = edges.with_columns(edge=pl.when(pl.col("iri").is_null()).then(content).otherwise("node"))
    post.keep("stated edges", edges.drop("evidence"))
    post.keep("edge spans", spans)

    unsourced = ~pl.col("node").is_in(spans["owner"].implode())
    subjects = edges.select(end="telling", leads=True, unsourced=unsourced)
    wanted = pl.concat([subjects, edges.select(end="filler", leads=False, unsourced=False)]).unique()
    post.send("ends wanted", wanted.with_columns(asker=pl.lit(post.part, pl.UInt16)), to="end")


def _mentions(post: Post, facts: Facts, typed: pl.DataFrame, stances: pl.DataFrame) -> pl.DataFrame:
    """Return the declared nodes, and those that have only a type: events if they have edges or a stance."""
    declared = facts.of(*KINDS).select(mention="node", iri="text", kind=term_as(KINDS))
    mentions = declared.unique("mention", keep="last")
    if len(mentions) < len(declared):
        post.report("nodes of several kinds, read as one", declared.n_unique(["mention", "kind"]) - len(mentions))
    bare = typed.join(mentions, on="mention", how="anti").group_by("mention").agg(pl.col("iri", "kind").min())
    if not len(bare):
        return mentions
    post.report("nodes that are not declared as an entity, event or relation, whose kind was inferred", len(bare))
    events = pl.concat([post.peek("ends wanted").filter("leads")["end"], stances["mention"]])
    inferred = pl.when(pl.col("mention").is_in(events.implode())).then(pl.lit("event")).otherwise(pl.lit("entity"))
    return pl.concat([mentions, bare.with_columns(pl.col("kind").fill_null(inferred))])


def _of_known(post: Post, problem: str, rows: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    kept = rows.join(known, on="mention")
    post.report(problem, len(rows) - len(kept))
    return kept
