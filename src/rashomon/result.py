"""What `generate` returns. A result stands alone: writers and pages never go back to the graph."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rashomon.decisions import Decision
from rashomon.need import Box, Need

if TYPE_CHECKING:
    import polars as pl

Kind = Literal["entity", "event", "relation"]
Profile = Literal["2018", "2019", "2020"]
MAX_HYPOTHESES = 999  # NIST's file names have three digits
RUN_NAME = "TA1.TA2.rashomon"


@dataclass(frozen=True)
class Span:
    """A piece of evidence. `element` is the text, image or video within `document`."""

    kind: Literal["text", "image", "key_frame", "shot", "video", "audio"]
    document: str
    element: str
    confidence: float = 1.0
    start: float | None = None  # characters, or seconds for video and audio
    end: float | None = None  # inclusive
    box: Box | None = None
    frame: str | None = None  # the id of the key frame or shot
    quote: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class Time:
    """Inclusive bounds on the start and the end of an event. None is open."""

    start_after: date | None = None
    start_before: date | None = None
    end_after: date | None = None
    end_before: date | None = None


@dataclass(frozen=True)
class Mention:
    """A node as the input gave it. `confidence` is that of its belonging to its group."""

    iri: str
    confidence: float = 1.0
    names: tuple[str, ...] = ()
    values: tuple[str, ...] = ()  # textValue and numericValue
    types: tuple[str, ...] = ()  # labels, the surest first
    links: tuple[tuple[str, float], ...] = ()  # KB id and confidence
    spans: tuple[Span, ...] = ()  # informative ones first


@dataclass(frozen=True)
class Group:
    """Mentions read as one entity, event or relation. The first is the surest member and stands for the rest."""

    id: str  # the IRI of the first mention
    kind: Kind
    name: str  # empty if no source names it
    type: str  # a label such as "PER.Combatant"; empty if unknown
    mentions: tuple[Mention, ...]
    time: Time | None = None

    @property
    def handle(self) -> str:
        """A label for display: the name, or failing that the type and the end of the id."""
        tail = self.id.replace("#", "/").rsplit("/", 1)[-1]
        return self.name or f"{self.type.rsplit('.', 1)[-1] or self.kind} {tail[-10:]}"


@dataclass(frozen=True)
class Statement:
    """One source's edge between two mentions."""

    id: str  # its IRI, or a name derived from its content if it had none
    subject: str
    predicate: str  # as the input wrote it, less the namespace: "Conflict.Attack_Attacker"
    filler: str
    source: str  # empty if the input names none
    confidence: float = 1.0
    stance: Literal["asserted", "hedged", "negated"] = "asserted"
    speaker: str | None = None
    outlet: str | None = None
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Conflict:
    """A claim of other hypotheses that this one cannot stand beside."""

    claim: str  # its id
    hypotheses: tuple[int, ...]  # ranks
    reason: str


@dataclass(frozen=True)
class Claim:
    """All statements that are equal modulo coreference. Its id is the same in every hypothesis that holds it."""

    id: str
    subject: Group
    role: str  # bare: "Attacker"
    filler: Group
    probability: float  # that it belongs to this hypothesis, not that it is true
    statements: tuple[Statement, ...]  # the best evidence first
    denials: tuple[Statement, ...] = ()
    answers: tuple[str, ...] = ()  # ids of the need's edges that it fills
    conflicts: tuple[Conflict, ...] = ()

    @property
    def sources(self) -> tuple[str, ...]:
        """The sources that state it."""
        return tuple(dict.fromkeys(statement.source for statement in self.statements if statement.source))


@dataclass(frozen=True)
class Hypothesis:
    """One consistent account. Its claims come in order of importance, those that answer the need first."""

    rank: int  # from 1
    frame: str
    support: float  # its share of the evidence, never a probability of being true
    claims: tuple[Claim, ...]
    sources: dict[str, float] = field(default_factory=dict)  # how far each tells this account, the most first
    unfilled: tuple[str, ...] = ()  # ids of the frame's edges that it leaves open
    removed: dict[str, int] = field(default_factory=dict)  # claims that each rule kept out
    score: dict[str, float] = field(default_factory=dict)  # the named figures behind its rank


@dataclass(frozen=True)
class Result:
    """The ranked hypotheses for one need, with the settings that made them."""

    need: Need
    hypotheses: tuple[Hypothesis, ...]
    method: str
    seed: int
    profile: Profile  # the input's year
    ontology: str = ""  # the namespace of the input's types and roles; empty if they are plain words
    notes: tuple[str, ...] = ()  # what the reader should know: unusable input, no rival found
    decisions: tuple[Decision, ...] = ()

    def save(
        self,
        out: str | Path,
        *,
        profile: Profile | None = None,
        run_name: str = RUN_NAME,
        documents: str | Path | None = None,
    ) -> list[str]:
        """Write one AIF file per hypothesis, `hypotheses.json`, `claims.csv` and `report.html` into a folder.

        Returns notes on anything that the AIF files could not hold.
        """
        from rashomon.write.folder import save

        return save([self], out, profile=profile, run_name=run_name, documents=documents)

    def to_frame(self) -> pl.DataFrame:
        """Return the claims of all hypotheses as a table."""
        from rashomon.write.table import to_frame

        return to_frame(self)

    def _repr_html_(self) -> str:
        from rashomon.write.report import notebook_html

        return notebook_html(self)
