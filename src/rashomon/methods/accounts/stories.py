"""From the reports of each story to its claims: identities read anew, and each claim weighed."""

from dataclasses import dataclass

import numpy as np

from rashomon.focus.reading import Floats, Ints
from rashomon.methods.accounts.belonging import CLAIMS, EVENTS, Evidence, belonging
from rashomon.methods.accounts.reports import Reports, once_each
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.task import Task, View

OWN = 0.25
"""The least share of a report in a story for its statements to be candidates."""
ONE_STORY = 1.0
"""The log odds that two groups are one thing rise by this when one story tells both."""
# Log odds of an event, by where it touches the rest of its story.
VOUCH = 0.6
ATTACHED, AT_ENTRY, ADRIFT = 0.3, -1.5, -3.0
DOUBT, DENIAL = 2.5, 2.5
"""Log odds for each unit of log confidence, and against a claim for each of the story's own voices that denies it."""


@dataclass
class Telling:
    """One story as its reports tell it, in a reading of its own."""

    view: View
    shares: Floats  # of each report in this story
    voices: float
    events: Floats  # per group and story, the reports that tell it
    claims: Floats  # per claim and story
    probability: Floats  # per claim


def weigh(
    task: Task, reports: Reports, topic: Topic, shares: Floats, voice: Floats, stories: list[int]
) -> list[Telling]:
    """Return the telling of each of some columns of `shares`."""
    sizes = voice @ shares
    tellings = [_tell(task, reports, topic, shares, story, sizes[story]) for story in stories]
    rivals = [[other for other in stories if other != story] for story in stories]
    told = [np.flatnonzero(telling.events.sum(axis=1) >= 0.05) for telling in tellings]
    held = [np.zeros(len(telling.events)) for telling in tellings]
    for attach in (False, True, True):
        parts = []
        for number, (telling, story, events) in enumerate(zip(tellings, stories, told, strict=True)):
            counts, others = telling.events[events], rivals[number]
            hint = _doubts(telling, reports, telling.view.reading.subject, topic.off_topic)[events]
            parts.append(
                Evidence(
                    holder=np.full(len(events), number),
                    told=counts[:, story],
                    trials=np.full(len(events), telling.voices),
                    **_rivals(counts[:, others], sizes[None, others]),
                    hint=hint + (_attachment(task, topic, telling, held[number], story)[events] if attach else 0),
                    relevance=np.ones(len(events)),
                )
            )
        for own, events, belongs in zip(held, told, _jointly(parts, EVENTS), strict=True):
            own[events] = belongs
    parts, stated = [], [np.flatnonzero(telling.claims.sum(axis=1) >= 0.05) for telling in tellings]
    for number, (telling, story, claims) in enumerate(zip(tellings, stories, stated, strict=True)):
        reading, others = telling.view.reading, rivals[number]
        counts, trials = telling.claims[claims], telling.events[reading.subject[claims]]
        hint = _doubts(telling, reports, np.arange(len(reading.ends))) - DENIAL * _denials(telling, reports, shares)
        parts.append(
            Evidence(
                holder=reading.subject[claims] * len(stories) + number,
                told=counts[:, story],
                trials=trials[:, story],
                **_rivals(counts[:, others], trials[:, others]),
                hint=hint[claims],
                relevance=held[number][reading.subject[claims]],
            )
        )
    for telling, events, claims, belongs in zip(tellings, held, stated, _jointly(parts, CLAIMS), strict=True):
        telling.probability[claims] = belongs * events[telling.view.reading.subject[claims]]
    return tellings


def _rivals(told: Floats, trials: Floats) -> dict[str, Floats]:
    rates = told / (trials + 0.5)
    holders = np.clip((rates - 0.08) / 0.2, 0, 1).sum(axis=1)
    stories = 1 + np.maximum(np.minimum(trials, 1).sum(axis=1), holders)
    return {
        "rival": rates.sum(axis=1) / max(1, told.shape[1]),
        "vouched": np.maximum(holders - VOUCH, 0.2 * holders) / stories,
    }


def _jointly(parts: list[Evidence], level) -> list[Floats]:
    """The stories share their rates of error, so they are estimated together."""
    whole = Evidence(*(np.concatenate([getattr(part, name) for part in parts]) for name in Evidence.__annotations__))
    return np.split(belonging(whole, level), np.cumsum([len(part.told) for part in parts])[:-1])


def _tell(task: Task, reports: Reports, topic: Topic, shares: Floats, story: int, voices: float) -> Telling:
    area, base = task.area, task.view.reading
    own = np.flatnonzero(shares[reports.of, story] >= OWN)
    identities = task.linker.link(base.identities, own, ONE_STORY)
    subjects = identities.group[area.subject]
    # What several other stories tell may be common ground that this story's few reports happen to leave out.
    tellers = np.zeros((len(base.kinds), shares.shape[1]))
    np.maximum.at(tellers, base.group_of[area.subject], shares[reports.of])
    common = tellers.sum(axis=1)[base.group_of[area.subject]] > max(1.5, shares.shape[1] / 2)
    kept = np.union1d(own, np.flatnonzero(common | np.isin(base.claim_of, task.view.accepted)))
    view = task.view_of(identities, np.flatnonzero(np.isin(subjects, subjects[kept])))
    reading = view.reading
    said = np.flatnonzero((reading.claim_of >= 0) & ~area.denied)
    claims = reading.claim_of[said]

    def count(items: Ints, length: int) -> Floats:
        first, weight = once_each(items, reports.of[said], reports.weight[said])
        counts = np.zeros((length, shares.shape[1]))
        np.add.at(counts, items[first], weight[:, None] * shares[reports.of[said][first]])
        return counts

    events, stated = count(reading.subject[claims], len(reading.kinds)), count(claims, len(reading.ends))
    return Telling(view, shares[:, story], voices, events, stated, np.zeros(len(reading.ends)))


def _doubts(telling: Telling, reports: Reports, item_of: Ints, extra: Floats | None = None) -> Floats:
    """Return log odds for each item from the surest of the story's statements about it."""
    reading = telling.view.reading
    said = np.flatnonzero((reading.claim_of >= 0) & ~reading.area.denied)
    share = np.log(np.maximum(reading.area.trust[said], 1e-9))
    surest = np.full(max(len(reading.kinds), len(reading.ends)), -20.0)
    np.maximum.at(
        surest,
        item_of[reading.claim_of[said]],
        DOUBT * (reports.doubt[said] + share) + (0 if extra is None else extra[said]),
    )
    return surest[: item_of.max() + 1]


def _denials(telling: Telling, reports: Reports, shares: Floats) -> Floats:
    """Count the voices that deny each claim. A rival's denial says nothing of what this story holds."""
    reading = telling.view.reading
    denied = np.flatnonzero((reading.claim_of >= 0) & reading.area.denied)
    weight = reports.weight[denied] * telling.shares[reports.of[denied]]
    return np.bincount(reading.claim_of[denied], weight, len(reading.ends))


def _attachment(task: Task, topic: Topic, telling: Telling, held: Floats, story: int) -> Floats:
    """Return log odds for each event: a story hangs together, through more than the places that all stories share."""
    reading = telling.view.reading
    subject, filler = reading.subject, reading.filler
    told = telling.events[:, story]
    counts, trials = (0.1 * table.sum(axis=1) + table[:, story] for table in (telling.claims, telling.events))
    tie = np.minimum(1, 2 * counts / np.maximum(trials[subject], 1e-9))
    at_entry = np.isin(filler, [group for groups in telling.view.matcher.entries.values() for group in groups])
    through = tie * np.where(at_entry, np.exp(AT_ENTRY), 1)
    # How surely each group is tied to the topic's events, or to one that several reports tell.
    anchors = reading.group_of[[task.view.reading.members[event][0] for event in topic.events]]
    root = held * np.clip(told - 1, 0, 1)
    root[anchors[anchors >= 0]] = 1
    reach = np.zeros(len(held))
    for _ in range(6):
        solid = np.maximum(root, reach * np.maximum(held, 0.7) * (held > 0.05))
        np.maximum.at(reach, filler, solid[subject] * tie)
        np.maximum.at(reach, subject, reach[filler] * through)
    reach[anchors[anchors >= 0]] = 1
    return np.log(np.exp(ADRIFT) + np.exp(ATTACHED) * reach)
