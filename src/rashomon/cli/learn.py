"""The `salads` and `train` commands."""

import json
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from rashomon.errors import InputError

Documents = Annotated[
    list[Path], typer.Argument(help="AIF files, claims tables or folders. Each source is a document.")
]
Count = Annotated[int, typer.Option(min=10, help="How many salads, and disputes, to mix over all three splits.")]
Incidents = Annotated[
    Path | None, typer.Option(help="A CSV file with the columns source and incident. An incident stays in one split.")
]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random choice.")]


def salads(
    documents: Documents,
    out: Annotated[Path, typer.Option(help="The folder for salads.json.gz.")],
    count: Count = 10_000,
    incidents: Incidents = None,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Merge documents into graph salads, on which the networks train.

    Example: rashomon salads reports/ --out salads
    """
    from rashomon.learn.splits import FILE, make_salads, save_salads

    print("Reading the documents and mixing salads", file=sys.stderr)
    splits = make_salads(documents, count, incidents, seed)
    save_salads(splits, out)
    counts = {name: len(members) for name, members in splits.items()}
    listed = ", ".join(f"{number:,} {name}" for name, number in counts.items())
    print(json.dumps(counts) if as_json else f"Wrote {listed} salads to {out / FILE}")


def train(
    documents: Documents,
    out: Annotated[Path, typer.Option(help="The model folder. Run the same command again to resume.")],
    network: Annotated[str, typer.Option(help="coherence, knots (both for --method accounts), gcn or all.")] = "all",
    first: Annotated[
        list[Path] | None, typer.Option(help="Documents to train on beforehand. Repeat it for a longer curriculum.")
    ] = None,
    count: Count = 10_000,
    incidents: Incidents = None,
    width: Annotated[
        int | None, typer.Option(help="Of the hidden layers. By default, as in the shipped model.")
    ] = None,
    attention: Annotated[str, typer.Option(help="The gcn's: concatenative or bilinear.")] = "concatenative",
    forcing: Annotated[str, typer.Option(help="The gcn's: none, fixed, annealed or random-gold.")] = "annealed",
    rounds: Annotated[int, typer.Option(help="The most rounds of a stage; it ends once it stops improving.")] = 200,
    seed: Seed = 0,
) -> None:
    """Train the networks on your own documents, or on a folder from `salads`. Needs the extra `train`.

    Example: rashomon train reports/ --out model
    """
    from rashomon.learn.settings import NETWORKS, Settings

    names = NETWORKS if network == "all" else [network]
    runs = [Settings(name, width, attention, forcing, most_rounds=rounds, seed=seed) for name in names]
    if missing := [package for package in ("torch", "onnxscript", "matplotlib") if not find_spec(package)]:
        raise InputError(f"Training needs {', '.join(missing)}. Install with: pip install 'rashomon[train]'")
    from rashomon.learn import training
    from rashomon.learn.splits import make_salads

    print("Reading the documents and mixing salads", file=sys.stderr)
    stages = [
        make_salads(sources, count, incidents, seed) for sources in [*([path] for path in first or []), documents]
    ]
    for settings in runs:
        print(f"Training the {settings.network} network", file=sys.stderr)
        training.train(
            [stage["train"] for stage in stages], stages[-1]["dev"], out, settings, partial(print, file=sys.stderr)
        )
    print(f"Wrote the model and its learning curves to {out}. Use it with: rashomon generate --model {out}")
