"""The terms of AIF that are kept, and the facts that stand for their triples while an index is built.

A fact is a row (node, term, other, text), and is sent to the home of `node`. It usually says that the node has a value,
which is `text` or the id `other`. A triple that points at a part, such as a justification, is turned round so that it
meets the part: `node` is the part and `other` its owner.
"""

import numpy as np
import polars as pl

from rashomon.graph.exchange import Post

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
KINDS = {"Entity": "entity", "Event": "event", "Relation": "relation"}
CORNERS = {
    "boundingBoxUpperLeftX": "left",
    "boundingBoxUpperLeftY": "top",
    "boundingBoxLowerRightX": "right",
    "boundingBoxLowerRightY": "bottom",
}
SPAN_KINDS = {
    "TextJustification": "text",
    "TextProvenance": "text",
    "ImageJustification": "image",
    "KeyFrameVideoJustification": "key_frame",
    "ShotVideoJustification": "shot",
    "VideoJustification": "video",
    "AudioJustification": "audio",
}
NAME_FORMS = {"hasName": "name", "textValue": "value", "numericValue": "value", "handle": "label", "prefLabel": "label"}

# The terms by channel and by what their facts hold. text: the object's text. id: the object's id. both: those two.
# part: the triple turned round. mark: nothing, for a class. iri: the subject's IRI.
# The term `class` stands for any class outside AIF, and `statement` for the subject of an rdf:subject.
KEPT: dict[str, dict[str, list[str]]] = {
    "leaves": {
        "text": ["confidenceValue", "realisValue", *CORNERS, "timeType", "year", "month", "day"],
        "id": ["subgraphContains"],
        "part": ["start", "end", "alternativeGraph"],
    },
    "pointers": {"id": ["confidence", "boundingBox", "realis"]},
    "evidence": {
        "text": [
            *("source", "sourceDocument", "startOffset", "endOffsetInclusive", "startTimestamp", "endTimestamp"),
            *("keyFrame", "shot", "prefLabel", "linkTarget", "attributes"),
        ],
        "id": ["ID"],
        "part": ["justifiedBy", "informativeJustification", "containedJustification", "link", "ldcTime", "alternative"],
        "mark": [*SPAN_KINDS],
    },
    "statements": {
        "text": ["predicate", "class"],
        "id": ["cluster", "clusterMember"],
        "both": ["subject", "object"],
        "iri": ["statement"],
    },
    "nodes": {"text": ["hasName", "textValue", "numericValue", "handle"], "part": ["prototype"], "iri": [*KINDS]},
}
FORMS = {term: form for forms in KEPT.values() for form, terms in forms.items() for term in terms}
TERMS = {term: code for code, term in enumerate(FORMS)}
NO_FACTS = pl.DataFrame(schema={"node": pl.UInt64, "term": pl.UInt8, "other": pl.UInt64, "text": pl.String})

BLANK = "urn:rashomon:blank:"
"""The start of the names that blank nodes are given. Their ids are odd, and those of IRIs even."""

STANCES = ("asserted", "hedged", "negated", "irrealis", "generic")
"""Where several apply the last wins: to deny something hypothetical or generic denies nothing that happened."""


class Facts:
    """The facts of one part, by term."""

    def __init__(self, *tables: pl.DataFrame) -> None:
        rows = pl.concat([NO_FACTS, *tables], how="diagonal")
        self._by_term = {code: part for (code,), part in rows.partition_by("term", as_dict=True).items()}

    def of(self, *terms: str) -> pl.DataFrame:
        """Return all facts with one of these terms."""
        found = [self._by_term[TERMS[term]] for term in terms if TERMS[term] in self._by_term]
        return pl.concat(found) if found else NO_FACTS

    def texts(self, *terms: str, name: str = "text") -> pl.DataFrame:
        """Return (node, text) for these terms, with the text under `name`."""
        rows = self.of(*terms)
        return rows["node"].to_frame().hstack([rows["text"].alias(name)])

    def ids(self, *terms: str, name: str = "other") -> pl.DataFrame:
        """Return (node, other) for these terms, with the id under `name`."""
        rows = self.of(*terms)
        return rows["node"].to_frame().hstack([rows["other"].alias(name)])


def term_as(words: dict[str, str]) -> pl.Expr:
    """Return the word that goes with each fact's term."""
    return pl.lit(pl.Series([words.get(term) for term in TERMS], dtype=pl.String)).gather(pl.col("term"))


def records(post: Post, *tables: pl.DataFrame) -> pl.DataFrame:
    """Join tables of (node, value, ...) into one row for each node. Of several values the last in the input is kept."""
    nodes, rows = np.unique(np.concatenate([table["node"].to_numpy() for table in tables]), return_inverse=True)
    record, start = [pl.Series("node", nodes)], 0
    for table in tables:
        if table.is_empty():
            record += table.clear(len(nodes)).get_columns()[1:]
            continue
        values, places = table.to_series(1), rows[start : start + len(table)]
        start += len(table)
        chosen = np.full(len(nodes), len(table), np.uint32)
        chosen[places] = np.arange(len(table))
        given = chosen < len(table)
        record += table.gather(pl.Series(chosen).set(pl.Series(~given), None)).get_columns()[1:]
        if np.count_nonzero(given) < len(table):
            clashes = values.gather(chosen[places]) != values
            post.report("second values of a property that can have only one", int(clashes.sum()))
    return pl.DataFrame(record)


def numbers(post: Post, texts: pl.DataFrame) -> pl.DataFrame:
    """Turn (node, text) into (node, number), without the texts that are no numbers."""
    values = texts.to_series(1).cast(pl.Float64, strict=False)
    found = texts["node"].to_frame().hstack([values])
    if not np.isfinite(values.to_numpy()).all():
        found = found.filter(values.is_finite())
    post.report("confidences, offsets or corners that are not numbers", len(texts) - len(found))
    return found


def local_name(iri: pl.Expr) -> pl.Expr:
    """Return an IRI less its namespace. Plain words, which 2022 has for types and roles, stay as they are."""
    return iri.str.replace(r"^[A-Za-z][\w+.-]*:\S*[#/:]([^#/:])", "$1")
