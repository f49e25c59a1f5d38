"""Puts files into a folder all at once or not at all, and replaces only what an earlier run put there."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rashomon.errors import OutputError

LEDGER = ".rashomon-files.json"
"""Lists the files that we wrote into a folder, each with its digest. No other file there is ever touched."""

VERSION = 1

Move = tuple[Path, Path]


def publish(out: Path, files: Iterable[tuple[str, bytes]], ledger: str = LEDGER) -> None:
    """Make `files` (paths within `out`, and contents) take the place of those of the last run with that ledger."""
    out = out.expanduser()
    try:
        earlier = _earlier_files(out / ledger)
        made: list[Path] = []
        try:
            _make_folder(out, made)
            _replace(out / ledger, files, earlier, made)
        except BaseException:
            _remove_if_empty(reversed(made))
            raise
    except OSError as error:
        raise OutputError(f"{out}: cannot write the output ({error.strerror}). Choose another folder.") from error
    _remove_if_empty({path.parent for path in earlier} - {out})


def _earlier_files(ledger: Path) -> list[Path]:
    """Return the files of the last run that are still there, with the ledger last."""
    out = ledger.parent
    if not ledger.exists():
        return []
    try:
        record = json.loads(ledger.read_bytes())
        if record["version"] > VERSION:
            raise OutputError(f"{out} was written by a newer Rashomon. Upgrade, or choose another folder.")
        digests = {out / name: digest for name, digest in record["files"].items()}
        if not all(path.is_relative_to(out) and ".." not in path.relative_to(out).parts for path in digests):
            raise ValueError("a path leaves the folder")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise OutputError(f"{ledger} is damaged, so our files cannot be told from yours. Use another folder.") from None
    present = [path for path in digests if path.is_file()]
    for path in present:
        if _digest(path.read_bytes()) != digests[path]:
            raise OutputError(f"{path} was changed after Rashomon wrote it. Move it away, or choose another folder.")
    return [*present, ledger]


def _replace(ledger: Path, files: Iterable[tuple[str, bytes]], earlier: list[Path], made: list[Path]) -> None:
    # Staged files have bare numbers as names, so that even after a power cut nobody takes them for output.
    stage = Path(tempfile.mkdtemp(prefix=".rashomon-", dir=ledger.parent))
    begun: list[Move] = []
    try:
        moves = [(path, stage / f"old-{number}") for number, path in enumerate(earlier)]
        moves += _stage(ledger, files, stage, set(earlier))
        # The old ledger leaves last and the new one comes first: at any moment it lists all of ours that are there.
        for source, target in moves:
            _make_folder(target.parent, made)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        shutil.rmtree(stage)  # not in a `finally`: had the undoing failed, it would hold the only copy of the last run
        raise
    shutil.rmtree(stage)


def _stage(ledger: Path, files: Iterable[tuple[str, bytes]], stage: Path, ours: set[Path]) -> list[Move]:
    moves, digests = [], {}
    for number, (name, content) in enumerate(files):
        staged, target = stage / f"new-{number}", ledger.parent / name
        if (target.exists() or target.is_symlink()) and target not in ours:
            raise OutputError(f"{target} exists, and Rashomon did not write it. Move it, or choose another folder.")
        staged.write_bytes(content)
        moves.append((staged, target))
        digests[name] = _digest(content)
    (stage / "ledger").write_text(json.dumps({"version": VERSION, "files": digests}, indent=1), encoding="utf-8")
    return [(stage / "ledger", ledger), *moves]


def _make_folder(folder: Path, made: list[Path]) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, made)
        made.append(folder)
        folder.mkdir(exist_ok=True)


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
