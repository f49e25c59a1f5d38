"""What an analyst has decided about sources, claims and identities. Mentions are named by their IRIs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trust:
    """Weigh a source's statements by `weight`, from 0 (drop it) to 1."""

    source: str
    weight: float


@dataclass(frozen=True)
class Verdict:
    """Accept a claim (every hypothesis holds it and none its rivals) or reject it (none holds it)."""

    subject: str
    role: str
    filler: str
    accept: bool


@dataclass(frozen=True)
class Identity:
    """Join the groups of two mentions, or keep the two mentions apart."""

    first: str
    second: str
    same: bool


Decision = Trust | Verdict | Identity
"""Decisions are given in order; a later one about the same thing replaces an earlier one."""
