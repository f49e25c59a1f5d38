"""A neighbourhood read under one choice of identities: groups and claims, numbered from 0."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Story:
    """A bare graph of groups and claims: all that the networks see."""

    kinds: list[str]  # per group: entity, event or relation
    names: list[str]  # per group; empty if it has none
    types: list[str]  # per group, a label in any ontology; empty if unknown
    subject: Ints  # per claim, a group
    roles: list[str]  # per claim, bare: "Attacker"
    filler: Ints  # per claim, a group
