"""Open a graph, or build its index. Small and huge inputs take the same steps; only the number of parts differs."""

import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rashomon.errors import InputError, OutputError
from rashomon.graph import pack, store
from rashomon.graph.exchange import Post, Receipt, Step, run
from rashomon.graph.sources import Source, Sources, find_sources, is_index
from rashomon.graph.store import Graph
from rashomon.read import aif, turtle_pieces
from rashomon.read.aif_triples import send_facts
from rashomon.read.table import read_table
from rashomon.workers import Workers, start_workers

Progress = Callable[[str, float], None]
"""Is told the name of the stage in hand, and the share of it that is done."""

# All in bytes of Turtle. Pieces and parts bound the memory of a worker.
PARALLEL_FROM = 24 << 20
SMALLEST_PIECE = 8 << 20
LARGEST_PIECE = 64 << 20
PART = 192 << 20
USUAL_STATEMENT = 700  # with its share of the nodes and evidence


def open_graph(*sources: Source, progress: Progress | None = None) -> Graph:
    """Open an index, or read files, folders and data frames as one graph.

    Anything but an index is indexed in the temporary folder, and removed from there when the graph is dropped.
    """
    if len(sources) == 1 and isinstance(sources[0], str | os.PathLike) and is_index(sources[0]):
        return Graph(Path(sources[0]))
    folder = Path(tempfile.mkdtemp(prefix="rashomon-"))
    try:
        graph = build_index(sources, folder / "index", progress=progress)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(graph, shutil.rmtree, folder, ignore_errors=True)
    return graph


def build_index(
    sources: Source | Sequence[Source],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Graph:
    """Index files, folders and data frames into the folder `out`, which appears whole or not at all, and open it.

    `workers` is the number of local processes: by default one for each core, or none for a small input. With the
    address of a Dask `scheduler` its workers are used, and must see the input and `out` at the same paths.
    """
    found = find_sources(sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources])
    target = Path(out).expanduser().resolve()
    _check_replaceable(target)
    sizes = {file: turtle_pieces.text_size(file) for file in found.aif}
    size = sum(sizes.values())
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as scratch,
            start_workers(1 if workers is None and size < PARALLEL_FROM else workers, scheduler) as crew,
        ):
            index = _Build(Path(scratch), sizes, crew, progress or (lambda stage, share: None)).run(found)
            _put_in_place(index, target)
    except OSError as error:
        raise OutputError(f"The index cannot be written to {target}: {error.strerror or error}.") from error
    return Graph(target)


class _Build:
    """One run of all steps, in the folder `scratch`."""

    def __init__(self, scratch: Path, sizes: dict[Path, int], workers: Workers, progress: Progress) -> None:
        self._size, self._workers, self._progress = sum(sizes.values()), workers, progress
        terseness = _terseness(max(sizes, key=sizes.__getitem__)) if self._size > PARALLEL_FROM else 1
        # Pieces must not depend on the workers, because blank nodes are named for their place in a piece.
        self._piece = int(min(max(self._size / 48, SMALLEST_PIECE), LARGEST_PIECE / terseness))
        parts = workers.count * max(1, math.ceil(self._size * terseness / PART / workers.count))
        self._post = Post(scratch, parts, memory={} if parts == 1 and type(workers) is Workers else None)
        self._done = Receipt()

    def run(self, sources: Sources) -> Path:
        """Return the folder of the finished index."""
        self._read_tables(sources)
        steps: list[Step] = [pack.write_tables, pack.write_keys]
        if sources.aif:
            self._parse(sources.aif)
            steps = [*aif.STEPS, *steps]
        for number, step in enumerate(steps):
            self._step(step, number, len(steps))
        if sources.aif and not self._done.tallies["counts"]["mentions"]:
            raise InputError(f"{_name(sources.aif)} holds no entity, event or relation, so it is not an AIF graph.")
        profile = aif.profile_of(pack.commonest(self._done.tallies["dialects"]))
        return pack.finish(self._post.folder, self._done, profile)

    def _read_tables(self, sources: Sources) -> None:
        post = replace(self._post, receipt=Receipt())
        post.receipt.tallies["problems"].update(sources.problems)
        for table in sources.tables:
            for name, rows in read_table(table, lambda note: post.report(note, 1)).items():
                pack.deliver(post, name, rows)
        self._done.add(post.receipt)

    def _parse(self, files: list[Path]) -> None:
        jobs = turtle_pieces.cut(files, self._piece, self._post.folder)
        tallies, parsed = self._done.tallies, 0
        for job, receipt in turtle_pieces.parse_verified(jobs, partial(send_facts, self._post), self._workers):
            self._done.add(receipt)
            for piece in job:
                parsed += piece.stop - piece.start
                if piece.last and str(piece.number) not in tallies["files with AIF"]:
                    raise InputError(f"{piece.file} holds no triples: it is empty, or has only prefixes and comments.")
                if piece.last and not tallies["files with AIF"][str(piece.number)]:
                    raise InputError(f"{piece.file} is RDF but not AIF: it uses no term of the interchange ontology.")
            self._progress("Parsing", min(parsed / self._size, 1))
        if not tallies["dialects"]:
            raise InputError(f"{_name(files)} is RDF but not AIF: it uses no term of the interchange ontology.")
        self._progress("Parsing", 1)

    def _step(self, step: Step, number: int, steps: int) -> None:
        inbox, parts = {channel: list(names) for channel, names in self._done.sent.items()}, self._post.parts
        posts = (replace(self._post, part=part, inbox=inbox, receipt=Receipt()) for part in range(parts))
        for part, future in enumerate([self._workers.submit(run, step, post) for post in posts]):
            self._done.add(future.result())
            self._progress("Joining", (number + (part + 1) / parts) / steps)
        for channel in self._done.taken & self._done.sent.keys():
            for name in self._done.sent.pop(channel):
                self._post.discard(name)


def _terseness(file: Path) -> float:
    """Estimate how many times more statements than usual a file has for its size. Memory goes with statements."""
    sample = turtle_pieces.opening(file)
    return min(max(sample.count(b"subject") * USUAL_STATEMENT / max(len(sample), 1), 1), 10)


def _name(files: list[Path]) -> str:
    return f"{files[0]}" + (f" with {len(files) - 1} more" if len(files) > 1 else "")


def _check_replaceable(target: Path) -> None:
    """Refuse a target that holds anything but an index of ours."""
    if not target.exists():
        return
    if not target.is_dir():
        raise OutputError(f"{target} is a file. Name a new folder for the index.")
    ours = {store.MANIFEST, *store.FILES} if store.read_manifest(target) else set()
    if foreign := sorted({entry.name for entry in target.iterdir()} - ours):
        raise OutputError(f"{target} holds {foreign[0]}, which is not part of an index. Name a new or empty folder.")


def _put_in_place(index: Path, target: Path) -> None:
    """Move the index to its place. An earlier one goes to the scratch folder, and comes back if that fails."""
    _check_replaceable(target)
    earlier = index.with_name("earlier")
    try:
        if target.exists():
            target.rename(earlier)
        index.rename(target)
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
