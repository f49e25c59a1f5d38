"""Re-expansion: from proposals, which are numbers in a reading, to hypotheses that carry their evidence."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from rashomon.focus.reading import Reading, agreed_time, commonest
from rashomon.graph.store import Graph
from rashomon.methods.conflicts import Rivalry
from rashomon.methods.task import Proposal, Task
from rashomon.result import Claim, Conflict, Group, Hypothesis, Mention, Span, Statement, Time
from rashomon.rules.vocabulary import split_predicate

MAX_SPANS = 50
"""Of one mention. A node that spans documents can have thousands."""


def expand(graph: Graph, task: Task, proposals: list[Proposal]) -> tuple[Hypothesis, ...]:
    """Return the hypotheses of the first `task.top` proposals. Their support is a share of all."""
    total = sum(proposal.support for proposal in proposals) or 1.0
    proposals = proposals[: task.top]
    evidence = _Evidence(graph, task, proposals)
    rivalry = Rivalry(task, proposals)
    ids = [_claim_ids(task.view.reading, own) for own in rivalry.base]
    hypotheses = []
    for index, proposal in enumerate(proposals):
        reading, answers = proposal.draft.referee.reading, _answers(task, proposal)
        groups = {group: evidence.group(proposal, group) for group in proposal.draft.at}
        claims = []
        for claim in sorted(proposal.draft.claims, key=lambda claim: claim not in answers):
            stated = evidence.statements(proposal, claim)
            subject, filler = reading.ends[claim]
            rivals = rivalry.against(index, claim)
            claims.append(
                Claim(
                    id=ids[index][claim],
                    subject=groups[subject],
                    role=reading.roles[claim],
                    filler=groups[filler],
                    probability=round(float(proposal.probability.get(claim, 1.0)), 4),
                    statements=tuple(statement for statement in stated if statement.stance != "negated"),
                    denials=tuple(statement for statement in stated if statement.stance == "negated"),
                    answers=tuple(answers.get(claim, ())),
                    conflicts=tuple(Conflict(_claim_id(task.view.reading, c), ranks, why) for c, ranks, why in rivals),
                )
            )
        filled = {edge for edges in answers.values() for edge in edges}
        hypotheses.append(
            Hypothesis(
                rank=index + 1,
                frame=proposal.seed.frame.id,
                support=round(float(proposal.support / total), 4),
                claims=tuple(claims),
                sources=_sources(proposal, claims),
                unfilled=tuple(edge.id for edge in proposal.seed.frame.edges if edge.id not in filled),
                removed=proposal.draft.removed,
                score={name: round(float(value), 4) + 0.0 for name, value in proposal.score.items()},
            )
        )
    return tuple(hypotheses)


def _answers(task: Task, proposal: Proposal) -> dict[int, list[str]]:
    """Return the edges of the frame that each claim fills. An open variable may have several values."""
    reading, seed, found = proposal.draft.referee.reading, proposal.seed, defaultdict(list)
    fixed = {edge.subject for edge in seed.frame.edges} | task.area.entries.keys()
    for edge in seed.frame.edges:
        subject = seed.bindings.get(edge.subject)
        for claim in proposal.draft.at.get(-1 if subject is None else subject, ()):
            filler = seed.bindings.get(edge.object) if edge.object in fixed else reading.ends[claim][1]
            fits = any(task.book.vocabulary.matches(edge.predicate, label) for label in reading.predicates[claim])
            if fits and reading.ends[claim] == (subject, filler):
                found[claim].append(edge.id)
    return found


def _sources(proposal: Proposal, claims: list[Claim]) -> dict[str, float]:
    weights = {source: weight for source, weight in proposal.sources.items() if source not in proposal.opponents}
    if not weights:  # the share of its claims that each source states
        for source in (source for claim in claims for source in claim.sources if source not in proposal.opponents):
            weights[source] = weights.get(source, 0.0) + 1 / len(claims)
    ranked = sorted(weights.items(), key=lambda item: -round(item[1], 2))
    return {source: round(weight, 4) for source, weight in ranked if source}


def _digest(*parts: object) -> str:
    return hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=6).hexdigest()


def _claim_ids(reading: Reading, base: dict[int, int]) -> dict[int, str]:
    """Name each claim for the one of the likeliest reading that it stands for. Another reading may have split that."""
    ids, parts = {}, Counter[int]()
    for claim, whole in base.items():
        ids[claim] = _claim_id(reading, whole) + (f"-{parts[whole]}" if parts[whole] else "")
        parts[whole] += 1
    return ids


def _claim_id(reading: Reading, claim: int) -> str:
    subject, filler = (reading.area.iris[reading.members[end][0]] for end in reading.ends[claim])
    return "c" + _digest(subject, reading.role_keys[claim], filler)


class _Evidence:
    """The mentions and statements that some proposals rest on, read once."""

    def __init__(self, graph: Graph, task: Task, proposals: list[Proposal]) -> None:
        self.area = area = task.area
        used = sorted({s for p in proposals for c in p.draft.claims for s in p.draft.referee.reading.statements[c]})
        mentions = sorted({mention for p in proposals for group in p.draft.at for mention in self._members(p, group)})
        rows = area.statements[used].select("edge", "iri", "confidence", "stance", "speaker", "outlet")
        spans = _spans(area.spans.filter(pl.col("owner").is_in(rows["edge"].implode())))
        self._statements = {
            number: self._statement(number, row, spans) for number, row in zip(used, rows.rows(), strict=True)
        }
        ids = area.ids.gather(mentions)
        spans = _spans(graph.rows("spans", "owner", ids))
        self._mentions = {number: self._mention(number, spans[id]) for number, id in zip(mentions, ids, strict=True)}

    def group(self, proposal: Proposal, group: int) -> Group:
        reading = proposal.draft.referee.reading
        members, certainty = self._members(proposal, group), reading.identities.certainty
        mentions = tuple(replace(self._mentions[m], confidence=round(float(certainty[m]), 3)) for m in members)
        # An event's type and time are those that this account's own sources give it.
        own = [s for s in self._stated(proposal, group) if self.area.sources[s] in proposal.sources]
        told = [s for s in own or self._stated(proposal, group) if reading.group_of[self.area.subject[s]] == group]
        labels = commonest(split_predicate(self.area.predicates[statement])[0] for statement in told)
        times = [t for s in told for t in self.area.dates.get(s, ()) if t != Time()]
        label = next(filter(None, labels), reading.types[group])
        kind: Any = reading.kinds[group]
        time = agreed_time(times) if times else reading.times.get(group)
        return Group(mentions[0].iri, kind, reading.names[group], label, mentions, time)

    def statements(self, proposal: Proposal, claim: int) -> list[Statement]:
        """Return a claim's statements, those of the account's own sources first, and then the surest."""
        area, stated = self.area, proposal.draft.referee.reading.statements[claim]
        ranked = sorted(stated, key=lambda s: (proposal.sources.get(area.sources[s], 0) < 0.5, -area.weight[s]))
        return list({self._statements[s].id + area.sources[s]: self._statements[s] for s in ranked}.values())

    def _stated(self, proposal: Proposal, group: int) -> Iterator[int]:
        return (s for claim in proposal.draft.at[group] for s in proposal.draft.referee.reading.statements[claim])

    def _members(self, proposal: Proposal, group: int) -> list[int]:
        """Return the surest member of a group, and those that the hypothesis's statements are about."""
        members, stated = proposal.draft.referee.reading.members[group], list(self._stated(proposal, group))
        used = {members[0], *self.area.subject[stated].tolist(), *self.area.filler[stated].tolist()}
        return members if len(members) <= 5 else [mention for mention in members if mention in used]

    def _statement(self, number: int, row: tuple[Any, ...], spans: dict[int, list[Span]]) -> Statement:
        area, (edge, iri, confidence, stance, speaker, outlet) = self.area, row
        source = area.sources[number]
        own = tuple(span for span in spans[edge] if span.document == source) or tuple(spans[edge])
        content = area.iris[area.subject[number]], area.predicates[number], area.iris[area.filler[number]], source
        name = iri or "urn:rashomon:statement/" + _digest(*content, stance, speaker, own)
        return Statement(name, *content, round(confidence, 6), stance, speaker, outlet, own)

    def _mention(self, number: int, spans: Iterable[Span]) -> Mention:
        names = self.area.names.get(number, ())
        return Mention(
            iri=self.area.iris[number],
            names=tuple(dict.fromkeys(name.text for name in names if name.form == "name")),
            values=tuple(dict.fromkeys(name.text for name in names if name.form == "value")),
            types=tuple(dict.fromkeys(self.area.types.get(number, ()))),
            links=tuple({target: round(sure, 6) for target, sure in self.area.links.get(number, ())}.items()),
            spans=tuple(spans)[:MAX_SPANS],
        )


def _spans(rows: pl.DataFrame) -> dict[int, list[Span]]:
    """Return each owner's distinct spans, the informative ones first."""
    place = ["kind", "document", "element", "start", "end", "left", "top", "right", "bottom", "frame", "quote", "url"]
    rows = rows.with_columns(pl.col("confidence").cast(pl.Float64).round(6), later=~pl.col("informative"))
    rows = rows.sort("later", *place, "confidence").unique(["owner", *place], keep="first", maintain_order=True)
    spans = defaultdict(list)
    for owner, confidence, kind, document, element, start, end, *box, frame, quote, url in rows.select(
        "owner", "confidence", *place
    ).rows():
        corners: Any = None if box[0] is None else tuple(box)
        spans[owner].append(Span(kind, document, element, confidence, start, end, corners, frame, quote, url))
    return spans
