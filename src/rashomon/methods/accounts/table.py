"""The reports on a topic, as the `chorus` network takes them."""

import numpy as np

from rashomon.focus.neighbourhood import numbered
from rashomon.methods.accounts.reports import Reports
from rashomon.methods.accounts.topic import Topic, ties
from rashomon.methods.task import View
from rashomon.networks.chorus import Chorus


def tabulate(view: View, reports: Reports, topic: Topic) -> Chorus:
    """Keep who says what, and how each claim and group stands to the question."""
    reading, area = view.reading, view.reading.area
    said, claims, groups = np.flatnonzero(~area.denied), np.arange(len(reading.ends)), np.arange(len(reading.kinds))
    certainty, kinds = reading.identities.certainty, np.array(reading.kinds)
    # Answers to one edge of the need compete, even if each hangs on a relation of its own.
    slots = zip(reading.subject.tolist(), reading.role_keys, strict=True)
    slot = numbered(topic.answers.get(number, slot) for number, slot in enumerate(slots))
    near = np.flatnonzero(np.isin(reading.subject, topic.events)).tolist() + list(topic.answers)
    frames = {seed.frame for seed in view.seeds}
    open_edges = [edge for frame in frames for edge in view.asked(frame)]
    single = tuple(role for rule in view.referee.of_kind("single") for role in rule.roles)
    roles = (
        np.isin(claims, ties(view, topic.seed)),
        np.isin(claims, [claim for claim in near if any(view.matcher.fit(edge, claim) for edge in open_edges)]),
        np.isin(claims, [claim for claim in near if view.referee.is_among(claim, single)]),
        [role in area.vocabulary.settings for role in reading.role_keys],
    )
    sorts = (
        np.isin(groups, topic.events),
        np.isin(groups, [reading.ends[claim][0] for seed in view.seeds for claim in ties(view, seed)]),
        np.isin(groups, [group for found in view.matcher.entries.values() for group in found]),
        kinds == "entity",
        kinds == "relation",
        [reading.is_named(group) for group in groups.tolist()],
    )
    return Chorus(
        report=reports.of[said],
        claim=reading.claim_of[said],
        telling=np.array(area.tellings)[said],
        share=reports.share[said],
        cues=np.column_stack([reports.doubt, certainty[area.subject], certainty[area.filler]])[said],
        subject=reading.subject,
        filler=reading.filler,
        slot=np.array(slot),
        roles=np.column_stack(roles),
        groups=np.column_stack(sorts),
    )
