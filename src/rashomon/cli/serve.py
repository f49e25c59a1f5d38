"""The `serve` command."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import rashomon
from rashomon.errors import InputError


def serve(
    graph: Annotated[list[Path], typer.Argument(help="AIF files, claims tables, folders of them, or one index.")],
    need: Annotated[Path | None, typer.Option(help="Start from this statement of information need.")] = None,
    about: Annotated[list[str] | None, typer.Option(help="Start by asking about this name. Repeatable.")] = None,
    event: Annotated[str | None, typer.Option(help="With --about: the type of event to ask about.")] = None,
    decisions: Annotated[
        Path, typer.Option(help="Where your decisions are kept. An existing file is loaded and added to.")
    ] = Path("rashomon-decisions.json"),
    documents: Annotated[Path | None, typer.Option(help="A folder of the sources' texts, for spans to quote.")] = None,
    method: Annotated[str, typer.Option(help="accounts, gcn or sampler.")] = "accounts",
    top: Annotated[int, typer.Option(min=1, help="The most accounts to show.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The seed for random choices.")] = 0,
    hops: Annotated[float | None, typer.Option(help="How far to look from the entry points.")] = None,
    rules: Annotated[Path | None, typer.Option(help="A TOML file of further rules.")] = None,
    ontology: Annotated[
        Path | None, typer.Option(help="An ontology that gives roles their domains and ranges.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A folder that `train` wrote.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Test the accounts in your browser: drop a source, reject a claim, split an identity.

    Example: rashomon serve rashomon-demo/input/claims.csv --about "Lantern Bridge"
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("The workbench needs FastAPI and Uvicorn. Install them with: pip install 'rashomon[serve]'")
    if need and about:
        raise InputError("--need and --about each give the question. Use one of them.")
    if event and not about:
        raise InputError("--event narrows a question by name. Add --about NAME.")
    from rashomon.cli.index import open_with_progress
    from rashomon.workbench.bench import Bench
    from rashomon.workbench.server import Workbench

    settings = {"method": method, "top": top, "seed": seed, "hops": hops, "rules": rules, "ontology": ontology}
    bench = Bench(open_with_progress(graph), decisions, documents, model=model, **settings)
    if need:
        bench.pose(rashomon.read_need(need))
    elif about:
        bench.ask(about, event)
    workbench = Workbench(bench, port)
    print(workbench.url, flush=True)
    print(f"That address is for you alone. Decisions are saved in {decisions}. Stop with Ctrl+C.", file=sys.stderr)
    if browser and sys.stdout.isatty():
        workbench.open_browser()
    workbench.run()
