"""`rashomon index` and `rashomon inspect`."""

import json as json_module
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from rashomon.graph.store import Graph

SHOWN = 10


def index(
    graphs: Annotated[list[Path], Argument(metavar="GRAPH...", help="AIF files, claims tables or folders.")],
    out: Annotated[Path, Option(help="The folder to write: a new one, an empty one, or an earlier index.")],
    workers: Annotated[int | None, Option(help="How many processes to use; by default one for each core.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler that does the work.")] = None,
    json: Annotated[bool, Option("--json", help="Print the counts and problems as JSON.")] = False,
) -> None:
    """Index a large graph once, so that every later question opens it at once.

    Example: rashomon index kb.ttl.gz --out kb.index
    """
    from rashomon.graph.build import build_index

    with _building() as progress:
        graph = build_index(graphs, out, workers=workers, scheduler=scheduler, progress=progress)
    if json:
        _print_json({"path": str(graph.path), "rows": graph.counts, "problems": graph.problems})
        return
    typer.echo(f"Indexed {graph.counts['mentions']:,} mentions and {graph.counts['edges']:,} edges into {out}")
    _print_tally("Problems", graph.problems, len(graph.problems))


def inspect(
    graphs: Annotated[
        list[Path],
        Argument(metavar="GRAPH...", help="AIF files, claims tables, folders, an index, or an output folder."),
    ],
    find: Annotated[str | None, Option(metavar="NAME", help="List the entities that match this name.")] = None,
    json: Annotated[bool, Option("--json", help="Print JSON, with every type and role.")] = False,
) -> None:
    """Show what a graph holds: counts, types, sources, dialect, density and problems.

    Example: rashomon inspect rashomon-demo/input/kb.ttl --find "Lantern Bridge"
    """
    from rashomon.focus.entry import find as find_matches
    from rashomon.graph.summary import describe, describe_results
    from rashomon.read.result import read_result
    from rashomon.write.files import LEDGER

    saved = [sorted(path.glob("**/hypotheses.json")) if (path / LEDGER).exists() else [] for path in graphs]
    figures: Any
    show: Callable[[Any], None]
    if find is not None:
        figures, show = [asdict(match) for match in find_matches(open_with_progress(graphs), find)], _print_matches
    elif all(saved):
        figures, show = describe_results([read_result(file) for files in saved for file in files]), _print_results
    else:
        figures, show = describe(open_with_progress(graphs)), _print_graph
    (_print_json if json else show)(figures)


def open_with_progress(graphs: Sequence[Path]) -> "Graph":
    """Open a graph, with a progress bar on a terminal if that takes more than one step of parsing."""
    from rashomon.graph.build import open_graph

    with _building() as progress:
        return open_graph(*graphs, progress=progress)


@contextmanager
def _building() -> Iterator[Callable[[str, float], None]]:
    """Yield a callback that draws bars."""
    with ExitStack() as stack:
        bars: Any = None
        stages: dict[str, int] = {}

        def draw(stage: str, share: float) -> None:
            nonlocal bars
            if bars is None and stage == "Parsing" and share < 0.5 and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bars = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            if bars is not None:
                if stage not in stages:
                    stages[stage] = bars.add_task(stage, total=1)
                bars.update(stages[stage], completed=share)

        yield draw


def _print_json(figures: Any) -> None:
    typer.echo(json_module.dumps(figures, indent=2))


def _print_graph(figures: Any) -> None:
    rows = figures["rows"]
    facts = {
        "Dialect": f"AIF, {figures['dialect']}" if figures["dialect"] else "claims table",
        "Ontology": figures["ontology"] or "plain words",
        "Output as": figures["profile"],
        "Mentions": _with_kinds(rows["mentions"], figures["mentions"]),
        "Edges": _with_kinds(rows["edges"], figures["stances"]),
        **{table.title(): f"{rows[table]:,}" for table in ("names", "links", "times", "memberships", "spans")},
        "Sources": f"{figures['source_count']:,}",
        "Density": f"{figures['density']:.1f} statements for each of {figures['entities']:,} entities",
    }
    for name, fact in facts.items():
        _echo(f"{name:<12} {fact}")
    for name in ("types", "roles", "sources"):
        _print_tally(f"Commonest {name}", figures[name], SHOWN)
    _print_tally("Problems", figures["problems"], len(figures["problems"]))


def _with_kinds(total: int, kinds: dict[str, int]) -> str:
    parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    return f"{total:,} ({parts})" if parts else "0"


def _print_tally(title: str, tally: dict[str, int], limit: int) -> None:
    if tally:
        typer.echo(f"\n{title}")
    for name, count in list(tally.items())[:limit]:
        _echo(f"{count:>12,} {name}")


def _print_results(figures: Any) -> None:
    typer.echo("Rank  Claims  Entities  Density  Need")
    for row in figures["hypotheses"]:
        _echo("{rank:>4}  {claims:>6,}  {entities:>8,}  {density:>7.1f}  {need}".format(**row))
    typer.echo(f"\nDensity of what was chosen: {figures['density']:.1f} claims for each entity")


def _print_matches(matches: Any) -> None:
    typer.echo("Score  Mentions  Name, type and one mention" if matches else "No name in the graph is like that.")
    for match in matches:
        _echo("{score:>5.2f}  {mentions:>8,}  {name:.80}  ({label})  {iri}".format(**match, label=match["type"] or "?"))


def _echo(line: str) -> None:
    from rashomon.write.summary import printable

    typer.echo(printable(line))
