"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

import math
from dataclasses import replace

import numpy as np

from rashomon.focus.reading import Floats
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.compose import answers, compose
from rashomon.methods.accounts.counts import count
from rashomon.methods.accounts.mixture import Division, divide
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.stories import OWN, Account, weigh
from rashomon.methods.accounts.topic import Topic, find_topics, ties
from rashomon.methods.accounts.untangle import untangle
from rashomon.methods.task import Proposal, Task
from rashomon.rules.referee import Draft

FAINT = 0.04
"""Below this share of the support, a story must stand out from the graph's stray claims."""
DENIAL = 0.5
"""What a voice that denies a story's answer takes from its support, beside one that tells it."""
REPEAT = 0.8
"""A story with this share of its claims in a better one, and no answer of its own, repeats it."""


def propose(task: Task) -> list[Proposal]:
    """Return one proposal for each story that the reports tell about the need, the best supported first."""
    reports = read_reports(task.view.reading)
    (main, *others), ignored = find_topics(task, reports)
    proposals = untangle(task, main) if len(main.tellers) == 1 else _stories(task, reports, main)
    rivals = len(proposals)
    if rivals == 1:
        task.notes.append("No rival account of the event was found.")
    for topic in others:
        ceiling = proposals[-1].support if proposals else math.inf
        if len(proposals) >= task.top:
            ignored += 1
        else:
            proposals += [replace(own, support=min(own.support, ceiling)) for own in _stories(task, reports, topic)]
    if 0 < rivals < min(len(proposals), task.top):
        task.notes.append(f"From number {rivals + 1} on, the accounts are of events that the graph keeps apart.")
    if ignored:
        task.notes.append(f"Other events that fit the question, but are less reported, were left aside: {ignored:,}.")
    return proposals


def _stories(task: Task, reports: Reports, topic: Topic) -> list[Proposal]:
    reading = task.view.reading
    division = _audible(task, reports, topic, divide(count(task.view, reports, topic), reports, topic))
    tellers = reports.of[topic.statements]  # a report that relays a rival's answer shares its voice with that rival
    support = (topic.relevance[tellers] / np.bincount(tellers)[tellers]) @ division.statements[topic.statements]
    asked = [reading.statements[c][0] for c in ties(task, topic.seed) if reading.ends[c][0] == topic.events[0]]
    proposals: list[Proposal] = []
    for account in sorted(weigh(task, reports, topic, division), key=lambda account: -support[account.story]):
        given = account.view.reading.claim_of[asked]
        for draft, probability in compose(account, reports, given[given >= 0].tolist(), topic.seed.frame):
            if seed := next(iter(answers(account.view, draft)), None) or _without_entry(task, topic, account, draft):
                denials = max((_denials(account, reports, claim) for claim in seed.claims), default=0.0)
                voices = float(support[account.story])
                score = {"voices on the event": voices, "voices": account.voices[account.story], "denials": denials}
                sources = _sources(reports, division.reports[:, account.story])
                worth = voices**2 / max(voices + DENIAL * denials, 1e-9)
                _add(task, proposals, Proposal(draft, seed, worth, probability, score, sources))
    return sorted(proposals, key=lambda proposal: (_misses(task, proposal), -proposal.support))


def _sources(reports: Reports, shares: Floats) -> dict[str, float]:
    """Return how far each source tells a story. One with several speakers tells it as far as any of them does."""
    order = np.argsort(shares, kind="stable")
    return {reports.sources[report]: float(shares[report]) for report in order if shares[report] >= OWN}


def _without_entry(task: Task, topic: Topic, account: Account, draft: Draft) -> Seed | None:
    """A story that puts someone else in the place of an entry point is still a rival account of the event."""
    event = int(account.view.reading.group_of[task.view.reading.members[topic.events[0]][0]])
    variables = [variable for variable, group in topic.seed.bindings.items() if group == topic.events[0]]
    return Seed(topic.seed.frame, dict.fromkeys(variables, event)) if event in draft.at else None


def _misses(task: Task, proposal: Proposal) -> int:
    """Count where a story is not what was asked for. It ranks below those that are, whatever its support."""
    reading, seed, entries = proposal.draft.referee.reading, proposal.seed, task.area.entries.keys()
    typed = [edge for edge in seed.frame.edges if edge.object_type and edge.id in seed.filled]
    fits = [task.book.vocabulary.fit(e.object_type or "", reading.types[seed.bindings[e.object]]) for e in typed]
    silent = all(edge.object in entries for edge in seed.frame.edges if edge.id in seed.filled)
    tellers = ({task.area.sources[s] for s in task.view.reading.statements[claim]} for claim in task.view.accepted)
    overruled = sum(sources.isdisjoint(proposal.sources) for sources in tellers)
    return fits.count(0) + len(entries - seed.bindings.keys()) + silent + overruled


def _denials(account: Account, reports: Reports, claim: int) -> float:
    reading = account.view.reading
    return float(reports.loudest(reports.weight * reading.area.denied, reading.statements[claim]).sum())


def _audible(task: Task, reports: Reports, topic: Topic, division: Division) -> Division:
    """Leave out the stories that are no louder than the errors round the topic's events could be by chance."""
    stray = (np.bincount(task.view.reading.claim_of[topic.statements]) == 1).sum()
    support = topic.relevance @ division.reports
    kept = support >= min(FAINT * support.sum(), math.sqrt(stray), support.max())
    if lost := int((division.reports[:, ~kept].sum(axis=1) > 0.5).sum()):
        task.notes.append(f"Reports that fit no account, and are too few to tell from errors, were left aside: {lost}.")
    return Division(division.reports[:, kept], division.statements[:, kept])


def _add(task: Task, proposals: list[Proposal], new: Proposal) -> None:
    """Append a proposal, or credit its support to the earlier one that it repeats."""

    def content(proposal: Proposal, claims: list[int]) -> set[int]:
        statements = proposal.draft.referee.reading.statements
        return set(task.view.reading.claim_of[[s for claim in claims for s in statements[claim]]].tolist())

    for place, old in enumerate(proposals):
        held = content(old, old.draft.claims)
        repeated = [claim for claim in new.draft.claims if held & content(new, [claim])]
        if len(repeated) >= REPEAT * len(new.draft.claims) and set(new.seed.claims) <= set(repeated):
            score = {name: figure + new.score[name] * (name != "denials") for name, figure in old.score.items()}
            proposals[place] = replace(
                old, support=old.support + new.support, score=score, sources=new.sources | old.sources
            )
            return
    proposals.append(new)
