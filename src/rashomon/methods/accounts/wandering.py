"""Which reports tell the stories without their central event, and which events are beside the point."""

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints, Reading
from rashomon.methods.accounts.reports import SEVERAL, Reports, once_each

# The log odds that a report is on the topic although it leaves out the central event, fitted on simulated cases.
BASE = 0.6
FAMILIAR = 2.1  # times the log of the share that the central event's tellers have in telling its average event
CONFIRMED = 1.5  # times the log of its claims that several of those make, and fewer others
BORROWED = -1.4  # times the log of its events that those tell, but no more than others do
UNIQUE = 1.0  # times the log of its events that nobody else tells, which are no sign of another topic
FAITHFUL, WANDERING = 0.93, 0.25
"""The share of an event's reports that are on the topic, if the event is, and if it is not."""
ABSENT = -1.5
"""The log odds against a little-told event once a report on something else tells it."""


def on_topic(reading: Reading, reports: Reports, tellers: Bools) -> Floats:
    """Return the probability that each report is on the topic. The `tellers` of the central event are."""

    def company(items: Ints) -> tuple[Ints, Floats, Floats]:
        """For each item of each report: the report, and the other voices on the item, of tellers and of the rest."""
        first, weight = once_each(items, reports.of, reports.weight)
        item, report = items[first], reports.of[first]
        inside, outside = weight * tellers[report], weight * ~tellers[report]
        return report, np.bincount(item, inside)[item].astype(float), np.bincount(item, outside)[item] - outside

    report, inside, outside = company(reading.claim_of)
    odds = BASE + CONFIRMED * np.log1p(np.bincount(report, inside > np.maximum(outside, SEVERAL)))
    report, inside, outside = company(reading.group_of[reading.area.subject])
    odds += FAMILIAR * np.log(0.02 + np.bincount(report, inside / (inside + outside + 0.5)) / np.bincount(report))
    odds += BORROWED * np.log1p(np.bincount(report, (inside > 0) & (outside > inside - 0.3)))
    odds += UNIQUE * np.log1p(np.bincount(report, inside + outside < 1e-6))
    return np.where(tellers, 1, 0.5 + 0.5 * np.tanh(odds / 2))


def off_topic(reading: Reading, reports: Reports, on: Floats) -> Floats:
    """Return log odds for each statement, at most 0, from the reports on something else that tell its event."""
    events = reading.group_of[reading.area.subject]
    first, weight = once_each(events, reports.of, reports.weight)
    event, on = events[first], on[reports.of[first]]
    votes = np.log((on * FAITHFUL + (1 - on) * (1 - FAITHFUL)) / (on * WANDERING + (1 - on) * (1 - WANDERING)))
    absent = np.minimum(np.bincount(event, weight * (1 - on)), 1)
    return (absent * np.clip(np.bincount(event, weight * votes) + ABSENT, -10, 0))[events]
