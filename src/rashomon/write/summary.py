"""A result in a few lines, for the terminal."""

import shutil
import textwrap

from rashomon.result import Hypothesis, Result
from rashomon.write import prose

SENTENCES, SOURCES, IN_FULL = 4, 5, 5


def summarise(result: Result, colour: bool = False) -> str:
    """Return the question, the accounts (the first few in some detail) and the notes."""
    width = min(shutil.get_terminal_size().columns, 100)

    def paragraph(text: str, indent: str = "", bold: bool = False) -> str:
        wrapped = textwrap.fill(printable(text), width, initial_indent=indent, subsequent_indent=indent or "   ")
        return f"\x1b[1m{wrapped}\x1b[0m" if bold and colour else wrapped

    lines = [paragraph(prose.question(result), bold=True), ""]
    headlines = prose.headlines(result)
    for hypothesis in result.hypotheses:
        lines.append(paragraph(f"{hypothesis.rank}. {headlines[hypothesis.rank]}", bold=True))
        details = [_backing(hypothesis)]
        if hypothesis.rank <= IN_FULL:
            details += [" ".join(prose.sentences(hypothesis, result, SENTENCES)), *_gaps(hypothesis, result)]
        lines += [*(paragraph(detail, "   ") for detail in details if detail), ""]
    notes = ("Support measures how much of the reporting backs an account, not whether it is true.", *result.notes)
    return "\n".join([*lines, *map(paragraph, notes)])


def printable(text: str) -> str:
    """Return text from the input, less the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _backing(hypothesis: Hypothesis) -> str:
    sources = list(hypothesis.sources)
    more = f" and {len(sources) - SOURCES} more" if len(sources) > SOURCES else ""
    told = f" Told by {', '.join(sources[:SOURCES])}{more}." if sources else ""
    deniers = {denial.source for claim in hypothesis.claims if claim.answers for denial in claim.denials}
    denied = f" Sources that deny its answer: {len(deniers)}." if deniers else ""
    return f"Support {prose.percent(hypothesis.support)}. Claims: {len(hypothesis.claims)}.{told}{denied}"


def _gaps(hypothesis: Hypothesis, result: Result) -> list[str]:
    edges = [edge for frame in result.need.frames if frame.id == hypothesis.frame for edge in frame.edges]
    unfilled = dict.fromkeys(prose.ask_about(edge) for edge in edges if edge.id in hypothesis.unfilled)
    removed = [f"{rule} ({count})" for rule, count in hypothesis.removed.items()]
    gaps = (("Left open", unfilled), ("Claims kept out by rules", removed))
    return [f"{title}: {'; '.join(items)}" for title, items in gaps if items]
