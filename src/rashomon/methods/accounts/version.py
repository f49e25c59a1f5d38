"""A story's best hypothesis, in a form that can be set beside another's."""

import numpy as np

from rashomon.focus.reading import Bools, Floats
from rashomon.methods.accounts.compose import fellows
from rashomon.methods.accounts.ranking import in_base, standing
from rashomon.methods.accounts.reports import SEVERAL, Reports
from rashomon.methods.accounts.stories import OWN, Account
from rashomon.methods.accounts.topic import ties
from rashomon.methods.task import Proposal, Task
from rashomon.networks.blocks import blocks, crop

FIRM, SURE = -0.15, -0.02
"""A claim is firm, or sure, if its statements' mean log confidence over the usual one is above this. Errors are not."""
MOST_DOUBT = 0.2
"""Where we have linked the events ourselves, mentions with a rival answer are less sure for that reason alone."""


class Version:
    """Its claims are named as the likeliest reading names them, which all stories share."""

    def __init__(self, task: Task, reports: Reports, account: Account, proposal: Proposal) -> None:
        view, draft, self._base = account.view, proposal.draft, task.view.reading
        # The analyst's verdicts change what a story may hold, but not what its reports tell.
        vetoed = [claim for claim in draft.barred if claim in view.vetoed]
        imposed = [claim for claim in view.accepted if account.claims[claim, account.story] < OWN]
        reading, claims = view.reading, np.array([c for c in draft.claims if c not in imposed] + vetoed or imposed)
        self.story, self.voices = account.story, float(account.voices[account.story])
        self.on_event = proposal.score["voices on the event"]
        self.standing = standing(task, proposal)[:2]
        self.claims = np.array(in_base(task, proposal, claims.tolist()))
        self.told: Floats = account.claims[claims, account.story]
        self._certainty = _certainty(task, account)
        self._answers = np.isin(claims, [*proposal.seed.claims, *vetoed]) & ~np.isin(claims, ties(view, proposal.seed))
        self.on_answer = float(self.told[self._answers].max() if self._answers.any() else self.on_event)
        doubt = np.array([reports.doubt[reading.statements[claim]].mean() for claim in claims])
        self.is_overruled = bool(vetoed)
        # A nameless filler that one report gives may be anyone, and so is no new answer.
        named = np.array([reading.is_named(filler) for filler in reading.filler[claims]])
        # A lone name's low confidence has already shrunk its one voice.
        self._firm = (doubt > FIRM) | (named & self._answers & (self.told <= 1))
        self._sure_name = named & self._answers & (doubt > SURE)
        self._definite = named | (account.claims[claims].sum(axis=1) > SEVERAL)
        is_silent = self.standing[1]
        denied = [c for c in np.flatnonzero(account.denials > SEVERAL).tolist() if c not in draft and not is_silent]
        self._denials = dict(zip(in_base(task, proposal, denied), account.denials[denied].tolist(), strict=True))
        self._side_events = np.delete(account.events, account.central, axis=0)
        story, groups = crop(reading, claims)
        entries = [group for variable, group in proposal.seed.bindings.items() if variable in task.area.entries]
        piece = blocks(story, np.isin(groups, np.setdiff1d(entries, account.central)))
        self._attached = np.isin(piece, piece[np.isin(reading.subject[claims], account.central)])

    def shared(self, *others: "Version") -> Bools:
        """Mark its claims that any of the others holds."""
        return np.isin(self.claims, np.concatenate([other.claims for other in others]))

    def nearest(self, others: list["Version"]) -> "Version":
        """Return the one that holds its answers, or else most of its claims."""
        return max(others, key=lambda other: (self.shared(other)[self._answers].all(), self.shared(other).sum()))

    def attached(self, other: "Version") -> Bools:
        """Mark its claims that hang together with the disputed event, or are about an event of another version."""
        return self._attached | np.isin(self._base.subject[self.claims], self._base.subject[other.claims])

    def dissent(self, other: "Version") -> float:
        """Return the voices on its best attested answer that another lacks, or against one of the other's claims."""
        return float(self.told[self._answers & self._definite & ~self.shared(other)].max(initial=self.denial(other)))

    def denial(self, other: "Version") -> float:
        """Return the most voices that it has against one of another's claims."""
        return max((voices for claim, voices in self._denials.items() if claim in other.claims), default=0.0)

    def conflict(self, other: "Version", among: Bools) -> float:
        """Return the most voices on a firm one of some claims that another denies, or holds something in place of."""
        theirs = set(other.claims.tolist()).difference(self.claims.tolist())

        def is_opposed(claim: int) -> bool:
            instead = theirs.intersection(fellows(self._base, claim))
            return claim in other._denials or any(not self._base.together(claim, fellow) for fellow in instead)

        opposed = [at for at in np.flatnonzero(among & self._firm) if is_opposed(self.claims[at])]
        return float(self.told[opposed].max(initial=self.denial(other)))

    def accusation(self, other: "Version", among: Bools) -> float:
        """Return `conflict` for those of the claims that answer the question with a name, and are sure of it."""
        return self.conflict(other, among & self._sure_name)

    def doubt(self, other: "Version") -> float:
        """Return how much less surely than another it is about the disputed event."""
        return min(max(other._certainty - self._certainty, 0), MOST_DOUBT)

    def is_on_event(self, other: "Version") -> bool:
        """Tell whether its reports tell the disputed event, about as surely as another's."""
        return self.doubt(other) < MOST_DOUBT / 2 and self.on_event > 0.2 * self.voices

    def retold_by(self, other: "Version") -> float:
        """Return how many of its events another story's reports tell, over how many as many of its own would."""
        told = self._side_events[self._side_events[:, self.story] > 0.5]
        rate = np.minimum((told[:, self.story] + 0.5) / (self.voices + 1.5), 1)
        expected = 1 - (1 - rate) ** other.voices
        return float((rate @ told[:, other.story].clip(max=1) + 0.15) / (rate @ expected + 0.3))


def _certainty(task: Task, account: Account) -> float:
    """Return how surely the story's mentions of the disputed event are of that event, and not of one like it."""
    area = task.area
    shares = np.isin(account.view.reading.group_of[area.subject], account.central) * account.shares
    shares /= np.bincount(area.tellings)[area.tellings]
    return float((shares @ task.view.reading.identities.certainty[area.subject] + 0.09) / (shares.sum() + 0.1))
