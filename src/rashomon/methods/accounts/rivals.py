"""Which stories are rival accounts, and which only repeat a louder one or are about something else."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from rashomon.methods.accounts.mixture import Division
from rashomon.methods.accounts.reports import SEVERAL
from rashomon.methods.accounts.sides import MATCH, TWO, enough_voices
from rashomon.methods.accounts.topic import Topic
from rashomon.methods.accounts.version import Version
from rashomon.methods.task import Task

# The log odds that a story is a rival to the louder ones: fitted on simulated cases, then adjusted on invented tables.
BASE = -1.0
LOUD = 2.2  # times the log of its voices over the loudest story's, both plus 1
DOUBTFUL = -9.0  # times how much less surely than the loudest it is about the disputed event
ITS_OWN = 0.6  # times the log of the voices on its attached claims that no louder story holds
AGREED = 2.0  # times the share of its voices that tell its average claim
LACKS = 1.5  # times the share of the nearest story's claims that it lacks
RETELLS = -1.9  # times how far its reports tell the nearest story's events
DISSENT = 0.8  # times the log of its voices on a new answer or a conflict, over those that errors could give one
ANSWERED = 0.55  # times the same for the nearest story's answers that it lacks
DOMINANT = 60
"""More voices than this for the loudest story count no further against the others."""
BAR, FEW, LENIENCE = -2.0, 13, 0.7
"""The log odds that a rival needs, and their fall with the log of the loudest story's voices below so many. Once there
is a dispute, to miss one side of it is worse than to repeat one."""
# The log odds that there is any dispute, found likewise.
DISPUTE = -2.0
DIVIDED = 1.4  # times the log of the lead that several stories have over one
OPPOSED = 2.0  # times the log of the voices with which two stories contradict each other, over those of errors
OTHER_EVENT = -14.0  # times how much less surely than the loudest a likely rival is about the disputed event
ACCUSERS = 0.3
"""There is a dispute if all who name someone else have this share of the loudest answer's voices."""
DETAIL = 2
"""So many claims of its own do not make a rival of one report that gives no other answer."""
PART = 0.6
"""A repeat that has this share of its claims from the louder story is a part of it. Otherwise the rest is asides."""


def among_rivals(task: Task, topic: Topic, division: Division, versions: list[Version]) -> Division:
    """Return the division into the stories that are rivals.

    The reports of any other back the story that they repeat. They are left aside if they repeat several alike, or
    if they dissent and are no part of it.
    """
    claim_of = task.view.reading.claim_of
    slips = int((np.bincount(claim_of[topic.statements]) == 1).sum())
    loudest, *others = sorted(versions, key=lambda version: (version.standing, -round(version.voices, 6)))
    bar = BAR + LENIENCE * math.log(min(1, (loudest.voices + 0.1) / FEW))
    is_disputed = bool(others) and _dispute_odds(loudest, others, division.lead, slips) > 0
    rivals, reports, statements = [loudest], division.reports.copy(), division.statements.copy()
    for version in others:
        if is_disputed and _odds(version, rivals, slips) > bar:
            rivals.append(version)
            continue
        host = version.nearest(rivals)
        is_part = version.shared(host).mean() >= PART or (not is_disputed and version.is_on_event(host))
        fitting = [rival for rival in rivals if (version.shared(rival) == version.shared(host)).all()]
        if (is_part or not version.dissent(host)) and len(fitting) == 1:
            counted = np.isin(claim_of, host.claims) | is_part
            reports[:, host.story] += reports[:, version.story]
            statements[:, host.story] += statements[:, version.story] * counted
    kept = sorted(rival.story for rival in rivals)
    return replace(division, reports=reports[:, kept], statements=statements[:, kept])


def _dispute_odds(loudest: Version, others: list[Version], lead: float, slips: int) -> float:
    """Return the log odds that the reports tell more than one story."""
    odds = [_odds(other, [loudest], slips) for other in others]
    likely = [other for other, own in zip(others, odds, strict=True) if own >= min(max(odds), 0)]
    pairs = [(pair, pair[::-1]) for pair in combinations([loudest, *others], 2)]
    clash = max(min(a.conflict(b, ~a.shared(b)) for a, b in both) for both in pairs)
    accusers = sum(other.accusation(loudest, ~other.shared(loudest)) for other in others)
    if math.inf in odds or loudest.is_overruled or max(clash / MATCH, accusers / ACCUSERS) > loudest.on_answer:
        return math.inf
    opposed = max(clash, *(min(a.dissent(b) for a, b in both) for both in pairs))
    return (
        DISPUTE
        + DIVIDED * math.log1p(max(lead, 0))
        + OPPOSED * math.log1p(opposed / _errors(slips))
        + OTHER_EVENT * min(other.doubt(loudest) for other in likely)
    )


def _errors(slips: int) -> float:
    """Return about how many voices errors could give one claim, if so many lone claims are about the disputed event."""
    return math.sqrt(slips + 0.3)


def _odds(version: Version, louder: list[Version], slips: int) -> float:
    """Return the log odds that a story is a rival."""
    nearest, loudest, own = version.nearest(louder), louder[0], ~version.shared(*louder)
    if version.shared(nearest).all() and not version.denial(nearest):
        return -math.inf
    conflict, errors = version.conflict(nearest, own), _errors(slips)
    if conflict >= enough_voices(nearest.on_event, faultless=not slips) or version.accusation(nearest, own) > TWO:
        return math.inf
    if version.voices < SEVERAL and own.sum() <= DETAIL and not version.dissent(nearest) + nearest.dissent(version):
        return -math.inf
    voices = (version.voices, loudest.voices), (version.on_event, loudest.on_event)
    return float(
        BASE
        + LOUD * math.log(min(1, max((mine + 1) / (min(theirs, DOMINANT) + 1) for mine, theirs in voices)))
        + DOUBTFUL * version.doubt(loudest)
        + ITS_OWN * math.log1p(version.told[own & version.attached(nearest)].sum())
        + AGREED * version.told.mean() / max(version.voices, 0.1)
        + LACKS * (~nearest.shared(version)).mean()
        + RETELLS * nearest.retold_by(version)
        + DISSENT * math.log1p(max(version.dissent(nearest), conflict) / errors)
        + ANSWERED * math.log1p(nearest.dissent(version) / errors)
    )
