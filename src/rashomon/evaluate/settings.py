"""Every knob of the simulator, and the regimes from which their values are drawn."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from rashomon.errors import InputError, LimitError, suggest


@dataclass(frozen=True)
class Settings:
    """One simulated world. Every float is a share or a probability, from 0 to 1."""

    # The stories.
    stories: int = 3
    unrelated: bool = False  # they meet only at the disputed event, its place and its target
    fewest_edges: int = 10  # of a story
    most_edges: int = 90
    reach: int = 3  # in events from the disputed one
    common: float = 0.25  # of the smallest story's edges, those that all stories hold
    same_attacker: float = 0.4  # that a story keeps a rival's attacker, and differs in who was behind him
    retold: float = 0.4  # that a story takes over a rival's event with another filler
    unblamed: float = 0.0  # that a story does not say who attacked, or with what
    loose: float = 0.0  # of a story's edges, those in a strand that touches nothing else of it
    overlap: float = 0.0  # that a story holds any one of its rivals' events too
    listed: float = 0.0  # that a story gives a role of an event one more filler
    # The reports.
    reports: int = 10  # for each story, give or take half
    minority: int = 0  # if above 0, the reports of the last story
    copies: int = 0  # verbatim copies of one report of the last story
    told: float = 0.55  # of a story's events, those in an average report
    on_event: float = 0.85  # that a report includes the disputed event
    scattered: float = 0.1  # that its next event is any of the story's, and not one that touches those before
    omitted: float = 0.15  # that an event's argument is left out
    relays: float = 0.15  # that a report also tells part of a rival story
    blended: float = 0.3  # that it does so under the same mentions
    wanders: float = 0.2  # that a report also tells something off the topic
    familiar: float = 0.5  # that this is part of a story that the background reports tell too
    dated: float = 0.0  # that a mention of an event has a date; above 0, the need has a window
    merged: bool = False  # one graph of all stories, with one node for each thing and one source
    strays: int = 0  # stories off the topic in that graph, each merged in at up to three entities
    # The other reports.
    background: int = 20
    disputed_share: float = 0.25  # of the frame's matches, as far as the background allows
    crowd: int = 1  # multiplies the number of reports by adding background at the entry point
    crowded_share: float = 0.05  # what `disputed_share` then falls to
    nearby: float = 0.002  # of the stories that fill the graph up to its size, those at the entry point
    # The errors, for each statement or mention.
    wrong_fillers: float = 0.0
    splits: float = 0.0  # that a mention is outside its thing's main cluster
    wrong_members: float = 0.0  # that it is in another thing's cluster instead
    double_members: float = 0.0  # that it is in another thing's cluster too
    garbled_names: float = 0.0  # missing, a pronoun, a short form, in capitals or misspelt
    coarse_types: float = 0.0

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            _check(field.name, getattr(self, field.name), type(field.default))
        if self.fewest_edges > self.most_edges:
            raise InputError(f"fewest_edges is {self.fewest_edges}, above most_edges. Lower it to {self.most_edges}.")
        if (total := (self.stories * self.reports + self.background + self.copies) * self.crowd) > MOST_REPORTS:
            raise LimitError(f"These settings make {total:,} reports; the limit is {MOST_REPORTS:,}. Ask for a size.")


MOST_REPORTS = 200_000  # they are held in memory, unlike those that a size adds
_COUNTS = {
    "stories": (1, 20),
    "fewest_edges": (3, 1000),
    "most_edges": (3, 1000),
    "reach": (1, 20),
    "reports": (1, MOST_REPORTS),
    "crowd": (1, MOST_REPORTS),
}

# A pair is a range. Rates of error are multiplied by one severity too, since a poor extractor is poor at everything.
REGIMES: dict[str, dict[str, Any]] = {
    "clean": {"reports": (8, 12), "background": 20},
    "sparse": {"reports": 2, "background": 30, "told": (0.55, 0.85), "wrong_fillers": 0.08, "faults": 0.3},
    "noisy": {"reports": (11, 17), "background": 150, "wrong_fillers": 0.22, "faults": 1.0},
    "dense": {"reports": (50, 70), "background": 600, "wrong_fillers": 0.15, "faults": 0.6},
    "salad": {"merged": True, "unrelated": True, "stories": (2, 4), "background": 0, "strays": (0, 4)},
}
_RANGES = {
    "reach": (1, 4),
    "common": (0.1, 0.5),
    "told": (0.35, 0.7),
    "on_event": (0.75, 0.95),
    "omitted": (0.05, 0.25),
    "relays": (0.05, 0.3),
    "blended": (0.1, 0.5),
    "wanders": (0.1, 0.4),
    "disputed_share": (0.2, 0.4),
}
_WORST_FAULTS = {
    "splits": 0.3,
    "wrong_members": 0.08,
    "double_members": 0.15,
    "garbled_names": 0.55,
    "coarse_types": 0.4,
}


def draw_settings(regime: str, seed: int, knobs: Mapping[str, Any] | None = None) -> Settings:
    """Draw the settings of `regime` for `seed`, then set the fields that `knobs` names."""
    if regime not in REGIMES:
        raise InputError(f"There is no regime {regime!r}.{suggest(regime, REGIMES)} Use one of: {', '.join(REGIMES)}.")
    check_knobs(knobs or {})
    rng = Random(f"settings {regime} {seed}")
    values: dict[str, Any] = {"stories": rng.choice([1, 2, 2, 3, 3, 3, 4, 4, 5, 5]), "unrelated": rng.random() < 0.5}
    values |= {name: _within(rng, value) for name, value in (_RANGES | REGIMES[regime]).items()}
    severity, faults = rng.uniform(0.5, 1), values.pop("faults", 0.0)
    values["wrong_fillers"] = round(values.get("wrong_fillers", 0.0) * severity, 3)
    values |= {name: round(worst * faults * severity * rng.uniform(0.6, 1), 3) for name, worst in _WORST_FAULTS.items()}
    return Settings(**(values | dict(knobs or {})))


def check_knobs(knobs: Iterable[str]) -> None:
    """Refuse a name that is no field of `Settings`."""
    names = [field.name for field in dataclasses.fields(Settings)]
    for name in knobs:
        if name not in names:
            raise InputError(f"There is no knob {name!r}.{suggest(name, names)} Use one of: {', '.join(names)}.")


def _within(rng: Random, value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return rng.randint(*value) if isinstance(value[0], int) else round(rng.uniform(*value), 3)


def _check(name: str, value: Any, kind: type) -> None:
    low, high = _COUNTS.get(name, (0, MOST_REPORTS)) if kind is int else (0, 1)
    if type(value) not in (kind, int) or not low <= value <= high:
        wanted = {bool: "true or false", int: f"a whole number from {low} to {high:,}", float: "a number from 0 to 1"}
        raise InputError(f"The knob {name} is {value!r}. Give {wanted[kind]}.")
