"""One analyst's sitting: a graph, the present question, and what the decisions make of it.

The decisions file is the only record of the decisions. It is read before every change, so edits made to it by hand or
from another workbench are kept.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import rashomon
from rashomon.decisions import Decision
from rashomon.errors import InputError, RashomonError
from rashomon.graph.store import Graph
from rashomon.need import Need
from rashomon.read.decisions import Noted, read_noted
from rashomon.result import Result
from rashomon.workbench.moves import Moves, compare
from rashomon.write.decisions import write_decisions
from rashomon.write.report.documents import Documents
from rashomon.write.report.view import describe, mention_names

REMEMBERED = 8  # results, so that undoing is instant


class Bench:
    """Not thread-safe. `settings` are passed on to `generate`."""

    def __init__(self, graph: Graph, path: Path, documents: Path | None = None, **settings: Any) -> None:
        if not path.resolve().parent.is_dir():
            raise InputError(f"{path}: its folder does not exist, so decisions could not be saved. Name another file.")
        Documents(documents)  # refuses a missing folder now, rather than on every page
        self.graph = graph
        self.path = path
        self.documents = documents
        self.noted = self._read()
        self.need: Need | None = None
        self.about: Sequence[str] = ()
        self.result: Result | None = None
        self.problem = ""  # why there is no result
        self.last = ""  # the latest change, in words
        self.moves = Moves()
        self._rules = settings.get("rules")
        self._generate = lru_cache(REMEMBERED)(
            lambda need, decisions: rashomon.generate(graph, need, decisions=decisions, **settings)
        )

    def ask(self, about: Sequence[str], event: str | None = None) -> None:
        """Ask about some names."""
        self.pose(rashomon.ask(self.graph, about, event, rules=self._rules))
        self.about = about

    def pose(self, need: Need) -> None:
        """Turn to another question. If it has no answer, and the decisions are not the cause, stay and raise why."""
        noted = self._read()
        try:
            self._generate(need, tuple(decision for decision, _ in noted))
        except RashomonError:
            self._generate(need, ())
        self.need, self.about = need, ()
        self._update(noted, "")

    def refresh(self) -> None:
        """Take in any change that was made to the file from elsewhere."""
        if (noted := self._read()) != self.noted:
            self._update(noted, f"Read {self.path.name} again")

    def decide(self, decision: Decision, note: str = "") -> None:
        """Save a decision, then work the accounts out again."""
        note = note or describe(decision, mention_names(self.result) if self.result else {})
        self._save([*self._read(), (decision, note)], note)

    def undo(self, decision: Decision) -> None:
        """Take back the latest decision equal to this one. Any earlier one that it replaced holds again."""
        noted = self._read()
        places = [place for place, (made, _) in enumerate(noted) if made == decision]
        if not places:
            raise InputError(f"That decision is no longer in {self.path}. Reload the page.")
        _, note = noted.pop(places[-1])
        self._save(noted, f"Undone: {note or describe(decision, {})}")

    def _read(self) -> list[Noted]:
        return read_noted(self.path) if self.path.exists() else []

    def _save(self, noted: list[Noted], change: str) -> None:
        write_decisions(noted, self.path)
        self._update(noted, change)

    def _update(self, noted: list[Noted], change: str) -> None:
        before = self.result
        self.noted, self.last, self.result, self.problem = noted, change, None, ""
        if self.need:
            try:
                self.result = self._generate(self.need, tuple(decision for decision, _ in noted))
            except RashomonError as error:
                self.problem = str(error)
        self.moves = compare(before, self.result) if change else Moves()
