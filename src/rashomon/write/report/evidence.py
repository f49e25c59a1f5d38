"""The evidence for each claim that the page mentions, written once however many accounts hold the claim."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from rashomon.result import Claim, Conflict, Result, Span, Statement
from rashomon.write.report.documents import Documents, Excerpt
from rashomon.write.wording import clause, count, listed

STATEMENTS_SHOWN = 8
SPANS_SHOWN = 2
SOURCES_NAMED = 40
ALIASES_NAMED = 6


class Quotation(NamedTuple):
    """One statement, with what can be shown of its spans."""

    statement: Statement
    excerpts: list[Excerpt]
    places: list[str]
    links: list[str]  # http and https only

    @property
    def about(self) -> str:
        """Who is speaking, and how surely."""
        said = self.statement
        remarks = [
            said.outlet if said.outlet != said.source else "",
            said.speaker and f"citing {said.speaker}",
            "hedged" if said.stance == "hedged" else "",
            f"confidence {said.confidence:.0%}" if said.confidence < 1 else "",
        ]
        return " · ".join(filter(None, remarks))


@dataclass
class Entry:
    """A claim as all accounts together know it. Accounts that read identities differently give it other statements."""

    versions: dict[int, Claim]  # by rank

    @cached_property
    def claim(self) -> Claim:
        """The version in the best account."""
        return next(iter(self.versions.values()))

    @cached_property
    def anchor(self) -> str:
        """An id for the page that stays the same when the accounts are worked out again."""
        return "claim-" + sha256(self.claim.id.encode()).hexdigest()[:12]

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that assert it."""
        return _merged(claim.statements for claim in self.versions.values())

    @cached_property
    def denials(self) -> list[Statement]:
        """Those that deny it."""
        return _merged(claim.denials for claim in self.versions.values())

    @cached_property
    def sources(self) -> list[str]:
        """The named sources that assert it."""
        return _sources(self.statements)

    @cached_property
    def conflicts(self) -> list[Conflict]:
        """One for each rival claim."""
        return list({each.claim: each for claim in self.versions.values() for each in claim.conflicts}.values())

    @property
    def backing(self) -> str:
        """How much stands behind it: "3 sources"."""
        return count(len(self.sources), "source") if self.sources else count(len(self.statements), "statement")

    @property
    def voices(self) -> int:
        """Reports of one speaker, or from one outlet, are one voice."""
        speakers = {each.speaker or each.source for each in self.statements}
        return min(len(speakers), len({each.outlet or each.source for each in self.statements}))

    @property
    def aliases(self) -> str:
        """The other names under which sources know the filler."""
        filler = self.claim.filler
        names = {each.casefold(): each for mention in filler.mentions for each in mention.names}
        names.pop(filler.name.casefold(), None)
        return listed(list(names.values()), ALIASES_NAMED) if filler.kind == "entity" else ""

    def holders(self, accounts: int) -> str:
        """Which of so many accounts hold it."""
        ranks = [str(rank) for rank in self.versions]
        if len(ranks) == accounts > 1:
            return "every account"
        return f"account{'s' if ranks[1:] else ''} {listed(ranks, 10)}"


class Ledger:
    """The page cites claims as it goes, and lists the cited ones last. So no link is dead and no entry is idle."""

    def __init__(self, result: Result, documents: Documents) -> None:
        self._documents = documents
        self._telling = [source for hypothesis in result.hypotheses for source in hypothesis.sources if source]
        self._entries: dict[str, Entry] = {}
        self._cited: dict[str, Entry] = {}
        for hypothesis in result.hypotheses:
            for claim in hypothesis.claims:
                self._entries.setdefault(claim.id, Entry({})).versions[hypothesis.rank] = claim

    def cite(self, claim: Claim) -> Entry:
        """Return a claim's entry, and have it listed."""
        return self._cited.setdefault(claim.id, self._entries[claim.id])

    def cited(self) -> Iterator[Entry]:
        """Yield each cited entry, those cited on the way included."""
        done = 0
        while pending := list(self._cited.values())[done:]:
            done += len(pending)
            yield from pending

    def sources(self) -> list[str]:
        """Every source that tells an account, or asserts or denies a claim of one."""
        stating = _sources(each for entry in self._entries.values() for each in entry.statements + entry.denials)
        return list(dict.fromkeys([*stating, *self._telling]))

    def rivals(self, entry: Entry) -> list[tuple[Entry, str]]:
        """The claims that cannot stand beside this one, each with the reason, the best attested first."""
        known = [(self._entries[each.claim], each.reason) for each in entry.conflicts if each.claim in self._entries]
        return sorted(known, key=lambda rival: -len(rival[0].statements))

    def tally(self, claims: Sequence[Claim]) -> tuple[int, int]:
        """Count the sources for a clause's weaker main claim, and those that deny it or state only a rival."""
        main = [self._entries[piece.claim.id] for piece in clause(claims) if piece.claim][:2]
        entry = min(main, key=lambda entry: len(entry.statements))
        stating = {each.source or each.id for each in entry.statements}
        denying = {each.source or each.id for each in entry.denials}
        rivalling = {source for rival, _ in self.rivals(entry) for source in rival.sources}
        return len(stating), len(denying | (rivalling - stating))

    def quote(self, statements: Sequence[Statement]) -> tuple[list[Quotation], str]:
        """Return the statements to show, a source's second after every source's first, and the sources left out."""
        firsts = {id(each) for each in {each.source: each for each in reversed(statements)}.values()}
        ordered = sorted(statements, key=lambda each: id(each) not in firsts)
        others = _sources(ordered[STATEMENTS_SHOWN : len(firsts)])
        return [self._quotation(each) for each in ordered[:STATEMENTS_SHOWN]], listed(others, SOURCES_NAMED)

    def _quotation(self, statement: Statement) -> Quotation:
        spans = statement.spans[:SPANS_SHOWN]
        urls = dict.fromkeys(span.url for span in spans if span.url)
        links = [url for url in urls if url.lower().startswith(("http://", "https://"))]
        return Quotation(
            statement,
            list(dict.fromkeys(filter(None, map(self._documents.excerpt, spans)))),
            list(dict.fromkeys(filter(None, (_place(span, statement.source) for span in spans))))
            + [url for url in urls if url not in links]
            + ([f"and {count(left, 'more span')}"] if (left := len(statement.spans) - len(spans)) else []),
            links,
        )


def _merged(versions: Iterable[tuple[Statement, ...]]) -> list[Statement]:
    return list({(each.id, each.source): each for version in versions for each in version}.values())


def _sources(statements: Iterable[Statement]) -> list[str]:
    return list(dict.fromkeys(each.source for each in statements if each.source))


def _place(span: Span, source: str) -> str:
    """Say where in its source a span lies."""
    parts = [span.element] if span.element != source else []
    if span.kind != "text":
        parts.append(f"{span.kind.replace('_', ' ')} {span.frame or ''}".strip())
    if span.start is not None and span.end is not None:
        parts.append(f"{'characters' if span.kind == 'text' else 'seconds'} {span.start:.10g}–{span.end:.10g}")
    if span.box:
        parts.append("box ({}, {}) to ({}, {})".format(*span.box))
    return ", ".join(filter(None, parts))
