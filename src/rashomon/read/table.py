"""Read a claims table as a graph. A row says that a source gives an event a filler in a role."""

from urllib.parse import quote

import polars as pl

from rashomon.graph.names import fold
from rashomon.graph.tables import SCHEMAS, TABLE_IRI
from rashomon.read.table_columns import Note
from rashomon.read.table_files import SUFFIXES, Table
from rashomon.read.table_rows import read_rows, warn

__all__ = ["SUFFIXES", "Table", "read_rows", "read_table"]


def read_table(table: Table, note: Note = warn) -> dict[str, pl.DataFrame]:
    """Return the graph's tables, less `stems`. `note` is told of columns, sheets and title rows that were not read.

    Every id depends on text alone, so that the tables of several files can be put end to end.
    """
    rows = read_rows(table, note).with_columns(
        subject=_id("mention", "event"),
        object=_id("mention", "filler"),
        telling=_id("telling", "source", "speaker", "event"),
        edge=_id("edge", "source", "speaker", "outlet", "stance", "event", "event_type", "role", "filler"),
    )
    appearances = _appearances(rows)
    found = {
        "mentions": _mentions(appearances),
        "names": _names(appearances),
        "types": _types(appearances),
        "times": _times(rows),
        "edges": _edges(rows),
        "spans": _spans(rows),
    }
    return {name: _conform(found.get(name), schema) for name, schema in SCHEMAS.items() if name != "stems"}


def _id(kind: str, *columns: str) -> pl.Expr:
    # Clean cells hold no control characters, so the joined text is unambiguous.
    parts = (pl.col(column).fill_null("") for column in columns)
    return pl.concat_str(pl.lit(TABLE_IRI + kind), *parts, separator="\x1f").hash()


def _conform(frame: pl.DataFrame | None, schema: pl.Schema) -> pl.DataFrame:
    if frame is None:
        return schema.to_frame()
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    )


def _appearances(rows: pl.DataFrame) -> pl.DataFrame:
    """Return what each source says of each mention, as an event or as a filler."""
    events = rows.select(
        "source", mention="subject", text="event", kind="event_kind", name="event_name", label="event_type"
    )
    # A filler that is an event has its type from its own rows.
    is_entity = ~pl.col("object").is_in(rows["subject"].implode())
    fillers = rows.select(
        "source",
        mention="object",
        text="filler",
        kind=pl.lit("entity"),
        name="filler_name",
        label=pl.when(is_entity).then("filler_type"),
    )
    # By the alphabet, a relation outranks an event and an event an entity.
    return pl.concat([events, fillers]).with_columns(pl.col("kind").max().over("mention"))


def _mentions(appearances: pl.DataFrame) -> pl.DataFrame:
    mentions = appearances.unique("mention", maintain_order=True)
    return mentions.with_columns(iri=pl.Series([TABLE_IRI + quote(text, safe="") for text in mentions["text"]]))


def _names(appearances: pl.DataFrame) -> pl.DataFrame:
    """An entity's text is its name, and an event's a mere label. Either gives way to a name if it looks like an id."""
    name, text, is_entity = pl.col("name"), pl.col("text"), pl.col("kind") == "entity"
    is_id = text.str.contains(r"^\S*\d\S*$") | ~is_entity
    given = appearances.filter(name.is_not_null() | ~(is_id & name.is_not_null().any().over("mention"))).with_columns(
        name=name.fill_null(text),
        form=pl.when(name.is_not_null() | is_entity).then(pl.lit("name")).otherwise(pl.lit("label")),
    )
    names = _votes(given, "name", "form")
    # Of several spellings, the one to show is the one that most sources use.
    usual = names.filter(pl.col("mention").is_duplicated()).sort("votes", "name", descending=[True, False])
    labels = usual.unique("mention", keep="first", maintain_order=True).with_columns(form=pl.lit("label"))
    names = pl.concat([names, labels])
    return names.with_columns(key=fold(names["name"]))


def _types(appearances: pl.DataFrame) -> pl.DataFrame:
    """Every type is kept, and the one that most sources give is the surest."""
    counted = _votes(appearances.drop_nulls("label"), "label")
    return counted.with_columns(confidence=pl.col("votes") / pl.col("votes").max().over("mention"))


def _votes(appearances: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return appearances.group_by("mention", *columns, maintain_order=True).agg(votes=pl.col("source").n_unique())


def _times(rows: pl.DataFrame) -> pl.DataFrame:
    times = rows.drop_nulls("first_day").select(
        "source",
        mention="subject",
        start_after="first_day",
        start_before="last_day",
        end_after="first_day",
        end_before="last_day",
    )
    return times.unique(maintain_order=True)


def _edges(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that differ only in their evidence are one edge."""
    edges = rows.with_columns(pl.col("confidence").max().over("edge")).unique("edge", maintain_order=True)
    return edges.with_columns(
        predicate=pl.col("event_type") + "_" + pl.col("role"),
        stance=pl.col("stance").replace_strict({"asserts": "asserted", "denies": "negated"}),
    )


def _spans(rows: pl.DataFrame) -> pl.DataFrame:
    spans = rows.filter(pl.col("quote").is_not_null() | pl.col("url").is_not_null()).select(
        "confidence", "quote", "url", owner="edge", document="source", element="source"
    )
    return spans.unique(maintain_order=True).with_columns(informative=False, kind=pl.lit("text"))
