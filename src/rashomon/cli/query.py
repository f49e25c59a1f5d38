"""The `query` command."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer


def query(
    hypotheses: Annotated[Path, typer.Argument(help="A folder that `generate` wrote, or one .ttl file.")],
    query: Annotated[
        str, typer.Argument(help="A SPARQL file, an .xml file of graph queries, or NIST's table: graph or temporal.")
    ] = "graph",
    format: Annotated[str | None, typer.Option(help="tsv (the default), csv or json.", show_default=False)] = None,
    json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write a file for each hypothesis under this folder, instead of printing.")
    ] = None,
) -> None:
    """Run a query over every hypothesis.

    Example: rashomon query rashomon-demo graph --format csv
    """
    from rashomon.query.run import run_query

    # Python would see Ctrl-C only once the SPARQL engine returned, and nothing is written yet that needs undoing.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        answers = run_query(hypotheses, query, "json" if json else format)
    finally:
        signal.signal(signal.SIGINT, handler)
    if out:
        answers.save(out)
    else:
        typer.echo(answers.text.encode(), nl=False)  # as bytes, so that it is UTF-8 whatever the locale
    print(*answers.summary, *(f"Error: {error}" for error in answers.errors), sep="\n", file=sys.stderr)
    if answers.errors:
        raise typer.Exit(1)
