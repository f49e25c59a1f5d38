"""The output folder: NIST's files and names, and beside them the JSON, the table and the report."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from anyascii import anyascii

from rashomon.errors import InputError, LimitError
from rashomon.result import MAX_HYPOTHESES, RUN_NAME, Result
from rashomon.write import aif, json, table
from rashomon.write.files import publish
from rashomon.write.vocabulary import Vocabulary

MAX_RUN_NAME = 110
MAX_ID = 60  # two ids and a run name fit into the 255 bytes of a file name


def save(
    results: Sequence[Result],
    out: str | Path,
    *,
    profile: str | None = None,
    run_name: str = RUN_NAME,
    documents: str | Path | None = None,
    several: bool = False,
) -> list[str]:
    """Write the results into `out`, whole or not at all, in place of what an earlier run wrote there.

    `profile` is the year of the AIF, by default the input's. `run_name` is "TA1.TA2.TA3", or the last part alone.
    `documents` is a folder of texts for the report to quote. `several` gives even a lone result the subfolder that it
    would have among others. Returns notes on what the AIF files could not hold.
    """
    if not results:  # which would otherwise only remove the last run
        raise InputError(f"There is no result to save, so {out} is left as it is. Pass at least one.")
    run = full_run_name(run_name)
    ordered = sorted(results, key=lambda result: (result.need.id, result.need.origin))
    notes: list[str] = []

    def files() -> Iterator[tuple[str, bytes]]:
        for name, result in zip(safe_names([result.need.id for result in ordered]), ordered, strict=True):
            yield from _aif_files(result, Vocabulary(result, profile), run, name, notes)
            yield from _companions(result, f"{name}/" if several or len(ordered) > 1 else "", documents)

    publish(Path(out), files())
    return list(dict.fromkeys(notes))


def full_run_name(run_name: str) -> str:
    """Return the three dotted parts that name NIST's folder."""
    if len(run_name) > MAX_RUN_NAME or not re.fullmatch(r"([\w-]+\.[\w-]+\.)?[\w-]+", run_name, re.ASCII):
        raise InputError(
            f"The run name {run_name!r} does not fit NIST's file names. Give one name, or three joined by dots "
            f"(as in {RUN_NAME}), of letters, digits, '-' and '_', and at most {MAX_RUN_NAME} characters in all."
        )
    return run_name if "." in run_name else f"TA1.TA2.{run_name}"


def safe_names(ids: Sequence[str]) -> list[str]:
    """Return a part of a file name for each id, no two alike even on a disk that ignores case."""
    names: dict[str, str] = {}
    for wanted in map(_safe_name, ids):
        name, number = wanted, 1
        while name.lower() in names:
            number += 1
            name = f"{wanted}-{number}"
        names[name.lower()] = name
    return list(names.values())


def _safe_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", anyascii(text)).strip("_-")[:MAX_ID] or "unnamed"


def _aif_files(
    result: Result, vocabulary: Vocabulary, run: str, need: str, notes: list[str]
) -> Iterator[tuple[str, bytes]]:
    ranked = sorted(result.hypotheses, key=lambda hypothesis: hypothesis.rank)
    if len(ranked) > MAX_HYPOTHESES:
        raise LimitError(f"{result.need.id}: NIST's names allow {MAX_HYPOTHESES} hypotheses. Ask for fewer with --top.")
    for number, (hypothesis, importance) in enumerate(zip(ranked, aif.importances(ranked), strict=True), 1):
        name = f"{run}.{need}.{_safe_name(hypothesis.frame)}.H{number:03}"
        if not hypothesis.claims:
            notes.append(f"{name}.ttl is not written: AIF does not allow a hypothesis without claims.")
            continue
        turtle, trimmed = aif.write(hypothesis, result.need, vocabulary, name, importance)
        if trimmed:
            notes.append(f"{name}.ttl: {trimmed}")
        yield f"{run}/{name}.ttl", turtle
    notes.extend(vocabulary.notes())


def _companions(result: Result, folder: str, documents: str | Path | None) -> Iterator[tuple[str, bytes]]:
    from rashomon.write.report import render

    yield f"{folder}hypotheses.json", json.dump(result).encode()
    yield f"{folder}claims.csv", table.to_csv(table.to_frame(result)).encode()
    yield f"{folder}report.html", render(result, documents=None if documents is None else Path(documents)).encode()
