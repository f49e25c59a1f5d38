"""Lets `python -m rashomon` stand for the command."""

from rashomon.cli import main

if __name__ == "__main__":
    main()
