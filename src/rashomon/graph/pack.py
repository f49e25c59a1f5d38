"""The last steps of building: rows that readers have delivered become the files of an index."""

import io
import json
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rashomon.graph import names, store
from rashomon.graph.exchange import Post, Receipt
from rashomon.graph.tables import KEYS, SCHEMAS

# Rows that differ only in this column say the same thing, and the one with the highest value is kept.
_BEST = {
    "mentions": "kind",  # a filler in one table may be an event in another
    "types": "confidence",
    "links": "confidence",
    "memberships": "confidence",
    "edges": "confidence",
    "spans": "informative",
}


def deliver(post: Post, table: str, rows: pl.DataFrame) -> None:
    """Hand in rows of a table. Columns that are missing stay empty, and repeats do no harm."""
    rows = rows.select(
        (pl.col(name) if name in rows else pl.repeat(None, pl.len())).cast(dtype).alias(name)
        for name, dtype in SCHEMAS[table].items()
    )
    if table == "names":
        deliver(post, "stems", names.stems(rows["key"]))
    key = KEYS[table][0]
    post.send(table, rows, to=post.homes(pl.Series(store.search_keys(table, key, rows[key]))))


def write_tables(post: Post) -> None:
    """Write this part of each table, and send the place of each key to its home."""
    for table in SCHEMAS:
        rows = _distinct(table, post.take(table) if table in post.inbox else SCHEMAS[table].to_frame())
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False)
        post.new_file(f"{table}.csv").write_bytes(buffer.getbuffer())
        bounds = _row_bounds(np.frombuffer(buffer.getbuffer(), np.uint8), len(rows))
        places = pl.concat(_places(table, key, rows[key], bounds) for key in KEYS[table])
        post.send("places", places.with_columns(part=pl.lit(post.part, pl.UInt16)), to="key")
        post.receipt.tallies["counts"][table] += len(rows)
        if table == "types":
            post.tally("types", rows["label"])
        if table == "edges":
            post.tally("predicates", rows["predicate"])


def write_keys(post: Post) -> None:
    """Write this part of the key file, with places as they will be once each table's parts are joined."""
    before = {
        table: np.cumsum([len(store.header(table)), *((post.folder / name).stat().st_size for name in files)])
        for table in SCHEMAS
        for files in [post.inbox[f"{table}.csv"]]
    }
    offsets = np.array([before[table] for table, _ in store.LOOKUPS], np.uint64)
    places = post.take("places").sort("key", maintain_order=True)
    key, start, length, part = (column.to_numpy() for column in places)
    start = start + offsets[key % (1 << store.LOOKUP_BITS), part]
    entries = np.stack([key, start, start + length], axis=1).astype("<u8", copy=False)
    post.new_file(store.KEY_FILE).write_bytes(entries.ravel().data)


def finish(scratch: Path, done: Receipt, profile: str) -> Path:
    """Join the parts into a folder, and return it. The manifest comes last, so an unfinished index never opens."""
    index = scratch / "index"
    index.mkdir()
    for name in store.FILES:
        first = b"" if name == store.KEY_FILE else store.header(name.removesuffix(".csv"))
        _join(index / name, first, (scratch / part for part in done.sent[name]))
    tallies = done.tallies
    manifest = {
        "format": store.FORMAT,
        "version": store.VERSION,
        "profile": profile,
        "dialect": commonest(tallies["dialects"]),
        "ontology": commonest(tallies["role namespaces"] or tallies["type namespaces"]),
        **{name: _ranked(tallies[name]) for name in ("counts", "predicates", "types", "problems")},
        "bytes": {name: (index / name).stat().st_size for name in store.FILES},
    }
    (index / store.MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return index


def commonest(tally: Counter[str]) -> str:
    """Return the value that was counted most often, or the empty string."""
    return next(iter(_ranked(tally)), "")


def _ranked(tally: Counter[str]) -> dict[str, int]:
    return dict(sorted(tally.items(), key=lambda item: (-item[1], item[0])))


def _distinct(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Drop repeats, and sort by the first key in an order that depends on the content alone."""
    key, best = KEYS[table][0], _BEST.get(table)
    content = rows.drop(best or ()).hash_rows()
    kept = np.arange(len(rows))
    if content.n_unique() < len(rows):
        kept = rows[best].arg_sort(descending=True, nulls_last=True).to_numpy() if best else kept
        kept = kept[content[kept].is_first_distinct().to_numpy()]
    # Two keys that share their first 40 bits may interleave, which only makes their runs shorter.
    order = store.search_keys(table, key, rows[key]) >> 24 << 24 | content.to_numpy() >> 40
    return rows.gather(kept[order[kept].argsort()])


def _row_bounds(text: NDArray[np.uint8], count: int) -> NDArray[np.uint64]:
    """Return where each of `count` rows of CSV begins, and where the last one ends."""
    breaks = np.flatnonzero(text == ord("\n"))
    if len(breaks) != count:  # some lie within quotes
        breaks = breaks[np.flatnonzero(text == ord('"')).searchsorted(breaks) % 2 == 0]
    return np.append(0, breaks + 1).astype(np.uint64)


def _places(table: str, key: str, values: pl.Series, bounds: NDArray[np.uint64]) -> pl.DataFrame:
    """Return the bytes that each run of rows with one key takes up."""
    runs = values.rle().struct.unnest()
    edges = bounds[np.append(0, runs["len"].cum_sum().to_numpy())]
    places = pl.DataFrame({"value": runs["value"], "start": edges[:-1], "length": np.diff(edges)})
    places = places.filter(pl.col("value") != "" if values.dtype == pl.String else pl.col("value").is_not_null())
    return places.select(pl.Series("key", store.search_keys(table, key, places["value"])), "start", "length")


def _join(whole: Path, first: bytes, parts: Iterable[Path]) -> None:
    with whole.open("wb") as target:
        target.write(first)
        for part in parts:
            with part.open("rb") as source:
                shutil.copyfileobj(source, target, 1 << 20)
            part.unlink()
