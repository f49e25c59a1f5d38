"""The errors that Rashomon raises. Each message gives the file, the place, the cause and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class RashomonError(Exception):
    """The base of every error that bad input or a wrong option can cause."""


class InputError(RashomonError):
    """A file or an option cannot be used as it is."""


class LimitError(InputError):
    """Input is past one of the stated limits."""


class NoAnswerError(RashomonError):
    """The input is sound, but the graph has nothing to say to the question."""


class OutputError(RashomonError):
    """The output cannot be written without loss."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the valid name nearest to `word`, or nothing if none is near."""
    by_case = {name.casefold(): name for name in sorted(valid)}
    nearest = get_close_matches(word.casefold(), by_case, n=1, cutoff=0.5)
    return f" Did you mean {by_case[nearest[0]]!r}?" if nearest else ""
