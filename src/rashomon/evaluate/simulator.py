"""Writes a contested graph, a need and the true stories.

simulate("case", regime="noisy", seed=1)
simulate("crowded", regime="noisy", seed=1, crowd=10)
simulate("huge", size="34GB")
"""

import dataclasses
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from isal import igzip

from rashomon.errors import InputError, LimitError, OutputError
from rashomon.evaluate import aif
from rashomon.evaluate.coverage import Coverage, cover
from rashomon.evaluate.padding import Padding
from rashomon.evaluate.settings import Settings, draw_settings
from rashomon.evaluate.stories import Facts, invent_dispute
from rashomon.evaluate.truth import FILE_NAME, Truth, read_truth

LARGEST = 10**13
_UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_FILES = ("kb.ttl", "kb.ttl.gz", "need.xml", FILE_NAME)


@dataclass(frozen=True)
class Simulation:
    """What `simulate` wrote."""

    graph: Path
    need: Path
    truth: Truth
    settings: Settings
    size: int  # bytes of Turtle, before compression
    reports: int  # not counting those that fill the graph up to its size
    disputed_share: float  # among those reports' mentions of an attack at the entry point
    stories: dict[str, Facts]  # for each of those reports' sources, the whole of the story that it mainly tells


def simulate(
    out: str | Path,
    regime: str = "noisy",
    seed: int = 0,
    *,
    stories: int | None = None,
    size: int | str | None = None,
    compress: bool = True,
    progress: Callable[[int], object] = lambda written: None,
    **knobs: Any,
) -> Simulation:
    """Write kb.ttl.gz (kb.ttl unless `compress`), need.xml and truth.json.gz into the folder `out`.

    `size` is the least amount of Turtle, in bytes or as "200MB". `knobs` set fields of `Settings`; the regime and the
    seed decide the rest. `progress` is told the bytes of each piece written. The same arguments give the same files.
    """
    out, least = Path(out), parse_size(size or 0)
    settings = draw_settings(regime, seed, knobs if stories is None else knobs | {"stories": stories})
    _check_folder(out)
    dispute = invent_dispute(settings, seed)
    coverage = cover(dispute, settings, seed)
    truth = _truth(coverage, {"regime": regime, "seed": seed} | dataclasses.asdict(settings))
    padding = Padding(settings, seed, dispute.place, coverage.place_cluster)
    graph, written = out / ("kb.ttl.gz" if compress else "kb.ttl"), 0

    def counted(blocks: Iterable[str]) -> Iterator[bytes]:
        nonlocal written
        for block in blocks:
            written += len(block)
            progress(len(block))
            yield block.encode()

    def pieces() -> Iterator[bytes]:
        yield from counted(_turtle(coverage))
        yield from counted(padding.blocks(least - written))

    need = aif.write_need(dispute, dated=settings.dated > 0).encode()
    content = _compressed(pieces()) if compress else pieces()
    _write(out, {FILE_NAME: [truth.dump()], "need.xml": [need], graph.name: content})
    behind = {aif.source_name(report.id): report.story for report in coverage.reports}
    return Simulation(graph, out / "need.xml", truth, settings, written, len(behind), coverage.disputed_share, behind)


def parse_size(size: int | str) -> int:
    """Return the bytes in "200MB" or "1.5 GB". The units are decimal."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([KMGT]?)B?", str(size).strip().upper())
    if not found:
        raise InputError(f"The size {size!r} is not a number with a unit. Write it like 200MB or 34GB.")
    if (count := float(found[1]) * _UNITS[found[2]]) > LARGEST:
        raise LimitError(f"The size {size} is past the limit of 10 TB. Ask for less.")
    return round(count)


def _truth(coverage: Coverage, settings: dict[str, Any]) -> Truth:
    # Stories that were reported alike cannot be told apart, so they are one theory.
    theories = list(dict.fromkeys(frozenset((s.id, r, o.id) for s, r, o in theory) for theory in coverage.theories))
    if not theories:
        raise InputError("With these settings no report gets any edge right. Lower wrong_fillers, or add reports.")
    return Truth(
        theories, {aif.node_name(n): n.thing.id for report in coverage.reports for n in report.nodes}, settings
    )


def _turtle(coverage: Coverage) -> Iterable[str]:
    reports = coverage.reports
    batches = ("".join(map(aif.write_report, reports[start : start + 100])) for start in range(0, len(reports), 100))
    return chain([aif.HEADER], batches, [aif.write_clusters(reports)])


def _compressed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield a gzip member for each piece. Compression releases the interpreter, so threads can share it."""
    threads = os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[bytes]] = deque()
        for piece in pieces:
            waiting.append(pool.submit(igzip.compress, piece, 1, mtime=0))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _check_folder(out: Path) -> None:
    """Only an earlier simulation may be replaced."""
    present = [name for name in _FILES if (out / name).exists()]
    if present and (FILE_NAME not in present or "regime" not in read_truth(out).settings):
        raise OutputError(f"{out / present[0]} exists, and the simulator did not write it. Choose another folder.")


def _write(out: Path, files: dict[str, Iterable[bytes]]) -> None:
    """Put the files in place only when all are whole, so that a failure leaves an earlier simulation as it was."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".simulating-", dir=out) as scratch:
            for name, content in files.items():
                with Path(scratch, name).open("wb") as file:
                    file.writelines(content)
            for name in _FILES[:2]:
                (out / name).unlink(missing_ok=True)
            for name in files:
                Path(scratch, name).replace(out / name)
    except OSError as error:
        raise OutputError(
            f"Cannot write to {out}: {error.strerror}. Free some space or choose another folder."
        ) from None
