"""Many needs on one graph, in parallel. One bad need does not cost the others."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from rashomon.api import generate
from rashomon.errors import InputError, RashomonError
from rashomon.graph.store import Graph
from rashomon.need import Need
from rashomon.read.need import read_needs
from rashomon.result import Result
from rashomon.workers import cores, start_workers

NEEDS_PER_WORKER = 3
"""A process takes as long to start as a few needs take to answer."""


def collect_needs(path: Path) -> tuple[list[Need], list[RashomonError]]:
    """Return the needs in a file or in a folder's XML files, and the errors of those that cannot be read."""
    files = [path]
    if path.is_dir():  # hidden files and folders hold editors' stale copies
        visible = (file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts))
        files = sorted(file for file in visible if file.suffix.lower() == ".xml")
    if not files:
        raise InputError(f"{path}: the folder holds no .xml file. Give a need, or a folder of needs.")
    needs: list[Need] = []
    errors: list[RashomonError] = []
    for file in files:
        try:
            needs += read_needs(file, on_error=errors.append)
        except RashomonError as error:
            errors.append(error)
    seen: Counter[str] = Counter()
    distinct = []
    for need in needs:
        seen[need.id] += 1
        if seen[need.id] == 1:
            distinct.append(need)
        else:
            errors.append(InputError(f"{need.origin}: an earlier need has the id {need.id!r} too. Give it another."))
    return distinct, errors


def generate_all(
    graph: Graph, needs: Sequence[Need], *, scheduler: str | None = None, **settings: Any
) -> list[Result | RashomonError]:
    """Answer each need as `generate` would, on this machine's cores or on a Dask `scheduler`."""
    if scheduler:  # its workers have a working folder of their own
        paths = (name for name in ("rules", "ontology", "model") if settings.get(name))
        settings |= {name: Path(settings[name]).resolve() for name in paths}
    with start_workers(max(1, min(cores(), len(needs) // NEEDS_PER_WORKER)), scheduler) as workers:
        return [_outcome(future) for future in [workers.submit(generate, graph, need, **settings) for need in needs]]


def _outcome(future: Future[Result]) -> Result | RashomonError:
    try:
        return future.result()
    except RashomonError as error:
        return error
