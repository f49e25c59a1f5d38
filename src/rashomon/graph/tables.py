"""The tables of a graph. Readers fill them; everything after the readers sees nothing else.

An id is a 64-bit hash, and has a meaning only within one index. Nothing that users see may depend on its value.
"""

import polars as pl

Id = pl.UInt64

TABLE_IRI = "urn:rashomon:table/"
"""How the IRI of a node from a claims table begins."""

SCHEMAS: dict[str, pl.Schema] = {
    # `kind` is entity, event or relation.
    "mentions": pl.Schema({"mention": Id, "iri": pl.String, "kind": pl.String}),
    # `form` is name, value (textValue, numericValue) or label (handle, prefLabel). `key` is `names.fold(name)`.
    "names": pl.Schema({"mention": Id, "name": pl.String, "key": pl.String, "form": pl.String}),
    # The index of names: each distinct key under each of its `names.stems`.
    "stems": pl.Schema({"stem": pl.String, "key": pl.String}),
    # `label` is the type less its namespace.
    "types": pl.Schema({"mention": Id, "label": pl.String, "confidence": pl.Float32}),
    # A cluster's links and handle are given to its prototypes.
    "links": pl.Schema({"mention": Id, "target": pl.String, "confidence": pl.Float32}),
    # A time with no `source` holds for every source of the mention.
    "times": pl.Schema(
        {"mention": Id, "source": pl.String}
        | dict.fromkeys(("start_after", "start_before", "end_after", "end_before"), pl.Date)
    ),
    # A prototype without a membership has a row too, with confidence 1.
    "memberships": pl.Schema({"mention": Id, "cluster": Id, "confidence": pl.Float32, "prototype": pl.Boolean}),
    # One row for each argument statement and each source that justifies it. Both ends are in `mentions`.
    "edges": pl.Schema(
        {
            "edge": Id,
            "iri": pl.String,  # null for a blank statement
            "subject": Id,
            "predicate": pl.String,  # less its namespace: "Conflict.Attack_Attacker"
            "object": Id,
            "confidence": pl.Float32,
            # asserted, hedged, negated, irrealis or generic, from the statement or from its subject.
            "stance": pl.String,
            "source": pl.String,  # the document, failing that the element, failing that empty
            # Edges of one source with the same telling were told together, as one mention of the event.
            # It is `subject`, except where nodes span documents.
            "telling": Id,
            "speaker": pl.String,
            "outlet": pl.String,
        }
    ),
    # Evidence, as in `result.Span`. The owner is an edge or a mention; a mention owns its types' evidence too.
    "spans": pl.Schema(
        {
            "owner": Id,
            "informative": pl.Boolean,
            "kind": pl.String,
            "document": pl.String,  # the element, where the input names no document
            "element": pl.String,
            "confidence": pl.Float32,
            "start": pl.Float64,
            "end": pl.Float64,
            "left": pl.Int32,
            "top": pl.Int32,
            "right": pl.Int32,
            "bottom": pl.Int32,
            "frame": pl.String,
            "quote": pl.String,
            "url": pl.String,
        }
    ),
    # AIF's mutual exclusions: edges of different alternatives of one exclusion cannot hold together.
    "exclusions": pl.Schema({"exclusion": Id, "alternative": Id, "edge": Id}),
}

KEYS: dict[str, tuple[str, ...]] = {
    "mentions": ("mention",),
    "names": ("mention", "key"),
    "stems": ("stem",),
    "types": ("mention",),
    "links": ("mention", "target"),
    "times": ("mention",),
    "memberships": ("mention", "cluster"),
    "edges": ("subject", "object"),
    "spans": ("owner", "element"),
    "exclusions": ("edge",),
}
"""The columns by which `Graph.rows` finds rows without reading the table."""
