"""How many stories there are: from the probability that two reports tell the same one, to a story for each report."""

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.networks.hearing import Hearing

LEADS = 24
"""So many reports are each taken for the start of a story."""
TOPICAL, UNANSWERED = 0.3, 0.9
"""The least probability that a lead is on the topic, if it tells the disputed event and if it does not."""
SAME, NEW = 0.65, 0.4
"""Leads are grouped if they tell one story with the first probability. A group is a story if, with the second, it is
none of the louder ones. Both lean towards a further story, since to miss a rival is worse than to repeat one."""


def find_stories(hearing: Hearing) -> tuple[Ints, Floats]:
    """Return the story of each report that was heard, or -1 if it is left open, and its chance of telling each."""
    leads = hearing.leads(LEADS)
    verdict = hearing.verdict(np.arange(len(hearing.reports))[:, None] == leads, settled=False)
    topical = verdict.topical - np.where(hearing.tells, TOPICAL, UNANSWERED)
    kept = topical[leads] >= min(0, topical[leads][hearing.tells[leads]].max(initial=-1))
    leads, tells = leads[kept], verdict.tells[:, kept]
    same = (tells[leads] + tells[leads].T) / 2
    groups, stories = _grouped(same), list[int]()
    sizes = (hearing.voice * hearing.tells) @ (tells @ groups) ** 2
    for group in np.argsort(-sizes.round(4), kind="stable"):
        if 1 - (groups[:, group] @ same @ groups[:, stories]).sum() > NEW:
            stories.append(group)
    chances = tells @ groups[:, stories]
    story = np.where(topical > 0, chances.round(4).argmax(axis=1), -1)
    lead, own = np.nonzero(groups[:, stories])
    story[leads[lead]] = own
    for number in range(len(stories)):  # one report may happen to leave out the event, but hardly several
        if (story == number).sum() > 1 and not hearing.answers[story == number].any():
            story[story == number] = -1
    return story, chances


def _grouped(same: Floats) -> Floats:
    """Join leads by average linkage. Return a column for each group, in which its leads share a weight of 1."""
    groups = np.eye(len(same))
    while (bonds := np.triu((means := groups / groups.sum(axis=0)).T @ same @ means, 1).round(4)).max() > SAME:
        first, second = np.unravel_index(bonds.argmax(), bonds.shape)
        groups[:, first] += groups[:, second]
        groups = np.delete(groups, second, axis=1)
    return means
