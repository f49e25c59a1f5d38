"""The `rashomon` command. Each subcommand reads its arguments, calls the library and prints."""

import gc
import signal
import sys

from rashomon.errors import RashomonError


def main() -> None:
    """Run the command, and turn our own errors into one line on stderr."""
    gc.set_threshold(200_000)  # a run makes millions of small objects and few cycles
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # `kill` tidies up as Ctrl-C does
    from rashomon.cli.app import app

    try:
        app()
    except RashomonError as error:
        sys.exit(f"Error: {error}")
