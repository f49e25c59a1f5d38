"""AIF's times as bounds: a partial date is widened to the whole month or year."""

import polars as pl

from rashomon.graph.exchange import Post
from rashomon.read.aif_facts import Facts, records, term_as

_OPEN_YEARS = (1, 9999)


def bounds(post: Post, facts: Facts) -> pl.DataFrame:
    """Return (node, side, after, before): what each component says about the start or end of the time `node`."""
    parts = records(post, *(facts.texts(term, name=term) for term in ("timeType", "year", "month", "day")))
    parts = _dated(post, parts.filter(pl.col("timeType").str.to_uppercase().ne_missing("UNKNOWN")))
    way = pl.col("timeType").str.to_uppercase()
    return parts.join(facts.of("start", "end"), on="node").select(
        node="other",
        side=term_as({"start": "start", "end": "end"}),
        after=pl.when(way.ne_missing("BEFORE")).then("first"),
        before=pl.when(way.ne_missing("AFTER")).then("last"),
    )


def times(post: Post, components: pl.DataFrame, owners: pl.DataFrame) -> pl.DataFrame:
    """Return rows of the `times` table, given `bounds` and the facts (time, owner)."""
    found = components.group_by("node").agg(
        bound
        for side in ("start", "end")
        for bound in (
            pl.col("after").filter(pl.col("side") == side).min().alias(f"{side}_after"),
            pl.col("before").filter(pl.col("side") == side).max().alias(f"{side}_before"),
        )
    )
    pairs = [("start_after", "start_before"), ("end_after", "end_before"), ("start_after", "end_before")]
    possible = found.remove(pl.any_horizontal(pl.col(early) > pl.col(late) for early, late in pairs))
    post.report("times that end before they begin", len(found) - len(possible))
    return owners.join(possible, on="node").drop("node").rename({"other": "mention"})


def _dated(post: Post, parts: pl.DataFrame) -> pl.DataFrame:
    """Add the first and last day of each component, and keep those that have them."""
    year, month, day = (_number(name) for name in ("year", "month", "day"))
    has_month, has_day = pl.col("month").is_not_null(), pl.col("day").is_not_null()
    post.report("dates without a year", len(parts.filter(pl.col("year").is_null() & (has_month | has_day))))
    parts = parts.filter(pl.col("year").is_not_null() & ~year.is_in(_OPEN_YEARS).fill_null(False))
    written = pl.format(
        "{}-{}-{}",
        pl.when(year.is_between(*_OPEN_YEARS)).then(year).cast(pl.String).str.zfill(4),
        pl.when(has_month).then(month).otherwise(1),
        pl.when(has_month & has_day).then(day).otherwise(1),
    )
    dated = parts.with_columns(first=written.str.to_date("%Y-%m-%d", strict=False)).drop_nulls("first")
    post.report("impossible dates", len(parts) - len(dated))
    first = pl.col("first")
    last = pl.when(~has_month).then(pl.date(first.dt.year(), 12, 31)).when(~has_day).then(first.dt.month_end())
    return dated.with_columns(last=last.otherwise(first))


def _number(column: str) -> pl.Expr:
    """Read "2014", "--02" or "---20", with or without a time zone."""
    dashes = "" if column == "year" else "-*"
    return pl.col(column).str.extract(rf"^\s*{dashes}(\d+)(?:--)?(?:Z|[+-]\d\d:\d\d)?\s*$").cast(pl.Int32, strict=False)
