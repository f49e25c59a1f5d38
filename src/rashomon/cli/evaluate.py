"""`rashomon simulate` and `rashomon evaluate`."""

import dataclasses
from collections.abc import Iterable
from json import dumps, loads
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rashomon.errors import InputError

_MEASURES = {
    "f1": "story F1",
    "coverage": "story coverage",
    "edge_correctness": "edge correctness",
    "edge_coherence": "edge coherence",
    "ke_coherence": "KE coherence",
    "ke_relevance_strict": "KE relevance (strict)",
    "ke_relevance_lenient": "KE relevance (lenient)",
    "argument_coverage": "argument coverage",
}


def simulate(
    out: Annotated[Path, Option(help="The folder to write.")],
    regime: Annotated[str, Option(help="clean, sparse, noisy, dense or salad.")] = "noisy",
    seed: Annotated[int, Option(help="Decides the stories, the reports and the rates of error.")] = 0,
    stories: Annotated[int | None, Option(help="The number of rival stories; by default 1 to 5.")] = None,
    size: Annotated[str | None, Option(help="Add background up to this much Turtle, such as 200MB.")] = None,
    knobs: Annotated[
        list[str] | None, Option("--set", metavar="KNOB=VALUE", help="Set a knob, such as crowd=10. Repeatable.")
    ] = None,
    gzip: Annotated[bool, Option(help="Write kb.ttl.gz, or kb.ttl.")] = True,
    json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Write a fictional contested graph, with a need and the true stories.

    Example: rashomon simulate --out case --regime noisy --stories 3
    """
    from rich.console import Console
    from rich.progress import Progress

    from rashomon.evaluate import simulator

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Writing reports", total=simulator.parse_size(size) if size else None)
        chosen = {"stories": stories} | parse_knobs(knobs or ())
        made = simulator.simulate(
            out, regime, seed, size=size, compress=gzip, progress=lambda count: bar.advance(task, count), **chosen
        )
    edges = [len(theory) for theory in made.truth.theories]
    if json:
        files = {"graph": str(made.graph), "need": str(made.need)}
        print(dumps(files | {"bytes": made.size, "story_edges": edges, "settings": made.truth.settings}))
    else:
        print(f"Wrote {made.graph}: {made.size / 1e6:,.1f} MB of Turtle. Edges of each story: {str(edges)[1:-1]}.")
        print(f"Next: rashomon generate {made.graph} --need {made.need} --out out")
        print(f"Then: rashomon evaluate out --truth {out}")


def evaluate(
    outputs: Annotated[list[Path], Argument(metavar="OUTPUT...", help="Any system's AIF hypotheses for one need.")],
    truth: Annotated[
        list[Path], Option(help="A folder from `rashomon simulate`, or LDC's .tab files or their folder. Repeatable.")
    ],
    top: Annotated[
        int | None, Option(help="How many hypotheses the edge and KE measures read; by default one for each theory.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score hypotheses against reference theories.

    Example: rashomon evaluate out --truth case
    """
    from rashomon.evaluate import metrics

    scores = dataclasses.asdict(metrics.evaluate(outputs, truth, top))
    if json:
        print(dumps(scores))
        return
    print(f"Theories: {scores['theories']}. Hypotheses: {scores['hypotheses']}.")
    for name, label in _MEASURES.items():
        print(f"{label:<24}{scores[name]:.3f}")
    typer.echo("These are automatic measures, and cannot be set beside NIST's human assessments.", err=True)


def parse_knobs(assignments: Iterable[str]) -> dict[str, Any]:
    """Read settings written like crowd=10 or unrelated=true."""
    from rashomon.evaluate.settings import check_knobs

    knobs = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        try:
            knobs[name.strip().replace("-", "_")] = loads(value.lower())
        except ValueError:
            raise InputError(f"Cannot read --set {assignment}. Write it like crowd=10 or splits=0.2.") from None
    check_knobs(knobs)
    return knobs
