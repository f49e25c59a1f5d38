"""Joins that outgrow memory, as steps that send rows to each other through files.

Every id has a home, one of a number of parts. A step runs once for each part: it takes the rows that were sent to that
part on named channels, and sends rows on to the homes of the ids that they must meet next. A task writes only files
with fresh names, and they count only once its receipt is accepted, so any task can be run twice or thrown away.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from rashomon.errors import InputError


@dataclass
class Receipt:
    """What tasks did: the files that they sent on each channel, the channels that they used up, and their counts."""

    sent: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    taken: set[str] = field(default_factory=set)
    tallies: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, other: "Receipt") -> None:
        """Accept the work of a task."""
        for channel, names in other.sent.items():
            self.sent[channel] += names
        self.taken |= other.taken
        for name, tally in other.tallies.items():
            self.tallies[name].update(tally)


@dataclass
class Post:
    """One task's access to the channels. Rows arrive in the order in which their receipts were accepted."""

    folder: Path
    parts: int
    part: int = 0
    inbox: dict[str, list[str]] = field(default_factory=dict)
    receipt: Receipt = field(default_factory=Receipt)
    memory: dict[str, pl.DataFrame] | None = None  # stands in for the files, where one process does the only part
    polars: str = pl.__version__

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if self.polars != pl.__version__:  # ids are its hashes, which change between versions
            raise InputError(f"A worker has Polars {pl.__version__}, not {self.polars}. Install the same everywhere.")

    def homes(self, ids: pl.Series) -> pl.Series:
        """Return the part where each id is at home. Parts are ranges, so sorted parts make a sorted whole."""
        return pl.Series((((ids.to_numpy() >> 32) * self.parts) >> 32).astype(np.uint16))

    def send(self, channel: str, rows: pl.DataFrame, *, to: str | pl.Series) -> None:
        """Send each row to the home of its id in the column `to`, or to the part that a series gives for it."""
        if self.parts == 1:
            self.keep(channel, rows)
            return
        homes = (self.homes(rows[to]) if isinstance(to, str) else to).to_numpy()
        self._write(channel, rows[np.argsort(homes, kind="stable")], np.bincount(homes, minlength=self.parts).tolist())

    def keep(self, channel: str, rows: pl.DataFrame) -> None:
        """Send rows to a later step of this same part."""
        self._write(channel, rows, [len(rows) * (part == self.part) for part in range(self.parts)])

    def peek(self, channel: str) -> pl.DataFrame:
        """Return the rows that were sent to this part."""
        if self.memory is not None:
            return pl.concat([self.memory[name] for name in self.inbox[channel]], how="diagonal", rechunk=True)
        frames: list[pl.DataFrame] = []
        for name in self.inbox[channel]:
            with (self.folder / name).open("rb", buffering=0) as file:
                ends = np.frombuffer(file.read(8 * (self.parts + 2)), np.int64)
                for block in (self.part + 1,) if frames else (0, self.part + 1):
                    start, stop = ends[block : block + 2].tolist()
                    if stop > start:
                        file.seek(start)
                        frames.append(pl.read_ipc_stream(file.read(stop - start)))
        return pl.concat(frames, how="diagonal", rechunk=True)

    def take(self, channel: str) -> pl.DataFrame:
        """Return the rows that were sent to this part, and have the channel deleted when the step is over."""
        self.receipt.taken.add(channel)
        return self.peek(channel)

    def new_file(self, channel: str) -> Path:
        """Return a fresh path, which the receipt lists under `channel`."""
        name = f"{channel}.{uuid.uuid4().hex}"
        self.receipt.sent[channel].append(name)
        return self.folder / name

    def discard(self, name: str) -> None:
        """Delete what was sent under a name."""
        if self.memory is None:
            (self.folder / name).unlink()
        else:
            del self.memory[name]

    def report(self, problem: str, count: int) -> None:
        """Count input that cannot be used as it stands."""
        if count:
            self.receipt.tallies["problems"][problem] += count

    def tally(self, name: str, values: pl.Series) -> None:
        """Count how often each value occurs, over all tasks."""
        self.receipt.tallies[name].update(dict(values.alias("value").drop_nulls().value_counts().iter_rows()))

    def _write(self, channel: str, rows: pl.DataFrame, sizes: list[int]) -> None:
        """Write where the blocks begin, a block with the schema alone, and a block for each part."""
        if self.memory is not None:
            self.memory[self.new_file(channel).name] = rows
            return
        filled = pl.DataFrame([column for column in rows if column.null_count() < len(rows)])
        ends, start = [8 * (self.parts + 2)], 0
        with self.new_file(channel).open("wb") as file:
            file.seek(ends[0])
            ends.append(ends[-1] + file.write(rows.clear().write_ipc_stream(None).getbuffer()))
            for size in sizes:
                block = filled.slice(start, size).write_ipc_stream(None, compression="lz4").getbuffer() if size else b""
                ends.append(ends[-1] + file.write(block))
                start += size
            file.seek(0)
            file.write(np.array(ends, np.int64).tobytes())


Step = Callable[[Post], None]


def run(step: Step, post: Post) -> Receipt:
    """Run one step for one part."""
    step(post)
    return post.receipt
