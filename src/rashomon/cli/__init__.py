"""The `rashomon` command. Each subcommand reads its arguments, calls the library and prints."""

import sys

from rashomon.errors import RashomonError


def main() -> None:
    """Run the command, and turn our own errors into one line on stderr."""
    from rashomon.cli.app import app

    try:
        app()
    except RashomonError as error:
        sys.exit(f"Error: {error}")
