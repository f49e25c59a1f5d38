"""What moved between two results. Ranks change, so accounts are paired by the claims that they share."""

from dataclasses import dataclass, field

from rashomon.result import Claim, Hypothesis, Result
from rashomon.write.points import wording_of
from rashomon.write.prose import headlines, percent
from rashomon.write.wording import listed, name, noun, words

LEAST_LIKENESS = 0.3  # below this, an account is new rather than changed
CLAIMS_NAMED = 3


@dataclass
class Moves:
    """The changes, in words."""

    changed: dict[int, str] = field(default_factory=dict)  # by present rank; an unchanged account has no entry
    gone: list[str] = field(default_factory=list)  # headlines


def compare(before: Result | None, after: Result | None) -> Moves:
    """Say what became of each account. None stands for no answer at all."""
    old = list(before.hypotheses) if before else []
    new = list(after.hypotheses) if after else []
    said = {id(hypothesis): _said(hypothesis) for hypothesis in old + new}
    pairs = [(_likeness(said[id(was)], said[id(now)]), was, now) for was in old for now in new]
    earlier: dict[int, Hypothesis] = {}
    kept: set[int] = set()
    for likeness, was, now in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= LEAST_LIKENESS and now.rank not in earlier and was.rank not in kept:
            earlier[now.rank] = was
            kept.add(was.rank)
    changes = {now.rank: _change(earlier[now.rank], now) if now.rank in earlier else "New." for now in new}
    gone = [text for rank, text in headlines(before).items() if rank not in kept] if before else []
    return Moves({rank: text for rank, text in changes.items() if text}, gone)


def _said(hypothesis: Hypothesis) -> dict[tuple[str, ...], Claim]:
    """Claims by their words, since a decision about identities changes their ids."""
    return {(noun(claim.subject.type), *wording_of(claim)): claim for claim in hypothesis.claims}


def _likeness(first: dict[tuple[str, ...], Claim], second: dict[tuple[str, ...], Claim]) -> float:
    """The share of claims in common. An answer to the question counts as three."""
    weights = {key: 3 if claim.answers else 1 for key, claim in (first | second).items()}
    return sum(weights[key] for key in first.keys() & second.keys()) / max(sum(weights.values()), 1)


def _change(was: Hypothesis, now: Hypothesis) -> str:
    parts = [f"Was account {was.rank}."] if was.rank != now.rank else []
    if percent(was.support) != percent(now.support):
        parts.append(f"Support {'up' if now.support > was.support else 'down'} from {percent(was.support)}.")
    old, new = _said(was), _said(now)
    for verb, held, lacking in (("Gained", new, old), ("Lost", old, new)):
        if moved := [f"{name(c.filler)} as {words(c.role)}" for key, c in held.items() if key not in lacking]:
            parts.append(f"{verb} {listed(moved, CLAIMS_NAMED)}.")
    return " ".join(parts)
