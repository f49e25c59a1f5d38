"""`rashomon generate` and `rashomon demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rashomon.errors import InputError, OutputError, RashomonError
from rashomon.result import RUN_NAME, Result

ASKING, TUNING, WRITING = "The question", "The method", "The output"


def generate(
    graphs: Annotated[list[Path], Argument(metavar="GRAPH...", help="AIF files, claims tables, folders, or an index.")],
    out: Annotated[Path, Option(help="The folder to write.", rich_help_panel=WRITING)],
    need: Annotated[Path | None, Option(help="A need in XML, or a folder of them.", rich_help_panel=ASKING)] = None,
    about: Annotated[
        list[str] | None, Option(help="A name to ask about, in place of --need. Repeatable.", rich_help_panel=ASKING)
    ] = None,
    event: Annotated[str | None, Option(help="With --about, the type of event.", rich_help_panel=ASKING)] = None,
    hops: Annotated[
        float | None, Option(help="How far to read; by default the need's number, or 4.", rich_help_panel=ASKING)
    ] = None,
    method: Annotated[str, Option(help="accounts, gcn or sampler.", rich_help_panel=TUNING)] = "accounts",
    top: Annotated[int, Option(help="The most hypotheses for a need.", rich_help_panel=TUNING)] = 10,
    seed: Annotated[int, Option(help="The seed of the random choices.", rich_help_panel=TUNING)] = 0,
    rules: Annotated[Path | None, Option(help="A TOML file of further rules.", rich_help_panel=TUNING)] = None,
    ontology: Annotated[
        Path | None, Option(help="An ontology in Turtle, for the roles' domains and ranges.", rich_help_panel=TUNING)
    ] = None,
    model: Annotated[Path | None, Option(help="A folder from `rashomon train`.", rich_help_panel=TUNING)] = None,
    decisions: Annotated[
        Path | None, Option(help="A file of decisions from `rashomon serve`.", rich_help_panel=TUNING)
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="The address of a Dask scheduler that runs the needs.", rich_help_panel=TUNING)
    ] = None,
    profile: Annotated[
        str | None, Option(help="The AIF of 2018, 2019 or 2020; by default the input's.", rich_help_panel=WRITING)
    ] = None,
    run_name: Annotated[str, Option(help="The run's name in NIST's file names.", rich_help_panel=WRITING)] = RUN_NAME,
    documents: Annotated[
        Path | None, Option(help="A folder of texts, for the report to quote.", rich_help_panel=WRITING)
    ] = None,
    json: Annotated[
        bool, Option("--json", help="Print JSON; for several needs, a list.", rich_help_panel=WRITING)
    ] = False,
) -> None:
    """Find the rival accounts that a graph gives in answer to a question.

    Example: rashomon generate claims.csv --about "Lantern Bridge" --out out
    """
    if (need is None) == (not about) or (event and not about):
        raise InputError("Ask with either --need FILE or --about NAME; --event goes with --about.")
    from rashomon.api import ask
    from rashomon.batch import collect_needs, generate_all
    from rashomon.cli.index import open_with_progress
    from rashomon.read.decisions import read_decisions
    from rashomon.write.folder import full_run_name, save

    full_run_name(run_name)  # refuse a bad one before the long work
    needs, errors = collect_needs(need) if need else ([], [])
    several = len(needs) + len(errors) > 1
    decided = read_decisions(decisions) if decisions else ()
    results: list[Result] = []
    if needs or about:
        graph = open_with_progress(graphs)
        for outcome in generate_all(
            graph,
            needs or [ask(graph, about or [], event, rules=rules)],
            scheduler=scheduler,
            method=method,
            top=top,
            seed=seed,
            hops=hops,
            rules=rules,
            ontology=ontology,
            model=model,
            decisions=decided,
        ):
            if isinstance(outcome, Result):
                results.append(outcome)
            else:
                errors.append(outcome)
    if results:
        notes = save(results, out, profile=profile, run_name=run_name, documents=documents, several=several)
        _show(results, notes, out, json, several)
    if errors:
        raise RashomonError("\nError: ".join(dict.fromkeys(map(str, errors))))


def demo(out: Annotated[Path, Option(help="The folder to write.")] = Path("rashomon-demo")) -> None:
    """Untangle an invented incident: twelve sources, three rival accounts."""
    shipped = Path(__file__).parents[1] / "demo"
    copies = {out / "input" / name: (shipped / name).read_bytes() for name in ("kb.ttl", "need.xml", "claims.csv")}
    print("An invented incident: twelve sources report a bombing, and they do not agree.\n")
    generate([shipped / "kb.ttl"], out, need=shipped / "need.xml")
    try:
        for path, content in copies.items():
            if not path.exists():  # it may hold the user's changes
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
    except OSError as error:
        raise OutputError(f"{out}: cannot copy the demo's input there: {error}. Choose another --out.") from error
    print(f'Next, ask by name: rashomon generate {out / "input" / "claims.csv"} --about "Lantern Bridge" --out out')


def _show(results: list[Result], notes: list[str], out: Path, json: bool, several: bool) -> None:
    from rashomon.write.json import dump
    from rashomon.write.summary import summarise

    if json:
        typer.echo(f"[{','.join(map(dump, results))}]" if several else dump(results[0]))
    else:
        typer.echo("\n\n".join(summarise(result, colour=sys.stdout.isatty()) for result in results))
    for note in notes:
        typer.echo(f"Note: {note}", err=True)
    where = f"report.html in each need's folder under {out}" if several else out / "report.html"
    typer.echo(f"To compare the accounts and read the evidence, open {where}", err=json)
