"""Where reports contradict each other. A contradiction that is too well attested for a slip always parts a story."""

from typing import NamedTuple

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.methods.accounts.repeats import DETAIL
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.scattered import is_scattered
from rashomon.methods.task import View
from rashomon.networks.chorus import ASKED, CENTRAL, FOR_ONE, Chorus, kinds, pair

VOICES, SHARE, FIRM = 2.9, 0.08, -0.15
"""No slip has so many voices, this share of all, and this mean log confidence over the usual one."""
TWO, MATCH = 1.9, 0.6
"""In a tidy graph two voices will do, or several reports with this share of the voices that they contradict."""
ACCUSERS = 0.2
"""So will one that gives a name, if all who name someone else have this share."""
SIDE_ISSUE = 0.15
"""Rival answers that a smaller share of the answering reports give are not what the dispute is about."""
OUTVOTED = 30
"""Against more voices, one report that gives another answer and little else is a slip."""
DROWNED = 0.15
"""If a smaller share of a story's reports give its answer, the rest cannot be said to tell that story."""
FEW_SLIPS, NOISY = 3, 0.2
"""A graph is not tidy if more roles than this, in number and as a share, have a lone filler for a settled one."""


class Issue(NamedTuple):
    """A claim over which a story was parted, and the reports on either side."""

    claim: int
    backers: Bools
    opponents: Bools
    is_denied: bool = False


class Sides:
    """The roles in dispute on one topic."""

    def __init__(self, view: View, reports: Reports, chorus: Chorus) -> None:
        self._view, self._reports, self._reading = view, reports, view.reading
        tellers = np.bincount(chorus.claim, minlength=len(chorus.slot))
        near = chorus.groups[chorus.subject, CENTRAL] | chorus.roles[:, ASKED]
        self._answering = np.bincount(chorus.report, chorus.roles[chorus.claim, ASKED], len(reports)) > 0
        self._slot, self._lone = chorus.slot, chorus.slot[near & (tellers == 1)]
        self._asked, self._blames = chorus.roles[:, ASKED], chorus.roles[:, ASKED] & chorus.roles[:, FOR_ONE]
        self._corroborated = chorus.slot[(tellers > 1) | ~self._blames]
        self._noisy = _is_noisy(chorus, tellers)
        self._disputes: list[Ints] = []  # for each role whose fillers are rivals, its claims
        takers: list[tuple[bool, Bools]] = []  # whether such a role of the event is asked for, and who fills it
        # Away from the event, most contradictions in an untidy graph come from an entity that is split in two.
        weighed = np.flatnonzero((near & (tellers > 0)) | ((tellers > 1) & (len(self._lone) == 0)))
        # A sole suspect counts too, so that the only answer is never taken for an error.
        slots = np.flatnonzero(np.bincount(chorus.slot[weighed], 1 + self._blames[weighed]) > 1)
        for claims in [*(weighed[chorus.slot[weighed] == slot] for slot in slots), *_frames(chorus, tellers)]:
            stated, asked = self._voices(claims) > 0, chorus.roles[claims, ASKED].any()
            runner_up = np.sort(np.append(stated.sum(axis=0), 0))[-2]
            for_one = chorus.roles[claims, FOR_ONE].any() and np.ptp(chorus.slot[claims]) == 0
            if for_one or (stated.sum(axis=1) > 1).sum() <= 0.1 * runner_up:
                self._disputes += [claims] if runner_up > 1 or asked else []
                takers += [(bool(asked), stated.sum(axis=1) > 0)] if runner_up and near[claims].any() else []
        self.sided = self._sided([own for asked, own in takers if asked] or [own for _, own in takers])
        """Per report: 1 if it takes a side, or if there are no sides to take."""

    def _sided(self, takers: list[Bools]) -> Floats:
        if not takers:
            return np.ones(len(self._reports))
        sided = np.any(takers, axis=0)
        return (sided | self._answering & (sided.sum() < SIDE_ISSUE * self._answering.sum())).astype(float)

    def parted(self, story: Ints) -> tuple[Ints, list[Issue]]:
        """Move the reports that contradict their story to one that says as they do, or else to a new one."""
        story, issues = story.copy(), list[Issue]()
        for claims in sorted(self._disputes, key=lambda claims: not self._asked[claims].any()):
            issues += self._part_by_filler(story, claims)
        return story, issues + self._part_by_denial(story)

    def _part_by_filler(self, story: Ints, claims: Ints) -> list[Issue]:
        voices = self._voices(claims)
        told = [voices * (story == number)[:, None] for number in range(story.max() + 1)]
        leaders = {n: int(own.sum(axis=0).round(6).argmax()) for n, own in enumerate(told) if own.any()}
        home = {leaders[n]: n for n in sorted(leaders, key=lambda n: told[n][:, leaders[n]].sum())}
        at_issue = {at for at in home if self._is_tidy(claims[at]) and self._asked[claims[at]]}
        for number, leader in leaders.items():
            for rival, party in self._rivals(claims, voices, story == number, leader).items():
                story[party] = home.setdefault(rival, story.max() + 1)
                at_issue |= {leader, rival}
        for at, number in list(home.items()):
            if self._is_outvoted(claims, voices, at, story == number):
                story[story == number] = -1
                at_issue.discard(at)
        leaders |= {number: at for at, number in home.items()}
        issues = []
        for at in sorted(at_issue):
            ours = np.isin(story, [number for number, leader in leaders.items() if leader == at])
            backers = ours & (voices[:, at] > 0)
            if backers.sum() < DROWNED * ours.sum():
                story[backers] = story.max() + 1
            rivals = [other for other in at_issue if not self._reading.together(claims[at], claims[other])]
            issues.append(Issue(claims[at], backers, ~ours & voices[:, rivals].any(axis=1) & (voices[:, at] == 0)))
        return issues

    def _part_by_denial(self, story: Ints) -> list[Issue]:
        issues = []
        for claim in np.unique(self._reading.claim_of[self._reading.area.denied]).tolist():
            asserting, denying = (self._voices([claim], denying=denying)[:, 0] for denying in (False, True))
            denying *= (asserting == 0) * self._answering * asserting.any()
            for number in np.unique(story[(denying > 0) & (story >= 0)]):
                party, backers = denying * (story == number), (asserting > 0) & (story == number)
                if self._is_attested(claim, party, asserting.sum()):
                    story[party > 0] = story.max() + 1 if backers.any() else number
                    issues.append(Issue(claim, backers, party > 0, is_denied=True))
        return issues

    def _rivals(self, claims: Ints, voices: Floats, members: Bools, leader: int) -> dict[int, Bools]:
        """Return the claims that contradict a story's leading one and are no slips, each with its reports there."""
        reading, against = self._reading, voices[members, leader].sum()
        voices = voices * (voices[:, [leader]] == 0)
        given: list[int] = np.flatnonzero(voices[members].any(axis=0)).tolist()
        others = [at for at in given if not reading.together(claims[leader], claims[at])]
        if not self._is_tidy(claims[leader]):  # then namesakes in one role are one entity that is split in two
            others = [at for at in others if not reading.are_namesakes(*reading.filler[claims[[leader, at]]])]
        named = [at for at in others if reading.is_named(reading.filler[claims[at]])]
        accused = self._is_tidy(claims[leader]) and voices[members][:, named].sum() > ACCUSERS * against
        return {
            at: members & (voices[:, at] > 0)
            for at in others
            if self._is_attested(claims[at], voices[:, at] * members, against)
            or (at in named and (accused or claims[leader] in self._view.vetoed))
            or (at in named and self._is_accusation(claims[at], voices[:, at]))
            or claims[at] in self._view.accepted
        }

    def _is_outvoted(self, claims: Ints, voices: Floats, at: int, members: Bools) -> bool:
        """Tell whether a story is one report of few claims, against a great many that the analyst has not overruled."""
        leader, everyone = int(voices.sum(axis=0).argmax()), np.ones(len(members), dtype=bool)
        if members.sum() != 1 or voices[:, leader].sum() <= OUTVOTED or members[self._reports.of].sum() > DETAIL + 1:
            return False
        return at != leader and at not in self._rivals(claims, voices, everyone, leader)

    def _is_accusation(self, claim: int, party: Floats) -> bool:
        """Tell whether two voices give the one answer that is asked for, none with less than the usual confidence."""
        return bool(self._blames[claim] and party.sum() >= TWO and min(self._doubts(claim, party)) >= 0)

    def _doubts(self, claim: int, party: Floats) -> list[float]:
        return [self._reports.doubt[s] for s in self._reading.statements[claim] if party[self._reports.of[s]]]

    def _is_attested(self, claim: int, party: Floats, against: float) -> bool:
        if self._is_tidy(claim):
            return bool(party.sum() >= TWO or (np.count_nonzero(party) > 1 and party.sum() >= MATCH * against))
        enough = party.sum() >= max(VOICES, SHARE * (party.sum() + against))
        return bool(enough and np.mean(self._doubts(claim, party)) > FIRM)

    def _is_tidy(self, claim: int) -> bool:
        """Tell whether no other role of the event has a lone claim, or this one has nothing but lone answers."""
        return not self._noisy and bool(
            (self._lone == self._slot[claim]).all() or self._slot[claim] not in self._corroborated
        )

    def _voices(self, claims: Ints | list[int], *, denying: bool = False) -> Floats:
        """Return each report's voice for each of some claims, or against it."""
        voice = self._reports.weight * (self._reading.area.denied == denying)
        return np.column_stack([self._reports.loudest(voice, self._reading.statements[claim]) for claim in claims])


def _is_noisy(c: Chorus, tellers: Ints) -> bool:
    settled, instead = np.unique(c.slot[tellers > 2]), kinds(pair(c.report, c.slot[c.claim]), c.claim) == 1
    lone = c.claim[instead & (tellers[c.claim] == 1) & ~c.roles[c.claim, ASKED]]
    return bool(np.isin(settled, c.slot[lone]).sum() > max(FEW_SLIPS, NOISY * len(settled))) and not is_scattered(c)


def _frames(chorus: Chorus, tellers: Ints) -> list[Ints]:
    """Return the most told answer about each of the need's events. An attack and an accident may be rivals too."""
    answers = np.flatnonzero(chorus.groups[chorus.subject, CENTRAL] & chorus.roles[:, ASKED] & (tellers > 0))
    answers = answers[np.argsort(-tellers[answers], kind="stable")]
    answers = answers[np.unique(chorus.subject[answers], return_index=True)[1]]
    return [answers] if len(answers) > 1 else []
