"""Who says what, as the `chorus` network sees it. It has no names, types or labels, so any ontology will do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints

GIVEN, ASKED, FOR_ONE, SETTING = range(4)
"""A claim is given or asked for by the question, or has a role for one filler, or one that is a mere setting."""
CENTRAL, MATCHING, ENTRY, ENTITY, RELATION, NAMED = range(6)
"""A group is the disputed event, any event that fits the question, an entry point, and so on."""
BYSTANDERS = 4
"""So many reports that leave out the disputed event are heard, and two more for every three that tell it."""


@dataclass(frozen=True)
class Chorus:
    # Per asserted statement.
    report: Ints
    claim: Ints
    telling: Ints
    share: Floats  # of a voice, given trust and echoes
    cues: Floats  # its doubt, and how surely its subject and its filler are of their groups
    # Per claim.
    subject: Ints
    filler: Ints
    slot: Ints  # claims that compete for one role have the same
    roles: Bools  # a column for each sort above
    # Per group.
    groups: Bools  # likewise

    @cached_property
    def tells(self) -> Bools:
        """Per report, whether it tells the disputed event."""
        return np.bincount(self.report, self.groups[self.subject[self.claim], CENTRAL]) > 0

    def tellers(self, lines: Bools) -> Ints:
        """Count, for each claim, the reports that tell it in each of some sets."""
        first, _ = once_each(self.claim, self.report, self.share)
        counts = np.zeros((len(self.slot), lines.shape[1]), dtype=np.intp)
        np.add.at(counts, self.claim[first], lines[self.report[first]])
        return counts

    def concerned(self) -> Ints:
        """Return the reports that tell the disputed event, and those that have most in common with them."""
        subject, filler, tells = self.subject[self.claim], self.filler[self.claim], self.tells

        def familiar(group: Ints) -> Floats:
            return np.bincount(group, tells[self.report])[group] / np.bincount(group)[group]

        kinship = 2 * familiar(subject) + familiar(filler) * ~self.groups[filler, ENTRY]
        kinship = np.bincount(self.report, kinship) / (np.bincount(self.report) + 1e-9)
        others = np.flatnonzero(~tells & (np.bincount(self.report) > 0))
        others = others[np.argsort(-kinship[others].round(6), kind="stable")[: BYSTANDERS + tells.sum() * 2 // 3]]
        return np.union1d(np.flatnonzero(tells), others)


def voice_of(share: Floats, doubt: Floats) -> Floats:
    """Return what statements count for. Well below the usual confidence, that is less than their share."""
    return share * np.minimum(1, 1.3 * np.exp(doubt))


def once_each(item: Ints, report: Ints, weight: Floats) -> tuple[Ints, Floats]:
    """Return the weightiest statement for each pair of an item and a report, and its weight. To repeat adds nothing."""
    order = np.argsort(-weight, kind="stable")
    first = order[np.unique((item * (report.max(initial=0) + 1) + report)[order], return_index=True)[1]]
    return first, weight[first]


def pair(first: Ints, second: Ints) -> Ints:
    """Give each two numbers one."""
    return np.asarray(first * (second.max() + 1) + second)


def kinds(key: Ints, value: Ints) -> Ints:
    """Count, for each entry, the different values that its key has."""
    key = np.unique(key, return_inverse=True)[1]
    return np.bincount(np.unique(pair(key, value)) // (value.max() + 1))[key]
