"""Which stories are rival accounts, and which only repeat a louder one, with errors and asides of their own."""

import math

import numpy as np

from rashomon.focus.reading import Bools, Floats
from rashomon.methods.accounts.mixture import Division
from rashomon.methods.accounts.ranking import in_base, standing
from rashomon.methods.accounts.stories import OWN, Account
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Proposal, Task
from rashomon.networks.blocks import blocks, crop

# The log odds that a story is a rival, fitted on simulated cases. To miss one is worse than to show a repeat.
BASE = 2.2
LOUD = 2.0  # times the log of its voices over the loudest story's, both plus 1
ITS_OWN = 1.25  # times the log of the voices on claims that no louder story holds, over the number of all its claims
AGREED = 2.8  # times the share of its voices that tell its average claim
ANSWER = 1.5  # times the log of the voices on a new answer, over those that errors could give one
SEVERAL = 1.3
"""More voices than one report has."""
COMMON = 12
"""More claims than this in common with a louder story do not dilute a story's own."""
DOMINANT = 60
"""More voices than this for the loudest story count no further against the others."""
PART = 0.6
"""A repeat that has this share of its claims from the louder story is a part of it. Otherwise the rest is asides."""


class Version:
    """A story's best hypothesis, with its claims named as the likeliest reading names them."""

    def __init__(self, task: Task, account: Account, proposal: Proposal) -> None:
        view, draft = account.view, proposal.draft
        # The analyst's verdicts change what a story may hold, but not what its reports tell.
        vetoed = [claim for claim in draft.barred if claim in view.vetoed]
        imposed = [claim for claim in view.accepted if account.claims[claim, account.story] < OWN]
        reading, claims = view.reading, np.array([c for c in draft.claims if c not in imposed] + vetoed or imposed)
        self.story, self.voices = account.story, float(account.voices[account.story])
        self._loudness = np.array([self.voices, proposal.score["voices on the event"]])
        self.standing = standing(task, proposal)[:2]
        self.claims = np.array(in_base(task, proposal, claims.tolist()))
        self._told: Floats = account.claims[claims, account.story]
        self._answers = np.isin(claims, [*proposal.seed.claims, *vetoed])
        # A nameless filler that one report gives may be anyone, and so is no new answer.
        named = np.array([reading.is_named(filler) for filler in reading.filler[claims]])
        self._definite = named | (account.claims[claims].sum(axis=1) > SEVERAL)
        is_silent = self.standing[1]
        denied = [c for c in np.flatnonzero(account.denials > SEVERAL).tolist() if c not in draft and not is_silent]
        self._denials = dict(zip(in_base(task, proposal, denied), account.denials[denied].tolist(), strict=True))
        story, groups = crop(reading, claims)
        entries = [group for variable, group in proposal.seed.bindings.items() if variable in task.area.entries]
        piece = blocks(story, np.isin(groups, np.setdiff1d(entries, account.central)))
        self._events = task.view.reading.subject[self.claims]
        self._attached = np.isin(piece, piece[np.isin(reading.subject[claims], account.central)])

    def shared(self, other: "Version") -> Bools:
        return np.isin(self.claims, other.claims)

    def nearest(self, others: list["Version"]) -> "Version":
        """Return the one that holds its answers, or else most of its claims."""
        return max(others, key=lambda other: (self.shared(other)[self._answers].all(), self.shared(other).sum()))

    def dissent(self, other: "Version") -> float:
        """Return the voices on its best attested answer that another lacks, or against one of the other's claims."""
        return float(self._told[self._answers & self._definite & ~self.shared(other)].max(initial=self._denial(other)))

    def _denial(self, other: "Version") -> float:
        return max((voices for claim, voices in self._denials.items() if claim in other.claims), default=0.0)

    def odds(self, louder: list["Version"], errors: float) -> float:
        """Return the log odds that it is a rival to the louder stories, the loudest of which is first."""
        nearest = self.nearest(louder)
        if (shared := self.shared(nearest)).all() and not self._denial(nearest):
            return -math.inf
        own = self._attached | np.isin(self._events, nearest._events)
        own &= ~np.any([self.shared(other) for other in louder], axis=0)
        size = (~shared).sum() + min(shared.sum(), COMMON)
        return float(
            BASE
            + LOUD * math.log(min(1, ((self._loudness + 1) / (louder[0]._loudness.clip(max=DOMINANT) + 1)).max()))
            + ITS_OWN * math.log((1 + self._told[own].sum()) / (1 + size))
            + AGREED * self._told.mean() / max(self.voices, 0.1)
            + ANSWER * math.log1p(self.dissent(nearest) / errors)
        )


def among_rivals(task: Task, topic: Topic, division: Division, versions: list[Version]) -> Division:
    """Return the division into the stories that are rivals.

    The reports of any other back the story that they repeat. They are left aside if they repeat several alike, or
    if they dissent and are no part of it.
    """
    claim_of = task.view.reading.claim_of
    errors = math.sqrt((np.bincount(claim_of[topic.statements]) == 1).sum() + 0.3)
    rivals: list[Version] = []
    reports, statements = division.reports.copy(), division.statements.copy()
    for version in sorted(versions, key=lambda version: (version.standing, -round(version.voices, 6))):
        if not rivals or version.odds(rivals, errors) > 0:
            rivals.append(version)
            continue
        host = version.nearest(rivals)
        is_part = version.shared(host).mean() >= PART
        fitting = [rival for rival in rivals if (version.shared(rival) == version.shared(host)).all()]
        if (is_part or not version.dissent(host)) and len(fitting) == 1:
            counted = np.isin(claim_of, host.claims) | is_part
            reports[:, host.story] += reports[:, version.story]
            statements[:, host.story] += statements[:, version.story] * counted
    kept = sorted(rival.story for rival in rivals)
    return Division(reports[:, kept], statements[:, kept], division.sided)
