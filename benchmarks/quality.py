"""Mean story F1, correctness and coherence, by regime and method.

python benchmarks/quality.py --seeds 20                  # simulated cases, 20 of each regime
python benchmarks/quality.py CASE... --methods accounts  # folders with kb.ttl(.gz), need.xml and truth.json.gz
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from markdown_table import show

import rashomon
from rashomon.cli.evaluate import parse_knobs
from rashomon.errors import NoAnswerError
from rashomon.evaluate.metrics import evaluate, score
from rashomon.evaluate.settings import REGIMES
from rashomon.evaluate.simulator import simulate
from rashomon.evaluate.truth import read_truth
from rashomon.methods import METHODS


def simulated(folder: Path, options: argparse.Namespace) -> Iterator[Path]:
    """One seed invents much the same stories in every regime, so each regime gets seeds of its own."""
    for regime in options.regimes:
        for number in range(options.first_seed, options.first_seed + options.seeds):
            seed = number * len(REGIMES) + list(REGIMES).index(regime)
            yield simulate(folder / f"{regime}-{seed}", regime, seed, **parse_knobs(options.set)).graph.parent


def measure(case: Path, methods: list[str]) -> Iterator[dict[str, object]]:
    graph, need = rashomon.open_graph(min(case.glob("kb.ttl*"))), rashomon.read_need(case / "need.xml")
    truth = read_truth(case)
    regime = truth.settings.get("regime") or next((name for name in REGIMES if name in case.name), "other")
    for method in methods:
        start = time.perf_counter()
        try:
            result = rashomon.generate(graph, need, method=method)
        except NoAnswerError:
            result = None
        seconds = time.perf_counter() - start
        scores = evaluate(result, truth) if result else score(truth.theories, [])
        found = f"{scores.hypotheses} hypotheses for {scores.theories} theories"
        print(f"{case.name:<20}{method:<10}F1 {scores.f1:.3f}, {found}", file=sys.stderr)
        yield {
            "regime": regime,
            "method": method,
            "F1": scores.f1,
            "correctness": scores.edge_correctness,
            "coherence": scores.edge_coherence,
            "right count": scores.hypotheses == scores.theories,
            "says no rival": bool(result) and any(note.startswith("No rival") for note in result.notes),
            "seconds": seconds,
        }


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    return (
        pl.concat([runs, runs.with_columns(regime=pl.lit("all"))])
        .group_by("regime", "method", maintain_order=True)
        .agg(
            pl.len().alias("cases"),
            pl.col("F1").mean(),
            (pl.col("F1").std() / pl.len().sqrt()).alias("F1's standard error"),
            pl.col("correctness", "coherence", "right count", "says no rival", "seconds").mean(),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", type=Path, help="case folders; without any, cases are simulated")
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--regimes", nargs="+", choices=list(REGIMES), default=list(REGIMES))
    parser.add_argument("--seeds", type=int, default=10, help="simulated cases of each regime")
    parser.add_argument("--first-seed", type=int, default=0, help="raise it for cases not seen in development")
    parser.add_argument("--set", action="append", default=[], metavar="KNOB=VALUE", help="a knob of the simulator")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases = options.cases or simulated(Path(scratch), options)
        runs = pl.DataFrame([run for case in cases for run in measure(case, options.methods)])
    show(summarise(runs))


if __name__ == "__main__":
    main()
