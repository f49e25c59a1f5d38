"""Measures each target of speed and memory beside its peer, in one run on simulated graphs.

python benchmarks/speed.py [--size 200MB] [--case FOLDER]

Every time is that of a whole process, start-up included. Memory is the greatest sum of the resident sizes of a process
and its children, sampled 20 times a second; pages that they share count once for each.
"""

import argparse
import gzip
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from threading import Event, Thread
from typing import NamedTuple

import polars as pl
import psutil
from markdown_table import show

from rashomon.evaluate.metrics import evaluate
from rashomon.evaluate.simulator import parse_size, simulate

RASHOMON = ("-m", "rashomon")
BULK_LOAD = "import sys, pyoxigraph as o; o.Store(sys.argv[2]).bulk_load(path=sys.argv[1], format=o.RdfFormat.TURTLE)"
RDFLIB_PARSE = "import sys, rdflib; rdflib.Graph().parse(sys.argv[1], format='turtle')"
CROWDED_SEEDS = (1, 2, 3)


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str
    figure: float
    must: float
    aim: float

    @property
    def verdict(self) -> str:
        better = 1 if self.aim > self.must else -1
        if better * self.figure >= better * self.aim:
            return "aim met"
        return "must met" if better * self.figure >= better * self.must else "MISSED"


def resident(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                total += each.memory_info().rss
    return total


def run(*arguments: object) -> Cost:
    """Run Python with these arguments."""
    samples, ended, start = [0], Event(), time.perf_counter()
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def watch() -> None:
        while not ended.wait(0.05):
            samples.append(resident(process))

    Thread(target=watch, daemon=True).start()
    _, errors = process.communicate()
    seconds = time.perf_counter() - start
    ended.set()
    if process.returncode:
        sys.exit(f"Failed: {' '.join(map(str, arguments))}\n{errors.decode()}")
    return Cost(seconds, max(samples) / 1e9)


def typical(repeats: int, *arguments: object) -> float:
    return median(run(*arguments).seconds for _ in range(repeats))


def indexing(scratch: Path, size: int) -> Iterator[Row]:
    small = simulate(scratch / "small", size=size, compress=False).graph
    ours = run(*RASHOMON, "index", small, "--out", scratch / "small-index")
    peer = run("-c", BULK_LOAD, small, scratch / "store")
    name = f"{size / 1e6:,.0f} MB"
    times = f"{ours.seconds:.1f} s", f"bulk_load: {peer.seconds:.1f} s"
    yield Row(f"Indexing {name}, times as fast", *times, peer.seconds / ours.seconds, 2.2, 4)
    large = simulate(scratch / "large", size=10 * size, compress=False).graph
    tenfold = run(*RASHOMON, "index", large, "--out", scratch / "large-index")
    peaks = f"{ours.gigabytes:.2f} GB; on ten times the input {tenfold.gigabytes:.2f} GB"
    most = max(ours.gigabytes, tenfold.gigabytes)
    yield Row("Peak memory of indexing, GB", peaks, f"bulk_load of {name}: {peer.gigabytes:.2f} GB", most, 2, 1)
    times = f"{tenfold.seconds:.1f} s", f"{name}: {ours.seconds:.1f} s"
    yield Row("Indexing ten times the input, times as long", *times, tenfold.seconds / ours.seconds, 12, 10)


def crowding(scratch: Path, repeats: int) -> Iterator[Row]:
    """The same stories and need, among ten times the reports. Those added share the entry point, and many match."""
    seconds, described = {}, {}
    for crowd in (1, 10):
        runs = []
        for seed in CROWDED_SEEDS:
            folder = scratch / f"crowd-{crowd}-{seed}"
            case = simulate(folder, "noisy", seed, stories=3, background=200, disputed_share=0.25, crowd=crowd)
            run(*RASHOMON, "index", case.graph, "--out", folder / "index")
            took = typical(repeats, *RASHOMON, "generate", folder / "index", "--need", case.need, "--out", folder / "h")
            runs.append((took, evaluate(folder / "h", case.truth).f1, case.size / 1e6, case.disputed_share))
        seconds[crowd], f1, megabytes, share = map(mean, zip(*runs, strict=True))
        described[crowd] = f"{seconds[crowd]:.2f} s, F1 {f1:.2f} ({megabytes:.0f} MB, {share:.0%} of matches disputed)"
    name = "The same need on ten times the graph, times as long"
    yield Row(name, described[10], described[1], seconds[10] / seconds[1], 2, 1)


def raw_turtle(scratch: Path, case: Path | None, repeats: int) -> Iterator[Row]:
    case = case or simulate(scratch / "simulated", "noisy", 1, stories=3).graph.parent
    turtle = min(case.glob("kb.ttl*"))
    if turtle.suffix == ".gz":
        with gzip.open(turtle) as packed, (turtle := scratch / "kb.ttl").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    ours = typical(repeats, *RASHOMON, "generate", turtle, "--need", case / "need.xml", "--out", scratch / "out")
    peer = typical(repeats, "-c", RDFLIB_PARSE, turtle)
    name = f"Raw Turtle to all output ({case.name}, {turtle.stat().st_size / 1e6:.1f} MB), share of the time"
    yield Row(name, f"{ours:.2f} s", f"rdflib only parsing: {peer:.2f} s", ours / peer, 0.5, 0.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=parse_size, default="200MB", help="of the smaller graph that is indexed")
    parser.add_argument("--case", type=Path, help="a folder with kb.ttl(.gz) and need.xml, to time against rdflib")
    parser.add_argument("--repeats", type=int, default=3, help="of each run of generate and rdflib; the median counts")
    parser.add_argument("--only", choices=["raw", "crowd", "index"], help="run one part")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "raw": raw_turtle(Path(folder), options.case, options.repeats),
            "crowd": crowding(Path(folder), options.repeats),
            "index": indexing(Path(folder), options.size),
        }
        for name in [options.only] if options.only else parts:
            print(f"Measuring: {name}", file=sys.stderr)
            rows += [row._asdict() | {"verdict": row.verdict} for row in parts[name]]
    memory = psutil.virtual_memory().total / 1e9
    print(f"{psutil.cpu_count()} cores ({platform.machine()}), {memory:.0f} GB, Python {platform.python_version()}\n")
    show(pl.DataFrame(rows))


if __name__ == "__main__":
    main()
