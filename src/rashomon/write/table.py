"""The claims of a result as a table, with a row for each claim of each hypothesis."""

import polars as pl

from rashomon.result import Claim, Result, Time

FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
"""The start of a cell that a spreadsheet may run."""

_TEXT, _TEXTS = pl.String(), pl.List(pl.String)
SCHEMA = pl.Schema(
    {
        "hypothesis": pl.Int64(),
        "support": pl.Float64(),
        "event": _TEXT,
        "event_type": _TEXT,
        "role": _TEXT,
        "filler": _TEXT,
        "filler_type": _TEXT,
        "probability": pl.Float64(),
        "earliest": pl.Date(),
        "latest": pl.Date(),
        "source_count": pl.Int64(),
        "sources": _TEXTS,
        "denied_by": _TEXTS,
        "quote": _TEXT,
        "quote_source": _TEXT,
        "url": _TEXT,
        "answers": _TEXTS,
        "conflicts_with": _TEXTS,
        "claim_id": _TEXT,
        "event_id": _TEXT,
        "filler_id": _TEXT,
        "frame": _TEXT,
        "need": _TEXT,
    }
)


def to_frame(result: Result) -> pl.DataFrame:
    """Return the claims by rank, and within a hypothesis by importance."""
    rows = [
        (hypothesis.rank, hypothesis.support, *_cells(claim), hypothesis.frame, result.need.id)
        for hypothesis in result.hypotheses
        for claim in hypothesis.claims
    ]
    return pl.DataFrame(rows, schema=SCHEMA, orient="row")


def to_csv(frame: pl.DataFrame) -> str:
    """Return CSV for a spreadsheet: lists are joined, and text that would run as a formula gets a leading '."""
    flat = frame.with_columns(pl.col(_TEXTS).list.join(" | "))
    inert = flat.with_columns(pl.col(_TEXT).str.replace(FORMULA, "'$1"))
    # Without the byte-order mark, Excel garbles every name that is not ASCII.
    return inert.write_csv(include_bom=True, quote_style="non_numeric", float_precision=4)


def _cells(claim: Claim) -> tuple[object, ...]:
    event, filler, sources = claim.subject, claim.filler, list(claim.sources)
    time = event.time or Time()
    quotes = ((span.quote, each.source, span.url) for each in claim.statements for span in each.spans if span.quote)
    links = ((None, each.source, span.url) for each in claim.statements for span in each.spans if span.url)
    return (
        *(event.handle, event.type, claim.role, filler.handle, filler.type, claim.probability),
        *(time.start_after, time.end_before),
        *(len(sources), sources, list(dict.fromkeys(denial.source for denial in claim.denials))),
        *(next(quotes, None) or next(links, (None, None, None))),
        *(list(claim.answers), [conflict.claim for conflict in claim.conflicts], claim.id, event.id, filler.id),
    )
