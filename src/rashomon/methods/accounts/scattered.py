"""Reports that overlap too little to corroborate or belie each other, as long, unlinked documents do."""

from typing import TypeVar

import numpy as np

from rashomon.focus.reading import Bools, Floats, Ints
from rashomon.networks.chorus import ASKED, CENTRAL, NAMED, Chorus, pair

Values = TypeVar("Values", Bools, Floats)

SCATTERED = 0.25
"""Of all that the event's tellers say, no more than this share is said twice."""
LIKELY = 0.6
"""The least probability of a story's best answers there."""


def is_scattered(chorus: Chorus) -> bool:
    tellers = chorus.tellers(chorus.tells[:, None])
    return bool(tellers[tellers > 1].sum() <= SCATTERED * tellers.sum())


def best_answers(c: Chorus, tellers: Ints, holds: Floats) -> Bools:
    """Mark each story's answer in each role: the most told, then one with a name, and then the likeliest.

    A filler counts only in its best role in an event. An answer on a further event, such as a blaming, brings the
    claim that ties that event to the disputed one.
    """
    merit = (4 * tellers + 2 * c.groups[c.filler, NAMED, None] + holds) * (tellers > 0)
    merit *= merit == _most(merit, pair(c.subject, c.filler))
    best = (merit == _most(merit, c.slot)) & (merit > 0) & c.roles[:, [ASKED]]
    return best | (_most(best, c.subject) & c.groups[c.filler, CENTRAL, None] & (tellers > 0))


def _most(values: Values, key: Ints) -> Values:
    """Return, for each row, the greatest values among the rows with its key."""
    key, most = np.unique(key, return_inverse=True)[1], np.zeros_like(values)
    np.maximum.at(most, key, values)
    return most[key]
