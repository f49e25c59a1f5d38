"""The table of subcommands. Their modules import nothing heavy until they run."""

from typing import Annotated

import typer

import rashomon
from rashomon.cli.evaluate import evaluate, simulate
from rashomon.cli.generate import demo, generate
from rashomon.cli.index import index, inspect
from rashomon.cli.learn import salads, train
from rashomon.cli.query import query
from rashomon.cli.serve import serve

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rashomon {rashomon.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the rival accounts of an event in conflicting reports. Start with: rashomon demo"""


app.command()(demo)
app.command()(generate)
app.command()(index)
app.command()(inspect)
app.command()(query)
app.command()(salads)
app.command()(train)
app.command()(serve)
app.command()(simulate)
app.command()(evaluate)
