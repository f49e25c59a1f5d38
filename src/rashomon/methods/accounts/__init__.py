"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

from dataclasses import replace

import numpy as np

from rashomon.methods.accounts.compose import answers, compose
from rashomon.methods.accounts.mixture import Mixture
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.stories import weigh
from rashomon.methods.accounts.topic import Topic, find_topics, ties
from rashomon.methods.accounts.untangle import untangle
from rashomon.methods.task import Proposal, Task


def propose(task: Task) -> list[Proposal]:
    """Return one proposal for each story that the reports tell about the need, the best supported first."""
    reports = read_reports(task.view.reading)
    topics, ignored = find_topics(task, reports)
    proposals = untangle(task, topics[0]) if len(topics[0].tellers) == 1 else _stories(task, reports, topics[0])
    for topic in topics[1:]:
        if proposals and len(proposals) < task.top:
            ceiling = proposals[-1].support
            proposals += [replace(p, support=min(p.support, ceiling)) for p in _stories(task, reports, topic)]
    return proposals[: task.top]


def _stories(task: Task, reports: Reports, topic: Topic) -> list[Proposal]:
    shares = Mixture(task.view.reading, reports, topic).fit()
    support = topic.relevance @ shares
    voice = reports.loudest(reports.weight, np.flatnonzero(~task.area.denied))
    stories = [int(k) for k in np.argsort(-support, kind="stable") if shares[:, k].max() > 0.4]
    proposals = []
    for story, telling in zip(stories, weigh(task, reports, topic, shares, voice, stories), strict=True):
        given = telling.view.reading.claim_of[
            [task.view.reading.statements[claim][0] for claim in ties(task, topic.seed)]
        ]
        draft, probability = compose(telling, reports, story, given[given >= 0].tolist())
        seeds = answers(telling.view, draft)
        if seeds:
            sources = {s: float(w) for s, w in zip(reports.sources, telling.shares, strict=True) if w >= 0.25}
            proposals.append(
                Proposal(draft, seeds[0], float(support[story]), probability, {"voices": telling.voices}, sources)
            )
    return proposals
