"""Who said what, and how much of it is independent of what others said."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints, Reading
from rashomon.networks.chorus import Chorus, voice_of


@dataclass(frozen=True)
class Reports:
    """A report is what one source says, or what one speaker says in it."""

    of: Ints  # the report of each statement
    sources: list[str]  # per report
    weight: Floats  # per statement: 1 for an independent voice that is trusted as much as any
    share: Floats  # per statement: its weight, but for its confidence
    echoes: Floats  # per statement: how many reports share its voice
    doubt: Floats  # per statement: the log of its confidence over the usual one

    def __len__(self) -> int:
        return len(self.sources)

    def loudest(self, voice: Floats, statements: Ints | list[int]) -> Floats:
        """Return, for each report, the highest `voice` that it has among some statements."""
        found = np.zeros(len(self))
        np.maximum.at(found, self.of[statements], voice[statements])
        return found

    def parted(self, reading: Reading, chorus: Chorus) -> "Reports":
        """Take each passage of a chorus for a report. A denial goes to the one that relays what it denies."""
        of, share, denied = self.of.copy(), self.share.copy(), reading.area.denied
        of[~denied], share[~denied] = chorus.report, chorus.share
        rows = np.c_[self.of, reading.claim_of, of]
        home = {(whole, claim): own for whole, claim, own in rows[~denied].tolist()}
        of[denied] = [home.get((whole, claim), own) for whole, claim, own in rows[denied].tolist()]
        sources = [self.sources[whole] for whole in self.of[np.unique(of, return_index=True)[1]]]
        return replace(self, of=of, sources=sources, share=share, weight=voice_of(share, self.doubt))


def read_reports(reading: Reading) -> Reports:
    """Split the statements into reports, and share one vote among those that echo each other.

    Statements of one claim echo each other if they have one speaker, one outlet, or the same quote or offsets.
    """
    area = reading.area
    speakers, outlets = area.statements["speaker"].to_list(), area.statements["outlet"].to_list()
    of = np.array(numbered(zip(area.sources, speakers, strict=True)), dtype=np.intp)
    echoes = np.ones(len(of))
    for voices in (speakers, outlets, _marks(reading)):
        echoes = np.maximum(echoes, _sharers(reading, of, voices))
    confidence = area.weight / area.trust
    share, doubt = area.trust / area.trust.max() / echoes, np.log(np.minimum(confidence / np.median(confidence), 1.5))
    return Reports(
        of=of,
        sources=[area.sources[first] for first in np.unique(of, return_index=True)[1]],
        weight=voice_of(share, doubt),
        share=share,
        echoes=echoes,
        doubt=doubt,
    )


def _marks(reading: Reading) -> list[str | None]:
    """Return the quote of each statement, or failing that its offsets."""
    offsets = pl.format("{}-{}", "start", "end")
    mark = pl.coalesce(pl.col("quote").str.to_lowercase().str.replace_all(r"\W+", ""), offsets)
    marks = reading.area.spans.group_by(edge="owner", source="document").agg(mark=mark.min())
    return reading.area.statements.join(marks, on=["edge", "source"], how="left", maintain_order="left")[
        "mark"
    ].to_list()


def _sharers(reading: Reading, report: Ints, voices: Sequence[Hashable]) -> Floats:
    """Count, for each statement, the reports that state its claim in the same voice."""
    if not any(voices):
        return np.ones(len(report))
    keys = zip(reading.claim_of.tolist(), reading.area.denied.tolist(), voices, strict=True)
    key = np.array(numbered(keys))
    counts = np.bincount(np.unique(key * len(report) + report) // len(report))
    return np.where([voice is None for voice in voices], 1.0, counts[key])
