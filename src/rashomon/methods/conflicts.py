"""Which claims of one hypothesis stand against which claims of the others."""

from collections import defaultdict
from collections.abc import Iterator

from rashomon.focus.reading import commonest
from rashomon.methods.task import Proposal, Task


class Rivalry:
    """Compares proposals in the task's likeliest reading, since each may have a reading of its own."""

    def __init__(self, task: Task, proposals: list[Proposal]) -> None:
        self._view = task.view
        reading = task.view.reading
        self.base: list[dict[int, int]] = []
        """For each proposal, the best supported claim of that reading that each of its claims stands for."""
        self._held: list[set[int]] = []
        self._ranks: dict[int, list[int]] = defaultdict(list)
        self._near: dict[int, set[int]] = defaultdict(set)
        for rank, proposal in enumerate(proposals, 1):
            stated = proposal.draft.referee.reading.statements
            parts = {claim: reading.claim_of[stated[claim]].tolist() for claim in proposal.draft.claims}
            self.base.append({claim: commonest(own)[0] for claim, own in parts.items()})
            self._held.append({part for own in parts.values() for part in own})
            for claim in dict.fromkeys(self.base[-1].values()):
                self._ranks[claim].append(rank)
                for group in reading.ends[claim]:
                    self._near[group].add(claim)
        self._rivals: dict[int, list[tuple[int, str]]] = {}

    def against(self, index: int, claim: int) -> Iterator[tuple[int, tuple[int, ...], str]]:
        """Yield the rivals of a proposal's claim, each with the ranks that hold it instead and the reason."""
        base = self.base[index][claim]
        if base not in self._rivals:
            reading = self._view.reading
            near = {other for group in reading.ends[base] for other in self._near[group]}
            near |= reading.excluded.get(base, set()) & self._ranks.keys()
            self._rivals[base] = [(other, why) for other in sorted(near - {base}) if (why := self._why(base, other))]
        for other, why in self._rivals[base]:
            ranks = tuple(rank for rank in self._ranks[other] if base not in self._held[rank - 1])
            if ranks and other not in self._held[index]:
                yield other, ranks, why

    def _why(self, claim: int, other: int) -> str:
        reading = self._view.reading
        rules = self._view.referee.clashes(claim, other)
        if hard := [rule.name for rule in rules if rule.hard]:
            return hard[0]
        if reading.ends[claim][0] != reading.ends[other][0] or reading.together(claim, other):
            return ""
        if rules:
            return rules[0].name
        return "sources give one filler or the other" if reading.role_keys[claim] == reading.role_keys[other] else ""
