"""The table of subcommands. Their modules import nothing heavy until they run."""

from typing import Annotated

import typer

import rashomon
from rashomon.cli.query import query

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


app.command()(query)
