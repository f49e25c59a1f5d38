"""From the reports of each story to its claims: identities read anew, and each event and claim weighed."""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.advice import advise
from rashomon.methods.accounts.mixture import Division
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Task, View
from rashomon.networks.chorus import once_each

OWN = 0.25
"""The least share of a statement in a story for it to be the story's own."""
ONE_STORY = 1.0
"""The log odds that two groups are one thing rise by this when one story tells both."""
FEW, ADVICE = 6, 0.3
"""Where no story has more voices, the log odds of `coherence` for an event that one alone tells count so much."""
TOLD = 4.0
"""What those odds gain, over the story's voices, from one of them telling the event. Salads have no sources."""
DENIAL = 2.5
"""Log odds against a claim for each of the story's own voices that denies it."""


@dataclass
class Account:
    """One story as its reports tell it, in a reading of its own."""

    view: View
    story: int
    central: Ints  # the topic's events
    shares: Floats  # of each statement in this story
    voices: float
    events: Floats  # per group, the voices that tell it
    claims: Floats  # and per claim
    denials: Floats  # per claim, the story's own voices against it: a rival's denial says nothing of what it holds
    probability: Floats  # per claim, that it belongs


def weigh(task: Task, reports: Reports, topic: Topic, division: Division) -> list[Account]:
    """Return the account of each story."""
    voices = reports.loudest(reports.weight, np.flatnonzero(~task.area.denied)) @ division.reports
    accounts = [_read(task, reports, topic, division, story, own) for story, own in enumerate(voices.tolist())]
    for account in accounts:
        advice = _advice(task, account) if voices.max() <= FEW else np.zeros(len(account.events))
        account.probability = _belonging(account, advice)
    return accounts


def _read(task: Task, reports: Reports, topic: Topic, division: Division, story: int, voices: float) -> Account:
    area, base, shares = task.area, task.view.reading, division.statements[:, story]
    chances = division.claims[base.claim_of, story]
    identities = task.linker.link(base.identities, np.flatnonzero(shares >= OWN), ONE_STORY)
    central, subjects = np.isin(base.group_of[area.subject], topic.events), identities.group[area.subject]
    kept = subjects[(np.maximum(shares, chances) >= OWN) | central | np.isin(base.claim_of, task.view.accepted)]
    view = task.view_of(identities, np.flatnonzero(np.isin(subjects, kept)))
    reading = view.reading

    def count(items: Ints, length: int, *, denying: bool = False) -> Floats:
        said = np.flatnonzero((reading.claim_of >= 0) & (area.denied == denying))
        first, weight = once_each(items[said], reports.of[said], (reports.weight * shares)[said])
        return np.bincount(items[said[first]], weight, length).astype(float)

    # `chorus` shares the probability of a fact among the claims into which it was split. Here some are one again.
    own, parts = np.unique(np.c_[reading.claim_of, base.claim_of][reading.claim_of >= 0], axis=0).T
    probability = np.bincount(own, division.claims[parts, story], len(reading.ends)).clip(max=1)
    return Account(
        view=view,
        story=story,
        central=reading.group_of[[base.members[event][0] for event in topic.events]],
        shares=shares,
        voices=voices,
        events=count(reading.group_of[area.subject], len(reading.kinds)),
        claims=count(reading.claim_of, len(reading.ends)),
        denials=count(reading.claim_of, len(reading.ends), denying=True),
        probability=probability,
    )


def _belonging(account: Account, advice: Floats) -> Floats:
    """Add to the odds of each claim what `chorus` does not see: the story's denials, and the words."""
    reading, told, chance = account.view.reading, account.claims, account.probability
    slot = np.array(numbered(zip(reading.subject.tolist(), reading.role_keys, strict=True)))
    # The story's only answer stays, and is shown with its denials.
    only = np.isin(reading.subject, account.central) & (np.bincount(slot, told)[slot] - told < 0.5) & (told > 0.5)
    odds = np.exp(advice[reading.subject] - DENIAL * account.denials * ~only)
    return chance * odds / (chance * odds + 1 - chance).clip(1e-9)


def _advice(task: Task, account: Account) -> Floats:
    """Return the log odds that `coherence` gives each event which the story's sources do not corroborate."""
    reading, claims = account.view.reading, np.flatnonzero(account.claims > 0.2)
    sure = account.events[reading.subject[claims]] > 1.5
    entries = [group for groups in account.view.matcher.entries.values() for group in groups]
    odds = advise(reading, claims, sure, account.central, entries, task.model)
    return ADVICE * np.nan_to_num(odds + TOLD / max(account.voices, 1))
