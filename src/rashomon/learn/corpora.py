"""The salads behind the shipped weights, from a folder of `<corpus>.<split>.csv.gz` and `incidents.csv`."""

from pathlib import Path

import numpy as np

from rashomon.graph.build import open_graph
from rashomon.learn.disputes import dispute
from rashomon.learn.documents import Document, documents_of
from rashomon.learn.recipes import mix
from rashomon.learn.salads import Salad
from rashomon.learn.simulated import simulated, simulated_dispute
from rashomon.learn.splits import toss
from rashomon.read.incidents import read_incidents

# Training salads from each corpus: fewer where few documents can be mixed.
CORPORA = {"wikievents": 4000, "ecb-newsreader": 5000, "ecb-xamr": 4000, "meantime": 1200, "redocred": 5000}
SIMULATED = 4000
# And disputes. Re-DocRED has no events to dispute.
DISPUTES = {"wikievents": 16000, "ecb-newsreader": 6000, "ecb-xamr": 5000, "meantime": 3000}
SIMULATED_DISPUTES = 10000
VALIDATION = 300  # salads from each corpus, and from the simulator


def read_split(folder: Path, split: str) -> dict[str, list[Document]]:
    """Return each corpus's documents in one split."""
    incidents = read_incidents(folder / "incidents.csv")
    return {corpus: documents_of(open_graph(folder / f"{corpus}.{split}.csv.gz"), incidents) for corpus in CORPORA}


def lessons(folder: Path, split: str) -> dict[str, list[Salad]]:
    """Return the salads of the `train` or the `dev` split, for each corpus and for the simulator."""
    training = split == "train"
    rng = np.random.default_rng(int(training))
    salads = {
        corpus: toss(documents, CORPORA[corpus] if training else VALIDATION, rng)
        for corpus, documents in read_split(folder, split).items()
    }
    return salads | {"simulator": [simulated(rng) for _ in range(SIMULATED if training else VALIDATION)]}


def disputes(folder: Path, split: str) -> dict[str, list[Salad]]:
    """Return the disputes of a split, for each corpus and for the simulator."""
    training, documents = split == "train", read_split(folder, split)
    rng = np.random.default_rng([3, ("train", "dev", "test").index(split)])
    salads = {name: mix(documents[name], dispute, n if training else VALIDATION, rng) for name, n in DISPUTES.items()}
    count = SIMULATED_DISPUTES if training else VALIDATION
    return salads | {"simulator": [simulated_dispute(rng) for _ in range(count)]}


def exam(documents: dict[str, list[Document]], recipe: str, count: int, seed: int) -> list[list[Salad]]:
    """Return salads of one recipe, for each corpus that yields any."""
    rng = np.random.default_rng([2, seed])
    return [salads for members in documents.values() if (salads := mix(members, recipe, count, rng))]
