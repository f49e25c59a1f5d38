"""Rebuild the shipped weights, the table and the plot of the docs: python -m rashomon.learn.rebuild CORPORA OUT

OUT/weights is then what the package ships. Every choice is made on the dev split. A killed run can be resumed.
"""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import typer

from rashomon.learn import corpora, measures
from rashomon.learn.chorus import WIDTH, ChorusNetwork
from rashomon.learn.curves import plot
from rashomon.learn.distil import distil
from rashomon.learn.documents import Document
from rashomon.learn.fitting import Round
from rashomon.learn.measures import Scorer
from rashomon.learn.newsrooms import newsroom
from rashomon.learn.rehearsal import for_export, rehearse
from rashomon.learn.salads import Salad, tangle_of
from rashomon.learn.settings import Settings
from rashomon.learn.simulated import FIRST_SEED
from rashomon.learn.training import add_network, start_folder, teach, train
from rashomon.networks.coherence import Coherence
from rashomon.networks.expansion import Expansion
from rashomon.networks.model import WORDS, open_model, read_manifest

SEEDS = 3  # draws of the test salads
EXAM = 300  # test salads from each corpus, for each seed
NEWSROOMS, STEPS = 8000, 50_000  # of `chorus`
SMALL_GCN = Settings("gcn", width=32, most_rounds=8)
ABLATIONS = {
    "all": SMALL_GCN,
    "no annealing": replace(SMALL_GCN, forcing="fixed"),
    "random gold": replace(SMALL_GCN, forcing="random-gold"),
    "bilinear": replace(SMALL_GCN, attention="bilinear"),
    "no forcing": replace(SMALL_GCN, forcing="none"),
}


class Rebuild:
    """The training and dev salads, and the folder that all runs write under."""

    def __init__(self, folder: Path, out: Path) -> None:
        self.out = out
        out.mkdir(parents=True, exist_ok=True)
        if not (out / WORDS).exists():
            distil(out / WORDS)
        lessons = corpora.lessons(folder, "train")
        everything = _pooled(lessons)
        # As in the paper, the gcn sees Wikipedia alone before the mixture.
        self._curricula = {"coherence": [everything], "gcn": [lessons["redocred"], everything]}
        self._curricula["knots"] = [_pooled(corpora.disputes(folder, "train"))]
        self._dev = _pooled(corpora.lessons(folder, "dev")) + _pooled(corpora.disputes(folder, "dev"))

    def train(self, name: str, settings: Settings) -> Path:
        """Add a network to the model folder of that name."""
        train(self._curricula[settings.network], self._dev, self._folder(name), settings, partial(_show, name))
        return self.out / name

    def ablate(self) -> Settings:
        """Redo the paper's Figure 2, and return the variant that validates best, at full width and length."""
        curves = {
            name: teach(self._curricula["gcn"], self._dev, self._folder(name), settings, partial(_show, name))[1]
            for name, settings in ABLATIONS.items()
        }
        plot(curves, "precision", self.out / "ablations.png")
        best = ABLATIONS[max(curves, key=lambda name: max(point.validation for point in curves[name]))]
        return Settings("gcn", attention=best.attention, forcing=best.forcing)

    def _folder(self, name: str) -> Path:
        start_folder(self.out / name, self.out / WORDS)
        return self.out / name


def add_chorus(model: Path) -> None:
    """Train the network that needs no corpus."""
    if "chorus" not in read_manifest(model)["networks"]:
        rooms = [room for seed in range(FIRST_SEED, FIRST_SEED + NEWSROOMS) if (room := newsroom(seed))]
        torch.manual_seed(0)
        network = ChorusNetwork()
        rehearse(network, rooms, STEPS, np.random.default_rng(0))
        add_network(model, "chorus", {"network": for_export(network, rooms[0])}, {"width": WIDTH})


def examine(
    documents: dict[str, list[Document]], model: Path, textless: Path, seed: int
) -> dict[str, list[dict[str, float]]]:
    """Return each scorer's measures on each corpus."""
    scorers: dict[str, Callable[[Salad], Scorer]] = {
        "random": partial(measures.at_random, rng=np.random.default_rng(seed)),
        "random walk": measures.random_walk,
        "rule": partial(measures.rule, words=open_model(model).words, centre=False),
        "rule with centred names": partial(measures.rule, words=open_model(model).words),
        "gcn": lambda salad: Expansion(salad.story, model).scores,
        "ours without text": partial(_ours, textless),
        "ours": partial(_ours, model),
    }
    exams = corpora.exam(documents, "paper", EXAM, seed)
    return {name: [asdict(measures.measure(salads, scorer)) for salads in exams] for name, scorer in scorers.items()}


def examine_disputes(disputes: dict[str, list[Salad]], model: Path) -> dict[str, dict[str, dict[str, float]]]:
    """Return the measures of the knots network, and of the rule, on each corpus."""
    dividers = {"connected": measures.connected, "knots": lambda salad: tangle_of(salad).chances(model)}
    return {
        corpus: {name: measures.divide(salads, divider) for name, divider in dividers.items()}
        for corpus, salads in disputes.items()
    }


def _pooled(by_corpus: dict[str, list[Salad]]) -> list[Salad]:
    return [salad for salads in by_corpus.values() for salad in salads]


def _ours(model: Path, salad: Salad) -> Scorer:
    return partial(Coherence(salad.story, salad.merged, model).probabilities, seed=salad.seeds[0])


def _show(name: str, point: Round) -> None:
    print(f"{name}: {point}", file=sys.stderr)


def main(folder: Path, out: Path) -> None:
    """Train on the corpora in FOLDER, and write the weights, the plot and each seed's test results under OUT."""
    torch.set_num_threads(1)  # sums then come in one order on any machine
    rebuild = Rebuild(folder, out)
    model = rebuild.train("shipped", Settings())
    rebuild.train("shipped", Settings("knots"))
    rebuild.train("shipped", rebuild.ablate())
    add_chorus(model)
    textless = rebuild.train("without text", Settings(text=False))
    shutil.copytree(
        model, out / "weights", ignore=shutil.ignore_patterns("*-checkpoint.npz", "*.png"), dirs_exist_ok=True
    )
    test = corpora.read_split(folder, "test")
    results = [examine(test, model, textless, seed) for seed in range(SEEDS)]
    (out / "results.json").write_text(json.dumps(results, indent=1))
    print("Scorer, precision, first crossing, calibration error")
    for name in results[0]:
        rows = [list(corpus.values()) for result in results for corpus in result[name]]
        print(name, *np.mean(rows, axis=0).round(3), sep=", ")
    print(json.dumps(examine_disputes(corpora.disputes(folder, "test"), model), indent=1))


if __name__ == "__main__":
    typer.run(main)
