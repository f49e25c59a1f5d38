"""The way through: a graph and a need in, a result out."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np

from rashomon.decisions import Decision, Trust
from rashomon.errors import InputError, LimitError, NoAnswerError, suggest
from rashomon.focus import question
from rashomon.focus.neighbourhood import gather
from rashomon.graph.store import Graph
from rashomon.methods import METHODS
from rashomon.methods.expand import expand
from rashomon.methods.task import Method, Task
from rashomon.need import Need
from rashomon.read.ontology import read_ranges
from rashomon.result import MAX_HYPOTHESES, Result
from rashomon.rules.book import load_rules

MAX_HOPS = 50


def generate(
    graph: Graph,
    need: Need,
    method: str = "accounts",
    top: int = 10,
    seed: int = 0,
    *,
    hops: float | None = None,
    rules: str | Path | None = None,
    ontology: str | Path | None = None,
    model: str | Path | None = None,
    decisions: Sequence[Decision] = (),
) -> Result:
    """Return the rival accounts that a graph gives in answer to a need, the best supported first.

    Args:
        method: "accounts", "gcn" or "sampler".
        top: The most hypotheses to return.
        seed: Of the random choices. The same input and seed give the same result.
        hops: How far from the entry points to read. By default the need's number, or 4.
        rules: A TOML file that extends the default rules.
        ontology: A Turtle file that gives the types that may fill each role.
        model: A folder written by `rashomon train`, in place of the shipped networks.
        decisions: An analyst's decisions about sources, claims and identities.
    """
    _check_settings(method, top, seed, need.hops if hops is None else hops)
    _check_choices(model, decisions)
    book = load_rules(rules, read_ranges(ontology) if ontology else None)
    question.check(graph, need, book.vocabulary)
    area = gather(graph, need, book.vocabulary, hops, decisions)
    task = Task(area, need, book, top, np.random.default_rng(seed), Path(model) if model else None, decisions)
    propose: Method = import_module(METHODS[method]).propose
    proposals = propose(task) if task.view.seeds else []
    if not proposals:
        raise NoAnswerError(
            f"{need.origin or need.id}: the entry points are in the graph, but no asserted statement about them fills "
            "an edge of the need within its hops, its dates and the rules. "
            + ("Undo the last decision." if decisions else "Ask about other roles, or ask by name.")
        )
    if (more := len(proposals) - top) > 0:
        task.notes.append(f"Further accounts with less support were found, and are not shown: {more}.")
    if idle := task.idle_decisions():
        task.notes.append(f"Decisions about what is not near this question changed nothing: {', '.join(idle)}.")
    problems = [f"In the input: {problem} ({count:,})." for problem, count in graph.problems.items()]
    notes = (
        *dict.fromkeys(task.notes),
        *area.notes,
        *problems,
    )
    hypotheses = expand(graph, task, proposals)
    return Result(need, hypotheses, method, seed, graph.profile, graph.ontology, notes, tuple(decisions))


def ask(graph: Graph, about: str | Sequence[str], event: str | None = None, *, rules: str | Path | None = None) -> Need:
    """Build a need about the most reported and disputed event at one or more names, optionally of one type."""
    return question.build(graph, [about] if isinstance(about, str) else about, event, load_rules(rules).vocabulary)


def _check_choices(model: str | Path | None, decisions: Sequence[Decision]) -> None:
    if model and not Path(model).is_dir():
        raise InputError(f"{model}: there is no such folder. Give one that `rashomon train` wrote.")
    for decision in decisions:
        if isinstance(decision, Trust) and not 0 <= decision.weight <= 1:
            raise InputError(f"The trust in {decision.source!r} is {decision.weight}. Give a number from 0 to 1.")


def _check_settings(method: str, top: int, seed: int, hops: float | None) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.{suggest(method, METHODS)}")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    if not 1 <= top <= MAX_HYPOTHESES:
        raise LimitError(f"Cannot return {top} hypotheses. Ask for 1 to {MAX_HYPOTHESES}.")
    if hops is not None and not 0.5 <= hops <= MAX_HOPS:
        raise LimitError(f"Cannot go {hops:g} hops. Give a number from 0.5 to {MAX_HOPS}.")
