"""Scores hypotheses against reference theories.

These are automatic counterparts of what people judged at SM-KBP 2019, and cannot be set beside NIST's figures.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scipy.optimize import linear_sum_assignment

from rashomon.errors import InputError
from rashomon.evaluate.prevailing import PrevailingTheories
from rashomon.evaluate.submissions import Submission, from_files, from_result
from rashomon.evaluate.truth import FILE_NAME, TrueEdge, Truth, read_truth
from rashomon.query.hypotheses import local_name
from rashomon.result import Result

Edges = frozenset[TrueEdge]
Paths = str | Path | Sequence[str | Path]

REPEAT = 0.9
"""A hypothesis that has this share of its edges in common with a more important one earns nothing."""


@dataclass(frozen=True)
class Scores:
    """Each measure runs from 0 to 1. A knowledge element (KE) is an event or relation with its edges."""

    f1: float  # of a theory and the hypothesis paired with it; 0 for a theory left without one
    coverage: float  # of a theory's edges, those that its hypothesis has
    edge_correctness: float  # of a hypothesis's edges, those in some theory
    edge_coherence: float  # of its correct edges, those in the theory that fits it best
    ke_coherence: float  # of its KEs with a correct edge, those whose correct edges are all in that theory
    ke_relevance_strict: float  # of its KEs, those that some theory has
    ke_relevance_lenient: float  # or that have a filler that some theory has
    argument_coverage: float  # of the edges of all theories, those in some hypothesis
    theories: int
    hypotheses: int  # all that were given, scored or not


def evaluate(output: Result | Paths, truth: Truth | Paths, top: int | None = None) -> Scores:
    """Score a result, or any system's AIF files, against a simulation's truth or LDC's .tab files.

    With K theories, the K most important hypotheses count. `top` changes that number for all but `f1` and `coverage`.

    >>> evaluate("out", "case").f1  # doctest: +SKIP
    """
    if top is not None and top < 1:
        raise InputError(f"Cannot score the top {top} hypotheses. Ask for 1 or more.")
    reference = truth if isinstance(truth, Truth) else _read_reference(_paths(truth))
    submissions = from_result(output) if isinstance(output, Result) else from_files(_paths(output))
    if isinstance(reference, Truth):
        return score(reference.theories, [_identify(reference, each) for each in submissions], top)
    return score(reference.theories, [reference.identify(each) for each in submissions], top)


def score(theories: Sequence[Edges], ranked: Sequence[Edges], top: int | None = None) -> Scores:
    """Score sets of edges, the most important first."""
    contenders, assessed = _distinct(ranked[: len(theories)]), _distinct(ranked[: top or len(theories)])
    pairs = _pair(theories, contenders)
    true: Edges = frozenset().union(*theories)
    subjects = {subject for subject, _, _ in true}
    things = subjects | {filler for _, _, filler in true}
    fits = [(edges, max(theories, key=lambda theory: len(theory & edges))) for edges in assessed]
    return Scores(
        f1=sum(_f1(theory, edges) for theory, edges in pairs) / len(theories),
        coverage=sum(_share(theory & edges, theory) for theory, edges in pairs) / len(theories),
        edge_correctness=_mean(_share(edges & true, edges) for edges in assessed),
        edge_coherence=_mean(_share(edges & theory, edges & true) for edges, theory in fits),
        ke_coherence=_mean(
            _share(_kes(edges & true) - _kes((edges & true) - theory), _kes(edges & true)) for edges, theory in fits
        ),
        ke_relevance_strict=_mean(_share(_kes(edges) & subjects, _kes(edges)) for edges in assessed),
        ke_relevance_lenient=_mean(
            _share(_kes(edge for edge in edges if edge[0] in subjects or edge[2] in things), _kes(edges))
            for edges in assessed
        ),
        argument_coverage=_share(true & frozenset().union(*assessed), true),
        theories=len(theories),
        hypotheses=len(ranked),
    )


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def _read_reference(paths: list[Path]) -> Truth | PrevailingTheories:
    tables = sorted({table for path in paths for table in (path.glob("*.tab") if path.is_dir() else [path])})
    if len(paths) == 1 and not any(table.suffix == ".tab" for table in tables):
        return read_truth(paths[0])
    empty = [path for path in paths if path.is_dir() and not any(table.parent == path for table in tables)]
    if not tables or empty or any(table.suffix != ".tab" for table in tables):
        raise InputError(f"Cannot use {', '.join(map(str, paths))} as one truth. Give one {FILE_NAME}, or .tab files.")
    topics = sorted({table.name.partition("_PT")[0] for table in tables if "_PT" in table.name})
    if len(topics) > 1:
        raise InputError(f"The theories are of several topics ({', '.join(topics)}). Give the .tab files of one.")
    return PrevailingTheories(tables)


def _identify(truth: Truth, submission: Submission) -> Edges:
    def thing(iri: str) -> str:
        return truth.nodes.get(local_name(iri), f"unknown {iri}")

    return frozenset((thing(subject.iri), role, thing(filler.iri)) for subject, role, filler in submission)


def _distinct(ranked: Sequence[Edges]) -> list[Edges]:
    kept: list[Edges] = []
    for edges in ranked:
        if edges and not any(len(edges & earlier) >= REPEAT * len(edges | earlier) for earlier in kept):
            kept.append(edges)
    return kept


def _pair(theories: Sequence[Edges], hypotheses: Sequence[Edges]) -> list[tuple[Edges, Edges]]:
    """Pair theories and hypotheses one to one, for the greatest sum of F1."""
    costs = [[-_f1(theory, edges) for edges in hypotheses] for theory in theories]
    return [(theories[row], hypotheses[column]) for row, column in zip(*linear_sum_assignment(costs), strict=True)]


def _f1(first: Edges, second: Edges) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def _kes(edges: Iterable[TrueEdge]) -> frozenset[str]:
    return frozenset(subject for subject, _, _ in edges)


def _share(part: frozenset[object], whole: frozenset[object]) -> float:
    return len(part) / max(len(whole), 1)


def _mean(values: Iterable[float]) -> float:
    values = list(values)
    return sum(values) / max(len(values), 1)
