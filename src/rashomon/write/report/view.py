"""What the report shows of a result, and how much of it. The templates only arrange this."""

import re
from calendar import monthrange
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from rashomon import __version__
from rashomon.decisions import Decision, Trust, Verdict
from rashomon.result import Claim, Group, Hypothesis, Mention, Result, Time
from rashomon.write import prose
from rashomon.write.points import find_points, open_edges, parts_of
from rashomon.write.report.documents import Documents
from rashomon.write.report.drawing import Drawing, draw
from rashomon.write.report.evidence import Ledger
from rashomon.write.wording import Piece, by_subject, capital, listed, name, words

SENTENCES = 4
LEADING = 6  # accounts that are told at the top, and open further down
CLAIMS_LISTED = 80  # for a leading account; a quarter of that for the others
SOURCES_LISTED = 8


@dataclass
class Account:
    """A hypothesis, worded and laid out."""

    hypothesis: Hypothesis
    headline: str
    sentences: list[list[Piece]]
    drawing: Drawing
    facts: list[list[Claim]]  # the listed claims, by event
    timeline: list[tuple[str, list[Claim]]]
    left_open: list[str]
    sources: list[tuple[str, float, int]]  # how far each tells it, and how many claims rest on it alone
    source_count: int
    tellers: str  # the sources that mainly tell it, in words

    @property
    def rank(self) -> int:
        """From 1."""
        return self.hypothesis.rank

    @property
    def claims_listed(self) -> int:
        """How many of its claims the page lists."""
        return sum(map(len, self.facts))

    @property
    def removed(self) -> str:
        """What each rule kept out."""
        return ", ".join(f"{words(rule)} ({number})" for rule, number in self.hypothesis.removed.items() if number)

    @property
    def figures(self) -> str:
        """The parts of its score."""
        return ", ".join(f"{words(part)} {round(value, 2):g}" for part, value in self.hypothesis.score.items())


class View:
    """One rendering's worth of a result."""

    leading = LEADING

    def __init__(self, result: Result, documents: str | Path | None = None) -> None:
        self.result = result
        self.documents = Documents(documents)
        self.ledger = Ledger(result, self.documents)
        self.question = prose.question(result)
        self.common = prose.common_claims(result)
        points = find_points(result)
        self.disputed = [point for point in points if point.weight > 0]
        headlines = prose.headlines(result, points)
        self.accounts = [self._account(each, headlines[each.rank]) for each in result.hypotheses]
        first = result.hypotheses[0].claims if result.hypotheses else ()
        self.nameless = any(claim.filler.kind == "entity" and not claim.filler.name for claim in first)
        self.agreed = _worth_saying(by_subject(claim for claim in first if claim.id in self.common))

    def notes(self) -> list[str]:
        """What the reader should know of how the page was made. Ask last, when all documents have been looked for."""
        result = self.result
        names = mention_names(result) if result.decisions else {}
        return [
            *result.notes,
            *self.documents.notes(),
            *(f"The analyst’s decision: {describe(decision, names)}." for decision in result.decisions),
            f"Made by Rashomon {__version__} for the question {result.need.id}, with the method “{result.method}” and "
            f"seed {result.seed}. The sentences are put together from the claims; only quotes are the sources’ words.",
        ]

    def _account(self, hypothesis: Hypothesis, headline: str) -> Account:
        claims = prose.deed_first(hypothesis)
        leading = hypothesis.rank <= LEADING
        sources = [claim.sources for claim in claims]
        stating = Counter(source for each in sources for source in each)
        alone = Counter(each[0] for each in sources if len(each) == 1)
        shares = hypothesis.sources or {source: number / len(claims) for source, number in stating.most_common()}
        shares = {source: share for source, share in shares.items() if source}
        most = max(shares.values(), default=0)
        edges = [edge for frame in self.result.need.frames for edge in frame.edges if edge.id in hypothesis.unfilled]
        asking = [edge for edge in open_edges(self.result.need) if edge in edges]
        unfilled = map(parts_of, asking or edges)
        return Account(
            hypothesis,
            headline,
            prose.tell(hypothesis, self.common, SENTENCES),
            draw(claims),
            by_subject(claims[: CLAIMS_LISTED if leading else CLAIMS_LISTED // 4]),
            _timeline(claims),
            list(dict.fromkeys(f"The {words(role)} in the {topic}" for topic, role in unfilled)),
            [(source, share, alone[source]) for source, share in list(shares.items())[:SOURCES_LISTED]],
            len(shares),
            listed([source for source, share in shares.items() if share >= most / 2], 3),
        )


def mention_names(result: Result) -> dict[str, str]:
    """What to call each mention that the accounts hold, by its IRI."""
    groups = {id(g): g for h in result.hypotheses for claim in h.claims for g in (claim.subject, claim.filler)}
    return {
        mention.iri: _called(mention, group) if position and group.kind == "entity" else name(group)
        for group in groups.values()
        for position, mention in enumerate(group.mentions)
    }


def _called(mention: Mention, group: Group) -> str:
    called = mention.names[0] if mention.names else name(group)
    return f"{called} (in {mention.spans[0].document})" if mention.spans else called


def describe(decision: Decision, names: dict[str, str]) -> str:
    """Say a decision in words. A mention that `names` lacks goes by the end of its IRI."""
    if isinstance(decision, Trust):
        trusted = f"Trusted {decision.source} at {decision.weight:.0%}"
        return trusted if decision.weight else f"Dropped {decision.source}"
    if isinstance(decision, Verdict):
        subject, filler = (names.get(iri) or _tail(iri) for iri in (decision.subject, decision.filler))
        return f"{'Accepted' if decision.accept else 'Rejected'} {filler} as {words(decision.role)} in {subject}"
    first, second = (names.get(iri) or _tail(iri) for iri in (decision.first, decision.second))
    return f"Joined {first} and {second}" if decision.same else f"Split {second} from {first}"


def _tail(iri: str) -> str:
    return unquote(re.split("[/#]", iri)[-1]) or iri


def when(time: Time) -> str:
    """Word the bounds of an event. Empty if it has none."""
    start, end = time.start_after, time.end_before
    if start and end and start.day == 1 and start.year == end.year and end.day == monthrange(end.year, end.month)[1]:
        if start.month == end.month:
            return f"{start:%B} {start.year}"
        if (start.month, end.month) == (1, 12):
            return str(start.year)
    if start and end:
        return _day(start) if start == end else f"Between {_day(start)} and {_day(end)}"
    if start and start == time.start_before:
        return f"From {_day(start)}"
    bounds = [
        ("not before", start),
        ("over by", end),
        ("begun by", time.start_before),
        ("until at least", time.end_after),
    ]
    return capital(", ".join([f"{phrase} {_day(day)}" for phrase, day in bounds if day][:2]))


def _day(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def _timeline(claims: list[Claim]) -> list[tuple[str, list[Claim]]]:
    dated = []
    for fact in by_subject(claims):
        time = fact[0].subject.time or Time()
        if day := time.start_after or time.start_before or time.end_after or time.end_before:
            dated.append((day, when(time), fact))
    return [(text, fact) for _, text, fact in sorted(dated, key=lambda each: each[0])]


def _worth_saying(facts: list[list[Claim]]) -> list[list[Claim]]:
    """Half of a relation says nothing."""
    return [claims for claims in facts if len(claims) > 1 or claims[0].subject.kind != "relation"]
