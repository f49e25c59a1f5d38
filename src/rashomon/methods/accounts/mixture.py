"""Each report's share in each story, and each claim's probability of belonging to it."""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.grouping import find_stories
from rashomon.methods.accounts.repeats import without_repeats
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.scattered import LIKELY, best_answers, is_scattered
from rashomon.methods.accounts.sides import Issue, Sides
from rashomon.methods.task import View
from rashomon.networks.chorus import ASKED, Chorus, once_each
from rashomon.networks.hearing import Hearing

LONG_ODDS = 0.2
"""A report has no share in a story that fits it worse than this beside its best."""
SURE = 0.9
"""The least probability that a story holds the claim for which it was parted from another."""
UNANIMOUS = 3
"""And one that all its tellers of the event make, if they are so many."""
ASIDE, MOST_ASIDE = 1.0, 4.0
"""Log odds against an event for each report by which those without the disputed event outnumber its other tellers."""


@dataclass(frozen=True)
class Division:
    """Shares in each story. Those of a report that may be off the topic add up to less than 1."""

    reports: Floats  # (reports, stories)
    statements: Floats  # (statements, stories): what a report relays goes to the story that it comes from
    claims: Floats  # (claims, stories): the probability of belonging
    sided: Floats  # per report: 1 if it takes a side, or if there are no sides to take


def divide(view: View, reports: Reports, chorus: Chorus) -> Division:
    """Divide the reports on a topic into stories."""
    hearing, sides = Hearing(chorus, chorus.concerned()), Sides(view, reports, chorus)
    found, chances = find_stories(hearing)
    story, leanings = np.full(len(reports), -1), np.zeros((len(reports), chances.shape[1]))
    story[hearing.reports], leanings[hearing.reports] = found, chances
    story, issues = sides.parted(story)
    # Stories that differ in an answer are no repeats anyway.
    beyond = [i for i in issues if i.opponents.any() and (i.is_denied or not chorus.roles[i.claim, ASKED])]
    contested = np.any([issue.backers | issue.opponents for issue in beyond] or [story < -1], axis=0)
    while True:
        shares, holds = _settle(chorus, hearing, story, issues)
        if ((fewer := without_repeats(chorus, story, holds > 0.5, leanings, contested)) == story).all():
            break
        story = fewer
    own, held = shares[reports.of], holds[view.reading.claim_of] * ~view.reading.area.denied[:, None]
    relayed = (own * (held.max(axis=1, keepdims=True) - held)).sum(axis=1, keepdims=True)
    relayed *= relayed > 0.5
    statements = own * (1 - relayed) + relayed * held / held.sum(axis=1, keepdims=True).clip(1e-9)
    return Division(shares, statements, holds, sides.sided)


def _settle(chorus: Chorus, hearing: Hearing, story: Ints, issues: list[Issue]) -> tuple[Floats, Floats]:
    """Given some reports of each story, return the shares of all reports and the probabilities of all claims."""
    lines = story[:, None] == np.unique(story[story >= 0])
    verdict = hearing.verdict(lines[hearing.reports], settled=True)
    shares, holds = np.zeros(lines.shape), np.zeros((len(chorus.slot), lines.shape[1]))
    odds = verdict.tells * (verdict.tells >= LONG_ODDS * verdict.tells.max(axis=1, keepdims=True))
    shares[hearing.reports] = odds / np.maximum(odds.sum(axis=1, keepdims=True), 0.5)
    holds[hearing.claims] = verdict.holds
    holds /= holds + (1 - holds) * np.exp(_asides(chorus))[chorus.subject, None]
    tellers = lines & np.pad(chorus.tells, (0, len(lines) - len(chorus.tells)))[:, None]
    holds = np.maximum(holds, SURE * (chorus.tellers(tellers) >= np.maximum(tellers.sum(axis=0), UNANIMOUS)))
    if is_scattered(chorus):
        holds = np.maximum(holds, LIKELY * best_answers(chorus, chorus.tellers(lines), holds))
    for claim, backers, opponents, _ in issues:
        holds[claim] = np.where(backers @ lines, np.maximum(holds[claim], SURE), holds[claim] * ~(opponents @ lines))
        placed = (backers | opponents) & (story >= 0)
        shares[placed] = lines[placed]
    return shares, holds


def _asides(chorus: Chorus) -> Floats:
    """Return log odds against each event. The network is too ready to take in a well-told story with the same cast."""
    events = chorus.subject[chorus.claim]
    first, _ = once_each(events, chorus.report, chorus.share)
    tells = chorus.tells[chorus.report[first]]
    inside, outside = (np.bincount(events[first], own, len(chorus.groups)) for own in (tells, ~tells))
    return np.clip(ASIDE * (outside - inside + 0.5), 0, MOST_ASIDE) * (inside <= max(1, chorus.tells.sum() / 2))
