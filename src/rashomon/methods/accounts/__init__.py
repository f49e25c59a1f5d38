"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from rashomon.methods.accounts.compose import answers, compose
from rashomon.methods.accounts.counts import count
from rashomon.methods.accounts.mixture import Division, divide
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.stories import OWN, weigh
from rashomon.methods.accounts.topic import Topic, find_topics, ties
from rashomon.methods.accounts.untangle import untangle
from rashomon.methods.task import Proposal, Task

FAINT = 0.04
"""Below this share of the support, a story must stand out from the graph's stray claims."""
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
    if len(proposals) > task.top:
        task.notes.append(
            f"Further accounts with less support were found, and are not shown: {len(proposals) - task.top}."
        )
    return proposals[: task.top]


def _stories(task: Task, reports: Reports, topic: Topic) -> list[Proposal]:
    reading = task.view.reading
    division = _audible(task, reports, topic, divide(count(reading, reports, topic), reports, topic))
    support = topic.relevance @ division.reports
    asked = [reading.statements[claim][0] for claim in ties(task, topic.seed)]
    proposals: list[Proposal] = []
    for account in sorted(weigh(task, reports, topic, division), key=lambda account: -support[account.story]):
        given = account.view.reading.claim_of[asked]
        draft, probability = compose(account, reports, given[given >= 0].tolist())
        if seeds := answers(account.view, draft):
            shares = division.reports[:, account.story]
            sources: dict[str, float] = defaultdict(float)
            for report in np.flatnonzero(shares >= OWN).tolist():
                sources[reports.sources[report]] = max(sources[reports.sources[report]], float(shares[report]))
            score = {"voices on the event": support[account.story], "voices in all": account.voices[account.story]}
            _add(task, proposals, Proposal(draft, seeds[0], support[account.story], probability, score, dict(sources)))
    return sorted(proposals, key=lambda proposal: -proposal.support)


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
            score = {name: figure + new.score[name] for name, figure in old.score.items()}
            proposals[place] = replace(
                old, support=old.support + new.support, score=score, sources=new.sources | old.sources
            )
            return
    proposals.append(new)
