"""An index on disk, opened without being loaded.

Each table is a CSV file. `keys.bin` is one sorted array of (key, start, stop): the bytes of a table that hold rows with
that key. Both are mapped into memory, so a look-up touches a few pages however large the graph is.
"""

import json
import mmap
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rashomon.errors import InputError
from rashomon.graph.tables import KEYS, SCHEMAS
from rashomon.result import Profile

FORMAT = "rashomon index"
VERSION = 1
MANIFEST = "index.json"
KEY_FILE = "keys.bin"
FILES = (KEY_FILE, *(f"{table}.csv" for table in SCHEMAS))

LOOKUPS = [(table, key) for table, keys in KEYS.items() for key in keys]
LOOKUP_BITS = 5


def search_keys(table: str, key: str, values: pl.Series) -> NDArray[np.uint64]:
    """Return the numbers under which values of a key column are filed. Different values may share one.

    The lowest bits tell the column. Text goes through CRC-32 because Polars' hash changes between versions.
    """
    if values.dtype == pl.String:
        runs = values.rle().struct.unnest()
        sums = np.fromiter(map(zlib.crc32, runs["value"].cast(pl.Binary).to_list()), np.uint64, len(runs))
        numbers = np.repeat(sums << 32, runs["len"].to_numpy().astype(np.int64))
    else:
        numbers = values.to_numpy()
    return (numbers >> LOOKUP_BITS << LOOKUP_BITS | LOOKUPS.index((table, key))).astype(np.uint64, copy=False)


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Return what an index says about itself, or None if the folder is not an index of ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("format") == FORMAT else None


class Graph:
    """A knowledge graph as the tables of `tables.SCHEMAS`. Get one from `open_graph`; it pickles as its path."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser().resolve()
        manifest = read_manifest(self.path)
        if manifest is None:
            raise InputError(f"{path} is not a finished index. Build one with: rashomon index GRAPH --out DIR")
        if manifest.get("version") != VERSION:
            raise InputError(
                f"{path} is an index of version {manifest.get('version')}, and this Rashomon reads version {VERSION}. "
                "Upgrade Rashomon, or build the index again."
            )
        try:
            self.profile: Profile = manifest["profile"]
            self.dialect: str = manifest["dialect"]  # the commonest AIF namespace; empty for claims tables
            self.ontology: str = manifest["ontology"]  # the commonest namespace of roles
            self.counts: dict[str, int] = manifest["counts"]
            self.predicates: dict[str, int] = manifest["predicates"]
            self.types: dict[str, int] = manifest["types"]
            self.problems: dict[str, int] = manifest["problems"]
            self._files = {name: _map(self.path / name, manifest["bytes"][name]) for name in FILES}
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"The index {path} is damaged ({error}). Build it again.") from None
        self._keys = np.frombuffer(self._files[KEY_FILE], "<u8").reshape(-1, 3)

    def __reduce__(self) -> tuple[type["Graph"], tuple[Path]]:
        return Graph, (self.path,)

    def __repr__(self) -> str:
        return f"<Graph of {self.counts['mentions']:,} mentions and {self.counts['edges']:,} edges>"

    def rows(self, table: str, key: str, values: pl.Series | Collection[Any], most: int | None = None) -> pl.DataFrame:
        """Return all rows of a table whose column `key`, one of `tables.KEYS`, holds one of `values`.

        Their order has no meaning. The empty string is not a key, and finds nothing. With `most`, about that many
        rows of each value are read at most. Rows are filed by hashed ids, so those are a fair sample.
        """
        schema = SCHEMAS[table]
        given = values if isinstance(values, pl.Series) else pl.Series(list(values), dtype=schema[key])
        wanted = given.cast(schema[key]).drop_nulls()
        text = self._files[f"{table}.csv"]
        room = None if most is None else most * len(text) // max(self.counts[table], 1)
        numbers = pl.Series(search_keys(table, key, wanted)).sort().unique(maintain_order=True)
        places = self._places(numbers.to_numpy(), room)
        if not len(places):
            return schema.to_frame()
        lines = b"".join([header(table), *map(text.__getitem__, map(slice, *places.T.tolist()))])
        found = pl.read_csv(lines, schema=schema)
        return found.filter(found[key].is_in(wanted.implode()))

    def scan(self, table: str) -> pl.LazyFrame:
        """Return a whole table, to be read as a stream while this graph is still referred to."""
        return pl.scan_csv(self.path / f"{table}.csv", schema=SCHEMAS[table], glob=False)

    def _places(self, keys: NDArray[np.uint64], room: int | None) -> NDArray[np.uint64]:
        """Return the start and stop of every run of rows that is filed under one of the keys.

        A key's runs are taken until they fill `room` bytes.
        """
        first = self._keys[:, 0].searchsorted(keys, "left")
        runs = self._keys[:, 0].searchsorted(keys, "right") - first
        starts = np.repeat(runs.cumsum() - runs, runs)  # where each key's runs begin among all those found
        places = self._keys[np.repeat(first, runs) + np.arange(runs.sum()) - starts, 1:]
        if room is None:
            return places
        sizes = places[:, 1] - places[:, 0]
        before = sizes.cumsum() - sizes
        return places.compress(before - before[starts] < room, axis=0)


def header(table: str) -> bytes:
    """Return the first line of a table's file."""
    return ",".join(SCHEMAS[table]).encode() + b"\n"


def _map(path: Path, size: int) -> mmap.mmap | bytes:
    if path.stat().st_size != size:
        raise ValueError(f"{path.name} has changed its size")
    if not size:
        return b""
    with path.open("rb") as file:
        pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if hasattr(mmap, "MADV_RANDOM"):
        pages.madvise(mmap.MADV_RANDOM)  # reading ahead would fetch far more than a look-up needs
    return pages
