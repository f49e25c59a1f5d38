"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

import math
from dataclasses import replace
from datetime import date
from functools import partial

from rashomon.methods.accounts.compose import is_overruled
from rashomon.methods.accounts.mixture import divide
from rashomon.methods.accounts.passages import in_passages
from rashomon.methods.accounts.ranking import credited, distinct, in_base, is_new, proposals_of, standing, unheld
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.stories import weigh
from rashomon.methods.accounts.table import tabulate
from rashomon.methods.accounts.topic import Topic, find_topics
from rashomon.methods.accounts.untangle import undisputed, untangle
from rashomon.methods.task import Proposal, Task

ASIDE = "Sources that mention the event, but back no one account of it: {:,}."
OVERRULED = "Accounts that give another answer than the accepted one are not shown."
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
    backers = {source for proposal in proposals for source in proposal.sources}
    if backers and (lost := len({reports.sources[report] for report in main.tellers} - backers)):
        task.notes.append(ASIDE.format(lost))
    if unheard := unheld(task, main, proposals):
        task.notes.append(f"Answers that some source gives, but that are in no account: {unheard:,}.")
    if rivals == 1 and OVERRULED not in task.notes:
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
    chorus = in_passages(tabulate(task.view, reports, topic), len(reports))
    reports = reports.parted(task.view.reading, chorus)
    division = divide(task.view, reports, chorus)
    accounts = weigh(task, reports, topic, division)
    left = [account for account in accounts if not is_overruled(account, topic.seed.frame)] or accounts
    if len(left) < len(accounts):
        task.notes.append(OVERRULED)
    told = [own for account in left for own in proposals_of(task, reports, topic, division, account)]
    return credited(task, sorted(told, key=partial(standing, task)))
