"""What a story offers as an answer to the need: its proposals, their support and their order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rashomon.focus.reading import commonest
from rashomon.focus.seeds import Seed
from rashomon.methods.accounts.backing import denials, despite, opponents, strangers
from rashomon.methods.accounts.compose import answers, compose
from rashomon.methods.accounts.mixture import Division
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.stories import OWN, Account
from rashomon.methods.accounts.topic import Topic, ties
from rashomon.methods.task import Proposal, Task
from rashomon.rules.referee import Draft

NEUTRAL = 0.002
"""What a voice adds to the support if it gives none of the rival answers, or leaves out the event."""
MISSED = 0.5
"""A story ranks as if its support fell to this share for each entry point that it lacks, or answer of another type."""


def proposals_of(
    task: Task, reports: Reports, topic: Topic, division: Division, account: Account
) -> Iterator[Proposal]:
    """Yield a story's hypotheses. There is one, unless it holds answers that exclude each other."""
    base, shares = task.view.reading, division.reports[:, account.story]
    # To name only a weapon that several stories have is to take no side.
    shared = topic.lesser & ((division.claims[base.claim_of[topic.statements]] > 0.5).sum(axis=1) > 1)
    sided = np.maximum(division.sided[reports.of[topic.statements]] * ~shared, NEUTRAL)
    voice = topic.voice * sided * account.shares[topic.statements]
    # A source with several speakers tells the story as far as any of them does.
    sources = {reports.sources[r]: float(shares[r]) for r in np.argsort(shares, kind="stable") if shares[r] >= OWN}
    asked = [base.statements[c][0] for c in ties(task.view, topic.seed) if base.ends[c][0] == topic.events[0]]
    given = account.view.reading.claim_of[asked]
    for draft, probability, share in compose(account, reports, given[given >= 0].tolist(), topic.seed.frame):
        if seed := next(iter(answers(account.view, draft)), None) or _without_entry(task, topic, account, draft):
            denied, others = denials(draft, seed, reports), strangers(draft, seed)
            voices = float(voice[[task.area.sources[s] not in others for s in topic.statements]].sum())
            score = {"voices on the event": voices, "voices": account.voices, "denials": denied}
            weight = max(voices, NEUTRAL * account.voices)
            support = share * weight * despite(weight, denied)
            yield Proposal(draft, seed, support, probability, score, sources, opponents(draft, seed))


def _without_entry(task: Task, topic: Topic, account: Account, draft: Draft) -> Seed | None:
    """A story that puts someone else in the place of an entry point is still a rival account of the event."""
    event = int(account.central[0])
    variables = [variable for variable, group in topic.seed.bindings.items() if group == topic.events[0]]
    asked = [edge for edge in task.view.asked(topic.seed.frame) if edge.subject in variables]
    own = [claim for claim in draft.at.get(event, ()) if account.view.reading.ends[claim][0] == event]
    answering = any(account.view.matcher.fit(edge, claim) for edge in asked for claim in own)
    return Seed(topic.seed.frame, dict.fromkeys(variables, event)) if answering else None


def standing(task: Task, proposal: Proposal) -> tuple[int, bool, float, int]:
    """Return the key by which proposals are ranked. It is their support, less where they are not what was asked for.

    A story comes last if it answers nothing, or if none of its sources makes a claim that the analyst accepted.
    Of equals, the one with more sources comes first.
    """
    reading, seed, entries = proposal.draft.referee.reading, proposal.seed, task.area.entries.keys()
    typed = [edge for edge in seed.frame.edges if edge.object_type and edge.id in seed.filled]
    fits = [task.book.vocabulary.fit(e.object_type or "", reading.types[seed.bindings[e.object]]) for e in typed]
    tellers = ({task.area.sources[s] for s in task.view.reading.statements[claim]} for claim in task.view.accepted)
    unheard = sum(sources.isdisjoint(proposal.sources) for sources in tellers)
    missed = fits.count(0) + len(entries - seed.bindings.keys())
    return unheard, is_silent(task, seed), -round(proposal.support * MISSED**missed, 4), -len(proposal.sources)


def is_silent(task: Task, seed: Seed) -> bool:
    """Tell whether an answer holds no more than the question gave."""
    return bool(seed.filled) and all(e.object in task.area.entries for e in seed.frame.edges if e.id in seed.filled)


def credited(task: Task, proposals: list[Proposal]) -> list[Proposal]:
    """Take from each proposal's sources those that tell only what all the proposals hold."""
    reading, area = task.view.reading, task.area
    held = [set(in_base(task, proposal, proposal.draft.claims)) for proposal in proposals]
    common = set.intersection(*held).difference(task.view.accepted) if held else set()
    stated = ([s for claim in own - common for s in reading.statements[claim] if not area.denied[s]] for own in held)
    tellers = ({area.sources[s] for s in statements} for statements in stated)
    return [
        replace(
            proposal, sources={name: part for name, part in proposal.sources.items() if name in own} or proposal.sources
        )
        for proposal, own in zip(proposals, tellers, strict=True)
    ]


def distinct(task: Task, proposals: list[Proposal]) -> list[Proposal]:
    """Of proposals with the same claims, keep the first."""
    first: dict[frozenset[int], Proposal] = {}
    for proposal in proposals:
        first.setdefault(frozenset(in_base(task, proposal, proposal.draft.claims)), proposal)
    return list(first.values())


def is_new(task: Task, proposal: Proposal, earlier: list[Proposal]) -> bool:
    """Tell whether no earlier proposal holds this one's answer."""
    answer = set(in_base(task, proposal, proposal.seed.claims or proposal.draft.claims))
    return not any(answer.issubset(in_base(task, other, other.draft.claims)) for other in earlier)


def unheld(task: Task, topic: Topic, proposals: list[Proposal]) -> int:
    """Count the answers about a topic's events that no proposal holds, and that the analyst has not ruled out."""
    stated = set(task.view.reading.claim_of[topic.statements].tolist()) - task.view.vetoed.keys()
    stated = stated.difference(*(in_base(task, proposal, proposal.draft.claims) for proposal in proposals))
    asked = task.view.asked(topic.seed.frame)
    return sum(any(task.view.matcher.fit(edge, claim) for edge in asked) for claim in stated)


def in_base(task: Task, proposal: Proposal, claims: list[int]) -> list[int]:
    """Name claims as the likeliest reading does, which all stories share."""
    stated = proposal.draft.referee.reading.statements
    return [commonest(task.view.reading.claim_of[stated[claim]].tolist())[0] for claim in claims]
