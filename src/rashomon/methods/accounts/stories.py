"""From the reports of each story to its claims: identities read anew, and each event and claim weighed."""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.advice import advise
from rashomon.methods.accounts.belonging import CLAIMS, EVENTS, Evidence, belonging
from rashomon.methods.accounts.mixture import Division
from rashomon.methods.accounts.reports import Reports, once_each
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Task, View

OWN = 0.25
"""The least share of a statement in a story for it to be the story's own."""
ONE_STORY = 1.0
"""The log odds that two groups are one thing rise by this when one story tells both."""
PRIVATE = 0.3
"""How much of one rival's holding an item is no sign that other stories hold it too."""
ATTACHED, AT_ENTRY, ADRIFT = 0.3, -1.5, -3.0
"""Log odds of an event, by where it touches the rest of its story."""
OPEN_ROLE = 0.3
"""What a report that tells an event but leaves a role open counts for, as a trial of that role's fillers."""
FOCUSED = 1.5
"""Log odds of an attached event in a graph that has no off-topic reports at all, and so no sign of wandering."""
FEW, ADVICE = 6, 0.35
"""Where no story has more voices, the network's log odds for an event that one alone tells count this much."""
TOLD = 2.5
"""What those odds gain from a source of the story telling the event: the network learnt on salads, which have none."""
DOUBT, DENIAL = 2.5, 2.5
"""Log odds for each unit of log confidence, and against a claim for each of the story's own voices that denies it."""


@dataclass
class Account:
    """One story as its reports tell it, in a reading of its own. In tables over stories, it is column `story`."""

    view: View
    story: int
    central: Ints  # the topic's events
    shares: Floats  # of each statement in this story
    voices: Floats  # per story
    events: Floats  # per group and story, the voices that tell it
    claims: Floats  # per claim and story
    denials: Floats  # per claim, the story's own voices against it: a rival's denial says nothing of what it holds
    probability: Floats  # per claim, that it belongs


def weigh(task: Task, reports: Reports, topic: Topic, division: Division) -> list[Account]:
    """Return the account of each story."""
    voices = reports.loudest(reports.weight, np.flatnonzero(~task.area.denied)) @ division.reports
    accounts = [_read(task, reports, topic, division, story, voices) for story in range(len(voices))]
    held = belonging([_events(account, reports, topic, 0.0) for account in accounts], EVENTS)
    advice = [_advice(task, account) for account in accounts]
    for _ in range(2):
        hints = [_attachment(topic, a, own) + advice[a.story] for a, own in zip(accounts, held, strict=True)]
        held = belonging([_events(a, reports, topic, hint) for a, hint in zip(accounts, hints, strict=True)], EVENTS)
    given = belonging([_claims(account, reports, own) for account, own in zip(accounts, held, strict=True)], CLAIMS)
    for account, events, claims in zip(accounts, held, given, strict=True):
        account.probability = claims * events[account.view.reading.subject]
    return accounts


def _read(task: Task, reports: Reports, topic: Topic, division: Division, story: int, voices: Floats) -> Account:
    area, base, shares = task.area, task.view.reading, division.statements
    own = shares[:, story] >= OWN
    identities = task.linker.link(base.identities, np.flatnonzero(own), ONE_STORY)
    # What most other stories tell may be common ground that this story's few reports happen to leave out.
    events = base.group_of[area.subject]
    tellers = np.zeros((len(base.kinds), len(voices)))
    np.maximum.at(tellers, events, shares)
    common = (tellers.sum(axis=1)[events] > max(1.5, len(voices) / 2)) | np.isin(events, topic.events)
    subjects = identities.group[area.subject]
    kept = subjects[own | common | np.isin(base.claim_of, task.view.accepted)]
    view = task.view_of(identities, np.flatnonzero(np.isin(subjects, kept)))
    reading = view.reading
    said = np.flatnonzero((reading.claim_of >= 0) & ~area.denied)

    def count(items: Ints, length: int) -> Floats:
        counts = np.zeros((length, len(voices)))
        for column in range(len(voices)):
            first, weight = once_each(items, reports.of[said], reports.weight[said] * shares[said, column])
            counts[:, column] = np.bincount(items[first], weight, length)
        return counts

    claims = reading.claim_of[said]
    told, stated = count(reading.subject[claims], len(reading.kinds)), count(claims, len(reading.ends))
    central = reading.group_of[[base.members[event][0] for event in topic.events]]
    denied = np.flatnonzero((reading.claim_of >= 0) & area.denied)
    denials = np.bincount(reading.claim_of[denied], (reports.weight * shares[:, story])[denied], len(stated)).astype(
        float
    )
    return Account(view, story, central, shares[:, story], voices, told, stated, denials, np.zeros(len(stated)))


def _events(account: Account, reports: Reports, topic: Topic, hint: Floats | float) -> Evidence:
    reading, told = account.view.reading, account.events
    surest = _surest(account, reading.subject, len(told), DOUBT * reports.doubt + topic.off_topic)
    trials = np.broadcast_to(account.voices, told.shape)
    return _evidence(account.story, np.zeros(len(told), dtype=np.intp), told, trials, surest + hint, np.ones(len(told)))


def _claims(account: Account, reports: Reports, held: Floats) -> Evidence:
    reading, told = account.view.reading, account.claims
    slot = np.array(numbered(zip(reading.subject.tolist(), reading.role_keys, strict=True)))
    filled = np.zeros_like(told)
    np.add.at(filled, slot, told)
    # The story's only answer stays, and is shown with its denials and its confidence.
    only = np.isin(reading.subject, account.central) & ((filled[slot] - told)[:, account.story] < 0.5)
    hint = _surest(account, np.arange(len(told)), len(told), DOUBT * reports.doubt) - DENIAL * account.denials * ~only
    hint = np.where(only & (told[:, account.story] > 0.5), np.maximum(hint, 0), hint)
    # A report that leaves a role open says little against its filler, and less where the filler's tellers are echoes.
    tellers = account.events[reading.subject]
    silence = OPEN_ROLE / np.array([reports.echoes[stated].min() for stated in reading.statements])[:, None]
    trials = tellers - (1 - silence) * np.maximum(tellers - filled[slot], 0) * (told[:, [account.story]] > 0.5)
    return _evidence(account.story, reading.subject, told, trials, hint, held[reading.subject])


def _evidence(story: int, holder: Ints, told: Floats, trials: Floats, hint: Floats, relevance: Floats) -> Evidence:
    """Set a story's counts beside those of its rivals."""
    rival_trials = np.delete(trials, story, axis=1)
    rates = np.delete(told, story, axis=1) / (rival_trials + 0.5)
    holders = np.clip((rates - 0.08) / 0.2, 0, 1).sum(axis=1)
    stories = 1 + np.maximum(np.minimum(rival_trials, 1).sum(axis=1), holders)
    vouched = np.maximum(holders - PRIVATE, 0.2 * holders) / stories
    rival = rates.sum(axis=1) / max(1, rates.shape[1])
    return Evidence(holder, told[:, story], trials[:, story], rival, vouched, hint, relevance)


def _surest(account: Account, item_of: Ints, length: int, log_odds: Floats) -> Floats:
    """Return, for each item, the highest log odds of a statement that asserts it."""
    reading = account.view.reading
    said = np.flatnonzero((reading.claim_of >= 0) & ~reading.area.denied)
    surest = np.full(length, -30.0)
    np.maximum.at(surest, item_of[reading.claim_of[said]], log_odds[said])
    return surest


def _advice(task: Task, account: Account) -> Floats | float:
    """Return the network's log odds for each event, where the story's sources are too few to corroborate it."""
    if account.voices.max() > FEW:
        return 0.0
    reading, claims = account.view.reading, np.flatnonzero(account.claims[:, account.story] > 0.2)
    sure = account.events[reading.subject[claims], account.story] > 1.5
    entries = [group for groups in account.view.matcher.entries.values() for group in groups]
    return ADVICE * np.nan_to_num(TOLD + advise(reading, claims, sure, account.central, entries, task.model))


def _attachment(topic: Topic, account: Account, held: Floats) -> Floats:
    """Return log odds for each event: a story hangs together, through more than the places that all stories share."""
    reading, story = account.view.reading, account.story
    subject, filler = reading.subject, reading.filler
    counts, trials = (0.1 * table.sum(axis=1) + table[:, story] for table in (account.claims, account.events))
    tie = np.minimum(1, 2 * counts / np.maximum(trials[subject], 1e-9))
    at_entry = np.isin(filler, [group for groups in account.view.matcher.entries.values() for group in groups])
    setting = np.array([role in reading.area.vocabulary.settings for role in reading.role_keys])
    is_event = np.array(reading.kinds)[subject] == "event"
    through = tie * np.where(at_entry | (setting & is_event), np.exp(AT_ENTRY), 1)
    # How surely each group is tied to the topic's events, or to one that several reports tell.
    root, reach = held * np.clip(account.events[:, story] - 1, 0, 1), np.zeros(len(held))
    root[account.central] = reach[account.central] = 1
    for _ in range(6):
        solid = np.maximum(root, reach * np.maximum(held, 0.7) * (held > 0.05))
        np.maximum.at(reach, filler, solid[subject] * tie)
        np.maximum.at(reach, subject, reach[filler] * through)
    return np.log(np.exp(ADRIFT) + np.exp(ATTACHED) * reach) + FOCUSED * (topic.reports.min() > 0.5) * (reach > 0.5)
