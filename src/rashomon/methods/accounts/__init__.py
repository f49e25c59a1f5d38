"""The `accounts` method: recover each rival story whole, from who says what together. See docs/methods.md."""

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.compose import answers, compose
from rashomon.methods.accounts.mixture import Mixture
from rashomon.methods.accounts.reports import Reports, read_reports
from rashomon.methods.accounts.stories import Telling, weigh
from rashomon.methods.accounts.topic import Topic, find_topic
from rashomon.methods.accounts.untangle import untangle
from rashomon.methods.task import Proposal, Task

SAME = 0.8
"""A hypothesis with this share of its claims in a better one, and no answer of its own, is a repeat."""


def propose(task: Task) -> list[Proposal]:
    """Return one proposal for each story that the reports tell about the need, the best supported first."""
    reports = read_reports(task.view.reading)
    topic = find_topic(task, reports)
    if len(topic.tellers) == 1:
        return untangle(task, topic)[: task.top]
    mixture = Mixture(task.view.reading, reports)
    shares = mixture.fit(topic.tellers)
    support = topic.relevance @ shares
    stories = [int(k) for k in np.argsort(-support, kind="stable") if k and support[k] > 0.1 * support[1:].max() / 10]
    proposals = []
    for story, telling in zip(stories, weigh(task, reports, shares, mixture.voice, stories), strict=True):
        draft, probability = compose(telling, reports, story)
        seeds = answers(telling.view, draft)
        if seeds:
            sources = {s: float(w) for s, w in zip(reports.sources, telling.shares) if w >= 0.25}
            proposals.append(
                Proposal(draft, seeds[0], float(support[story]), probability, {"voices": telling.voices}, sources)
            )
    return proposals[: task.top]
