"""The way through: a graph and a need in, a result out."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np

from rashomon.decisions import Decision
from rashomon.errors import InputError, LimitError, NoAnswerError, suggest
from rashomon.focus import question
from rashomon.focus.neighbourhood import gather
from rashomon.graph.store import Graph
from rashomon.methods import METHODS
from rashomon.methods.expand import expand
from rashomon.methods.task import Method, Task
from rashomon.need import Need
from rashomon.read.ontology import read_ranges
from rashomon.result import Result
from rashomon.rules.book import load_rules

MAX_TOP = 999  # NIST's file names have three digits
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

    >>> result = generate(open_graph("kb.ttl"), read_need("need.xml"))  # doctest: +SKIP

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
    _check_settings(method, top, seed, hops)
    book = load_rules(rules, read_ranges(ontology) if ontology else None)
    question.check(graph, need, book.vocabulary)
    area = gather(graph, need, book.vocabulary, hops, decisions)
    task = Task(area, need, book, top, np.random.default_rng(seed), Path(model) if model else None, decisions)
    propose: Method = import_module(METHODS[method]).propose
    proposals = propose(task) if task.view.seeds else []
    if not proposals:
        raise NoAnswerError(
            f"{need.origin or need.id}: the entry points are in the graph, but no asserted statement about them fills "
            "an edge of the need within its hops, its dates and the rules. Ask about other roles, or ask by name."
        )
    problems = [f"In the input: {problem} ({count:,})." for problem, count in graph.problems.items()]
    notes = (
        *dict.fromkeys([*task.notes, *(proposal.note for proposal in proposals if proposal.note)]),
        *area.notes,
        *problems,
    )
    hypotheses = expand(graph, task, proposals)
    return Result(need, hypotheses, method, seed, graph.profile, graph.ontology, notes, tuple(decisions))


def ask(graph: Graph, about: str | Sequence[str], event: str | None = None, *, rules: str | Path | None = None) -> Need:
    """Build a need about the most reported and disputed event at one or more names, optionally of one type."""
    return question.build(graph, [about] if isinstance(about, str) else about, event, load_rules(rules).vocabulary)


def _check_settings(method: str, top: int, seed: int, hops: float | None) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of {', '.join(METHODS)}.{suggest(method, METHODS)}")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    if not 1 <= top <= MAX_TOP:
        raise LimitError(f"Cannot return {top} hypotheses. Ask for 1 to {MAX_TOP}.")
    if hops is not None and not 0.5 <= hops <= MAX_HOPS:
        raise LimitError(f"Cannot go {hops:g} hops. Give a number from 0.5 to {MAX_HOPS}.")
