"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

import math
from dataclasses import replace
from datetime import date
from functools import partial

from rashomon.methods.accounts.counts import count
from rashomon.methods.accounts.mixture import Division, divide
from rashomon.methods.accounts.ranking import credited, distinct, in_base, is_new, proposals_of, standing, unheld
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.rivals import among_rivals
from rashomon.methods.accounts.stories import Account, weigh
from rashomon.methods.accounts.topic import Topic, find_topics
from rashomon.methods.accounts.untangle import undisputed, untangle
from rashomon.methods.accounts.version import Version
from rashomon.methods.task import Proposal, Task

ASIDE = (
    "Reports that fit several accounts alike, or fit none and are too few to tell from errors, were left aside: {:,}."
)
DATES = "Sources disagree on the date: some have the event begin by {}, and others not before {}."


def propose(task: Task) -> list[Proposal]:
    """Return one proposal for each story that the reports tell about the need, the best supported first."""
    reports = read_reports(task.view.reading)
    (main, *others), ignored = find_topics(task, reports)
    proposals = untangle(task, reports, main)
    if proposals is None:
        proposals = undisputed(task, reports, main) if len(main.tellers) == 1 else _stories(task, reports, main)
    proposals = distinct(task, proposals)
    rivals = len(proposals)
    if unheard := unheld(task, main, proposals):
        task.notes.append(f"Answers that some source gives, but that are in no account: {unheard:,}.")
    if rivals == 1:
        task.notes.append("No rival account of the event was found.")
    task.notes += _disputed_date(task, main)
    for topic in others:
        ceiling = proposals[-1].support if proposals else math.inf
        # All that a lone source says has been weighed, and it would only say the same of another event.
        if len(proposals) >= task.top or len({*main.tellers, *topic.tellers}) == 1:
            ignored += not any(_holds(task, proposal, topic) for proposal in proposals)
        else:
            found = [own for own in distinct(task, _stories(task, reports, topic)) if is_new(task, own, proposals)]
            proposals += [replace(own, support=min(own.support, ceiling)) for own in found]
    if 0 < rivals < min(len(proposals), task.top):
        task.notes.append(f"From number {rivals + 1} on, the accounts are of events that the graph keeps apart.")
    if ignored:
        task.notes.append(f"Other events that fit the question, but are less reported, were left aside: {ignored:,}.")
    return proposals


def _disputed_date(task: Task, topic: Topic) -> list[str]:
    told = (s for s in topic.statements if task.view.reading.group_of[task.area.subject[s]] == topic.events[0])
    times = [time for statement in told for time in task.area.dates.get(statement, ())]
    early = min((time.start_before for time in times if time.start_before), default=date.max)
    late = max((time.start_after for time in times if time.start_after), default=date.min)
    return [DATES.format(early, late)] if early < late else []


def _holds(task: Task, proposal: Proposal, topic: Topic) -> bool:
    return topic.events[0] in task.view.reading.subject[in_base(task, proposal, proposal.draft.claims)]


def _stories(task: Task, reports: Reports, topic: Topic) -> list[Proposal]:
    def tell(division: Division) -> list[tuple[Account, list[Proposal]]]:
        accounts = weigh(task, reports, topic, division)
        return [(account, list(proposals_of(task, reports, topic, division, account))) for account in accounts]

    division = divide(count(task.view, reports, topic), reports, topic)
    told = tell(division)
    if versions := [Version(task, reports, account, proposals[0]) for account, proposals in told if proposals]:
        fewer = among_rivals(task, topic, division, versions)
        if lost := int((division.reports.sum(axis=1) - fewer.reports.sum(axis=1) > 0.5).sum()):
            task.notes.append(ASIDE.format(lost))
        told = tell(fewer) if fewer.reports.shape[1] < len(told) else told
    return credited(task, sorted((own for _, proposals in told for own in proposals), key=partial(standing, task)))
