"""Where reports contradict each other. A contradiction that is too well attested for a slip always parts a story."""

from typing import NamedTuple

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.task import View
from rashomon.networks.chorus import ASKED, CENTRAL, FOR_ONE, Chorus

VOICES, SHARE, FIRM = 2.9, 0.08, -0.15
"""No slip has so many voices, this share of all, and this mean log confidence over the usual one."""
TWO, MATCH = 1.9, 0.6
"""In a tidy graph two voices will do, or several reports with this share of the voices that they contradict."""
ACCUSERS = 0.3
"""So will one that gives a name, if all who name someone else have this share."""
SIDE_ISSUE = 0.15
"""Rival answers that a smaller share of the answering reports give are not what the dispute is about."""


class Issue(NamedTuple):
    """A claim over which a story was parted, and the reports on either side."""

    claim: int
    backers: Bools
    opponents: Bools


class Sides:
    def __init__(self, view: View, reports: Reports, chorus: Chorus) -> None:
        self._view, self._reports, self._reading = view, reports, view.reading
        tellers = np.bincount(chorus.claim, minlength=len(chorus.slot))
        near = chorus.groups[chorus.subject, CENTRAL] | chorus.roles[:, ASKED]
        self._answering = np.bincount(chorus.report, chorus.roles[chorus.claim, ASKED], len(reports)) > 0
        self._slot, self._lone = chorus.slot, chorus.slot[near & (tellers == 1)]
        self._corroborated = chorus.slot[(tellers > 1) | ~chorus.roles[:, FOR_ONE] | ~chorus.roles[:, ASKED]]
        self._disputes: list[Ints] = []  # for each role whose fillers are rivals, its claims
        sided = np.zeros(len(reports), dtype=bool)
        # Away from the event, most contradictions in an untidy graph come from an entity that is split in two.
        weighed = np.flatnonzero((near & (tellers > 0)) | ((tellers > 1) & (len(self._lone) == 0)))
        for slot in np.flatnonzero(np.bincount(chorus.slot[weighed]) > 1):
            claims = weighed[chorus.slot[weighed] == slot]
            stated = self._voices(claims) > 0
            runner_up = np.sort(stated.sum(axis=0))[-2]
            if chorus.roles[claims, FOR_ONE].any() or (stated.sum(axis=1) > 1).sum() <= 0.1 * runner_up:
                self._disputes += [claims] if runner_up > 1 or chorus.roles[claims, ASKED].any() else []
                sided |= stated.any(axis=1) & near[claims].any()
        sided |= self._answering & (sided.sum() < SIDE_ISSUE * self._answering.sum()) & sided.any()
        self.sided: Floats = sided.astype(float) if sided.any() else np.ones(len(reports))
        """Per report: 1 if it takes a side, or if there are no sides to take."""

    def parted(self, story: Ints) -> tuple[Ints, list[Issue]]:
        """Give a story to the reports that contradict theirs, unless another story already says as they do."""
        story, issues = story.copy(), []
        for claims in self._disputes:
            voices = self._voices(claims)
            told = [voices * (story == number)[:, None] for number in range(story.max() + 1)]
            leaders = [int(own.sum(axis=0).round(6).argmax()) if own.any() else -1 for own in told]
            voiced = set(leaders)
            for own, leader in zip(told, leaders, strict=True):
                rivals = {at: party for at, party in self._rivals(claims, own, leader).items() if at not in voiced}
                staying = (own[:, leader] > 0) & ~own[:, list(rivals)].any(axis=1)
                for rival, party in rivals.items():
                    story[party] = story.max() + 1
                    issues.append(Issue(claims[rival], party, staying))
                if rivals or (staying.any() and self._is_tidy(claims[0])):
                    issues.append(
                        Issue(claims[leader], staying, own[:, list(rivals)].any(axis=1) & (own[:, leader] == 0))
                    )
                voiced.update(rivals)
        for claim in np.unique(self._reading.claim_of[self._reading.area.denied]).tolist():
            asserting, denying = (self._voices([claim], denying=denying)[:, 0] for denying in (False, True))
            denying *= (asserting == 0) * self._answering * asserting.any()
            for number in np.unique(story[(denying > 0) & (story >= 0)]):
                party, backers = denying * (story == number), (asserting > 0) & (story == number)
                if self._is_attested(claim, party, asserting.sum()):
                    story[party > 0] = story.max() + 1 if backers.any() else number
                    issues.append(Issue(claim, backers, party > 0))
        return story, issues

    def _rivals(self, claims: Ints, told: Floats, leader: int) -> dict[int, Bools]:
        """Return the claims that contradict a story's leading one and are no slips, each with its reports."""
        reading, voices = self._reading, told[:, leader].sum()
        given: list[int] = np.flatnonzero(told.any(axis=0)).tolist()
        others = (at for at in given if not reading.together(claims[leader], claims[at]))
        parties = {at: party for at in others if (party := told[:, at] * (told[:, leader] == 0)).any()}
        named = [at for at in parties if reading.is_named(reading.filler[claims[at]])]
        accused = self._is_tidy(claims[leader]) and sum(parties[at].sum() for at in named) > ACCUSERS * voices
        return {
            at: party > 0
            for at, party in parties.items()
            if self._is_attested(claims[at], party, voices)
            or (at in named and (accused or claims[leader] in self._view.vetoed))
            or claims[at] in self._view.accepted
        }

    def _is_attested(self, claim: int, party: Floats, against: float) -> bool:
        if self._is_tidy(claim):
            return bool(party.sum() >= TWO or (np.count_nonzero(party) > 1 and party.sum() >= MATCH * against))
        doubts = [self._reports.doubt[s] for s in self._reading.statements[claim] if party[self._reports.of[s]]]
        return bool(party.sum() >= max(VOICES, SHARE * (party.sum() + against)) and np.mean(doubts) > FIRM)

    def _is_tidy(self, claim: int) -> bool:
        """Tell whether no other role of the event has a lone claim, or this one has nothing but lone answers."""
        return bool((self._lone == self._slot[claim]).all() or self._slot[claim] not in self._corroborated)

    def _voices(self, claims: Ints | list[int], *, denying: bool = False) -> Floats:
        """Return each report's voice for each of some claims, or against it."""
        voice = self._reports.weight * (self._reading.area.denied == denying)
        return np.column_stack([self._reports.loudest(voice, self._reading.statements[claim]) for claim in claims])
