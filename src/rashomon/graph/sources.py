"""What the user names as a graph, sorted into AIF files, claims tables and indexes."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rashomon.errors import InputError, suggest
from rashomon.graph.store import KEY_FILE
from rashomon.read import table, turtle_pieces
from rashomon.read.table_files import Table, read_cells
from rashomon.write.files import LEDGER

Source = Table
"""A file, a folder, or a data frame of claims."""


@dataclass
class Sources:
    """The input, in an order that does not depend on how it was listed."""

    aif: list[Path] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    problems: Counter[str] = field(default_factory=Counter)


def is_index(source: Source) -> bool:
    """Tell whether a source is the folder of an index, whole or not."""
    return isinstance(source, str | os.PathLike) and Path(source, KEY_FILE).expanduser().exists()


def find_sources(sources: Iterable[Source]) -> Sources:
    """Find every file to read, once each. A file that is named must be a graph; one in a folder may be passed over."""
    found = Sources()
    files: dict[tuple[int, int], Path] = {}
    for source in sources:
        if isinstance(source, str | os.PathLike):
            for file in _files(Path(source).expanduser(), found.problems):
                status = file.stat()
                files.setdefault((status.st_dev, status.st_ino), file)
        else:
            found.tables.append(source)
    for file in sorted(files.values(), key=lambda file: (file.name, file.absolute())):
        if _is_aif(file):
            found.aif.append(file.absolute())
        else:
            found.tables.append(file)
    if not found.aif and not found.tables:
        raise InputError("No graph was given. Name a file or a folder.")
    return found


def _is_aif(file: Path) -> bool:
    return file.name.lower().endswith(turtle_pieces.SUFFIXES)


def _is_table(file: Path) -> bool:
    return file.name.lower().endswith(tuple(table.SUFFIXES))


def _holds_claims(file: Path) -> bool:
    """Tell a claims table, even a faulty one, from a table of something else, which has none of its columns."""
    try:
        read_cells(file, lambda note: None)
    except InputError as error:
        return "has no header" not in str(error)
    return True


def _graphs(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if _is_aif(file) or (_is_table(file) and _holds_claims(file))]


def _listed(ledger: Path) -> list[Path]:
    """Return the files that an earlier run wrote beside a ledger."""
    try:
        return [ledger.parent / name for name in json.loads(ledger.read_bytes())["files"]]
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"{ledger} is damaged, so earlier output cannot be told from input. Name the files.") from None


def _files(path: Path, problems: Counter[str]) -> list[Path]:
    endings = ", ".join([*turtle_pieces.SUFFIXES, *table.SUFFIXES])
    if is_index(path):
        raise InputError(f"{path} is an index, which can only be opened alone. Name the files that it was built from.")
    if path.is_dir():
        everything = list(_walk(path))
        visible = {file for file in everything if file.is_file() and not file.name.startswith((".", "~$"))}
        ours = {file for ledger in everything if ledger.name == LEDGER for file in _listed(ledger)}
        graphs = _graphs(visible - ours) or list(filter(_is_aif, visible))  # our own output, only if nothing else
        if not graphs:
            raise InputError(f"The folder {path} holds no graph: no AIF and no claims table ({endings}).")
        if others := {file for file in everything if file.name != LEDGER}.difference(graphs, ours):
            problems["files in a folder that are not graphs"] += len(others)
        return graphs
    if not path.exists():
        neighbours = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"{path} does not exist.{suggest(path.name, neighbours[:1000])}")
    if not path.is_file() or not (_is_aif(path) or _is_table(path)):
        raise InputError(f"{path} is not a graph by its name. A graph is a file that ends in one of: {endings}.")
    return [path]


def _walk(top: Path) -> Iterator[Path]:
    """Yield the files under a folder, and the hidden folders and indexes, which are not entered."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    seen = set()
    for name, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        folder = Path(name)
        if folder != top and (folder.name.startswith(".") or is_index(folder)):
            folders.clear()
            yield folder
        elif folder.resolve() in seen:  # a link leads back here
            folders.clear()
        else:
            seen.add(folder.resolve())
            yield from (folder / file for file in files)
