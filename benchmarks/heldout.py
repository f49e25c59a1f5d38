"""How well do hypotheses predict sources that they never saw? This needs no labels, so it runs on real graphs.

python benchmarks/heldout.py GRAPH... --need need.xml

Each split fits on 70% of the sources. For each left-out source that speaks of the disputed event, half of its claims
choose a hypothesis, and the rest of that hypothesis predicts the other half. Claims are compared through the input's
own clusters, so that no method is scored by its own identity choices, and only those claims count that some fitting
source makes too, since nothing could predict the others.

F1 favours a story as short as a report. R-precision does not depend on size: it takes as many of the story's most
important claims as were hidden, and gives the share of them that are right.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean, mode

import polars as pl
from markdown_table import show

import rashomon
from rashomon.errors import NoAnswerError
from rashomon.graph.store import Graph
from rashomon.methods import METHODS
from rashomon.need import Need
from rashomon.result import Statement

FITTED = 0.7
FEWEST_CLAIMS = 4
HALVINGS = 5
CONSENSUS_SIZES = (3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200)

Claim = tuple[str, str, str]
Story = list[Claim]  # the most important first
Trial = tuple[set[Claim], set[Claim]]  # the shown half and the hidden half


class Corpus:
    """What each source claims. A mention is known by the first IRI in its surest cluster, or else by its own."""

    def __init__(self, graph: Graph) -> None:
        memberships = graph.scan("memberships").join(graph.scan("mentions"), on="mention")
        surest = (
            memberships.select("mention", "confidence", key=pl.col("iri").min().over("cluster"))
            .group_by("mention")
            .agg(pl.col("key").sort_by("confidence", "key").last())
        )
        mentions = graph.scan("mentions").join(surest, on="mention", how="left")
        rows = mentions.select("mention", "iri", pl.coalesce("key", "iri")).collect().rows()
        self.keys = {iri: key for _, iri, key in rows}
        iris = {mention: iri for mention, iri, _ in rows}
        edges = graph.scan("edges").filter(pl.col("source") != "")
        self.sources = sorted(edges.select("source").unique().collect().to_series())
        self.claims: dict[str, set[Claim]] = defaultdict(set)
        stated = edges.filter(pl.col("stance").is_in(["asserted", "hedged"]))
        for source, subject, role, filler in stated.select("source", "subject", "predicate", "object").collect().rows():
            self.claims[source].add(self.claim(Statement("", iris[subject], role, iris[filler], source)))

    def claim(self, statement: Statement) -> Claim:
        return self.keys[statement.subject], statement.predicate.rpartition("_")[2], self.keys[statement.filler]


def topical_sources(graph: Graph, need: Need, corpus: Corpus) -> set[str]:
    """Return the sources that speak of the disputed event: the subject of most answers on the whole graph."""
    answers = [claim for each in rashomon.generate(graph, need).hypotheses for claim in each.claims if claim.answers]
    subjects = Counter(corpus.claim(statement)[0] for claim in answers for statement in claim.statements)
    event = subjects.most_common(1)[0][0]
    return {source for source, claims in corpus.claims.items() if any(claim[0] == event for claim in claims)}


def fit(graph: Graph, need: Need, corpus: Corpus, method: str, left_out: list[str]) -> list[Story]:
    decisions = [rashomon.Trust(source, 0) for source in left_out]
    try:
        hypotheses = rashomon.generate(graph, need, method=method, decisions=decisions).hypotheses
    except NoAnswerError:
        return [[]]
    if any(source in left_out for each in hypotheses for claim in each.claims for source in claim.sources):
        sys.exit(f"{method} cites a source that was left out, so the measure would be void.")
    # A claim is one prediction, in its commonest reading, however many clusters its method has joined.
    readings = [[mode(map(corpus.claim, claim.statements)) for claim in each.claims] for each in hypotheses]
    return [list(dict.fromkeys(story)) for story in readings]


def halve(claims: set[Claim], rng: Random) -> Trial:
    shown = set(rng.sample(sorted(claims), len(claims) // 2))
    return shown, claims - shown


def f1(first: set[Claim], second: set[Claim]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def predict(stories: list[Story], trials: list[Trial]) -> dict[str, float]:
    rows = []
    for shown, hidden in trials:
        chosen = max(stories, key=lambda story: f1(set(story), shown))  # of equals, the first in rank
        guess = [claim for claim in chosen if claim not in shown]
        right = len(hidden.intersection(guess))
        rows.append(
            {
                "claims": len(chosen),
                "precision": right / max(len(guess), 1),
                "recall": right / len(hidden),
                "R-precision": len(hidden.intersection(guess[: len(hidden)])) / len(hidden),
                "F1": f1(set(guess), hidden),
            }
        )
    return {name: mean(row[name] for row in rows) for name in rows[0]}


def split(
    graph: Graph, need: Need, corpus: Corpus, topical: set[str], methods: list[str], seed: int
) -> Iterator[dict[str, object]]:
    rng = Random(seed)
    fitted = set(rng.sample(corpus.sources, round(FITTED * len(corpus.sources))))
    left_out = [source for source in corpus.sources if source not in fitted]
    known = set().union(*(corpus.claims[source] for source in fitted))
    tested = [corpus.claims[source] & known for source in left_out if source in topical]
    tested = [claims for claims in tested if len(claims) >= FEWEST_CLAIMS]
    print(f"Split {seed}: {len(tested)} of {len(left_out)} left-out sources can be tested.", file=sys.stderr)
    if not tested:
        return
    trials = [halve(claims, rng) for claims in tested for _ in range(HALVINGS)]
    scores = {method: predict(fit(graph, need, corpus, method, left_out), trials) for method in methods}
    votes = Counter(claim for source in fitted & topical for claim in corpus.claims[source])
    ranked = sorted(votes, key=lambda claim: (-votes[claim], claim))
    first = scores[methods[0]]
    scores[f"consensus, as large as {methods[0]}"] = predict([ranked[: round(first["claims"])]], trials)
    scores |= {f"consensus of {size}": predict([ranked[:size]], trials) for size in CONSENSUS_SIZES}
    for name, figures in scores.items():
        yield {"method": name, **figures, "gap": figures["F1"] - first["F1"]}


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    """Of the consensus stories of fixed sizes only the best is shown, which gives that baseline hindsight."""
    table = runs.group_by("method", maintain_order=True).agg(
        pl.len().alias("splits"),
        pl.col("claims", "precision", "recall", "R-precision", "F1").mean(),
        (pl.col("R-precision", "F1").std() / pl.len().sqrt()).name.suffix("'s standard error"),
        pl.col("gap").mean().alias("F1 less the first row's"),
        (pl.col("gap").std() / pl.len().sqrt()).alias("its standard error"),
    )
    fixed = pl.col("method").str.starts_with("consensus of")
    best = table.filter(fixed).sort("F1", maintain_order=True).tail(1)
    return pl.concat([table.filter(~fixed), best.with_columns(method=pl.lit("consensus, best size in hindsight"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graphs", nargs="+", type=Path, help="AIF files, claims tables, folders, or an index")
    parser.add_argument("--need", type=Path, required=True)
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--splits", type=int, default=10)
    options = parser.parse_args()
    graph, need = rashomon.open_graph(*options.graphs), rashomon.read_need(options.need)
    corpus = Corpus(graph)
    topical = topical_sources(graph, need, corpus)
    runs = [run for seed in range(options.splits) for run in split(graph, need, corpus, topical, options.methods, seed)]
    if not runs:
        sys.exit(f"No left-out source shares {FEWEST_CLAIMS} claims with the others. Use a graph with more sources.")
    show(summarise(pl.DataFrame(runs)))


if __name__ == "__main__":
    main()
